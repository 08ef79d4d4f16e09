/* The figures that rules start from. The ledger takes one pass over a run; all else is worked out
 * for the few rows that matter. */
#include "analysis/findings/inquiry.h"

#include "hotloop/base/sort.h"
#include "hotloop/figures/waiting.h"

/* A smaller difference, as a part of the baseline, needs no cause. */
static const double least_difference = 0.01;

static struct hl_member member_in_run(const struct hl_inquiry *inquiry, hl_row_id row)
{
    const struct hl_member *first;
    return hl_row_members_in_run(inquiry->tree, row, inquiry->run, &first)
               ? *first
               : *hl_row_members(inquiry->tree, row);
}

const struct hl_node *hl_node_in_run(const struct hl_inquiry *inquiry, hl_row_id row)
{
    return hl_member_node(inquiry->tree, member_in_run(inquiry, row));
}

bool hl_function_waits(const struct hl_inquiry *inquiry, hl_row_id function)
{
    struct hl_member member = member_in_run(inquiry, function);
    const double *waited = inquiry->ledger.waited;
    return hl_is_waiting(hl_member_profile(inquiry->tree, member), member.node) ||
           (waited && waited[function] > hl_row_coverage(inquiry, function) / 2);
}

bool hl_function_sleeps(const struct hl_inquiry *inquiry, hl_row_id function)
{
    struct hl_member member = member_in_run(inquiry, function);
    return hl_is_asleep(hl_member_profile(inquiry->tree, member), member.node);
}

double hl_coverage_where(const struct hl_inquiry *inquiry, hl_function_test *passes,
                         hl_row_id *costliest)
{
    double coverage = 0;
    HL_EACH (const hl_row_id, function, &inquiry->functions) {
        if (!passes(inquiry, *function))
            continue;
        *costliest = coverage > 0 ? *costliest : *function;
        coverage += hl_row_coverage(inquiry, *function);
    }
    return coverage;
}

double hl_row_range(const struct hl_inquiry *inquiry, hl_row_id row)
{
    double median = hl_row_statistic(inquiry, row, HL_STAT_MED);
    double range =
        hl_row_statistic(inquiry, row, HL_STAT_MAX) - hl_row_statistic(inquiry, row, HL_STAT_MIN);
    return median > 0 ? 100 * range / median : HL_UNKNOWN;
}

static uint32_t run_on(const struct hl_inquiry *inquiry, enum hl_side side)
{
    return side == HL_BEFORE ? inquiry->baseline : inquiry->run;
}

double hl_sampling_error(const struct hl_inquiry *inquiry, enum hl_side side, double amount)
{
    double samples = hl_run_total(inquiry->tree, run_on(inquiry, side), HL_SAMPLES);
    double variance = amount * (inquiry->totals[side] - amount) / samples;
    return samples > 0 && variance > 0 ? sqrt(variance) : 0;
}

bool hl_may_be_chance(const struct hl_inquiry *inquiry, double before, double after)
{
    double variance = 0;
    for (enum hl_side side = 0; side < HL_SIDES; side++)
        variance += pow(hl_sampling_error(inquiry, side, side == HL_BEFORE ? before : after), 2) /
                    hl_run_repeats(inquiry->tree, run_on(inquiry, side));
    return fabs(after - before) < 2 * sqrt(variance);
}

bool hl_is_only_overlap(const struct hl_inquiry *inquiry, hl_row_id row)
{
    double of_time =
        log(hl_row_figure(inquiry, row, HL_TIME) / hl_figure_before(inquiry, row, HL_TIME));
    double of_cpu_time =
        log(hl_row_figure(inquiry, row, HL_CPU_TIME) / hl_figure_before(inquiry, row, HL_CPU_TIME));
    return inquiry->tree->amount == HL_TIME && isfinite(of_time) && of_cpu_time / of_time < 1.0 / 3;
}

/* Of those that are complete: the fastest, if any is faster than the baseline; else the slowest. */
static uint32_t run_of_most_interest(const struct hl_tree *tree, uint32_t baseline)
{
    uint32_t fastest = HL_NONE, slowest = HL_NONE, partial = baseline;
    double least = hl_run_length(tree, baseline), most = 0;
    for (uint32_t run = 0; run < tree->study->runs.count; run++) {
        if (run == baseline)
            continue;
        if (hl_run_is_partial(tree, run)) {
            partial = run;
            continue;
        }
        double length = hl_run_length(tree, run);
        if (length < least) {
            least = length;
            fastest = run;
        }
        if (slowest == HL_NONE || length > most) {
            most = length;
            slowest = run;
        }
    }
    return fastest != HL_NONE ? fastest : slowest != HL_NONE ? slowest : partial;
}

