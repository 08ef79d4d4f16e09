/* Sets a view up from its options, and keeps it in step with its tree. */
#include "hotloop/view/view.h"

#include "hotloop/analysis/advice.h"
#include "hotloop/analysis/lookup.h"
#include "hotloop/analysis/timeline.h"
#include "hotloop/compare/inlined.h"
#include "hotloop/model/device.h"
#include "hotloop/model/symbol.h"
#include "view/cache.h"
#include "view/choices.h"

static void forget_filtered(struct hl_view_cache *cache)
{
    hl_map_free(&cache->hottest);
    hl_map_free(&cache->subtotal_index);
    HL_VEC_FREE(&cache->subtotals);
    HL_VEC_FREE(&cache->passing);
}

static void forget_grouped(struct hl_view_cache *cache)
{
    forget_filtered(cache);
    free(cache->top.children);
    cache->top.children = NULL;
}

static void forget_all(struct hl_view_cache *cache)
{
    forget_grouped(cache);
    hl_map_free(&cache->hosts);
    hl_map_free(&cache->shortened);
    HL_VEC_FREE(&cache->origins);
    cache->origins_of = 0;
    hl_map_free(&cache->region_index);
    HL_VEC_FREE(&cache->regions);
}

/* Whether the first functions that have seconds give more than two decimals. */
static bool has_fine_seconds(const struct hl_figures *figures, enum hl_metric seconds)
{
    enum { TIMES_TO_TRY = 8 };
    int left = hl_figures_have(figures, seconds) ? TIMES_TO_TRY : 0;
    for (hl_node_id node = 0; left && node < figures->profile->nodes.count; node++) {
        double time = hl_figure(figures, node, seconds);
        if (fabs(time * 100 - round(time * 100)) > 1e-6)
            return true;
        left -= time > 0;
    }
    return false;
}

/* Short runs get more decimals, unless the input has none to give. A mean has more. */
static int decimals_for_seconds(const struct hl_view *view)
{
    enum { USUAL = 2, MOST = 6 };
    enum hl_metric seconds = hl_compares_seconds(&view->tree) ? view->tree.amount : HL_TIME;
    double longest = 0;
    bool finer = false;
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        longest = fmax(longest, hl_run_total(&view->tree, run, seconds));
        finer |= view->study->runs.at[run].profile_count > 1 ||
                 has_fine_seconds(hl_run_figures(&view->tree, run), seconds);
    }
    int decimals = USUAL;
    while (finer && decimals < MOST && longest * pow(10, decimals) < 1000)
        decimals++;
    return decimals;
}

static bool any_marks(const struct hl_study *study)
{
    for (size_t p = 0; p < study->profiles.count; p++) {
        const struct hl_profile *profile = study->profiles.at[p];
        HL_EACH (const struct hl_node, node, &profile->nodes) {
            if (profile->unplaced || (node->flags & HL_INFERRED))
                return true;
        }
    }
    return false;
}

static bool any_files(const struct hl_study *study)
{
    for (size_t p = 0; p < study->profiles.count; p++) {
        const struct hl_profile *profile = study->profiles.at[p];
        HL_EACH (const struct hl_node, node, &profile->nodes) {
            if (node->file || profile->places.count)
                return true;
        }
    }
    return false;
}

static const char *in_milliseconds(struct hl_names *names, const char *title)
{
    struct hl_str stem = hl_str_of(title);
    bool is_bracketed = hl_str_eat_end(&stem, " (s)");
    if (!is_bracketed && !hl_str_eat_end(&stem, " s"))
        return title;
    return hl_name_text(
        names, hl_internf(names, "%.*s %s", HL_STR_ARG(stem), is_bracketed ? "(ms)" : "ms"));
}

static const struct hl_metric_info *retitled_metrics(struct hl_view *view)
{
    struct hl_metric_info *all = view->cache->retitled;
    for (enum hl_metric metric = 0; metric < HL_METRICS; metric++) {
        all[metric] = *hl_metric_info(metric);
        all[metric].title = in_milliseconds(view->tree.names, all[metric].title);
        all[metric].heading = in_milliseconds(view->tree.names, all[metric].heading);
    }
    return all;
}

