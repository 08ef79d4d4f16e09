#include "hotloop/compare/difference.h"

#include "compare/bindings.h"
#include "compare/cells.h"
#include "hotloop/compare/devices.h"
#include "hotloop/compare/inlined.h"
#include "hotloop/compare/setups.h"
#include "hotloop/model/device.h"

/* With fewer samples to a repeat, the figures move in steps too coarse for the test. */
static const double fewest_samples = 10;
/* A change that is too small to matter, as a part of the baseline's figure. */
static const double same_run = 0.05, same_row = 0.1, same_row_of_run = 0.01;

const char *hl_verdict_name(enum hl_verdict verdict)
{
    static const char *const names[] = { [HL_VERDICT_UNKNOWN] = "unknown",
                                         [HL_FASTER] = "faster",
                                         [HL_SLOWER] = "slower",
                                         [HL_SAME] = "same" };
    return names[verdict];
}

/* Whether a run gives the measure at all, so that an item without it has none of it. */
static bool run_has(const struct hl_tree *tree, uint32_t run, hl_measure measure)
{
    bool repeated = tree->study->runs.at[run].profile_count > 1;
    return hl_profile_gives(tree, tree->study->runs.at[run].first_profile,
                            repeated ? hl_measure_metric(measure) : measure);
}

static double value_or_zero(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                            hl_measure measure)
{
    double value = hl_item_value(groups, item, run, measure);
    if (hl_known(value) || !hl_measure_adds(groups->tree->metrics, measure) ||
        !run_has(groups->tree, run, measure) || hl_item_marks(groups, item, run))
        return value;
    /* Its time may be there still, unrolled or under lines that did not pair. */
    if (item.row != HL_NONE && item.row >= groups->tree->function_count) {
        item.row = hl_row_function(groups->tree, item.row);
        return hl_item_marks(groups, item, run) ? HL_UNKNOWN : 0;
    }
    return 0;
}

/* Whether a run that lists only its hottest rows could hide half or more of what the item has in
 * the other run. Rounding alone can leave a few percent unlisted. */
static bool may_be_unlisted(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                            uint32_t other)
{
    const double least_unlisted = 5;
    const struct hl_event *event = hl_run_figures(groups->tree, run)->event;
    return event && event->unlisted >= least_unlisted && !hl_item_marks(groups, item, run) &&
           2 * event->unlisted >= hl_item_value(groups, item, other, HL_COVERAGE);
}

double hl_item_delta(const struct hl_groups *groups, struct hl_item item, uint32_t baseline,
                     uint32_t run, hl_measure measure)
{
    if (may_be_unlisted(groups, item, run, baseline) ||
        may_be_unlisted(groups, item, baseline, run))
        return HL_UNKNOWN;
    return value_or_zero(groups, item, run, measure) -
           value_or_zero(groups, item, baseline, measure);
}

static double run_delta(const struct hl_tree *tree, uint32_t baseline, uint32_t run)
{
    return hl_run_total(tree, run, tree->amount) - hl_run_total(tree, baseline, tree->amount);
}

double hl_item_part(const struct hl_groups *groups, struct hl_item item, uint32_t baseline,
                    uint32_t run)
{
    double whole = run_delta(groups->tree, baseline, run);
    double delta = hl_item_delta(groups, item, baseline, run, groups->tree->amount);
    return whole != 0 ? 100 * delta / whole : HL_UNKNOWN;
}

/* Why nothing in two runs can be tested, or NULL. */
static const char *obstacle_between(const struct hl_tree *tree, uint32_t baseline, uint32_t run)
{
    const struct hl_run *runs = tree->study->runs.at;
    if (tree->amount == HL_COVERAGE)
        return "only shares are known";
    if (hl_unlike_gpu_timing(tree, baseline, run))
        return hl_unlike_gpu_timing(tree, baseline, run);
    if (runs[baseline].mixes_builds || runs[run].mixes_builds)
        return "the repeats of a run are of different builds";
    if (hl_run_repeats(tree, baseline) < 2 || hl_run_repeats(tree, run) < 2)
        return "noise is unknown without repeats";
    if (hl_run_is_partial(tree, baseline) || hl_run_is_partial(tree, run))
        return "a recording was cut short or lacks a part";
    if (runs[baseline].profile_count < 2 || runs[run].profile_count < 2)
        return "the input does not list its repeats";
    return NULL;
}

