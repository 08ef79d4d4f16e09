#include "app/explorer/pane.h"

#include "app/explorer/screens.h"
#include "hotloop/base/text.h"

static bool is_in_table(const struct hl_table *table, enum hl_field_kind kind, hl_measure measure)
{
    HL_EACH (const struct hl_column, column, &table->columns) {
        if (column->field.kind == kind && column->field.measure == measure)
            return true;
    }
    return false;
}

/* The count of an event that a built-in metric gives in its proper unit, as for blocked time. */
static bool is_raw_form(const struct hl_view *view, hl_measure metric)
{
    const char *event = metric >= HL_MEASURES ? hl_view_metric(view, metric)->event : NULL;
    for (enum hl_metric other = 0; event && other < HL_METRICS; other++) {
        if (view->has[other] && hl_str_is(hl_str_of(hl_metric_info(other)->event), event))
            return true;
    }
    return false;
}

static bool is_other_metric(const struct hl_table *table, hl_measure metric)
{
    return table->view->has[metric] && !table->view->repeats_another[metric] &&
           !is_raw_form(table->view, metric) && !is_in_table(table, HL_FIELD_VALUE, metric);
}

static bool is_same_as(const struct hl_view *view, struct hl_item item, hl_measure metric,
                       hl_measure other)
{
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        double value = hl_item_value(&view->groups, item, run, metric);
        if (hl_known(value) &&
            !(fabs(value - hl_item_value(&view->groups, item, run, other)) <= value / 1000))
            return false;
    }
    return true;
}

static bool is_in_every_repeat(const struct hl_view *view, struct hl_item item)
{
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        if (hl_item_value(&view->groups, item, run, HL_RUN_COUNT) <
            hl_run_repeats(&view->tree, run))
            return false;
    }
    return true;
}

/* Whether a figure goes without saying, or says another again in other units. */
static bool is_idle(const struct hl_table *table, struct hl_item item, hl_measure metric)
{
    const struct hl_view *view = table->view;
    const struct hl_event *event = hl_run_figures(&view->tree, 0)->event;
    switch (metric) {
    case HL_THREADS:
        return hl_view_has_one_thread(view);
    case HL_CPU_TIME:
    case HL_MAX_TIME:
        return hl_view_has_one_thread(view) ? view->has[HL_TIME]
                                            : is_same_as(view, item, metric, HL_TIME);
    case HL_TIME:
        return is_same_as(view, item, metric, HL_GPU_TIME);
    case HL_TOTAL_COVERAGE:
        return is_same_as(view, item, metric, HL_COVERAGE);
    case HL_RUN_COUNT:
        return is_in_every_repeat(view, item);
    case HL_MAX_TIME_PCT:
        return view->has[HL_MAX_TIME];
    case HL_COVERAGE_DEV:
    case HL_TIME_DEV:
        return (metric != HL_TIME_DEV && view->has[HL_TIME_DEV]) ||
               hl_item_largest(&view->groups, item, HL_THREADS) <= 1;
    case HL_COUNT:
        return event && event->seconds_per_count > 0;
    case HL_SELF_TIME:
        return is_in_table(table, HL_FIELD_VALUE, HL_SELF_COVERAGE);
    case HL_SELF_COVERAGE:
        return hl_view_runs(view) > 1 && view->has[HL_SELF_TIME];
    case HL_SELF_COUNT:
        return view->has[HL_SELF_TIME] || is_in_table(table, HL_FIELD_VALUE, HL_SELF_COVERAGE);
    default:
        return hl_view_adds(view, metric) && !(hl_item_value(&view->groups, item, 0, metric) > 0) &&
               hl_item_largest(&view->groups, item, metric) == 0;
    }
}

static const char *title_of(struct hl_buf *room, const struct hl_view *view, hl_measure metric)
{
    hl_buf_cut(room, 0);
    hl_format_title(room, view, metric);
    return hl_buf_str(room).at;
}

/* Whether the item has a figure that the table does not give, even as that of its twin. */
static bool adds_something(const struct hl_table *table, struct hl_item item, hl_measure metric,
                           bool in_full)
{
    const struct hl_groups *groups = &table->view->groups;
    hl_measure twin = hl_view_metric(table->view, metric)->twin;
    uint32_t runs = is_other_metric(table, metric) ? hl_view_runs(table->view) : 0;
    for (uint32_t run = 0; (run = hl_item_next_run(groups, item, run)) < runs; run++) {
        double value = hl_item_value(groups, item, run, metric);
        if (hl_known(value) && (twin >= metric || value != hl_item_value(groups, item, run, twin)))
            return in_full || !is_idle(table, item, metric);
    }
    return false;
}

