/* The headings of the columns. */
#include "hotloop/base/text.h"
#include "hotloop/view/table.h"

static const char *arrow_for(const struct hl_view *view, struct hl_field field)
{
    bool by_text = field.kind == HL_FIELD_NAME || field.kind >= HL_FIELD_CATEGORY;
    return !hl_view_is_sorted_by(view, field) ? "" : view->reverse == by_text ? "▾" : "▴";
}

static void put_name_heading(struct hl_canvas *canvas, const struct hl_table *table)
{
    const struct hl_view *view = table->view;
    const char *arrow = arrow_for(view, (struct hl_field){ .kind = HL_FIELD_NAME });
    struct hl_buf aside = { 0 };
    if (view->sort.kind == HL_FIELD_DELTA && view->sort.run == HL_NONE)
        hl_buf_puts(&aside, "  by difference");
    else if (view->sort.kind == HL_FIELD_VALUE && view->sort.measure != view->measure &&
             hl_view_runs(view) > 1)
        hl_buf_printf(&aside, "  by %s", hl_metric_info(hl_measure_metric(view->sort.measure))->id);
    else if (view->groups.grouping != HL_BY_NOTHING)
        hl_buf_printf(&aside, "  in %s groups", hl_grouping_name(view->groups.grouping));
    hl_new_line(canvas);
    hl_putf(canvas, *arrow ? HL_ROLE_FOCUS : HL_ROLE_HEADING, "  Name%s", arrow);
    if (hl_column_now(canvas) + (int)aside.length <= table->name_end)
        hl_put(canvas, HL_ROLE_FAINT, hl_buf_str(&aside));
    hl_buf_free(&aside);
}

void hl_format_field(struct hl_buf *out, const struct hl_view *view, struct hl_field field)
{
    static const char *const words[] = {
        [HL_FIELD_NAME] = "name",       [HL_FIELD_DELTA] = "diff",
        [HL_FIELD_RANGE] = "range",     [HL_FIELD_MARGIN] = "noise",
        [HL_FIELD_VERDICT] = "verdict", [HL_FIELD_CATEGORY] = "category",
        [HL_FIELD_MODULE] = "module"
    };
    if (field.kind != HL_FIELD_VALUE)
        hl_buf_puts(out, words[field.kind]);
    else if (hl_mode_of(view, field) != HL_SHOW_VALUE)
        hl_buf_puts(out, view->mode == HL_SHOW_RATIO ? "ratio" : "diff");
    else
        hl_format_heading(out, field.measure);
}

static void draw_field_headings(struct hl_canvas *canvas, const struct hl_table *table)
{
    struct hl_buf text = { 0 };
    put_name_heading(canvas, table);
    HL_EACH (const struct hl_column, column, &table->columns) {
        const char *arrow = arrow_for(table->view, column->field);
        enum hl_role role = *arrow ? HL_ROLE_FOCUS : HL_ROLE_HEADING;
        hl_buf_cut(&text, 0);
        hl_format_field(&text, table->view, column->field);
        hl_buf_cut(&text, (size_t)(column->end - column->start - (*arrow != 0)));
        hl_buf_puts(&text, arrow);
        if (column->field.kind >= HL_FIELD_CATEGORY) {
            hl_pad_to(canvas, column->start + 1);
            hl_put(canvas, role, hl_buf_str(&text));
        } else {
            hl_put_right(canvas, role, hl_buf_str(&text), column->end);
        }
    }
    hl_buf_free(&text);
}

/* Draws "── title ──" over the columns from `first` to `last`. */
static void put_span(struct hl_canvas *canvas, enum hl_role role, struct hl_str title,
                     const struct hl_column *first, const struct hl_column *last)
{
    int end = last->end + (last->bar ? last->bar + 1 : 0);
    int over = end - first->start - hl_text_width(title) - 2;
    hl_pad_to(canvas, first->start);
    if (over < 2) {
        hl_pad_to(canvas, end - hl_text_width(title));
        hl_put_cut(canvas, role, title, end - first->start);
        return;
    }
    hl_fill_to(canvas, HL_ROLE_FAINT, "─", first->start + over / 2);
    hl_putf(canvas, role, " %.*s ", HL_STR_ARG(title));
    hl_fill_to(canvas, HL_ROLE_FAINT, "─", end);
}

static bool is_spread(const struct hl_column *column)
{
    return column->field.kind == HL_FIELD_RANGE || column->field.measure == HL_RUN_COUNT ||
           hl_measure_stat(column->field.measure) != HL_PLAIN;
}

static void draw_spread_span(struct hl_canvas *canvas, const struct hl_table *table)
{
    const struct hl_column *first = NULL, *last = NULL;
    HL_EACH (const struct hl_column, column, &table->columns) {
        if (is_spread(column) && (!first || last == column - 1)) {
            first = first ? first : column;
            last = column;
        }
    }
    if (!first)
        return;
    struct hl_buf title = { 0 };
    hl_buf_printf(&title, "%s over repeats",
                  hl_metric_info(hl_measure_metric(first->field.measure))->title);
    hl_new_line(canvas);
    put_span(canvas, HL_ROLE_HEADING, hl_buf_str(&title), first, last);
    hl_buf_free(&title);
}

static enum hl_role role_of_run(const struct hl_table *table, uint32_t run)
{
    return run == table->focus ? HL_ROLE_FOCUS : HL_ROLE_HEADING;
}

/* The labels as the headings show them: whole, or a family above and the rest below. */
struct run_names {
    const struct hl_view *view;
    const struct hl_str *families; /* NULL for whole labels */
    const struct hl_str *own;
};

