#include "hotloop/view/calls.h"
#include "hotloop/base/text.h"
#include "view/table/cell.h"

enum { FIGURE = 9, LEAST_NAME = 28, USUAL_NAME = 82, WIDEST_NAME = 110, WIDEST_BAR = 40 };

uint32_t hl_compared_run(const struct hl_view *view, uint32_t focus)
{
    return focus != view->baseline ? focus : (focus + 1) % hl_view_runs(view);
}

/* Unknown where the run lacks the path. */
static double figure_of(const struct hl_call_table *table, hl_branch_id branch, uint32_t run,
                        bool share)
{
    struct hl_call_cost cost = hl_branch_cost(table->calls, branch, run);
    return cost.share == 0 ? HL_UNKNOWN : share ? cost.share : cost.amount;
}

static hl_measure measure_of(const struct hl_call_table *table, bool share)
{
    return share ? HL_COVERAGE : table->view->tree.amount;
}

enum hl_role hl_format_branch_change(struct hl_buf *out, const struct hl_call_table *table,
                                     hl_branch_id branch, int width)
{
    const struct hl_view *view = table->view;
    uint32_t run = hl_compared_run(view, table->focus);
    struct hl_call_cost now = hl_branch_cost(table->calls, branch, run);
    struct hl_call_cost base = hl_branch_cost(table->calls, branch, view->baseline);
    double change = table->shares ? now.share - base.share : now.amount - base.amount;
    if (!hl_calls_cover(table->calls, run) || !hl_calls_cover(table->calls, view->baseline)) {
        hl_buf_puts(out, "?");
        return HL_ROLE_FAINT;
    }
    struct hl_field field = { HL_FIELD_DELTA, measure_of(table, table->shares), run };
    struct hl_figure_pair figures = { figure_of(table, branch, run, table->shares),
                                      figure_of(table, branch, view->baseline, table->shares),
                                      change };
    return hl_format_figures(out, view, field, figures, width);
}

void hl_format_branch(struct hl_buf *out, const struct hl_view *view, const struct hl_calls *calls,
                      hl_branch_id branch, int width)
{
    const struct hl_branch *own = &calls->branches.at[branch];
    const char *text = own->parent == HL_NONE         ? "all"
                       : own->direction == HL_CALLERS ? "(no caller recorded)"
                                                      : "(own code)";
    if (own->row == HL_NONE)
        hl_buf_add(out, hl_text_head(hl_str_of(text), width));
    else
        hl_format_item(out, view, (struct hl_item){ HL_NONE, own->row }, width);
}

const char *hl_call_caveat(const struct hl_calls *calls, hl_branch_id callers)
{
    if (calls->source == HL_FROM_EDGES)
        return "From calls between pairs, not stacks: one level only.";
    for (uint32_t run = 0; run < calls->tree->study->runs.count; run++) {
        if (hl_calls_cover(calls, run))
            continue;
        return hl_why_stacks_are_unread(calls->tree, run)
                   ? "? marks the runs that have no call stacks; perf's listings never give them."
                   : "? marks the runs that have no call stacks; `perf record -g` gives them.";
    }
    const struct hl_branch *root = &calls->branches.at[callers];
    struct hl_buf scratch = { 0 };
    bool is_outermost = hl_str_is(hl_row_name(calls->tree, root->row, &scratch), "main");
    hl_buf_free(&scratch);
    if (!is_outermost && root->child_count &&
        calls->branches.at[hl_branch_child(calls, callers, 0)].row == HL_NONE)
        return "Its stacks mostly end here. If it has callers, build with -fno-omit-frame-pointer.";
    return NULL;
}

/* One run has columns for its share and its amount. Several have one each, from `first` on and
 * after the baseline's, and then one for the change. */
struct layout {
    int name_end, column; /* `column` is the width of each */
    uint32_t first, shown;
};

static int column_count(const struct hl_view *view, uint32_t others)
{
    return others ? (int)others + 2 : 1 + (view->tree.amount != HL_COVERAGE);
}

/* The width of a column in which no run's label is cut. */
static int labelled_column(const struct hl_call_table *table)
{
    enum { WIDEST = 24 };
    int width = FIGURE;
    for (uint32_t run = 0; hl_view_runs(table->view) > 1 && run < hl_view_runs(table->view); run++)
        width = HL_MAX(width, hl_text_width(table->labels->of_run[run]) + (int)strlen(" []"));
    return HL_MIN(width, WIDEST);
}