/* The same for their amounts. */
static const char *obstacle_in_amounts(const struct hl_tree *tree, uint32_t baseline, uint32_t run)
{
    const char *obstacle = obstacle_between(tree, baseline, run);
    return obstacle || !hl_is_judged_by_wall_time(tree)
               ? obstacle
               : "the sums are over unlike numbers of threads";
}

static bool are_both_under(double one, double other, double least)
{
    return (hl_known(one) || hl_known(other)) && !(one >= least) && !(other >= least);
}

static bool is_under(const struct hl_located_item *at, uint32_t baseline, uint32_t run,
                     hl_measure measure, double least)
{
    return are_both_under(hl_item_value(at->groups, at->item, baseline, measure),
                          hl_item_value(at->groups, at->item, run, measure), least);
}

static bool was_inlined(const struct hl_located_item *at, uint32_t run)
{
    const struct hl_groups *groups = at->groups;
    hl_row_id row = at->item.row;
    return row != HL_NONE && !hl_item_marks(groups, at->item, run) &&
           hl_find_inlined(groups->tree, hl_row_function(groups->tree, row), run).host != HL_NONE;
}

/* Its first repeat mostly tells, and there can be hundreds. */
static bool is_in_run(const struct hl_located_item *at, uint32_t run)
{
    uint32_t first = at->groups->tree->study->runs.at[run].first_profile;
    return hl_known(hl_figure_of_item(at, first, HL_COVERAGE)) ||
           hl_item_marks(at->groups, at->item, run);
}

/* Why an item is not tested, or NULL. */
static const char *obstacle_in(const struct hl_located_item *at, uint32_t baseline, uint32_t run)
{
    if (!is_in_run(at, baseline) && !is_in_run(at, run))
        return "in neither run";
    if (is_under(at, baseline, run, HL_SAMPLES, fewest_samples))
        return "too few samples";
    /* Smaller rows are not tested: each one would make the test of the others stricter. */
    if (is_under(at, baseline, run, HL_COVERAGE, HL_HEAVY_COVERAGE))
        return "under 1% of both runs";
    if (!hl_known(hl_item_delta(at->groups, at->item, baseline, run, at->groups->tree->amount)))
        return "no figure in one of the runs";
    if (at->groups->tree->has_replaced_kernels && !(hl_item_marks(at->groups, at->item, baseline) &&
                                                    hl_item_marks(at->groups, at->item, run)))
        return "only one run has it, and its work may be under another name";
    if (was_inlined(at, baseline) || was_inlined(at, run))
        return "inlined in one of the runs";
    return NULL;
}

static void list_repeats(const struct hl_run *run, enum hl_metric metric, hl_figure_source *figure,
                         const void *context, hl_repeat_list *out)
{
    HL_VEC(double) values = { 0 };
    out->count = 0;
    for (uint32_t i = 0; run->profile_count > 1 && i < run->profile_count; i++) {
        double value = figure(context, run->first_profile + i, metric);
        if (!hl_known(value) && !hl_metric_info(metric)->adds)
            continue;
        HL_PUSH(&values, hl_known_or(value, 0));
        HL_PUSH(out, (struct hl_repeat){ run->first_profile + i, HL_LAST(&values), false });
    }
    struct hl_bounds usual = hl_outlier_bounds(values.at, values.count);
    HL_EACH (struct hl_repeat, repeat, out)
        repeat->outlier = repeat->value < usual.low || repeat->value > usual.high;
    HL_VEC_FREE(&values);
}

void hl_item_repeats(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                     enum hl_metric metric, hl_repeat_list *out)
{
    out->count = 0;
    if (hl_known(hl_item_value(groups, item, run, metric)))
        list_repeats(&groups->tree->study->runs.at[run], metric, hl_figure_of_item,
                     &(struct hl_located_item){ groups, item }, out);
}

static struct hl_moments moments_in(const struct hl_tree *tree, uint32_t run, enum hl_metric metric,
                                    hl_figure_source *figure, const void *context)
{
    const struct hl_run *repeats = &tree->study->runs.at[run];
    double *values = HL_NEW(double, repeats->profile_count);
    for (uint32_t i = 0; i < repeats->profile_count; i++)
        values[i] = figure(context, repeats->first_profile + i, metric);
    struct hl_moments moments = hl_moments_of(values, repeats->profile_count);
    free(values);
    return moments;
}

