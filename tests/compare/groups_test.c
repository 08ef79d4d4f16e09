/* Which functions share a group. */
#include "support/runs.h"
#include "support/samples.h"

static void a_function_and_its_clones_share_a_source_group(void **state)
{
    given_run(*state, "f | app | /a/x.c:10 | 1\n"
                      "f.cold | app | /a/x.c:10 | 2\n");
    given_run(*state, "f.constprop.0 | app | x.c:10 | 4\n"
                      "sin | libm.so.6 | | 8\n");
    assert_string_equal(table_of(*state, HL_BY_SOURCE), "(no source line) - 8\n"
                                                        " sin - 8\n"
                                                        "x.c:10 3 4\n"
                                                        " f 1 4\n"
                                                        " f.cold 2 -\n");
}

static void two_files_of_one_base_name_are_two_groups(void **state)
{
    given_run(*state, "f | app | io/util.c:10 | 1\n"
                      "g | app | net/util.c:10 | 2\n");
    assert_string_equal(table_of(*state, HL_BY_FILE), "io/util.c 1\n"
                                                      " f 1\n"
                                                      "net/util.c 2\n"
                                                      " g 2\n");
}

static void one_file_by_its_path_and_by_its_base_name_is_one_group(void **state)
{
    given_run(*state, "f | app | /src/util.c:10 | 1\n"
                      "g | app | util.c:20 | 2\n");
    assert_string_equal(table_of(*state, HL_BY_FILE), "/src/util.c 3\n"
                                                      " f 1\n"
                                                      " g 2\n");
}

static void after_an_edit_groups_follow_the_functions_and_not_the_lines(void **state)
{
    given_run(*state, "f | app | a.c:10 | 1\n");
    given_run(*state, "added | app | a.c:10 | 2\n"
                      "f | app | a.c:30 | 4\n"
                      "f.cold | app | a.c:30 | 8\n");
    assert_string_equal(table_of(*state, HL_BY_SOURCE), "a.c:10 1 12\n"
                                                        " f 1 4\n"
                                                        " f.cold - 8\n"
                                                        "a.c:10 - 2\n"
                                                        " added - 2\n");
}

static void the_executables_of_all_runs_are_one_module(void **state)
{
    given_run(*state, "f | heat-gcc | | 1\n");
    given_run(*state, "g | heat-clang | | 2\n");
    assert_string_equal(table_of(*state, HL_BY_MODULE), "heat-gcc 1 2\n"
                                                        " f 1 -\n"
                                                        " g - 2\n");
}

static void the_versions_of_a_library_are_one_module(void **state)
{
    given_run(*state, "sin | libm-2.17.so | | 1\n");
    given_run(*state, "cos | libm.so.6 | | 2\n");
    assert_string_equal(table_of(*state, HL_BY_MODULE), "libm-2.17.so 1 2\n"
                                                        " sin 1 -\n"
                                                        " cos - 2\n");
}

static void a_function_whose_category_differs_counts_in_each_for_that_run(void **state)
{
    given_run(*state, "f | app | a.c:1 | 1\n");
    given_run(*state, "f | libm.so.6 | a.c:1 | 2\n");
    given_run(*state, "f | app | a.c:1 | 4\n");
    assert_string_equal(table_of(*state, HL_BY_CATEGORY), "Exe 1 - 4\n"
                                                          " f 1 - 4\n"
                                                          "Math - 2 -\n"
                                                          " f - 2 -\n");
}

static void large_groups_add_up_whole_and_split_functions(void **state)
{
    struct runs *runs = *state;
    struct hl_buf text = { 0 };
    hl_buf_repeat(&text, "f | app | | 1 threads=4\n | | 1\nsin | libm.so.6 | | 2\n", 100);
    struct hl_profile *profile = given_run(runs, "split | app | | 8\n%s", text.at);
    hl_buf_free(&text);
    hl_add_category(profile, 0, HL_STR("Exe"), 0.75);
    hl_add_category(profile, 0, HL_STR("Math"), 0.25);
    const struct hl_groups *groups = grouped(runs, HL_BY_CATEGORY);

    assert_near(hl_item_value(groups, item_named(runs, "Exe"), 0, HL_TIME), 100 + 6, 0);
    assert_near(hl_item_value(groups, item_named(runs, "Math"), 0, HL_TIME), 200 + 2, 0);
    assert_unknown(hl_item_value(groups, item_named(runs, "Exe"), 0, HL_THREADS));
}

/* Of the first function or loop whose name holds `row`, within a group. */
static double in_group(struct runs *runs, const char *group, const char *row, hl_measure measure)
{
    struct hl_item item = { item_named(runs, group).group, item_named(runs, row).row };
    return hl_item_value(&runs->groups, item, 0, measure);
}