int hl_call_table_width(const struct hl_call_table *table, int wanted)
{
    int figures = labelled_column(table) * column_count(table->view, hl_view_runs(table->view) - 1);
    return wanted >= LEAST_NAME + figures ? wanted : USUAL_NAME + figures;
}

static struct layout lay_out(const struct hl_call_table *table, int width)
{
    const struct hl_view *view = table->view;
    uint32_t room = (uint32_t)HL_MAX((width - LEAST_NAME) / FIGURE - 2, 1);
    struct layout layout = { .shown = HL_MIN(hl_view_runs(view) - 1, room) };
    uint32_t compared = hl_compared_run(view, table->focus);
    uint32_t place = compared - (compared > view->baseline);
    layout.first = place < layout.shown || !layout.shown ? 0 : place + 1 - layout.shown;
    int columns = column_count(view, layout.shown);
    layout.column = HL_MAX(HL_MIN(labelled_column(table), (width - LEAST_NAME) / columns), FIGURE);
    int left = width - layout.column * columns;
    int bar = layout.shown ? 0 : HL_MIN(HL_MAX(left - LEAST_NAME, 0) / 3, WIDEST_BAR);
    layout.name_end = HL_MIN(HL_MAX(left - bar, HL_MIN(width, LEAST_NAME / 2)), WIDEST_NAME);
    return layout;
}

static uint32_t run_in_column(const struct hl_view *view, struct layout layout, uint32_t column)
{
    uint32_t place = layout.first + column - 1;
    return column == 0 ? view->baseline : place + (place >= view->baseline);
}

/* A run whose label does not fit goes by its number: cut labels can look alike. */
static void put_run_heading(struct hl_canvas *canvas, const struct hl_call_table *table,
                            uint32_t run, int width, int end)
{
    bool is_baseline = run == table->view->baseline;
    struct hl_str label = table->labels->of_run[run];
    struct hl_buf text = { 0 };
    hl_buf_puts(&text, is_baseline ? "[" : "");
    if (hl_text_width(label) + 2 * is_baseline < width)
        hl_buf_add(&text, label);
    else
        hl_buf_printf(&text, "run %u", run + 1);
    hl_buf_puts(&text, is_baseline ? "]" : "");
    bool compared = run == hl_compared_run(table->view, table->focus);
    hl_put_right(canvas, compared ? HL_ROLE_FOCUS : HL_ROLE_HEADING, hl_buf_str(&text), end);
    hl_buf_free(&text);
}

void hl_draw_call_headings(struct hl_canvas *canvas, const struct hl_call_table *table)
{
    const struct hl_view *view = table->view;
    struct layout layout = lay_out(table, canvas->width);
    const struct hl_metric_info *amount = hl_metric_info(view->tree.amount);
    int end = layout.name_end + layout.column;
    struct hl_buf title = { 0 };
    if (layout.shown)
        hl_buf_printf(&title, "  %s, with callees",
                      hl_metric_info(measure_of(table, table->shares))->title);
    else
        hl_buf_puts(&title, "  With callees");
    hl_new_line(canvas);
    hl_put_cut(canvas, HL_ROLE_HEADING, hl_buf_str(&title), layout.name_end);
    if (!layout.shown) {
        hl_put_right(canvas, HL_ROLE_HEADING, HL_STR("cov%"), end);
        if (view->tree.amount != HL_COVERAGE)
            hl_put_right(canvas, HL_ROLE_HEADING, hl_str_of(amount->heading), end + FIGURE);
    } else {
        for (uint32_t column = 0; column <= layout.shown; column++, end += layout.column)
            put_run_heading(canvas, table, run_in_column(view, layout, column), layout.column, end);
        hl_buf_cut(&title, 0);
        if (hl_view_runs(view) > 2)
            hl_buf_printf(&title, "%u less %u", hl_compared_run(view, table->focus) + 1,
                          view->baseline + 1);
        hl_put_right(canvas, HL_ROLE_FOCUS, title.length ? hl_buf_str(&title) : HL_STR("change"),
                     end);
    }
    hl_buf_free(&title);
}