/* A line with the field under each run's figure. */
static void write_field(struct hl_canvas *canvas, const struct hl_table *table, struct hl_item item,
                        const char *title, struct hl_field field)
{
    const struct hl_view *view = table->view;
    struct hl_buf text = { 0 };
    hl_new_titled_line(canvas, HL_ROLE_TEXT, hl_str_of(title), table->name_end);
    HL_EACH (const struct hl_column, column, &table->columns) {
        field.run = column->field.run;
        if (column->field.kind != HL_FIELD_VALUE || column->field.measure != view->measure ||
            (field.kind != HL_FIELD_VALUE && field.run == view->baseline))
            continue;
        hl_buf_cut(&text, 0);
        enum hl_role role = hl_format_cell(&text, view, field, item, column->end - column->start);
        hl_put_right(canvas, role, hl_buf_str(&text), column->end);
        if (field.kind == HL_FIELD_VALUE)
            hl_puts(canvas, HL_ROLE_INFERRED, hl_cell_mark(view, field, item));
    }
    hl_buf_free(&text);
}

static void write_across_runs(struct hl_canvas *canvas, const struct hl_table *table,
                              struct hl_item item, bool in_full)
{
    enum hl_metric amount = table->view->tree.amount;
    if (table->view->has_verdicts && !is_in_table(table, HL_FIELD_VERDICT, amount)) {
        if (!is_in_table(table, HL_FIELD_DELTA, amount))
            write_field(canvas, table, item, "difference",
                        (struct hl_field){ HL_FIELD_DELTA, amount, 0 });
        write_field(canvas, table, item, "verdict",
                    (struct hl_field){ HL_FIELD_VERDICT, amount, 0 });
    }
    if (table->view->has_verdicts && !is_in_table(table, HL_FIELD_MARGIN, amount))
        write_field(canvas, table, item, "noise", (struct hl_field){ HL_FIELD_MARGIN, amount, 0 });
    hl_write_repeats(canvas, table, item);
    struct hl_buf title = { 0 };
    /* Own cost comes last, since unfolding the row tells as much. */
    for (int own = 0; own < 2; own++) {
        HL_EACH_METRIC (metric, table->view->tree.metrics) {
            const struct hl_metric_info *info = hl_view_metric(table->view, metric);
            if ((info->twin < metric) == own && adds_something(table, item, metric, in_full))
                write_field(canvas, table, item, title_of(&title, table->view, metric),
                            (struct hl_field){ HL_FIELD_VALUE, metric, 0 });
        }
    }
    hl_buf_free(&title);
}

static bool has_statistics(const struct hl_view *view, struct hl_item item, hl_measure metric)
{
    hl_measure median = hl_measure_of(metric, HL_STAT_MED);
    const struct hl_metric_info *info = hl_view_metric(view, metric);
    return info->has_spread && view->has[median] && !view->repeats_another[median] &&
           info->twin >= metric && hl_known(hl_item_value(&view->groups, item, 0, median));
}

/* A line for each metric, with its statistics over the repeats. */
static void write_statistics(struct hl_canvas *canvas, const struct hl_view *view,
                             struct hl_item item)
{
    enum { FIRST_END = 30, WIDTH = 9 };
    bool stated = view->study->runs.at[0].profile_count == 1, any = false;
    struct hl_buf text = { 0 };
    for (enum hl_metric metric = 0; metric < HL_METRICS; metric++) {
        if (!has_statistics(view, item, metric))
            continue;
        if (!any)
            hl_new_line(canvas);
        for (enum hl_stat stat = !stated; !any && stat < HL_STATS; stat++)
            hl_put_right(canvas, HL_ROLE_FAINT,
                         hl_str_of(stat == HL_PLAIN ? "one run" : hl_stat_name(stat)),
                         FIRST_END + WIDTH * (int)(stat - !stated));
        any = true;
        hl_new_titled_line(canvas, HL_ROLE_TEXT, hl_str_of(title_of(&text, view, metric)),
                           FIRST_END - WIDTH);
        for (enum hl_stat stat = !stated; stat < HL_STATS; stat++) {
            hl_buf_cut(&text, 0);
            hl_format_value(&text, view, metric,
                            hl_item_value(&view->groups, item, 0, hl_measure_of(metric, stat)),
                            WIDTH - 1);
            hl_put_right(canvas, HL_ROLE_TEXT, hl_buf_str(&text),
                         FIRST_END + WIDTH * (int)(stat - !stated));
        }
    }
    hl_buf_free(&text);
}

