#include "hotloop/view/source/cost_columns.h"

#include "hotloop/base/text.h"
#include "view/table/cell.h"

enum { NARROWEST = 7, WIDEST = 14, BAR = 5, ROOM_FOR_A_BAR = 36 };

hl_measure hl_line_measure(const struct hl_view *view)
{
    return hl_spent_has(view->measure) ? view->measure : view->tree.amount;
}

/* The baseline stays, and the others scroll to keep the focused one in sight. */
static void choose_runs(struct hl_cost_columns *columns, uint32_t most)
{
    uint32_t baseline = columns->view->baseline, others = most - 1;
    uint32_t focus = columns->focus == HL_NONE ? baseline : columns->focus;
    columns->runs.count = 0;
    if (!others) {
        HL_PUSH(&columns->runs, focus);
        return;
    }
    uint32_t rank = focus - (focus > baseline), first = rank < others ? 0 : rank + 1 - others;
    for (uint32_t run = 0; run < hl_view_runs(columns->view); run++) {
        rank = run - (run > baseline);
        if (run == baseline || (rank >= first && rank < first + others))
            HL_PUSH(&columns->runs, run);
    }
}

static int label_width(const struct hl_cost_columns *columns, uint32_t run)
{
    return hl_text_width(columns->labels.of_run[run]) + 2 * (run == columns->view->baseline);
}

void hl_cost_columns_lay_out(struct hl_cost_columns *columns, int room, uint32_t focus)
{
    const struct hl_view *view = columns->view;
    if (!columns->labels.of_run)
        hl_labels_make(&columns->labels, view->study);
    columns->measure = columns->annotation->any_line_costs ? hl_line_measure(view) : view->measure;
    columns->focus = focus;
    int width = NARROWEST + view->has_marks;
    choose_runs(columns, (uint32_t)HL_MAX(room / width, 1));
    bool single = hl_view_runs(view) == 1;
    int widest = HL_MIN(WIDEST, room / HL_MAX((int)columns->runs.count, 1));
    HL_EACH (const uint32_t, run, &columns->runs) {
        int wanted = single ? 0 : 1 + view->has_marks + label_width(columns, *run);
        width = HL_MAX(width, HL_MIN(wanted, widest));
    }
    columns->width = width;
    columns->bar = single && room >= ROOM_FOR_A_BAR && hl_measure_adds(columns->measure) ? BAR : 0;
}

void hl_cost_columns_free(struct hl_cost_columns *columns)
{
    if (columns->labels.of_run)
        hl_labels_free(&columns->labels);
    HL_VEC_FREE(&columns->runs);
}

/* The columns that a cell's text can take. */
static int cell_room(const struct hl_cost_columns *columns)
{
    return columns->width - 1 - columns->view->has_marks;
}

static void put_cell(struct hl_canvas *canvas, const struct hl_cost_columns *columns,
                     enum hl_role role, struct hl_str text, const char *mark)
{
    int start = hl_column_now(canvas);
    hl_put_right(canvas, role, text, start + 1 + cell_room(columns));
    hl_puts(canvas, HL_ROLE_INFERRED, mark);
    hl_pad_to(canvas, start + columns->width);
}

static void put_bar(struct hl_canvas *canvas, const struct hl_cost_columns *columns, double value)
{
    if (!columns->bar)
        return;
    double share = hl_share_of_function(columns->annotation, 0, columns->measure, value);
    hl_puts(canvas, HL_ROLE_TEXT, " ");
    hl_put_bar(canvas, hl_heat_role(100 * share), share, columns->bar);
}

enum heading_line { ONLY_LINE, UPPER_LINE, LOWER_LINE };

/* On two lines, a label has its first word above the rest, or else its number above its end. */
static void add_label(struct hl_buf *out, const struct hl_cost_columns *columns, uint32_t run,
                      enum heading_line line)
{
    bool is_baseline = run == columns->view->baseline;
    int room = cell_room(columns) - 2 * is_baseline;
    struct hl_str label = columns->labels.of_run[run], first = { 0 }, rest = label;
    if (line != ONLY_LINE)
        hl_label_split(label, &first, &rest);
    bool fits = hl_text_width(first) <= cell_room(columns) && hl_text_width(rest) <= room;
    if (line == UPPER_LINE && fits)
        hl_buf_add(out, first);
    else if (line == UPPER_LINE)
        hl_buf_printf(out, "#%u", run + 1);
    else
        hl_buf_printf(out, is_baseline ? "[%s%.*s]" : "%s%.*s", fits ? "" : "…",
                      HL_STR_ARG(fits ? rest : hl_text_tail(label, room - 1)));
}