static void a_category_has_whole_samples_and_no_figure_that_cannot_be_split(void **state)
{
    struct hl_profile *profile =
        given_run(*state, "spin | app | | 9 samples=9 threads=4\n | a.c:3 | 3 vector_ratio=50\n");
    hl_add_category(profile, 0, HL_STR("Exe"), 0.6667);
    hl_add_category(profile, 0, HL_STR("Math"), 0.3333);
    grouped(*state, HL_BY_CATEGORY);

    assert_near(in_group(*state, "Math", "spin", HL_SAMPLES), 3, 0);
    assert_unknown(in_group(*state, "Math", "spin", HL_THREADS));
    assert_unknown(in_group(*state, "Math", "loop", HL_TIME));
    assert_near(in_group(*state, "Math", "loop", HL_VECTOR_RATIO), 50, 0);
}

static void a_command_has_just_what_it_spent_in_a_function_and_its_loops(void **state)
{
    struct runs *runs = *state;
    struct hl_profile *profile = given_samples(&runs->fixture.study, "copy 1 tid=1 command=tar\n"
                                                                     "copy 3 tid=2 command=zip\n");
    profile->events.at[0].costs.at[0].weight =
        (struct hl_weight){ .count = 10, .samples = 7, .time = 1 };
    profile->events.at[0].costs.at[1].weight =
        (struct hl_weight){ .count = 70, .samples = 2, .time = 3 };
    hl_node_id loop = hl_add_node(profile, hl_loop_node(profile, 0));
    struct hl_cost in_loop = profile->events.at[0].costs.at[1];
    in_loop.site = hl_find_site(profile, (struct hl_site){ .node = loop, .place = HL_NONE });
    in_loop.weight = (struct hl_weight){ .count = 20, .samples = 4, .time = 2 };
    hl_charge(profile, 0, in_loop);
    grouped(runs, HL_BY_COMMAND);

    assert_near(in_group(runs, "tar", "copy", HL_SAMPLES), 7, 0);
    assert_near(in_group(runs, "tar", "copy", HL_TIME), 1, 0);
    assert_near(in_group(runs, "tar", "copy", HL_COVERAGE), 10, 1e-9);
    assert_unknown(in_group(runs, "tar", "loop", HL_TIME));
    assert_near(in_group(runs, "zip", "copy", HL_SAMPLES), 6, 0);
    assert_near(in_group(runs, "zip", "copy", HL_SELF_TIME), 3, 0);
    assert_near(in_group(runs, "zip", "loop", HL_TIME), 2, 0);
    assert_unknown(in_group(runs, "zip", "copy", HL_THREADS));
}

static void a_command_is_not_shown_the_callees_of_another(void **state)
{
    struct runs *runs = *state;
    given_samples(&runs->fixture.study, "start;pack 1 tid=1 command=tar\n"
                                        "start;pack;copy 2 tid=1 command=tar\n"
                                        "flush 1 tid=1 command=tar\n"
                                        "flush;copy 6 tid=2 command=zip\n");
    grouped(runs, HL_BY_COMMAND);

    assert_near(in_group(runs, "tar", "pack", HL_TOTAL_COVERAGE), 30, 1e-9);
    assert_near(in_group(runs, "tar", "start", HL_TOTAL_COVERAGE), 30, 1e-9);
    assert_near(in_group(runs, "tar", "flush", HL_THREADS), 1, 0);
    assert_unknown(in_group(runs, "tar", "flush", HL_TOTAL_COVERAGE));
    assert_unknown(in_group(runs, "tar", "copy", HL_TOTAL_COVERAGE));
}

static void the_extremes_of_a_row_or_a_group_are_of_the_runs_that_have_it(void **state)
{
    for (int run = 1; run <= 20; run++)
        given_run(*state, "g | app | | %d\n%s | app | | %d\n", run == 20 ? 40 : 1,
                  run == 20 ? "h" : "f", 3 + run * 7 % 19);
    const struct hl_groups *groups = grouped(*state, HL_BY_MODULE);
    for (int again = 0; again < 2; again++) {
        struct hl_extremes f = hl_item_extremes(groups, item_named(*state, "f"), HL_TIME);
        struct hl_extremes app = hl_item_extremes(groups, item_named(*state, "app"), HL_TIME);
        assert_true(f.least == 3 && f.most == 21);
        assert_true(app.least == 4 && app.most == 50);
        assert_near(hl_item_largest(groups, item_named(*state, "app"), HL_COVERAGE), 100, 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNS_TEST(a_function_and_its_clones_share_a_source_group),
        RUNS_TEST(two_files_of_one_base_name_are_two_groups),
        RUNS_TEST(one_file_by_its_path_and_by_its_base_name_is_one_group),
        RUNS_TEST(after_an_edit_groups_follow_the_functions_and_not_the_lines),
        RUNS_TEST(the_executables_of_all_runs_are_one_module),
        RUNS_TEST(the_versions_of_a_library_are_one_module),
        RUNS_TEST(a_function_whose_category_differs_counts_in_each_for_that_run),
        RUNS_TEST(large_groups_add_up_whole_and_split_functions),
        RUNS_TEST(a_category_has_whole_samples_and_no_figure_that_cannot_be_split),
        RUNS_TEST(a_command_has_just_what_it_spent_in_a_function_and_its_loops),
        RUNS_TEST(a_command_is_not_shown_the_callees_of_another),
        RUNS_TEST(the_extremes_of_a_row_or_a_group_are_of_the_runs_that_have_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
