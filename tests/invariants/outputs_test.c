/* The screen, CSV and JSON give the same figures, and a filter changes none of them. */
#include "hotloop/base/text.h"
#include "hotloop/report/report.h"
#include "hotloop/view/table.h"
#include "read/cells.h"
#include "support/studies.h"

#include <jansson.h>

typedef void reporter(struct hl_view *view, const struct hl_output *output);

/* Free the result. */
static char *report_of(struct hl_view *view, reporter *report)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    report(view, &(struct hl_output){ .file = file });
    assert_int_equal(fclose(file), 0);
    return text;
}

static void add_rows(json_t *rows, json_t *tree)
{
    for (size_t i = 0; i < json_array_size(tree); i++) {
        json_array_append(rows, json_array_get(tree, i));
        add_rows(rows, json_object_get(json_array_get(tree, i), "children"));
    }
}

/* JSON's rows in one array, parents first. */
static json_t *json_rows(struct hl_view *view)
{
    char *text = report_of(view, hl_report_json);
    json_t *report = json_loads(text, 0, NULL), *rows = json_array();
    if (!report)
        fail_at(view, HL_ROOT, "the report is not JSON");
    add_rows(rows, json_object_get(report, "tree"));
    json_decref(report);
    free(text);
    return rows;
}

static json_t *json_cell(const json_t *row, uint32_t run)
{
    return json_array_get(json_object_get(row, "values"), run);
}

static double json_figure(const json_t *cell, struct hl_str id)
{
    json_t *figure = json_object_getn(cell, id.at, id.length);
    return figure ? json_number_value(figure) : HL_UNKNOWN;
}

/* `cell` is JSON's for the same line. */
static void check_csv_line(struct hl_view *view, const struct hl_cells *titles,
                           const struct hl_cells *line, size_t row, const json_t *cell)
{
    assert_int_equal(line->texts.count, titles->texts.count);
    assert_int_equal(strtoul(hl_cell(line, 0).at, NULL, 10), row + 1);
    for (size_t i = hl_find_cell(titles, "cell") + 1; i < titles->texts.count; i++) {
        struct hl_str id = hl_cell(titles, i), text = hl_cell(line, i);
        const char *word = json_string_value(json_object_getn(cell, id.at, id.length));
        double figure = HL_UNKNOWN;
        hl_parse_number(text, &figure);
        if (word ? !hl_str_is(text, word) : !same_figure(figure, json_figure(cell, id)))
            fail_at(view, HL_ROOT, "row %zu has %.*s '%.*s' in CSV, but not in JSON", row + 1,
                    HL_STR_ARG(id), HL_STR_ARG(text));
    }
}

static void take_csv_line(struct hl_str *rest, struct hl_cells *cells)
{
    struct hl_str line;
    assert_true(hl_str_next_field(rest, '\n', &line));
    hl_split_cells(cells, line, ',');
}

static void check_csv(struct hl_view *view, const json_t *rows)
{
    char *csv = report_of(view, hl_report_csv);
    struct hl_str rest = hl_str_of(csv);
    struct hl_cells titles = { 0 }, line = { 0 };
    take_csv_line(&rest, &titles);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        json_t *cells = json_copy(json_object_get(json_array_get(rows, row), "values"));
        json_array_extend(cells, json_object_get(json_array_get(rows, row), "unplaced"));
        for (size_t i = 0; i < json_array_size(cells); i++) {
            if (json_is_null(json_array_get(cells, i)))
                continue;
            take_csv_line(&rest, &line);
            check_csv_line(view, &titles, &line, row, json_array_get(cells, i));
        }
        json_decref(cells);
    }
    assert_text(rest, "");
    hl_cells_free(&titles);
    hl_cells_free(&line);
    free(csv);
}

/* Whether a text such as "41.2G" is the figure, to its last digit. */
static bool shows(struct hl_str text, double figure)
{
    static const char suffixes[] = "kMGTPE";
    if (!hl_known(figure))
        return hl_str_is(text, "-") || hl_str_is(text, "?");
    const char *suffix = text.length ? strchr(suffixes, text.at[text.length - 1]) : NULL;
    double scale = suffix ? pow(1000, (double)(suffix - suffixes + 1)) : 1;
    struct hl_figure shown;
    text.length -= suffix != NULL;
    return hl_parse_figure(&(struct hl_notation){ 0 }, text, &shown) == HL_FIGURE_OK &&
           fabs(shown.value - figure / scale) <= shown.rounding * (1 + 1e-6);
}

/* What a line of the screen holds in a column. */
static struct hl_str text_in(struct hl_str line, const struct hl_column *column)
{
    line = hl_text_head(line, column->end);
    return hl_str_trim(hl_str_from(line, hl_text_head(line, column->start).length));
}