static void build(struct hl_view *view, struct hl_query query, enum hl_grouping grouping)
{
    forget_all(view->cache);
    hl_groups_free(&view->groups);
    hl_tree_build(&view->tree, view->study, &query);
    hl_view_group(view, grouping);
    hl_measure end = hl_measure_end(view->tree.metrics);
    view->has = hl_resize(view->has, end, sizeof(bool));
    view->repeats_another = hl_resize(view->repeats_another, end, sizeof(bool));
    for (hl_measure measure = 0; measure < end; measure++) {
        view->has[measure] = hl_tree_has(&view->tree, measure);
        view->repeats_another[measure] = hl_tree_repeats(&view->tree, measure);
    }
    uint32_t repeated = 0;
    HL_EACH (const struct hl_run, run, &view->study->runs)
        repeated += run->profile_count > 1;
    view->has_verdicts = repeated > 1;
    view->has_marks = any_marks(view->study) || view->has_verdicts;
    view->has_files = any_files(view->study);
    view->has_causes = view->study->runs.count == 1 && hl_run_has_causes(&view->groups, 0);
    view->second_decimals = decimals_for_seconds(view);
    view->in_milliseconds =
        view->tree.on_devices && view->second_decimals > 3 ? retitled_metrics(view) : NULL;
    if (view->in_milliseconds)
        view->second_decimals = HL_MIN(view->second_decimals - 2, 4);
    hl_view_refilter(view);
}

static hl_measure usual_measure(const struct hl_view *view)
{
    return hl_view_runs(view) > 1 || !view->has[HL_COVERAGE] ? view->tree.amount : HL_COVERAGE;
}

void hl_view_query(struct hl_view *view, struct hl_query query)
{
    build(view, query, view->groups.grouping);
    if (!view->has[view->measure])
        view->measure = usual_measure(view);
    if (!view->has[view->sort.measure])
        view->sort.measure = view->measure;
}

void hl_view_group(struct hl_view *view, enum hl_grouping grouping)
{
    forget_grouped(view->cache);
    hl_groups_free(&view->groups);
    (view->options->is_compact ? hl_groups_make_compact : hl_groups_make)(&view->groups,
                                                                          &view->tree, grouping);
}

void hl_view_refilter(struct hl_view *view)
{
    hl_filter_apply(&view->filter, &view->tree, view->options->is_compact);
    forget_filtered(view->cache);
}

size_t hl_view_count_shown(struct hl_view *view)
{
    struct hl_view_cache *cache = view->cache;
    size_t unseen = cache->passing.at ? 0 : view->tree.function_count;
    HL_RESERVE(&cache->passing, 1);
    for (hl_row_id row = 0; row < unseen; row++) {
        if (hl_filter_shows(&view->filter, &view->groups, (struct hl_item){ HL_NONE, row }))
            HL_PUSH(&cache->passing, row);
    }
    return cache->passing.count;
}

double hl_view_subtotal(struct hl_view *view, uint32_t run, hl_measure measure)
{
    struct hl_view_cache *cache = view->cache;
    if (!hl_view_adds(view, measure))
        return HL_UNKNOWN;
    size_t count = hl_view_count_shown(view);
    uint32_t *at = hl_map_slot(&cache->subtotal_index, hl_pair(run, measure));
    if (*at == HL_NONE) {
        double sum = HL_UNKNOWN;
        for (size_t i = 0; i < count; i++) {
            double value = hl_item_value(
                &view->groups, (struct hl_item){ HL_NONE, cache->passing.at[i] }, run, measure);
            sum = hl_known(value) ? hl_known_or(sum, 0) + value : sum;
        }
        *at = (uint32_t)cache->subtotals.count;
        HL_PUSH(&cache->subtotals, sum);
    }
    return cache->subtotals.at[*at];
}

static struct hl_regions *regions_beside(const struct hl_view *view, hl_row_id row)
{
    struct hl_view_cache *cache = view->cache;
    struct hl_buf scratch = { 0 };
    struct hl_name_parts parts = hl_split_name(hl_row_name(&view->tree, row, &scratch));
    uint32_t *at =
        hl_map_slot(&cache->region_index, hl_hash(hl_hash_bytes(parts.scope.at, parts.scope.length),
                                                  hl_hash_bytes(parts.base.at, parts.base.length)));
    if (*at == HL_NONE) {
        *at = (uint32_t)cache->regions.count;
        HL_PUSH(&cache->regions, (struct hl_regions){ 0 });
    }
    hl_buf_free(&scratch);
    return &cache->regions.at[*at];
}

