/* Listings as people copy them from perf's screen. All figures are made up. */
#include "read/perf_report/probe.h"
#include "support/fixture.h"

static double coverage(const struct hl_profile *profile, const char *function)
{
    return figure_of(profile, function_named(profile, function), HL_COVERAGE);
}

static const char screen[] = "$ perf report\n"
                             "Samples: 28  of event 'cycles:u', Event count (approx.): 2000\n"
                             "  Children      Self  Command  Shared Object  Symbol             ◆\n"
                             "-   90.00%    15.00%  app      app            [.] main           ▒\n"
                             "   - 75.00% main                                                 ▒\n"
                             "      + 60.00% solve                                             ▒\n"
                             "+   60.00%    60.00%  app      app            [.] std::vector<std▒\n"
                             "Tip: press ? for help\n";

static void the_screen_gives_its_rows_and_leaves_the_rest_unlisted(void **state)
{
    const struct hl_profile *profile = given_text(*state, screen);
    assert_int_equal(profile->nodes.count, 2);
    assert_near(coverage(profile, "main"), 15, 1e-9);
    assert_near(coverage(profile, "std::vector<std"), 60, 1e-9);
    assert_near(figure_of(profile, function_named(profile, "main"), HL_TOTAL_COVERAGE), 90, 1e-9);
    assert_near(profile->events.at[0].unlisted, 25, 1e-9);
    assert_near(total_of(profile).count, 2000, 0);
    assert_near(total_of(profile).samples, 28, 0);
    assert_string_equal(notes_of(*state, profile), "");
}

static void a_count_at_the_edge_of_the_screen_is_unknown(void **state)
{
    const struct hl_profile *profile =
        given_text(*state, "Samples: 2M of event 'cycles', Event count (approx.): 1053\n"
                           "Overhead  Command  Shared Object  Symbol                 ◆\n"
                           "  22.25%  app      app            [.] solve              ▒\n");
    assert_unknown(total_of(profile).count);
    assert_near(coverage(profile, "solve"), 22.25, 1e-9);
}

static void the_faded_count_of_top_gives_no_seconds(void **state)
{
    const struct hl_profile *profile = given_text(
        *state,
        "Samples: 4K of event 'cpu-clock', 4000 Hz, Event count (approx.): 500000 lost: 0/0\n"
        "Overhead  Shared Object  Symbol\n"
        "  22.25%  app            [.] solve\n");
    assert_unknown(figure_of(profile, function_named(profile, "solve"), HL_CPU_TIME));
}

static void every_way_of_pasting_gives_the_same_rows(void **state)
{
    static const char *const pastes[] = {
        "48,50%  my app  libm.so.6  [.] exp\n   9,25%  my app  libm.so.6  [.] f(int, int)\n",
        "48.50%  my app  libm.so.6  [.] exp   ▒  9.25%  my app  libm.so.6  [.] f(int, int)",
        "48.50% my app libm.so.6 [.] exp\n9.25% my app libm.so.6 [.] f(int, int)\n",
        "48.50%\tmy app\tlibm.so.6\t[.] exp\r\n\r\n9.25%\tmy app\tlibm.so.6\t[.] f(int, int)\r\n",
        "> > 48.50%  my app  libm.so.6  [.] exp\n> > 9.25%  my app  libm.so.6  [.] f(int, int)\n",
        ("50%  slower:\n\033[31m48.50%\033[m  my app  libm.so.6  [.] exp\n...\n"
         "9.25%\u00a0 my app  libm.so.6  [.] f(int, int)      -      -\n"),
        ("# OVERHEAD COMMAND SHARED OBJECT SYMBOL\n# ........ ....... ............. ......\n"
         "48.50% my app libm.so.6 [.] exp\n9.25% my app libm.so.6 [.] f(int, int)\n"),
        ("Samples: 9  of event 'cycles'  Overhead  Command  Shared Object  Symbol  "
         "48.50%  my app  libm.so.6  [.] exp  9.25%  my app  libm.so.6  [.] f(int, int)"),
    };
    for (size_t i = 0; i < HL_COUNT_OF(pastes); i++) {
        const struct hl_profile *profile = given_text(*state, pastes[i]);
        assert_near(coverage(profile, "exp"), 48.5, 1e-9);
        assert_near(coverage(profile, "f(int, int)"), 9.25, 1e-9);
        assert_int_equal(profile->modules.count, 1);
        assert_string_equal(hl_name_text(profile->names, profile->modules.at[0].name), "libm.so.6");
        assert_string_equal(hl_name_text(profile->names, profile->threads.at[0].command), "my app");
    }
}

