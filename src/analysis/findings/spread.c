/* Rules on work that stayed the same, while the threads or ranks that share it changed. */
#include "analysis/findings/inquiry.h"

#include "hotloop/figures/waiting.h"

/* Means over the repeats, in CPU seconds without waiting; unknown if the input has no threads. */
struct spread {
    double size, work, most, least;
};

/* The system is left out: without stacks, what it does on behalf of a wait would pass for work. */
static struct hl_team team_at_work(const struct hl_figures *figures)
{
    const struct hl_profile *profile = figures->profile;
    size_t nodes = profile->threads.count > 1 ? profile->nodes.count : 0;
    struct hl_selection work = { .profile = profile, .part = HL_NEW(double, nodes) };
    for (hl_node_id id = 0; id < nodes; id++)
        work.part[id] = hl_role_of(profile, id) != HL_CODE_SYSTEM && !hl_is_waiting(profile, id);
    struct hl_team team = hl_team_of(figures, &work);
    free(work.part);
    return team;
}

static struct spread spread_of(const struct hl_tree *tree, uint32_t run, struct hl_moments *most)
{
    const struct hl_run *repeats = &tree->study->runs.at[run];
    struct spread spread = { 0 };
    double *slowest = HL_NEW(double, repeats->profile_count);
    for (uint32_t i = 0; i < repeats->profile_count; i++) {
        struct hl_team team = team_at_work(&tree->figures[repeats->first_profile + i]);
        slowest[i] = team.most;
        spread.size += team.size / repeats->profile_count;
        spread.work += team.work / repeats->profile_count;
        spread.least += team.least / repeats->profile_count;
    }
    *most = hl_moments_of(slowest, repeats->profile_count);
    spread.most = most->mean;
    free(slowest);
    return spread;
}

/* Among many threads, the work that one of them gained or lost hardly shows in the sum. It was
 * passed on only if another moved the other way. */
static bool is_same_work(struct spread before, struct spread after)
{
    double work = fabs(after.work - before.work), most = after.most - before.most;
    return work <= 0.2 * fmax(before.work, after.work) &&
           (work <= fabs(most) / 2 || (before.least - after.least) / most >= 0.25);
}

/* The function that works, and whose slowest thread changed most in that direction; or HL_NONE. */
static hl_row_id respread_function(const struct hl_inquiry *inquiry, double change)
{
    hl_row_id found = HL_NONE;
    double most = 0.25;
    HL_EACH (const hl_row_id, row, &inquiry->functions) {
        double part = hl_item_delta(inquiry->groups, hl_row_item(*row), inquiry->baseline,
                                    inquiry->run, HL_MAX_TIME) /
                      change;
        if (part > most && !hl_function_waits(inquiry, *row)) {
            most = part;
            found = *row;
        }
    }
    return found;
}

void hl_rule_rebalanced(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const struct hl_tree *tree = inquiry->tree;
    struct hl_moments of_before, of_after;
    struct spread before = spread_of(tree, inquiry->baseline, &of_before),
                  after = spread_of(tree, inquiry->run, &of_after);
    double uneven_before = before.most * before.size / before.work,
           uneven_after = after.most * after.size / after.work;
    double change = after.most - before.most;
    if (!(fabs(uneven_after - uneven_before) >= 0.15) ||
        hl_threads_differ(before.size, after.size) || !is_same_work(before, after) ||
        hl_welch_test(of_before, of_after).p > HL_ALPHA)
        return;
    /* A change of the mean is one of work. */
    double excess = change - (after.work / after.size - before.work / before.size);
    change = fabs(excess) < fabs(change) ? excess : change;
    inquiry->is_rebalanced = true;
    const char *workers = hl_are_ranks(inquiry->figures->profile, after.size) ? "rank" : "thread";
    const char *what = hl_arena_printf(inquiry->texts, "%s balance over the %ss",
                                       change < 0 ? "better" : "worse", workers);
    if (inquiry->differs && change * inquiry->difference.delta > 0)
        hl_say_credit(draft, change, "%s", what);
    else
        hl_say(draft, "%s has %s", inquiry->labels[HL_AFTER], what);
    hl_say(draft, ". The work is the same.");

    draft->rank = HL_RANK_KIND;
    hl_explain(draft,
               "The busiest %s works for %s in %s and %s in %s, which is %.1fx and %.1fx the mean. "
               "All together work for %s and %s.",
               workers, hl_word_for_seconds(inquiry, before.most), inquiry->labels[HL_BEFORE],
               hl_word_for_seconds(inquiry, after.most), inquiry->labels[HL_AFTER], uneven_before,
               uneven_after, hl_word_for_seconds(inquiry, before.work),
               hl_word_for_seconds(inquiry, after.work));
    draft->row = respread_function(inquiry, change);
    if (draft->row != HL_NONE)
        hl_suggest(draft, "See how the work of " HL_THE_ROW " is shared out.");
}