struct hl_moments hl_run_moments(const struct hl_tree *tree, uint32_t run, enum hl_metric metric)
{
    return moments_in(tree, run, metric, hl_figure_of_total, tree);
}

/* That of GPUs is their window. */
static double wall_time_of(const void *tree, uint32_t profile, hl_measure measure)
{
    (void)measure;
    const struct hl_figures *figures = &((const struct hl_tree *)tree)->figures[profile];
    const struct hl_event *elapsed = hl_device_event(figures->profile, HL_EVENT_GPU_ELAPSED);
    return elapsed ? hl_step_scale(figures) * elapsed->total.time : figures->profile->wall_time;
}

static double idle_time_of(const void *study, uint32_t profile, hl_measure measure)
{
    (void)measure;
    return ((const struct hl_study *)study)->profiles.at[profile]->idle_time;
}

struct hl_moments hl_run_wall_time(const struct hl_tree *tree, uint32_t run)
{
    struct hl_moments moments = moments_in(tree, run, HL_TIME, wall_time_of, tree);
    /* It is that of the whole run. */
    moments.mean = hl_run_figures(tree, run)->narrowed ? HL_UNKNOWN : moments.mean;
    return moments;
}

double hl_run_idle_time(const struct hl_tree *tree, uint32_t run)
{
    if (tree->on_devices)
        return HL_UNKNOWN;
    return moments_in(tree, run, HL_TIME, idle_time_of, tree->study).mean;
}

static double figure_or_zero(const void *item, uint32_t profile, hl_measure measure)
{
    return hl_known_or(hl_figure_of_item(item, profile, measure), 0);
}

static struct hl_moments moments_of_item(const struct hl_located_item *at, uint32_t run)
{
    return moments_in(at->groups->tree, run, at->groups->tree->amount, figure_or_zero, at);
}

/* The items that are tested together: the rows, or else the groups. */
static struct hl_family make_family(const struct hl_groups *groups, bool of_rows, uint32_t baseline,
                                    uint32_t run)
{
    hl_row_list rows = { 0 };
    HL_VEC(struct hl_moments) before = { 0 }, after = { 0 };
    if (of_rows)
        hl_heavy_rows(groups->tree, baseline, run, &rows);
    for (uint32_t i = 0; i < (of_rows ? rows.count : groups->all.count); i++) {
        struct hl_located_item at = { groups,
                                      { of_rows ? HL_NONE : i, of_rows ? rows.at[i] : HL_NONE } };
        if (obstacle_in(&at, baseline, run))
            continue;
        HL_PUSH(&before, moments_of_item(&at, baseline));
        HL_PUSH(&after, moments_of_item(&at, run));
    }
    struct hl_family family = { .noise_before = hl_high_noise(before.at, before.count),
                                .noise_after = hl_high_noise(after.at, after.count) };
    double *p_values = HL_NEW(double, before.count);
    for (size_t i = 0; i < before.count; i++)
        p_values[i] =
            hl_moderated_test(before.at[i], family.noise_before, after.at[i], family.noise_after).p;
    family.level = hl_holm_level(p_values, before.count, HL_ALPHA);
    free(p_values);
    HL_VEC_FREE(&rows);
    HL_VEC_FREE(&before);
    HL_VEC_FREE(&after);
    return family;
}

static struct hl_family family_of(const struct hl_groups *groups, bool of_rows, uint32_t baseline,
                                  uint32_t run)
{
    struct hl_sum_cache *cache = groups->cache;
    uint32_t index = hl_map_number(&cache->family_index, hl_pair(baseline, 2 * run + of_rows));
    if (index == cache->families.count)
        HL_PUSH(&cache->families, make_family(groups, of_rows, baseline, run));
    return cache->families.at[index];
}

static struct hl_difference untested(double delta, const char *why)
{
    return (struct hl_difference){
        .delta = delta, .low = HL_UNKNOWN, .high = HL_UNKNOWN, .p = HL_UNKNOWN, .why_unknown = why
    };
}

