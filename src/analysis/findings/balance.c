/* Rules on how one run's work is shared among its threads and ranks. */
#include "analysis/findings/inquiry.h"

#include "hotloop/analysis/advice.h"
#include "hotloop/analysis/selection.h"
#include "hotloop/figures/workers.h"

/* The slowest takes this many times the mean. */
static const double uneven = 1.2;
/* In seconds. Threads and processes differ by less than that just in starting. */
static const double least_excess = 0.01;

static const char against_serial_code[] =
    "Make it parallel, or cheaper: more cores will not shorten serial code.";

/* ---- Serial code ---- */

/* The function with the most time in the run's first repeat, or HL_NONE. It may be far from heavy.
 */
static hl_row_id longest_function(const struct hl_inquiry *inquiry)
{
    const struct hl_figures *figures = inquiry->figures;
    hl_row_id longest = HL_NONE;
    double most = 0;
    for (hl_node_id id = 0; figures->threads > 1 && id < figures->profile->nodes.count; id++) {
        if (figures->profile->nodes.at[id].kind == HL_FUNCTION &&
            hl_figure(figures, id, HL_TIME) > most) {
            most = hl_figure(figures, id, HL_TIME);
            longest = inquiry->tree->row_of[inquiry->repeats->first_profile][id];
        }
    }
    return longest;
}

/* Coverage counts every thread, so serial code hides behind parallel code that takes less long. */
void hl_rule_few_threads(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const double clearly_more = 1.5;
    hl_row_id row = inquiry->tree->amount == HL_TIME ? longest_function(inquiry) : HL_NONE;
    if (row == HL_NONE || hl_function_waits(inquiry, row))
        return;
    double time = hl_row_figure(inquiry, row, HL_TIME);
    double whole = inquiry->totals[HL_AFTER], share = 100 * time / whole;
    if (!(share >= HL_NOTABLE && share >= clearly_more * hl_row_coverage(inquiry, row)))
        return;
    draft->row = row;
    draft->rank = hl_rank_of_share(share);
    draft->gain = hl_stake_in_run(inquiry->groups, row, inquiry->run);
    hl_say(draft, HL_THE_ROW " is %.1f%% of the time, on few threads.", share);
    hl_explain(draft,
               "It takes %s of %s, but has only %.1f%% of the cost, since fewer threads run "
               "meanwhile than in the rest.",
               hl_word_for_seconds(inquiry, time), hl_word_for_seconds(inquiry, whole),
               hl_row_coverage(inquiry, row));
    hl_suggest(draft, "%s", against_serial_code);
}

/* ---- Threads ---- */

/* Only threads that run one command can be expected to share its work. */
struct hl_team hl_team_of(const struct hl_figures *figures, const struct hl_selection *work)
{
    struct hl_team team = { .work = HL_UNKNOWN, .most = HL_UNKNOWN, .least = HL_UNKNOWN };
    if (figures->profile->threads.count < 2 || figures->profile->time_by_share)
        return team;
    struct hl_workers workers;
    hl_workers_make(&workers, figures, HL_AS_QUERIED, work, HL_LEVEL_THREAD);
    enum hl_load load = work ? HL_LOAD_ROW : HL_LOAD_WORK;
    const struct hl_worker *slowest = NULL;
    HL_EACH (const struct hl_worker, worker, &workers.all)
        slowest = !slowest || worker->load[load] > slowest->load[load] ? worker : slowest;
    if (slowest && workers.metric == HL_CPU_TIME) {
        team = (struct hl_team){ .most = slowest->load[load],
                                 .least = slowest->load[load],
                                 .slowest = slowest->who };
        HL_EACH (const struct hl_worker, worker, &workers.all) {
            if (worker->standing < (worker->command == slowest->command ? HL_MEMBER : HL_LEAD))
                continue;
            team.size++;
            team.least = fmin(team.least, worker->load[load]);
            team.work += worker->load[load];
            team.busy += worker->load[load] + worker->load[HL_LOAD_WAITING];
        }
    }
    hl_workers_free(&workers);
    return team;
}

