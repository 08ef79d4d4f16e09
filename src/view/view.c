/* Sets a view up from its options, and keeps it in step with its tree. */
#include "hotloop/view/view.h"

struct hl_subtotals {
    struct hl_map index;
    HL_VEC(double) sums;
};

static void forget_subtotals(struct hl_subtotals *subtotals)
{
    hl_map_free(&subtotals->index);
    HL_VEC_FREE(&subtotals->sums);
}

/* Short runs get more decimals, unless the input has none to give. */
static int decimals_for_seconds(const struct hl_view *view)
{
    enum { USUAL = 2, MOST = 6, ROWS_TO_TRY = 8 };
    double longest = 0;
    bool finer = false;
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        longest = fmax(longest, hl_run_total(&view->tree, run, HL_TIME));
        for (hl_row_id row = 0; row < HL_MIN(view->tree.function_count, ROWS_TO_TRY); row++) {
            double time =
                hl_item_value(&view->groups, (struct hl_item){ HL_NONE, row }, run, HL_TIME);
            finer |= fabs(time * 100 - round(time * 100)) > 1e-6;
        }
    }
    int decimals = USUAL;
    while (finer && decimals < MOST && longest * pow(10, decimals) < 1000)
        decimals++;
    return decimals;
}

static bool any_marks(const struct hl_study *study)
{
    for (size_t p = 0; study->profiles.count > 1 && p < study->profiles.count; p++) {
        const struct hl_profile *profile = study->profiles.at[p];
        HL_EACH (const struct hl_node, node, &profile->nodes) {
            if (profile->unplaced || (node->flags & HL_INFERRED))
                return true;
        }
    }
    return false;
}

static void build(struct hl_view *view, struct hl_query query, enum hl_grouping grouping)
{
    hl_groups_free(&view->groups);
    hl_tree_free(&view->tree);
    hl_tree_build(&view->tree, view->study, &query);
    hl_groups_make(&view->groups, &view->tree, grouping);
    bool has_loops = view->tree.rows.count > view->tree.function_count;
    for (hl_measure measure = 0; measure < HL_MEASURES; measure++) {
        enum hl_metric metric = hl_measure_metric(measure);
        view->has[measure] = hl_tree_has(&view->tree, measure);
        view->repeats_another[measure] = !has_loops && hl_metric_info(metric)->twin < metric;
    }
    view->has_marks = any_marks(view->study);
    view->second_decimals = decimals_for_seconds(view);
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
    hl_groups_free(&view->groups);
    hl_groups_make(&view->groups, &view->tree, grouping);
}

void hl_view_refilter(struct hl_view *view)
{
    hl_filter_apply(&view->filter, &view->tree);
    forget_subtotals(view->subtotals);
}

double hl_view_subtotal(struct hl_view *view, uint32_t run, hl_measure measure)
{
    uint32_t *at = hl_map_slot(&view->subtotals->index, hl_pair(run, measure));
    if (*at == HL_NONE) {
        double sum = HL_UNKNOWN;
        for (hl_row_id row = 0; hl_measure_adds(measure) && row < view->tree.function_count;
             row++) {
            struct hl_item item = { HL_NONE, row };
            if (!hl_filter_shows(&view->filter, &view->groups, item))
                continue;
            double value = hl_item_value(&view->groups, item, run, measure);
            sum = hl_known(value) ? hl_known_or(sum, 0) + value : sum;
        }
        *at = (uint32_t)view->subtotals->sums.count;
        HL_PUSH(&view->subtotals->sums, sum);
    }
    return view->subtotals->sums.at[*at];
}

static bool fail_with_list(struct hl_error *err, const char *option, struct hl_str given,
                           const char *cause, struct hl_buf *list)
{
    hl_fail(err, "%s %.*s: %s%s", option, HL_STR_ARG(given), cause, hl_buf_str(list).at);
    hl_buf_free(list);
    return false;
}