/* ---- More or fewer of them ---- */

static const char see_efficiency[] =
    "Open it with --metric efficiency to see which rows do not scale.";

static const char *word_for_workers(const struct hl_tree *tree, uint32_t one, uint32_t other)
{
    return hl_are_ranks(hl_run_figures(tree, one)->profile, hl_run_threads(tree, one)) &&
                   hl_are_ranks(hl_run_figures(tree, other)->profile, hl_run_threads(tree, other))
               ? "ranks"
               : "threads";
}

void hl_rule_threads_changed(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    double change = inquiry->by_overlap;
    if (inquiry->is_rebalanced || !hl_is_notable(inquiry, change, inquiry->difference.p))
        return;
    double before = hl_run_threads(inquiry->tree, inquiry->baseline),
           after = hl_run_threads(inquiry->tree, inquiry->run);
    const char *way = change < 0 ? "more" : "fewer";
    if (hl_threads_differ(before, after) && (after - before) * change < 0) {
        hl_say_credit(draft, change, "%s %s", way,
                      word_for_workers(inquiry->tree, inquiry->baseline, inquiry->run));
        hl_say(draft, ": %.0f against %.0f.", after, before);
    } else {
        hl_say_credit(draft, change, "%s threads running at once", way);
        hl_say(draft, ".");
    }
    hl_explain(draft, "Functions take %s without a like change in their CPU time.",
               hl_word_for_change(inquiry, change));
    double cpu_before = hl_run_total(inquiry->tree, inquiry->baseline, HL_CPU_TIME),
           cpu_after = hl_run_total(inquiry->tree, inquiry->run, HL_CPU_TIME);
    if (hl_known(cpu_before + cpu_after))
        hl_explain(draft, "That of the whole run is %s.",
                   hl_word_for_both(inquiry, cpu_before, cpu_after));
    hl_suggest(draft, "%s",
               hl_threads_differ(before, after)
                   ? see_efficiency
                   : "Check the threads' pinning, and for other jobs on their cores.");
}

/* The complete run with the most threads, of those with the baseline's arguments. With others, as
 * in weak scaling, the work is not the same. */
static uint32_t widest_run(const struct hl_tree *tree, uint32_t baseline)
{
    const struct hl_run *runs = tree->study->runs.at;
    uint32_t widest = baseline;
    for (uint32_t run = 0; run < tree->study->runs.count; run++) {
        if (hl_run_threads(tree, run) > hl_run_threads(tree, widest) &&
            !hl_run_is_partial(tree, run) &&
            !hl_arguments_differ(tree, runs[baseline].first_profile, runs[run].first_profile))
            widest = run;
    }
    return widest;
}

void hl_rule_scaling(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const double poor = 70;
    const struct hl_tree *tree = inquiry->tree;
    draft->run = widest_run(tree, inquiry->baseline);
    double before = hl_run_threads(tree, inquiry->baseline),
           after = hl_run_threads(tree, draft->run);
    double speedup = hl_run_length(tree, inquiry->baseline) / hl_run_length(tree, draft->run);
    double efficiency = 100 * speedup * before / after;
    if (!(tree->amount == HL_TIME || inquiry->by_wall_time) || !hl_is_clearly_more(after, before) ||
        !(efficiency < poor))
        return;
    draft->rank = HL_RANK_WARNING;
    draft->gain = 100 - efficiency;
    hl_say(draft, "Poor scaling: %.0f %s are %.2fx as fast as %.0f, an efficiency of %.0f%%.",
           after, word_for_workers(tree, inquiry->baseline, draft->run), speedup, before,
           efficiency);
    hl_explain(draft, "If %s did the same work as %s, perfect scaling would make it %.2fx as fast.",
               hl_word_for_run(inquiry, draft->run), inquiry->labels[HL_BEFORE], after / before);
    double most = 0;
    HL_EACH (const hl_row_id, row, &inquiry->heavy) {
        double ideal = hl_known_or(hl_figure_before(inquiry, *row, HL_TIME), 0) * before / after;
        double excess = hl_figure_in(inquiry, *row, draft->run, HL_TIME) - ideal;
        if (*row < tree->function_count && excess > most) {
            most = excess;
            draft->row = *row;
        }
    }
    if (draft->row == HL_NONE)
        return;
    hl_explain(draft, HL_THE_ROW " takes %s more than with perfect scaling.",
               hl_word_for_seconds(inquiry, most));
    hl_suggest(draft, "%s", see_efficiency);
}
