/* The main screen with several runs. */
#include "support/explorer.h"
#include "support/samples.h"

static void given_run(struct explorer *explorer, const char *label, double solve, double wait)
{
    struct hl_buf page = { 0 };
    hl_buf_printf(&page,
                  "| Name | Module | Coverage (%%) | Time (s) | Nb Threads |\n| ○solve | heat | %f "
                  "| %.2f | 4 |\n",
                  100 * solve / (solve + wait), solve);
    if (wait > 0)
        hl_buf_printf(&page, "| ○wait | libgomp.so.1 | %f | %.2f | 3 |\n",
                      100 * wait / (solve + wait), wait);
    given_path(&explorer->fixture,
               scratch_write(&explorer->fixture.scratch, label, hl_buf_str(&page)));
    hl_buf_free(&page);
}

static const char *three_runs(struct explorer *explorer)
{
    given_run(explorer, "job_a.txt", 30, 10);
    given_run(explorer, "job_b.txt", 8, 12);
    given_run(explorer, "job_c.txt", 50, 0);
    return explore(explorer, 80, 24);
}

static void a_comparison_opens_on_seconds_with_totals_and_differences(void **state)
{
    const char *screen = three_runs(*state);
    assert_contains(screen, "Fastest: b, 20.00 s, 2.00x a");
    assert_string_equal(line_with(*state, screen, "Total"),
                        "Total 40.00 20.00 -20.00 50.00 +10.00");
    assert_string_equal(line_with(*state, screen, "speed-up"),
                        "speed-up over [a] 1.00x 2.00x 0.80x");
    assert_string_equal(line_with(*state, screen, "○ wait"),
                        "○ wait libgomp.so.1 10.00 12.00 +2.00 - -10.00");
}

static void the_pane_has_the_other_metrics_in_the_same_columns(void **state)
{
    const char *screen = three_runs(*state);
    assert_string_equal(line_with(*state, screen, "coverage %"), "coverage % 75.00 40.00 100.00");
    assert_string_equal(line_with(*state, screen, "  threads"), "threads 4 4 4");
    assert_lacks(explore(*state, 80, 12), "coverage %");
}

/* Its loop is in the shorter run only. */
static void the_pane_has_own_time_if_it_differs_in_any_run(void **state)
{
    struct explorer *explorer = *state;
    given_run(explorer, "long.txt", 9, 0);
    given_text(&explorer->fixture, "| Name | Module | Coverage (%) | Time (s) | Nb Threads |\n"
                                   "| ▼solve | heat | 100 | 4.00 | 4 |\n"
                                   "| ○Loop 1 - a.c:2-3 - heat | heat | 75 | 3.00 | 4 |\n");
    explore(explorer, 80, 30);
    assert_string_equal(line_with(explorer, after_keys(explorer, "g"), "own time"),
                        "own time (s) 9.00 1.00");
}

static void the_checklist_counts_the_functions_that_show(void **state)
{
    given_run(*state, "job.txt", 99, 1);
    explore(*state, 80, 24);
    assert_contains(after_keys(*state, "L 5 Enter f"),
                    "showing 1 of 2 functions, 99.00% of the run");
}

static void d_shows_differences_and_ratios_against_the_chosen_baseline(void **state)
{
    three_runs(*state);
    assert_string_equal(line_with(*state, after_keys(*state, "2 b D"), "○ solve"),
                        ">○ solve +22.00 8.00 +42.00");
    const char *screen = after_keys(*state, "D");
    assert_string_equal(line_with(*state, screen, "○ solve"), ">○ solve 3.75x 8.00 6.25x");
    assert_string_equal(line_with(*state, screen, "○ wait"),
                        "○ wait libgomp.so.1 0.83x 12.00 gone");
    assert_contains(screen, "[b]");
}

static void rows_sort_by_any_one_run(void **state)
{
    three_runs(*state);
    const char *screen = after_keys(*state, "> >");
    assert_contains(screen, "Sorted by time (s) in job_b.txt");
    assert_contains(strstr(screen, "○ wait"), "○ solve");
}