static bool choose_event(const struct hl_view *view, struct hl_query *query, struct hl_error *err)
{
    struct hl_study *study = view->study;
    struct hl_str wanted = hl_str_of(view->options->event);
    query->event = hl_intern(&study->names, wanted);
    for (size_t p = 0; query->event && p < study->profiles.count; p++) {
        const struct hl_profile *profile = study->profiles.at[p];
        if (hl_profile_find_event(profile, query->event) != HL_NONE)
            continue;
        struct hl_buf list = { 0 };
        hl_buf_printf(&list, "%s, which has", hl_name_text(&study->names, profile->path));
        HL_EACH (const struct hl_event, event, &profile->events) {
            hl_buf_printf(&list, "%s %s", event == profile->events.at ? "" : ",",
                          event->name ? hl_name_text(&study->names, event->name)
                                      : "no named event");
        }
        return fail_with_list(err, "--event", wanted, "no such event in ", &list);
    }
    return true;
}

static bool choose_run(const struct hl_view *view, const char *option, struct hl_str wanted,
                       uint32_t *run, struct hl_error *err)
{
    *run = hl_study_find_run(view->study, wanted);
    if (*run != HL_NONE)
        return true;
    struct hl_buf list = { 0 };
    for (uint32_t i = 0; i < hl_view_runs(view); i++)
        hl_buf_printf(&list, "%s%u '%s'", i ? ", " : "", i + 1,
                      hl_name_text(view->tree.names, view->study->runs.at[i].label));
    return fail_with_list(err, option, wanted, "no such run; the runs are ", &list);
}

static bool choose_measure(const struct hl_view *view, const char *option, struct hl_str id,
                           hl_measure *measure, struct hl_error *err)
{
    bool exists = hl_measure_parse(id, measure);
    if (exists && view->has[*measure])
        return true;
    struct hl_buf list = { 0 };
    for (enum hl_metric metric = 0; metric < HL_METRICS; metric++) {
        if (view->has[metric])
            hl_buf_printf(&list, "%s%s", list.length ? ", " : "", hl_metric_info(metric)->id);
    }
    return fail_with_list(err, option, id,
                          exists ? "the input does not give this metric; it has "
                                 : "no such metric; the input has ",
                          &list);
}

static bool choose_sort(struct hl_view *view, struct hl_error *err)
{
    struct hl_str id = hl_str_of(view->options->sort), run;
    view->sort = (struct hl_field){ HL_FIELD_VALUE, view->measure, HL_NONE };
    if (hl_str_split(id, ':', &id, &run) && !choose_run(view, "--sort", run, &view->sort.run, err))
        return false;
    if (hl_str_is(id, "name"))
        view->sort.kind = HL_FIELD_NAME;
    else if (hl_str_is(id, "delta"))
        view->sort.kind = HL_FIELD_DELTA;
    else if (view->options->sort)
        return choose_measure(view, "--sort", id, &view->sort.measure, err);
    return view->sort.kind != HL_FIELD_DELTA || hl_view_runs(view) > 1 ||
           hl_fail(err, "--sort delta: there is only one run, so nothing to compare it with");
}

bool hl_view_init(struct hl_view *view, struct hl_study *study,
                  const struct hl_view_options *options, struct hl_error *err)
{
    *view = (struct hl_view){ .study = study,
                              .options = options,
                              .reverse = options->reverse,
                              .subtotals = HL_NEW(struct hl_subtotals, 1) };
    struct hl_query query = { 0 };
    if (!choose_event(view, &query, err) || !hl_filter_init(&view->filter, options, err))
        return false;
    enum hl_grouping usual = study->runs.count > 1 ? HL_BY_SOURCE : HL_BY_NOTHING;
    build(view, query, options->has_grouping ? options->grouping : usual);
    view->measure = usual_measure(view);
    return (!options->baseline ||
            choose_run(view, "--baseline", hl_str_of(options->baseline), &view->baseline, err)) &&
           (!options->metric ||
            choose_measure(view, "--metric", hl_str_of(options->metric), &view->measure, err)) &&
           choose_sort(view, err);
}

void hl_view_free(struct hl_view *view)
{
    hl_filter_clear(&view->filter);
    hl_groups_free(&view->groups);
    hl_tree_free(&view->tree);
    forget_subtotals(view->subtotals);
    free(view->subtotals);
}
