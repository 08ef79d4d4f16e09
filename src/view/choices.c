#include "view/choices.h"

static bool fail_with_list(struct hl_error *err, const char *option, struct hl_str given,
                           const char *cause, struct hl_buf *list)
{
    hl_fail(err, "%s %.*s: %s%s", option, HL_STR_ARG(given), cause, hl_buf_str(list).at);
    hl_buf_free(list);
    return false;
}

bool hl_choose_event(const struct hl_view *view, struct hl_query *query, struct hl_error *err)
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
        hl_buf_printf(&list, "%s%u '%s'", i ? ", " : "", i + 1, hl_run_label(view->study, i).at);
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

bool hl_choose_columns(struct hl_view *view, struct hl_error *err)
{
    const struct hl_view_options *options = view->options;
    return (!options->baseline ||
            choose_run(view, "--baseline", hl_str_of(options->baseline), &view->baseline, err)) &&
           (!options->metric ||
            choose_measure(view, "--metric", hl_str_of(options->metric), &view->measure, err)) &&
           choose_sort(view, err);
}