static void check_screen_line(const struct hl_table *table, struct hl_line line, int width,
                              const json_t *row)
{
    struct hl_canvas canvas = { .width = width };
    struct hl_buf drawn = { 0 }, id = { 0 };
    hl_draw_lines(&canvas, table, &line, 1, HL_NOT_FOUND);
    hl_canvas_plain(&canvas, &drawn);
    bool is_in_no_run = hl_str_has(hl_buf_str(&drawn), "not known which");
    HL_EACH (const struct hl_column, column, &table->columns) {
        struct hl_field field = column->field;
        if (field.kind != HL_FIELD_VALUE || hl_mode_of(table->view, field) != HL_SHOW_VALUE)
            continue;
        hl_buf_cut(&id, 0);
        hl_measure_id(&id, table->view->tree.metrics, field.measure);
        double figure = json_figure(json_cell(row, field.run), hl_buf_str(&id));
        if (table->view->in_milliseconds &&
            hl_view_metric(table->view, field.measure)->unit == HL_UNIT_SECONDS)
            figure *= 1000;
        /* Shares that an input has rounded can add up to a little more, which shows as 100. */
        if (hl_view_metric(table->view, field.measure)->unit == HL_UNIT_PERCENT &&
            hl_view_adds(table->view, field.measure) && figure > 100 && figure < 101)
            figure = 100;
        if (is_in_no_run ? hl_known(figure) : !shows(text_in(hl_buf_str(&drawn), column), figure))
            fail_at(table->view, line.item, "run %u has %s %g in JSON, but the screen has\n%s",
                    field.run, id.at, figure, drawn.at);
    }
    hl_buf_free(&id);
    hl_buf_free(&drawn);
    hl_canvas_free(&canvas);
}

static void add_line(void *lines, struct hl_item item, size_t depth)
{
    HL_PUSH((hl_line_list *)lines, (struct hl_line){ .item = item, .depth = (uint16_t)depth });
}

static void check_screen(struct hl_view *view, const json_t *rows)
{
    enum { NAME_WIDTH = 40 };
    static const int widths[] = { 80, 200 };
    hl_line_list lines = { 0 };
    hl_view_walk(view, add_line, &lines);
    assert_int_equal(lines.count, json_array_size(rows));
    for (size_t w = 0; w < HL_COUNT_OF(widths); w++) {
        struct hl_table table = { .view = view, .focus = HL_NONE };
        hl_table_lay_out(&table, widths[w], NAME_WIDTH);
        for (size_t i = 0; i < lines.count; i++)
            check_screen_line(&table, lines.at[i], widths[w], json_array_get(rows, i));
        hl_table_free(&table);
    }
    HL_VEC_FREE(&lines);
}

static bool same_but_for_children(json_t *row, json_t *other)
{
    json_object_del(row, "children");
    json_object_del(other, "children");
    return json_equal(row, other);
}

/* The rows that are left must be some of `all`, in their order. */
static void check_survivors(const struct hl_view *whole, const json_t *all,
                            struct hl_view_options options)
{
    struct hl_view view;
    struct hl_error err;
    options.has_grouping = true;
    options.grouping = whole->groups.grouping;
    options.inlined = whole->tree.query.inlined;
    assert_true(hl_view_init(&view, whole->study, &options, &err));
    json_t *rows = json_rows(&view);
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(all) && found < json_array_size(rows); i++)
        found += same_but_for_children(json_array_get(all, i), json_array_get(rows, found));
    if (found < json_array_size(rows))
        fail_at(&view, HL_ROOT, "a filter changed %s", json_dumps(json_array_get(rows, found), 0));
    json_decref(rows);
    hl_view_free(&view);
}

static void check_filters(struct hl_view *view, const json_t *all)
{
    const char *libraries = "lib*", *program = "Exe";
    check_survivors(view, all, (struct hl_view_options){ .modules = { &libraries, 1, 1 } });
    check_survivors(
        view, all, (struct hl_view_options){ .hidden_categories = { &program, 1, 1 }, .depth = 2 });
    check_survivors(view, all, (struct hl_view_options){ .match = "[sx][eo]", .limit = 5 });
    check_survivors(view, all, (struct hl_view_options){ .least = 2 });
}

/* The checks share one parse, which is slow. The last one takes the children out of the rows. */
static void check_outputs(struct hl_view *view)
{
    json_t *rows = json_rows(view);
    check_csv(view, rows);
    check_screen(view, rows);
    check_filters(view, rows);
    json_decref(rows);
}

static void csv_the_screen_and_filtered_rows_agree_with_json(void **state)
{
    (void)state;
    for_all_views(check_outputs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_the_screen_and_filtered_rows_agree_with_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