static bool is_serial(const struct hl_inquiry *inquiry, hl_row_id function)
{
    return hl_row_figure(inquiry, function, HL_MAX_TIME) >=
               0.9 * hl_row_figure(inquiry, function, HL_CPU_TIME) &&
           !hl_function_waits(inquiry, function);
}

/* Returns whether most of the slowest thread's lead is in functions that it runs alone. No schedule
 * would cure that. */
static bool blame_serial_code(const struct hl_inquiry *inquiry, struct hl_draft *draft,
                              struct hl_team team)
{
    bool *chosen = HL_NEW(bool, inquiry->tree->function_count);
    hl_row_id costliest = HL_NONE;
    HL_EACH (const hl_row_id, function, &inquiry->functions) {
        chosen[*function] = is_serial(inquiry, *function);
        if (costliest == HL_NONE && chosen[*function] &&
            !(hl_node_in_run(inquiry, *function)->flags & HL_UNSAMPLED))
            costliest = *function;
    }
    struct hl_selection selection;
    hl_select_functions(&selection, inquiry->tree, chosen, inquiry->repeats->first_profile);
    struct hl_team serial = hl_team_of(inquiry->figures, &selection);
    hl_selection_free(&selection);
    free(chosen);
    if (costliest == HL_NONE ||
        hl_thread_identity(&serial.slowest) != hl_thread_identity(&team.slowest) ||
        !(serial.most - serial.work / team.size > (team.most - team.work / team.size) / 2))
        return false;
    draft->row = costliest;
    hl_explain(draft, "It spends %s in code that only it runs, such as " HL_THE_ROW ".",
               hl_word_for_seconds(inquiry, serial.most));
    return true;
}

static void judge_team(const struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const struct hl_figures *figures = inquiry->figures;
    double run_time = hl_known_or(figures->total.time, figures->profile->wall_time);
    /* Threads that run one after the other have nothing to balance. */
    double least_busy = 1.1 * run_time;
    if (!figures->event || figures->total.count * figures->event->seconds_per_count <= least_busy)
        return;
    struct hl_team team = hl_team_of(figures, NULL);
    double most = team.most, mean = team.work / team.size;
    double gain = 100 * (most - mean) / fmax(most, run_time);
    if (!(team.busy > least_busy) || !(most >= uneven * mean) || gain < HL_NOTABLE_GAIN ||
        most - mean < least_excess)
        return;
    draft->gain = gain;
    hl_say(draft, "Imbalance: %s does %.1fx the mean work of %.0f.",
           hl_word_for_worker(inquiry, team.slowest), most / mean, team.size);
    hl_explain(draft,
               "It works for %s of %s, serial code included and waiting left out. The mean is %s.",
               hl_word_for_seconds(inquiry, most), hl_word_for_thread_time(inquiry),
               hl_word_for_seconds(inquiry, mean));
    if (blame_serial_code(inquiry, draft, team)) {
        hl_say(draft, " Most is serial code.");
        hl_suggest(draft, "%s", against_serial_code);
    } else {
        hl_suggest(draft, "Share the work out more evenly, as with schedule(dynamic).");
    }
}

/* For inputs that give only each row's slowest thread. Their `time` is the mean over threads. */
static void judge_rows(const struct hl_inquiry *inquiry, struct hl_draft *draft, double run_time)
{
    double most = 0, mean = 0;
    HL_EACH (const hl_row_id, row, &inquiry->functions) {
        if (hl_function_waits(inquiry, *row) ||
            (hl_item_marks(inquiry->groups, hl_row_item(*row), inquiry->run) & HL_CELL_SUSPECT))
            continue;
        double slowest = hl_row_figure(inquiry, *row, HL_MAX_TIME);
        double time = hl_row_figure(inquiry, *row, HL_TIME);
        if (slowest <= run_time && slowest >= uneven * time && slowest - time > most - mean) {
            most = slowest;
            mean = time;
            draft->row = *row;
        }
    }
    if (!(100 * (most - mean) / run_time >= HL_NOTABLE_GAIN))
        return;
    draft->gain = 100 * (most - mean) / run_time;
    if (hl_row_figure(inquiry, draft->row, HL_THREADS) == 1)
        hl_say(draft, "One thread alone spends %s in " HL_THE_ROW ".",
               hl_word_for_seconds(inquiry, most));
    else
        hl_say(draft, "Imbalance: one thread takes %.1fx the mean in " HL_THE_ROW ".", most / mean);
    hl_explain(draft, "The slowest thread spends %s in " HL_THE_ROW ", and the mean is %s.",
               hl_word_for_seconds(inquiry, most), hl_word_for_seconds(inquiry, mean));
    hl_suggest(draft, "Share its work out more evenly among the threads.");
}