static void draw_heading_line(struct hl_canvas *canvas, const struct hl_cost_columns *columns,
                              enum heading_line line)
{
    struct hl_buf text = { 0 };
    hl_new_list_line(canvas, false);
    HL_EACH (const uint32_t, run, &columns->runs) {
        hl_buf_cut(&text, 0);
        if (hl_view_runs(columns->view) == 1)
            hl_format_heading(&text, columns->measure);
        else
            add_label(&text, columns, *run, line);
        put_cell(canvas, columns, *run == columns->focus ? HL_ROLE_FOCUS : HL_ROLE_HEADING,
                 hl_text_head(hl_buf_str(&text), columns->width), "");
    }
    put_bar(canvas, columns, 0);
    hl_buf_free(&text);
}

void hl_draw_cost_headings(struct hl_canvas *canvas, const struct hl_cost_columns *columns)
{
    bool all_fit = true;
    HL_EACH (const uint32_t, run, &columns->runs)
        all_fit &=
            hl_view_runs(columns->view) == 1 || label_width(columns, *run) <= cell_room(columns);
    if (!all_fit)
        draw_heading_line(canvas, columns, UPPER_LINE);
    draw_heading_line(canvas, columns, all_fit ? ONLY_LINE : LOWER_LINE);
}

double hl_share_of_function(const struct hl_annotation *annotation, uint32_t run,
                            hl_measure measure, double value)
{
    enum hl_metric metric = hl_measure_metric(measure);
    if (hl_measure_is_own(metric))
        metric = hl_metric_info(metric)->twin;
    return value / hl_item_value(annotation->groups, annotation->item, run, metric);
}

static enum hl_role add_line_cost(struct hl_buf *out, const struct hl_cost_columns *columns,
                                  hl_line_id line, uint32_t run)
{
    const struct hl_annotation *annotation = columns->annotation;
    uint32_t baseline = columns->view->baseline;
    struct hl_figure_pair figures = {
        .value = hl_line_value(annotation, line, run, columns->measure),
        .base = hl_line_value(annotation, line, baseline, columns->measure),
        .change = HL_UNKNOWN,
    };
    if (annotation->has_line_costs[run] && annotation->has_line_costs[baseline] &&
        (hl_known(figures.value) || hl_known(figures.base)))
        figures.change = hl_known_or(figures.value, 0) - hl_known_or(figures.base, 0);
    struct hl_field field = { HL_FIELD_VALUE, columns->measure, run };
    enum hl_role role = hl_format_figures(out, columns->view, field, figures, cell_room(columns));
    double share = hl_share_of_function(annotation, run, columns->measure, figures.value);
    return role == HL_ROLE_TEXT ? hl_heat_role(100 * share) : role;
}

void hl_put_line_costs(struct hl_canvas *canvas, const struct hl_cost_columns *columns,
                       hl_line_id line)
{
    if (hl_line_heat(columns->annotation, line, false) == 0) {
        hl_put_no_costs(canvas, columns);
        return;
    }
    struct hl_buf text = { 0 };
    HL_EACH (const uint32_t, run, &columns->runs) {
        hl_buf_cut(&text, 0);
        enum hl_role role = add_line_cost(&text, columns, line, *run);
        put_cell(canvas, columns, role, hl_buf_str(&text), "");
    }
    put_bar(canvas, columns, hl_line_value(columns->annotation, line, 0, columns->measure));
    hl_buf_free(&text);
}

/* Beside the costs of lines, those of loops are sums, and step back. */
void hl_put_item_costs(struct hl_canvas *canvas, const struct hl_cost_columns *columns,
                       struct hl_item item)
{
    const struct hl_view *view = columns->view;
    bool is_sum = columns->annotation->any_line_costs;
    struct hl_buf text = { 0 };
    HL_EACH (const uint32_t, run, &columns->runs) {
        struct hl_field field = { HL_FIELD_VALUE, columns->measure, *run };
        hl_buf_cut(&text, 0);
        enum hl_role role = hl_format_cell(&text, view, field, item, cell_room(columns));
        if (is_sum && hl_mode_of(view, field) == HL_SHOW_VALUE)
            role = HL_ROLE_FAINT;
        put_cell(canvas, columns, role, hl_buf_str(&text), hl_cell_mark(view, field, item));
    }
    put_bar(canvas, columns, is_sum ? 0 : hl_item_value(&view->groups, item, 0, columns->measure));
    hl_buf_free(&text);
}

void hl_put_no_costs(struct hl_canvas *canvas, const struct hl_cost_columns *columns)
{
    int width = columns->width * (int)columns->runs.count + (columns->bar ? columns->bar + 1 : 0);
    hl_pad_to(canvas, hl_column_now(canvas) + width);
}