/* The metrics of a single run that have no column, side by side. */
static void write_in_a_row(struct hl_canvas *canvas, const struct hl_table *table,
                           struct hl_item item, bool in_full)
{
    enum { WIDTH = 27 };
    const struct hl_view *view = table->view;
    struct hl_buf text = { 0 }, title = { 0 };
    int per_line = HL_MAX((canvas->width + 1) / WIDTH, 1), shown = 0;
    HL_EACH_METRIC (metric, view->tree.metrics) {
        if (!adds_something(table, item, metric, in_full) || has_statistics(view, item, metric))
            continue;
        int start = shown++ % per_line * WIDTH;
        if (!start)
            hl_new_line(canvas);
        hl_buf_cut(&text, 0);
        hl_format_value(&text, view, metric, hl_item_value(&view->groups, item, 0, metric), 6);
        hl_pad_to(canvas, start + 1);
        hl_put_cut(canvas, HL_ROLE_FAINT, hl_str_of(title_of(&title, view, metric)),
                   WIDTH - 2 - (int)text.length - 1);
        hl_put_right(canvas, HL_ROLE_TEXT, hl_buf_str(&text), start + WIDTH - 1);
    }
    hl_buf_free(&title);
    hl_buf_free(&text);
}

static void write_figures(struct hl_canvas *canvas, const struct hl_table *table,
                          struct hl_item item, bool in_full)
{
    if (hl_view_runs(table->view) > 1) {
        write_across_runs(canvas, table, item, in_full);
    } else {
        hl_write_repeats(canvas, table, item);
        write_statistics(canvas, table->view, item);
        write_in_a_row(canvas, table, item, in_full);
    }
}

/* The user's lines that a library function's cost comes from. */
static void write_origins(struct hl_canvas *canvas, const struct hl_app *app, struct hl_item item,
                          size_t most)
{
    const double least = 0.01;
    const struct hl_tree *tree = &app->view.tree;
    /* A call of MPI has them as rows. */
    if (item.row >= tree->function_count ||
        (tree->has_mpi_calls && hl_row_node(tree, item.row)->role == HL_CODE_MPI))
        return;
    const hl_origin_list *origins = hl_view_origins(&app->view, item.row, hl_app_run(app));
    struct hl_buf text = { 0 };
    for (size_t i = 0; i < HL_MIN(origins->count, most) && origins->at[i].part >= least; i++) {
        hl_buf_cut(&text, 0);
        hl_buf_printf(&text, "%4.0f%% from ", 100 * origins->at[i].part);
        hl_add_calling_line(&text, tree->names, origins->at[i].line, true);
        hl_new_line(canvas);
        hl_put_cut(canvas, HL_ROLE_TEXT, hl_buf_str(&text), canvas->width);
    }
    hl_buf_free(&text);
}

/* The module is that of the focused run, since each build may have its own. */
static void add_kin(struct hl_buf *out, const struct hl_app *app, struct hl_item item)
{
    const struct hl_view *view = &app->view;
    if (item.row == HL_NONE) {
        const struct hl_group *group = &view->groups.all.at[item.group];
        hl_buf_printf(out, "   %u functions%s%s", group->count,
                      group->module ? " without source lines" : "",
                      hl_filter_is_set(&view->filter) ? ", hidden ones included" : "");
        return;
    }
    hl_row_id function = hl_row_function(&view->tree, item.row);
    struct hl_member member = hl_focused_member(app, function);
    const struct hl_node *node = hl_member_node(&view->tree, member);
    hl_name module = hl_module_name(hl_member_profile(&view->tree, member), node);
    bool is_named_by_module = function == item.row && (node->flags & HL_UNNAMED);
    const hl_name kin[] = { is_named_by_module ? 0
                            : module           ? module
                                               : hl_row_module(&view->tree, function),
                            hl_row_node(&view->tree, function)->category };
    for (size_t i = 0; i < HL_COUNT_OF(kin); i++)
        hl_buf_printf(out, "%s%s", kin[i] ? "   " : "", hl_name_text(view->tree.names, kin[i]));
}