static void find_heavy_rows(struct hl_inquiry *inquiry)
{
    hl_row_list *rows = &inquiry->heavy;
    hl_heavy_rows(inquiry->tree, inquiry->baseline, inquiry->run, rows);
    struct hl_keyed *order = HL_NEW(struct hl_keyed, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        order[i] = (struct hl_keyed){ hl_sort_key(hl_row_coverage(inquiry, rows->at[i]), true),
                                      rows->at[i] };
    hl_sort_keyed(order, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        hl_row_id row = rows->at[i] = order[i].item;
        if (row < inquiry->tree->function_count && hl_row_coverage(inquiry, row) > 0)
            HL_PUSH(&inquiry->functions, row);
    }
    free(order);
}

/* The part of a row's change that is not one of work: what its old CPU time would gain or lose with
 * as many threads at once as it has now. */
static double overlap_in(const struct hl_inquiry *inquiry, const struct hl_mover *mover)
{
    hl_row_id row = mover->row;
    double change = hl_figure_before(inquiry, row, HL_CPU_TIME) *
                        hl_row_figure(inquiry, row, HL_TIME) /
                        hl_row_figure(inquiry, row, HL_CPU_TIME) -
                    hl_figure_before(inquiry, row, HL_TIME);
    return fabs(change) < fabs(mover->delta) ? change : mover->delta;
}

static void find_movers(struct hl_inquiry *inquiry)
{
    hl_mover_list *movers = &inquiry->movers;
    hl_find_movers(inquiry->groups, inquiry->baseline, inquiry->run, movers);
    size_t kept = 0;
    HL_EACH (const struct hl_mover, mover, movers) {
        if (!inquiry->differs && !hl_has_moved(inquiry->groups, mover->row, inquiry->baseline,
                                               inquiry->run, inquiry->difference))
            continue;
        if (hl_is_only_overlap(inquiry, mover->row) && !hl_function_waits(inquiry, mover->row))
            inquiry->by_overlap += overlap_in(inquiry, mover);
        else
            movers->at[kept++] = *mover;
    }
    movers->count = kept;
}

static bool is_whole(const struct hl_tree *tree, uint32_t run)
{
    return !hl_run_is_partial(tree, run) && !tree->study->runs.at[run].mixes_builds;
}

static void compare_runs(struct hl_inquiry *inquiry)
{
    const struct hl_tree *tree = inquiry->tree;
    uint32_t baseline = inquiry->baseline, run = inquiry->run;
    inquiry->is_comparable = is_whole(tree, baseline) && is_whole(tree, run);
    inquiry->by_wall_time = hl_is_judged_by_wall_time(tree);
    inquiry->has_unlike_arguments = hl_arguments_differ(
        tree, tree->study->runs.at[baseline].first_profile, inquiry->repeats->first_profile);
    if (inquiry->by_wall_time)
        return;
    inquiry->differs =
        hl_known(inquiry->difference.low)
            ? hl_is_beyond_noise(inquiry->difference)
            : fabs(inquiry->difference.delta) >= least_difference * inquiry->totals[HL_BEFORE];
    find_movers(inquiry);
}

void hl_inquiry_init(struct hl_inquiry *inquiry, const struct hl_groups *groups, uint32_t baseline,
                     uint32_t run, const struct hl_wording *wording, struct hl_arena *texts)
{
    const struct hl_tree *tree = groups->tree;
    if (run == HL_NONE)
        run = run_of_most_interest(tree, baseline);
    *inquiry = (struct hl_inquiry){ .groups = groups,
                                    .tree = tree,
                                    .wording = wording,
                                    .texts = texts,
                                    .baseline = baseline,
                                    .run = run,
                                    .repeats = &tree->study->runs.at[run],
                                    .figures = hl_run_figures(tree, run),
                                    .difference = hl_length_difference(tree, baseline, run),
                                    .awaited.row = HL_NONE };
    for (enum hl_side side = 0; side < HL_SIDES; side++) {
        inquiry->labels[side] = hl_word_for_run(inquiry, run_on(inquiry, side));
        inquiry->totals[side] = hl_run_total(tree, run_on(inquiry, side), tree->amount);
    }
    if (tree->on_devices)
        inquiry->device_use = hl_device_use_of(tree, run);
    find_heavy_rows(inquiry);
    hl_ledger_make(&inquiry->ledger, tree, baseline, run);
    if (run != baseline)
        compare_runs(inquiry);
}

void hl_inquiry_free(struct hl_inquiry *inquiry)
{
    HL_VEC_FREE(&inquiry->heavy);
    HL_VEC_FREE(&inquiry->functions);
    HL_VEC_FREE(&inquiry->movers);
    hl_ledger_free(&inquiry->ledger);
}