static void runs_that_do_not_fit_scroll_while_the_baseline_stays(void **state)
{
    for (int run = 1; run <= 14; run++) {
        char label[] = { (char)('a' + run - 1), '\0' };
        given_run(*state, label, run, 0);
    }
    assert_contains(explore(*state, 80, 24), "runs 2-7 of 14");
    const char *screen = after_keys(*state, "Shift-Tab");
    assert_contains(screen, "runs 9-14 of 14");
    assert_string_equal(line_with(*state, screen, "○ solve"),
                        ">○ solve 1.00 9.00 10.00 11.00 12.00 13.00 14.00");
}

static void nine_runs_fit_in_80_columns_under_their_families(void **state)
{
    const char *labels[] = { "gcc_O2",      "gcc_O3", "gcc_Ofast", "clang_O2", "clang_O3",
                             "clang_Ofast", "icx_O2", "icx_O3",    "icx_Ofast" };
    for (size_t i = 0; i < HL_COUNT_OF(labels); i++)
        given_run(*state, labels[i], 140.26 - 10 * (double)i, 0);
    const char *screen = explore(*state, 80, 24);
    assert_contains(screen, "─ clang ─");
    assert_contains(line_with(*state, screen, "Name"), "[O2] O3 Ofast O2 O3 Ofast O2 O3 Ofast");
    assert_string_equal(line_with(*state, screen, "○ solve"),
                        ">○ solve 140.3 130.3 120.3 110.3 100.3 90.26 80.26 70.26 60.26");
}

static void a_wide_screen_adds_bars_and_more_metrics(void **state)
{
    three_runs(*state);
    const char *line = line_with(*state, explore(*state, 200, 50), "○ solve");
    assert_contains(line, "30.00 █");
    assert_contains(line, " 75.00 ");
}

static void inferred_and_unplaced_figures_are_marked_and_explained(void **state)
{
    given_path(*state, "testdata/pages/lost-columns.txt");
    const char *screen = explore(*state, 80, 40);
    assert_contains(screen, "in one run, not known which");
    assert_contains(after_keys(*state, "/ sincos Enter"), "\n~ ");
    assert_contains(cursor_line(*state), "~");
}

static void without_a_common_unit_the_screen_says_that_it_compares_shares(void **state)
{
    given_run(*state, "timed", 3, 1);
    given_text(*state, "| Name | Module | Coverage (%) |\n| ○solve | heat | 100 |\n");
    const char *screen = explore(*state, 80, 24);
    assert_contains(screen, "shares");
    assert_lacks(screen, "speed-up");
    assert_string_equal(line_with(*state, screen, "○ solve"), ">○ solve 75.00 100.00 +25.00");
}

static void inputs_that_give_only_cpu_time_compare_in_that(void **state)
{
    given_text(*state, "Function,CPU Time,Module\nsolve,3.5,heat\npack,0.5,heat\n");
    given_text(*state, "Flat profile:\n\nEach sample counts as 0.01 seconds.\n"
                       "  %   cumulative   self              self     total\n"
                       " time   seconds   seconds    calls   s/call   s/call  name\n"
                       "100.00      2.00     2.00        1     2.00     2.00  solve\n");
    const char *screen = explore(*state, 80, 24);
    assert_contains(screen, "CPU time (s)");
    assert_string_equal(line_with(*state, screen, "Total"), "Total 4.00 2.00 -2.00");
}

static void run_information_lists_what_differs(void **state)
{
    three_runs(*state);
    const char *differences = strstr(after_keys(*state, "i"), "What differs");
    assert_non_null(differences);
    assert_string_equal(line_with(*state, strstr(differences, "profiled time"), "   b "),
                        "b 20.00 s");
}

static void locate(struct hl_profile *profile, hl_node_id function, const char *file)
{
    profile->nodes.at[function].file = hl_intern(profile->names, hl_str_of(file));
    profile->nodes.at[function].line = 1;
}

static bool locate_late(void *context, struct hl_profile *profile, enum hl_need need)
{
    (void)context, (void)need;
    bool is_new = !profile->nodes.at[1].file;
    locate(profile, 1, "sin.c");
    return is_new;
}

static void release_nothing(void *context)
{
    (void)context;
}

static void given_late_lines(struct explorer *explorer)
{
    for (int run = 0; run < 2; run++) {
        struct hl_profile *profile =
            given_samples(&explorer->fixture.study, "solve 5\nsin 4\nread 2\n");
        locate(profile, 0, "solve.c");
        profile->put_off = (struct hl_put_off){ .step = locate_late, .release = release_nothing };
    }
    explore(explorer, 80, 24);
    assert_contains(cursor_line(explorer), "▼ app");
}

