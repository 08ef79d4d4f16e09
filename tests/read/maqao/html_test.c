#include "pages.h"

#define START "<!DOCTYPE html>\n<html><head><title>OV - app</title></head><body>\n"
#define TREE                                                                                  \
    START                                                                                     \
    "<table id=\"_tree_table_7\"><tr><th>Name</th><th>Module</th><th>Coverage run_0 (%)</th>" \
    "<th>Time w.r.t. Wall Time run_0 (s)</th></tr>\n"
#define ROW(id, name, module, coverage, time)                                                    \
    "<tr id=\"_tr_7_" id "\"><td>" name "</td><td>" module "</td><td>" coverage "</td><td>" time \
    "</td></tr>\n"
#define PARENT(name) "<span>&#x25BA;</span>" name "<span class=\"span_expand\">&#43;</span>"
#define END "</table></body></html>\n"

static const char nested[] = TREE ROW("1", PARENT("f"), "app", "100", "10")
    ROW("1_1", PARENT("Loop 1 - a.c:3-9 - app"), "", "5", "0.5")
        ROW("1_1_1", "<span title=\"/src/b.c: 4-5<br>\">Loop 2 - a.c:4-5 - app</span>", "", "45",
            "4.5") ROW("1_1_2", "Loop 3 - a.c:7-8 - app", "", "20", "2")
            ROW("1_2", "Loop 4 - a.c:12-13 - app", "", "20", "2") END;

static void row_ids_give_the_nest_and_tooltips_the_source(void **state)
{
    const struct hl_profile *page = given_text(*state, nested);
    assert_inside(page, 3, 1);
    assert_int_equal(loop_of(page, 4)->parent, function_named(page, "f"));
    assert_int_equal(loop_of(page, 4)->flags, 0);
    assert_loop(page, 1, HL_COVERAGE, 70);
    assert_name(page, loop_of(page, 2)->file, "b.c");
}

static void a_cut_name_is_completed_from_its_tooltip(void **state)
{
    const struct hl_profile *page = given_text(
        *state,
        TREE ROW("1", "<span>&#x25CB;</span><span tooltip_id=\"1\">grid&lt;double&g...</span>",
                 "app", "100",
                 "1") "</table><script>\nvar tooltips_texts = ['Click on '+', or on '-'.',\n"
                      "'grid&lt;double&gt;::at(char&amp;, \\'x\\')'];\n</script></body></html>");
    assert_function(page, "grid<double>::at(char&, 'x')", HL_COVERAGE, 100);
}

static void scripts_entities_and_bytes_that_are_not_utf8_lose_no_row(void **state)
{
    const struct hl_profile *page =
        given_text(*state, TREE ROW("1", "caf\xe9", "app", "50", "1") ROW(
                               "2", "g<script>w('<td>9');</script>&other;", "app", "50", "1") END);
    assert_int_equal(page->nodes.count, 2);
    assert_function(page, "g&other;", HL_COVERAGE, 50);
}

static void a_page_cut_inside_a_figure_keeps_only_its_whole_rows(void **state)
{
    const struct hl_profile *page = given_text(
        *state, TREE ROW("1", "f", "app", "50",
                         "12.5") "<tr id=\"_tr_7_2\"><td>g</td><td>app</td><td>50</td><td>1");
    assert_int_equal(page->nodes.count, 1);
    assert_contains(notes_of(*state, page), "cut short");
}

static void a_folder_is_opened_by_the_page_in_it(void **state)
{
    struct fixture *fixture = *state;
    scratch_write(&fixture->scratch, "app_one_html/fcts_and_loops.html", hl_str_of(nested));
    assert_loop(given_path(fixture, scratch_path(&fixture->scratch, "app_one_html")), 2, HL_TIME,
                4.5);
    assert_contains(refusal_of_text(fixture, START END), "open fcts_and_loops.html");
}

#define GROUP(heading, ranges, titles, cells)                                         \
    START "<h3><span>&#x25B6;</span>" heading                                         \
          "</h3><table><tr><td colspan='3'>Run a</td><td colspan='3'>Run b</td></tr>" \
          "<tr><td>Regions</td><td><ul></ul></td><td>Regions</td><td><ul>" ranges     \
          "</ul></td></tr>"                                                           \
          "<tr>" titles titles "</tr><tr><td colspan='3'>" cells "</tr></table>"

static const char functions[] = GROUP(
    "f.c: 10 - 100 %", "<li>/usr/x.h: 99-99</li><li>/src/f.c: 10-30</li>",
    "<th>ASM Fct ID</th><th>Coverage (%)</th><th>Inc Time w.r.t. Wall Time (s)</th>",
    "<td><span tooltip_id='0'>5</span></td><td>100</td><td>8</td>") "<script>var tooltips_texts = "
                                                                    "['solve'];\n</script></body></"
                                                                    "html>";
static const char loops[] = GROUP("f.c: 14 - 75 %", "<li>/src/f.c: 14-16</li>",
                                  "<th>ASM Loop ID</th><th>Cov (%)</th><th>Vect. Ratio (%)</th>",
                                  "<td>3</td><td>75</td><td>40</td>") "</body></html>";

static void a_comparison_report_puts_each_loop_in_the_function_that_has_its_lines(void **state)
{
    struct fixture *fixture = *state;
    scratch_write(&fixture->scratch, "RESULTS/both/functions.html", hl_str_of(functions));
    scratch_write(&fixture->scratch, "RESULTS/both/loops.html", hl_str_of(loops));
    assert_int_equal(given_path(fixture, scratch_path(&fixture->scratch, ""))->nodes.count, 0);
    const struct hl_profile *b = run_of(fixture, 1);
    assert_int_equal(function_of(b, "solve")->last_line, 30);
    assert_int_equal(loop_of(b, 3)->parent, function_named(b, "solve"));
    assert_loop(b, 3, HL_VECTOR_RATIO, 40);
}

static void compared_loops_alone_are_held_by_a_stand_in(void **state)
{
    given_text(*state, loops);
    const struct hl_profile *b = run_of(*state, 1);
    hl_node_id holder = loop_of(b, 3)->parent;
    assert_true(b->nodes.at[holder].flags & HL_UNNAMED);
    assert_near(figure_of(b, holder, HL_COVERAGE), 75, 0);
    assert_loop(run_of(*state, 1), 3, HL_COVERAGE, 75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(row_ids_give_the_nest_and_tooltips_the_source),
        FIXTURE_TEST(a_cut_name_is_completed_from_its_tooltip),
        FIXTURE_TEST(scripts_entities_and_bytes_that_are_not_utf8_lose_no_row),
        FIXTURE_TEST(a_page_cut_inside_a_figure_keeps_only_its_whole_rows),
        FIXTURE_TEST(a_folder_is_opened_by_the_page_in_it),
        FIXTURE_TEST(a_comparison_report_puts_each_loop_in_the_function_that_has_its_lines),
        FIXTURE_TEST(compared_loops_alone_are_held_by_a_stand_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