static void put_figure(struct hl_canvas *canvas, const struct hl_call_table *table,
                       hl_branch_id branch, uint32_t run, bool share, int end)
{
    struct hl_call_cost cost = hl_branch_cost(table->calls, branch, run);
    struct hl_buf text = { 0 };
    if (hl_calls_cover(table->calls, run) && hl_known(cost.share))
        hl_format_value(&text, table->view, measure_of(table, share),
                        figure_of(table, branch, run, share), FIGURE - 1);
    else
        hl_buf_puts(&text, "?");
    hl_put_right(canvas, cost.share > 0 ? hl_heat_role(cost.share) : HL_ROLE_FAINT,
                 hl_buf_str(&text), end);
    hl_buf_free(&text);
}

static void put_figures(struct hl_canvas *canvas, const struct hl_call_table *table,
                        hl_branch_id branch, struct layout layout)
{
    int end = layout.name_end + layout.column;
    if (!layout.shown) {
        double share = hl_branch_cost(table->calls, branch, 0).share;
        put_figure(canvas, table, branch, 0, true, end);
        if (table->view->tree.amount != HL_COVERAGE)
            put_figure(canvas, table, branch, 0, false, end + FIGURE);
        hl_puts(canvas, HL_ROLE_TEXT, " ");
        hl_put_bar(canvas, hl_heat_role(share), share / 100, HL_MIN(hl_room(canvas), WIDEST_BAR));
        return;
    }
    for (uint32_t column = 0; column <= layout.shown; column++, end += layout.column)
        put_figure(canvas, table, branch, run_in_column(table->view, layout, column), table->shares,
                   end);
    struct hl_buf text = { 0 };
    enum hl_role role = hl_format_branch_change(&text, table, branch, FIGURE - 1);
    hl_put_right(canvas, role, hl_buf_str(&text), end);
    hl_buf_free(&text);
}

static void put_aside(struct hl_canvas *canvas, const struct hl_call_table *table,
                      hl_branch_id branch, int end)
{
    const struct hl_branch *own = &table->calls->branches.at[branch];
    double count = hl_branch_calls(table->calls, branch, table->focus);
    struct hl_buf text = { 0 };
    /* Frames without a name need not be of one function. */
    if (own->recursive && !(hl_row_node(&table->view->tree, own->row)->flags & HL_UNNAMED))
        hl_buf_puts(&text, "  recursive");
    if (hl_known(count)) {
        hl_buf_puts(&text, "  ");
        hl_format_figure(&text, count, 0, FIGURE);
        hl_buf_puts(&text, count == 1 ? " call" : " calls");
    }
    if (hl_column_now(canvas) + (int)text.length <= end)
        hl_put(canvas, HL_ROLE_FAINT, hl_buf_str(&text));
    hl_buf_free(&text);
}

/* Past the depth that leaves room for a name, a number stands for the indent. */
static void put_indent(struct hl_canvas *canvas, uint32_t depth, int name_end)
{
    enum { NUMBER = 4 };
    int most = name_end / 2;
    if (depth <= (uint32_t)most / 2) {
        hl_pad_to(canvas, 1 + 2 * (int)depth);
    } else {
        hl_pad_to(canvas, most - NUMBER);
        hl_putf(canvas, HL_ROLE_FAINT, "%*u ", NUMBER, depth);
    }
}

void hl_put_branch(struct hl_canvas *canvas, const struct hl_call_table *table, hl_branch_id branch,
                   bool open)
{
    const struct hl_branch *own = &table->calls->branches.at[branch];
    struct layout layout = lay_out(table, canvas->width);
    struct hl_buf name = { 0 };
    put_indent(canvas, own->depth, layout.name_end);
    hl_puts(canvas, HL_ROLE_TEXT, !own->child_count ? "○ " : open ? "▼ " : "▶ ");
    if (own->parent == HL_NONE)
        hl_puts(canvas, HL_ROLE_HEADING,
                own->direction == HL_CALLERS ? "Callers of " : "Callees of ");
    hl_format_branch(&name, table->view, table->calls, branch,
                     HL_MAX(layout.name_end - hl_column_now(canvas), 1));
    hl_put(canvas, own->row == HL_NONE ? HL_ROLE_FAINT : HL_ROLE_TEXT, hl_buf_str(&name));
    put_aside(canvas, table, branch, layout.name_end);
    put_figures(canvas, table, branch, layout);
    hl_buf_free(&name);
}