static void the_cursor_starts_on_the_row_that_is_hottest_once_late_lines_are_in(void **state)
{
    struct explorer *explorer = *state;
    given_late_lines(explorer);
    while (hl_app_work(explorer->app, NULL))
        continue;
    assert_contains(cursor_line(explorer), "solve.c:1");
}

static void after_a_key_late_lines_keep_the_cursor_on_its_row(void **state)
{
    struct explorer *explorer = *state;
    given_late_lines(explorer);
    hl_app_do(explorer->app, HL_DO_DOWN);
    hl_app_do(explorer->app, HL_DO_DOWN);
    while (hl_app_work(explorer->app, NULL))
        continue;
    assert_contains(cursor_line(explorer), "read");
}

static void callers_without_time_do_not_take_the_decimals_of_a_short_run(void **state)
{
    given_samples(&((struct fixture *)*state)->study, "a;b;c;d;e;f;g;h;i;solve 0.0625\n");
    assert_contains(line_with(*state, explore(*state, 80, 24), "○ solve"), " 0.06250");
}

static void a_long_label_goes_on_above_its_bar(void **state)
{
    struct hl_study *study = &((struct fixture *)*state)->study;
    for (int run = 0; run < 10; run++)
        given_samples(study, "a_function_with_a_name_that_is_long_enough_to_take_its_room 1\n");
    study->runs.at[4].label = hl_intern(&study->names, HL_STR("O3+fast-math"));
    assert_contains(explore(*state, 200, 50), " O3+fast-math ");
}

static void among_many_runs_a_function_of_one_sorts_by_its_figure_there(void **state)
{
    struct explorer *explorer = *state;
    for (int run = 0; run < 40; run++)
        given_samples(&explorer->fixture.study, run == 0    ? "usual 5\nfirst 7\n"
                                                : run == 23 ? "usual 5\nrare 9\nsmall 1\n"
                                                            : "usual 5\n");
    explorer->options = (struct hl_view_options){ .has_grouping = true, .least = 10 };
    const char *screen = explore(explorer, 80, 24);
    assert_true(strstr(screen, "○ rare") < strstr(screen, "○ first"));
    assert_true(strstr(screen, "○ first") < strstr(screen, "○ usual"));
    assert_contains(screen, "○ rare");
    assert_lacks(screen, "○ small");
    screen = after_keys(explorer, "<");
    assert_contains(screen, "Sorted by difference");
    assert_true(strstr(screen, "○ rare") < strstr(screen, "○ first"));
    assert_true(strstr(screen, "○ first") < strstr(screen, "○ usual"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORER_TEST(a_comparison_opens_on_seconds_with_totals_and_differences),
        EXPLORER_TEST(the_pane_has_the_other_metrics_in_the_same_columns),
        EXPLORER_TEST(the_pane_has_own_time_if_it_differs_in_any_run),
        EXPLORER_TEST(the_checklist_counts_the_functions_that_show),
        EXPLORER_TEST(d_shows_differences_and_ratios_against_the_chosen_baseline),
        EXPLORER_TEST(rows_sort_by_any_one_run),
        EXPLORER_TEST(runs_that_do_not_fit_scroll_while_the_baseline_stays),
        EXPLORER_TEST(nine_runs_fit_in_80_columns_under_their_families),
        EXPLORER_TEST(a_wide_screen_adds_bars_and_more_metrics),
        EXPLORER_TEST(inferred_and_unplaced_figures_are_marked_and_explained),
        EXPLORER_TEST(without_a_common_unit_the_screen_says_that_it_compares_shares),
        EXPLORER_TEST(inputs_that_give_only_cpu_time_compare_in_that),
        EXPLORER_TEST(run_information_lists_what_differs),
        EXPLORER_TEST(the_cursor_starts_on_the_row_that_is_hottest_once_late_lines_are_in),
        EXPLORER_TEST(after_a_key_late_lines_keep_the_cursor_on_its_row),
        EXPLORER_TEST(callers_without_time_do_not_take_the_decimals_of_a_short_run),
        EXPLORER_TEST(a_long_label_goes_on_above_its_bar),
        EXPLORER_TEST(among_many_runs_a_function_of_one_sorts_by_its_figure_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