/* To be the same, the whole interval must lie within `tolerance` of 0. */
static struct hl_difference judged(const struct hl_tree *tree, struct hl_welch test, double level,
                                   double tolerance)
{
    /* A count can be exact, but equal seconds were rounded, or come from one file given twice. */
    if (test.standard_error == 0 && test.difference != 0 && hl_compares_seconds(tree))
        return untested(test.difference, "the repeats are identical, so noise is unknown");
    double margin = hl_welch_margin(test, level), size = fabs(test.difference);
    struct hl_difference difference = { .delta = test.difference,
                                        .low = test.difference - margin,
                                        .high = test.difference + margin,
                                        .p = test.p };
    if (test.p <= level) {
        difference.verdict = test.difference < 0 ? HL_FASTER : HL_SLOWER;
    } else if (size + margin <= tolerance) {
        difference.verdict = HL_SAME;
    } else {
        difference.why_unknown = "the noise could hide a change";
        difference.repeats_needed = hl_count_for_margin(test, level, fmax(size, tolerance - size));
    }
    return difference;
}

void hl_add_repeats_needed(struct hl_buf *out, struct hl_difference difference)
{
    hl_buf_printf(out, "%s %u repeats of each run would settle it.",
                  difference.repeats_needed < HL_MANY_REPEATS ? "About" : "No fewer than",
                  difference.repeats_needed);
}

struct hl_difference hl_run_difference(const struct hl_tree *tree, uint32_t baseline, uint32_t run)
{
    double delta = tree->amount == HL_COVERAGE ? HL_UNKNOWN : run_delta(tree, baseline, run);
    const char *obstacle = obstacle_in_amounts(tree, baseline, run);
    if (!obstacle && !hl_known(delta))
        obstacle = "no figure in one of the runs";
    if (!obstacle && are_both_under(hl_run_total(tree, baseline, HL_SAMPLES),
                                    hl_run_total(tree, run, HL_SAMPLES), fewest_samples))
        obstacle = "too few samples";
    if (obstacle)
        return untested(delta, obstacle);
    struct hl_moments before = hl_run_moments(tree, baseline, tree->amount);
    return judged(tree, hl_welch_test(before, hl_run_moments(tree, run, tree->amount)), HL_ALPHA,
                  same_run * before.mean);
}

bool hl_is_judged_by_wall_time(const struct hl_tree *tree)
{
    bool threads_vary = false;
    for (uint32_t run = 0; run < tree->study->runs.count; run++) {
        const struct hl_event *event = hl_run_figures(tree, run)->event;
        if (tree->amount != HL_CPU_TIME || !event || !event->counts_sleep ||
            !(hl_run_wall_time(tree, run).mean > 0))
            return false;
        threads_vary |= hl_threads_differ(hl_run_threads(tree, 0), hl_run_threads(tree, run));
    }
    return threads_vary;
}

double hl_run_length(const struct hl_tree *tree, uint32_t run)
{
    return hl_is_judged_by_wall_time(tree) ? hl_run_wall_time(tree, run).mean
                                           : hl_run_total(tree, run, tree->amount);
}

struct hl_difference hl_length_difference(const struct hl_tree *tree, uint32_t baseline,
                                          uint32_t run)
{
    if (!hl_is_judged_by_wall_time(tree))
        return hl_run_difference(tree, baseline, run);
    struct hl_moments before = hl_run_wall_time(tree, baseline),
                      after = hl_run_wall_time(tree, run);
    const char *obstacle = obstacle_between(tree, baseline, run);
    return obstacle ? untested(after.mean - before.mean, obstacle)
                    : judged(tree, hl_welch_test(before, after), HL_ALPHA, same_run * before.mean);
}

struct hl_difference hl_item_difference(const struct hl_groups *groups, struct hl_item item,
                                        uint32_t baseline, uint32_t run)
{
    const struct hl_tree *tree = groups->tree;
    /* A group of one function is that function, and must not show another interval. */
    if (item.row == HL_NONE && groups->all.at[item.group].count == 1)
        item.row = groups->functions.at[groups->all.at[item.group].first];
    struct hl_located_item at = { groups, item };
    const char *obstacle = obstacle_in_amounts(tree, baseline, run);
    if (!obstacle)
        obstacle = obstacle_in(&at, baseline, run);
    if (obstacle)
        return untested(hl_item_delta(groups, item, baseline, run, tree->amount), obstacle);
    struct hl_family family = family_of(groups, item.row != HL_NONE, baseline, run);
    struct hl_moments before = moments_of_item(&at, baseline);
    return judged(
        tree,
        hl_moderated_test(before, family.noise_before, moments_of_item(&at, run),
                          family.noise_after),
        family.level,
        fmax(same_row * before.mean, same_row_of_run * hl_run_total(tree, baseline, tree->amount)));
}