/* A label that is cut keeps its start, or else its end, whichever tells it from the others. */
static void add_cut_label(struct hl_buf *out, const struct run_names *names, uint32_t run,
                          int width)
{
    struct hl_str label = names->own[run];
    struct hl_str head = hl_text_head(label, width - 1), tail = hl_text_tail(label, width - 1);
    bool head_tells = true, tail_tells = true;
    for (uint32_t i = 0; i < hl_view_runs(names->view); i++) {
        if (i == run ||
            (names->families && !hl_str_equal(names->families[i], names->families[run])))
            continue;
        bool is_cut = hl_text_width(names->own[i]) > width;
        head_tells &= !is_cut || !hl_str_equal(hl_text_head(names->own[i], width - 1), head);
        tail_tells &= !is_cut || !hl_str_equal(hl_text_tail(names->own[i], width - 1), tail);
    }
    if (hl_text_width(label) <= width)
        hl_buf_add(out, label);
    else if (head_tells)
        hl_buf_printf(out, "%.*s…", HL_STR_ARG(head));
    else if (tail_tells)
        hl_buf_printf(out, "…%.*s", HL_STR_ARG(tail));
    else
        hl_buf_printf(out, "#%u", run + 1);
}

static void add_run_label(struct hl_buf *out, const struct run_names *names, uint32_t run,
                          int width)
{
    bool is_baseline = run == names->view->baseline;
    hl_buf_cut(out, 0);
    hl_buf_puts(out, is_baseline ? "[" : "");
    add_cut_label(out, names, run, width - 2 * is_baseline);
    hl_buf_puts(out, is_baseline ? "]" : "");
}

static void draw_run_spans(struct hl_canvas *canvas, const struct hl_table *table)
{
    const struct hl_column *columns = table->columns.at;
    struct run_names names = { table->view, NULL, table->labels.of_run };
    struct hl_buf label = { 0 };
    hl_new_line(canvas);
    for (size_t first = 0, last = 0; first < table->columns.count; first = ++last) {
        uint32_t run = columns[first].field.run;
        while (last + 1 < table->columns.count && columns[last + 1].field.run == run)
            last++;
        int end = columns[last].end + (columns[last].bar ? columns[last].bar + 1 : 0);
        add_run_label(&label, &names, run, end - columns[first].start);
        put_span(canvas, role_of_run(table, run), hl_buf_str(&label), &columns[first],
                 &columns[last]);
    }
    hl_buf_free(&label);
}

/* Labels too long for their columns give their first words to a line above, as "G++" over "O2"
 * and "O3". Returns false, and sets nothing that matters, if they need not or cannot. */
static bool split_labels(const struct hl_table *table, struct hl_str *firsts, struct hl_str *rests)
{
    bool needed = false, possible = true;
    for (uint32_t run = 0; run < hl_view_runs(table->view); run++)
        possible &= hl_label_split(table->labels.of_run[run], &firsts[run], &rests[run]);
    HL_EACH (const struct hl_column, column, &table->columns) {
        uint32_t run = column->field.run;
        needed |= hl_text_width(table->labels.of_run[run]) + 2 * (run == table->view->baseline) >
                  column->end - column->start;
    }
    return needed && possible;
}

static void put_window(struct hl_canvas *canvas, const struct hl_table *table)
{
    if (table->shown + 1 < hl_view_runs(table->view))
        hl_putf(canvas, HL_ROLE_FAINT, "  runs %u-%u of %u", table->columns.at[1].field.run + 1,
                HL_LAST(&table->columns).field.run + 1, hl_view_runs(table->view));
}

static void put_families(struct hl_canvas *canvas, const struct hl_table *table,
                         const struct hl_str *firsts)
{
    const struct hl_column *columns = table->columns.at;
    for (size_t first = 0, last = 0; first < table->columns.count; first = ++last) {
        struct hl_str family = firsts[columns[first].field.run];
        while (last + 1 < table->columns.count &&
               hl_str_equal(firsts[columns[last + 1].field.run], family))
            last++;
        put_span(canvas, HL_ROLE_HEADING, family, &columns[first], &columns[last]);
    }
}

static void draw_run_headings(struct hl_canvas *canvas, const struct hl_table *table)
{
    const struct hl_view *view = table->view;
    struct hl_str *firsts = HL_NEW(struct hl_str, 2 * hl_view_runs(view));
    struct hl_str *rests = firsts + hl_view_runs(view);
    bool split = split_labels(table, firsts, rests);
    if (split || table->shown + 1 < hl_view_runs(view)) {
        hl_new_line(canvas);
        put_window(canvas, table);
    }
    if (split)
        put_families(canvas, table, firsts);

    struct run_names names = { view, split ? firsts : NULL, split ? rests : table->labels.of_run };
    struct hl_buf label = { 0 };
    put_name_heading(canvas, table);
    HL_EACH (const struct hl_column, column, &table->columns) {
        const char *arrow = arrow_for(view, column->field);
        uint32_t run = column->field.run;
        /* A long label goes on above its bar. */
        add_run_label(&label, &names, run,
                      column->end + column->bar - column->start - (*arrow != 0));
        hl_buf_puts(&label, arrow);
        hl_put_right(canvas, role_of_run(table, run), hl_buf_str(&label),
                     HL_MAX(column->end, column->start + hl_text_width(hl_buf_str(&label))));
    }
    hl_buf_free(&label);
    free(firsts);
}

void hl_draw_headings(struct hl_canvas *canvas, const struct hl_table *table)
{
    if (hl_view_runs(table->view) > 1 && !table->blocks) {
        draw_run_headings(canvas, table);
        return;
    }
    if (table->blocks)
        draw_run_spans(canvas, table);
    else
        draw_spread_span(canvas, table);
    draw_field_headings(canvas, table);
}