struct hl_regions hl_view_regions_beside(const struct hl_view *view, hl_row_id row)
{
    size_t unseen = view->cache->regions.count ? 0 : view->tree.function_count;
    for (hl_row_id other = 0; other < unseen; other++) {
        if (!hl_row_is_region(&view->tree, other))
            continue;
        struct hl_regions *regions = regions_beside(view, other);
        uint32_t line = hl_row_lines(&view->tree, other).first;
        regions->count++;
        regions->line = regions->line ? regions->line : line;
        regions->differ_in_line |= line && line != regions->line;
    }
    return *regions_beside(view, row);
}

const hl_origin_list *hl_view_origins(const struct hl_view *view, hl_row_id function, uint32_t run)
{
    struct hl_view_cache *cache = view->cache;
    if (cache->origins_of != hl_pair(function, run) + 1)
        hl_find_origins(&view->tree, function, run, &cache->origins);
    cache->origins_of = hl_pair(function, run) + 1;
    return &cache->origins;
}

bool hl_view_has_one_thread(const struct hl_view *view)
{
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        if (hl_profile_threads(hl_run_figures(&view->tree, run)->profile) != 1)
            return false;
    }
    return true;
}

struct hl_item hl_view_subject(const struct hl_view *view, struct hl_item item)
{
    if (item.row == HL_NONE && view->groups.all.at[item.group].count == 1)
        item.row = view->groups.functions.at[view->groups.all.at[item.group].first];
    return item;
}

struct hl_item hl_view_top_item(const struct hl_view *view, uint32_t group)
{
    struct hl_item item = { group, HL_NONE };
    bool joins = view->options->is_compact && view->groups.grouping == HL_BY_SOURCE;
    return joins && group != HL_NONE ? hl_view_subject(view, item) : item;
}

hl_row_id hl_view_inlined_into(const struct hl_view *view, struct hl_item item, uint32_t run)
{
    static const double least_coverage = 0.5;
    item = hl_view_subject(view, item);
    if (item.row >= view->tree.function_count ||
        (hl_item_marks(&view->groups, (struct hl_item){ HL_NONE, item.row }, run) &&
         !hl_row_is_inlined(&view->tree, item.row, run)) ||
        !(hl_item_largest(&view->groups, item, HL_COVERAGE) >= least_coverage))
        return HL_NONE;
    hl_row_id *host = hl_map_slot(&view->cache->hosts, hl_pair(item.row, run));
    if (*host == HL_NONE) {
        hl_row_id found = hl_find_inlined(&view->tree, item.row, run).host;
        *host = found == HL_NONE ? item.row : found;
    }
    return *host == item.row ? HL_NONE : *host;
}

bool hl_view_init(struct hl_view *view, struct hl_study *study,
                  const struct hl_view_options *options, struct hl_error *err)
{
    *view = (struct hl_view){ .study = study,
                              .options = options,
                              .reverse = options->reverse,
                              .cache = HL_NEW(struct hl_view_cache, 1) };
    struct hl_query query = { .inlined = options->inlined,
                              .by_mpi_call = !options->by_mpi_function,
                              .is_hurried = options->is_hurried };
    hl_find_chosen_metrics(view);
    if (!hl_choose_event(view, &query, err) || !hl_filter_init(&view->filter, options, err))
        return false;
    if (options->time && !(hl_parse_time_range(options->time, &query, err) &&
                           hl_check_time_range(study, &query, err)))
        return false;
    enum hl_grouping usual = study->runs.count > 1 ? HL_BY_SOURCE : HL_BY_NOTHING;
    if (hl_is_of_devices(study->profiles.at[0]))
        usual = hl_profile_has_role(study->profiles.at[0], HL_CODE_OPERATOR) ? HL_BY_OPERATOR
                                                                             : HL_BY_NOTHING;
    build(view, query, options->has_grouping ? options->grouping : usual);
    view->measure = usual_measure(view);
    return hl_choose_columns(view, err);
}

void hl_view_free(struct hl_view *view)
{
    hl_filter_clear(&view->filter);
    hl_groups_free(&view->groups);
    hl_tree_free(&view->tree);
    forget_all(view->cache);
    free(view->cache);
    HL_VEC_FREE(&view->columns);
    free(view->has);
    free(view->repeats_another);
}