/* ---- Ranks ---- */

static void name_hosts(const struct hl_inquiry *inquiry, struct hl_draft *draft,
                       const struct hl_rank_balance *balance)
{
    if (balance->hosts < 2 || !balance->slowest_rank.host)
        return;
    hl_say(draft, " It is on %s.",
           hl_word_for_name(inquiry, balance->slowest_rank.host, HL_SHORT_NAME));
    if (balance->slowest_host.works_more)
        hl_explain(draft, "The ranks of %s do %.1fx the mean work: check that host.",
                   hl_word_for_name(inquiry, balance->slowest_host.host, HL_LONG_NAME),
                   balance->slowest_host.load.work / balance->mean.work);
}

/* Returns whether a rank holds the others up. */
static bool judge_ranks(const struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const struct hl_figures *figures = inquiry->figures;
    struct hl_rank_balance balance;
    if (!figures->event || !hl_known(figures->event->seconds_per_count) ||
        !hl_balance_ranks(&balance, figures->profile, figures->event))
        return false;
    struct hl_laggard slowest = balance.slowest_rank;
    struct hl_rank_load mean = balance.mean, own = slowest.load;
    double excess = slowest.works_more ? own.work - mean.work : mean.mpi - own.mpi;
    double gain = 100 * excess / fmax(own.work, mean.work + mean.waiting);
    bool is_awaited = own.mpi < mean.mpi / 2;
    if (!(gain >= HL_NOTABLE_GAIN) || excess < least_excess || !(slowest.works_more || is_awaited))
        return false;

    draft->gain = gain;
    draft->rank = HL_RANK_REASON;
    if (inquiry->awaited.row != HL_NONE && inquiry->awaited.rank == slowest.rank) {
        /* Of the same size, it comes right after the finding on the call. */
        draft->size = inquiry->mpi_share;
        draft->row = inquiry->awaited.row;
        hl_say(draft,
               "The ranks wait there for rank %u, which does %.1fx the mean work in " HL_THE_ROW
               ".",
               slowest.rank, inquiry->awaited.ratio);
    } else if (slowest.works_more)
        hl_say(draft, "Imbalance: rank %u does %.1fx the mean work of %zu ranks.", slowest.rank,
               own.work / mean.work, balance.ranks);
    else
        hl_say(draft, "Imbalance: the other ranks wait in MPI for rank %u.", slowest.rank);
    hl_explain(draft,
               "Rank %u works for %s of %s and is in MPI for %s. The mean rank has %s and %s.",
               slowest.rank, hl_word_for_seconds(inquiry, own.work),
               hl_word_for_thread_time(inquiry), hl_word_for_seconds(inquiry, own.mpi),
               hl_word_for_seconds(inquiry, mean.work), hl_word_for_seconds(inquiry, mean.mpi));
    if (!slowest.works_more && draft->row == HL_NONE)
        hl_explain(draft, "It may be asleep, held up by I/O, or on a slower core.");
    else
        hl_suggest(draft, "Give rank %u less of the work.", slowest.rank);
    name_hosts(inquiry, draft, &balance);
    return true;
}

void hl_rule_imbalance(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    if (inquiry->figures->narrowed)
        return;
    if (inquiry->figures->profile->time_by_share)
        judge_rows(inquiry, draft, hl_run_total(inquiry->tree, inquiry->run, HL_TIME));
    else if (!judge_ranks(inquiry, draft))
        judge_team(inquiry, draft);
}