static void draw_rule(struct hl_canvas *canvas, const struct hl_app *app, struct hl_item item)
{
    const struct hl_view *view = &app->view;
    struct hl_buf kin = { 0 }, title = { 0 };
    struct hl_item subject = hl_view_subject(view, item);
    add_kin(&kin, app, subject);
    if (subject.row != HL_NONE && hl_row_node(&view->tree, subject.row)->name)
        item = subject;
    hl_format_item(&title, view, item,
                   HL_MAX(canvas->width - 6 - hl_text_width(hl_buf_str(&kin)), canvas->width / 2));
    hl_buf_add(&title, hl_buf_str(&kin));
    hl_put_rule(canvas, hl_buf_str(&title));
    hl_buf_free(&kin);
    hl_buf_free(&title);
}

void hl_pane_make(struct hl_pane *pane, struct hl_app *app, int width, int most_lines)
{
    struct hl_item item = hl_outline_item(&app->outline),
                   subject = hl_view_subject(&app->view, item);
    for (size_t i = 0; i < HL_PANE_PARTS; i++)
        pane->parts[i] =
            (struct hl_canvas){ .width = width, .height = most_lines, .ascii = app->ascii };
    draw_rule(&pane->parts[HL_PANE_RULE], app, item);
    hl_write_loop(&pane->parts[HL_PANE_LOOP], app, subject, false);
    hl_write_doubts(&pane->parts[HL_PANE_DOUBTS], app, subject);
    write_origins(&pane->parts[HL_PANE_FIGURES], app, subject, 3);
    write_figures(&pane->parts[HL_PANE_FIGURES], &app->table, item, false);
    hl_write_kernel_name(&pane->parts[HL_PANE_FACTS], app, subject);
    hl_write_facts(&pane->parts[HL_PANE_FACTS], app, subject);
    pane->lines = 0;
    for (size_t i = 0; i < HL_PANE_PARTS; i++) {
        int lines = (int)pane->parts[i].lines.count;
        pane->lines += i == HL_PANE_FACTS ? HL_MIN(lines, 2) : lines;
    }
}

/* A sentence or a name that breaks off says so, and names the key for the rest. */
static void put_broken_line(struct hl_canvas *canvas, const struct hl_canvas *part, size_t line,
                            const struct hl_keymap *keymap)
{
    static const struct hl_hint hints[] = { { HL_DO_FULL_NAME, "more" }, { HL_ACTIONS, NULL } };
    int kept = (int)strlen(".  w more");
    canvas->width -= kept;
    hl_put_line_of(canvas, part, line);
    canvas->width += kept;
    hl_puts(canvas, HL_ROLE_FAINT, "…");
    hl_put_hints(canvas, keymap, hints);
}

void hl_pane_draw(const struct hl_pane *pane, struct hl_canvas *canvas, int height,
                  const struct hl_keymap *keymap)
{
    for (size_t i = 0; i < HL_PANE_PARTS; i++) {
        int kept = i == HL_PANE_FIGURES && pane->parts[HL_PANE_FACTS].lines.count;
        int count = HL_MIN((int)pane->parts[i].lines.count, height - kept);
        for (int line = 0; line < count; line++, height--) {
            hl_new_line(canvas);
            if (line + 1 == count && pane->parts[i].lines.at[line].goes_on)
                put_broken_line(canvas, &pane->parts[i], (size_t)line, keymap);
            else
                hl_put_line_of(canvas, &pane->parts[i], (size_t)line);
        }
    }
}

void hl_pane_free(struct hl_pane *pane)
{
    for (size_t i = 0; i < HL_PANE_PARTS; i++)
        hl_canvas_free(&pane->parts[i]);
}

static void write_details(struct hl_canvas *page, struct hl_app *app)
{
    struct hl_item item = hl_outline_item(&app->outline),
                   subject = hl_view_subject(&app->view, item);
    hl_write_names(page, app, subject);
    hl_new_line(page);
    hl_write_loop(page, app, subject, true);
    hl_write_doubts(page, app, subject);
    hl_write_facts(page, app, subject);
    write_origins(page, app, subject, SIZE_MAX);
    hl_new_line(page);
    hl_draw_headings(page, &app->table);
    hl_draw_lines(page, &app->table, &(struct hl_line){ .item = item }, 1, HL_NOT_FOUND);
    write_figures(page, &app->table, item, true);
}

void hl_open_details(struct hl_app *app)
{
    if (app->outline.lines.count)
        hl_open_page(app, "This row in full", write_details);
}