static void two_untitled_shares_are_children_and_self_if_they_can_be(void **state)
{
    const struct hl_profile *profile = given_text(*state, "80.00%  30.00%  app  app  [.] solve\n");
    assert_near(coverage(profile, "solve"), 30, 1e-9);
    assert_contains(notes_of(*state, profile), "taken to be: Children, Self, Command");

    profile = given_text(*state, "80.00%  30.00%  app  app  [.] solve\n"
                                 "20.00%  70.00%  app  app  [.] parse\n");
    assert_near(coverage(profile, "solve"), 80, 1e-9);
    assert_contains(notes_of(*state, profile), "taken to be: Self, (not read), Command");
}

static void a_group_without_its_heading_gives_its_first_event(void **state)
{
    const struct hl_profile *profile =
        given_text(*state, "        Overhead  Command  Shared Object  Symbol\n"
                           "  80.00%  30.00%  app      app            [.] solve\n");
    assert_near(coverage(profile, "solve"), 80, 1e-9);
    assert_contains(notes_of(*state, profile), "only the first is read");
}

static void two_pastes_in_one_file_are_two_runs(void **state)
{
    struct fixture *fixture = *state;
    const struct hl_profile *before = given_text(fixture, "Before:\n"
                                                          "  40.00%  app  app  [.] solve\n"
                                                          "   5.00%  app  app  [.] parse\n"
                                                          "After:\n"
                                                          "  25.00%  app  app  [.] solve\n");
    assert_near(coverage(before, "solve"), 40, 1e-9);
    assert_near(coverage(fixture->study.profiles.at[1], "solve"), 25, 1e-9);
}

static void shares_that_cannot_be_told_apart_are_refused(void **state)
{
    assert_contains(refusal_of_text(*state, "9.00%  8.00%  2.00%  1.00%  app  [.] solve\n"),
                    "input:1: cannot tell what these percentages are");
    assert_contains(refusal_of_text(*state, "99.00%  app  [.] main\n98.00%  app  [.] solve\n"),
                    "add up to 197.00%");
}

static void a_damaged_row_is_left_out_with_a_note(void **state)
{
    const struct hl_profile *profile =
        given_text(*state, "Overhead  Samples  Shared Object  Symbol\n"
                           "  60.00%        6  app            [.] solve\n"
                           "  30.00%       ??  app            [.] parse\n");
    assert_near(profile->events.at[0].unlisted, 40, 1e-9);
    assert_contains(notes_of(*state, profile), "left out: 1, the first on line 3");
}

static void other_tools_text_is_not_claimed(void **state)
{
    (void)state;
    static const char *const others[] = {
        "# ========\n# captured on : today\napp 12 3.5: 250 cycles:\n\t4f0 solve+0x1 (/bin/app)\n",
        "main;solve;clear_page_[k] 12\n",
        "index % time    self  children    called     name\n",
        "          self      total\n",
        "Function  CPU Time  Module\nsolve       0.560s  app\n",
        "      flat  flat%   sum%\n     1.20s 60.00% 60.00%  solve\n",
        "function\t0\tmain\tbaseline\n",
        "Function,Self,Total\n",
        "Overhead of the new solver\n12.50%  more than before\n",
    };
    for (size_t i = 0; i < HL_COUNT_OF(others); i++) {
        struct hl_source *source = hl_source_of_bytes("input", hl_str_of(others[i]));
        assert_false(hl_perf_report_probe(source));
        hl_source_close(source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_screen_gives_its_rows_and_leaves_the_rest_unlisted),
        FIXTURE_TEST(a_count_at_the_edge_of_the_screen_is_unknown),
        FIXTURE_TEST(the_faded_count_of_top_gives_no_seconds),
        FIXTURE_TEST(every_way_of_pasting_gives_the_same_rows),
        FIXTURE_TEST(two_untitled_shares_are_children_and_self_if_they_can_be),
        FIXTURE_TEST(a_group_without_its_heading_gives_its_first_event),
        FIXTURE_TEST(two_pastes_in_one_file_are_two_runs),
        FIXTURE_TEST(shares_that_cannot_be_told_apart_are_refused),
        FIXTURE_TEST(a_damaged_row_is_left_out_with_a_note),
        FIXTURE_TEST(other_tools_text_is_not_claimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
