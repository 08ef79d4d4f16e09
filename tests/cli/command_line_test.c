#include "support/fixture.h"

#define PAGE " testdata/pages/functions.txt"
#define RUNS " testdata/pages/compare.txt"

static struct outcome hotloop(struct fixture *fixture, const char *arguments)
{
    return run_shell(&fixture->scratch, "XDG_CONFIG_HOME=%s %s %s",
                     scratch_path(&fixture->scratch, ""), HOTLOOP, arguments);
}

static void a_mistake_gets_one_line_with_its_cause_and_status_2(void **state)
{
    const char *cases[][2] = {
        { "report", "name a profile" },
        { "report missing.txt", "missing.txt: No such file or directory" },
        { "--grup module" PAGE, "--grup: no such option; did you mean --group?" },
        { "-x" PAGE, "-x: no such option" },
        { PAGE " --group", "--group needs a value" },
        { "--reverse=1" PAGE, "--reverse takes no value" },
        { "--group line" PAGE, "--group line: choose one of none, source, module" },
        { "--metric speed" PAGE, "no such metric; the input has coverage," },
        { "--metric samples" PAGE, "the input does not give this metric" },
        { "--sort delta" PAGE, "only one run" },
        { "--sort time:9" RUNS, "--sort 9: no such run; the runs are 1 'heat3d gcc O2'," },
        { "--baseline 0" RUNS, "--baseline 0: no such run" },
        { "--event cycles" PAGE, "--event cycles: no such event in" PAGE },
        { "--match '('" PAGE, "--match '(': " },
        { "--min lots" PAGE, "--min lots: expected a percentage" },
        { "--limit 0" PAGE, "--limit 0: expected a whole number" },
        { "--run a --run b" PAGE, "--run a: no input follows" },
        { "--run a" PAGE " --run a" PAGE, "--run a: another run has this label" },
        { "--run a testdata/pages/stability.txt" PAGE, "sums up repeats already" },
        { "\"$(printf 'a\\033b')\"", "a?b: No such file" },
        { PAGE " >/dev/full", "standard output: No space left on device" },
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
        struct outcome outcome = hotloop(*state, cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_true(hl_str_starts(hl_str_of(outcome.err), "hotloop: "));
        assert_string_equal(strchr(outcome.err, '\n'), "\n");
        assert_string_equal(outcome.out, "");
        assert_int_equal(outcome.status, 2);
    }
}

static void without_a_terminal_browsing_is_a_report(void **state)
{
    const char *out = hotloop(*state, RUNS).out;
    assert_contains(out, "stencil.cpp:48");
    assert_string_equal(out, hotloop(*state, "report" RUNS).out);
}

static void a_dash_is_standard_input(void **state)
{
    assert_string_equal(strchr(hotloop(*state, "report - <" RUNS).out, '\n'),
                        strchr(hotloop(*state, "report" RUNS).out, '\n'));
}

static void the_inputs_up_to_the_next_option_are_the_repeats_of_a_run(void **state)
{
    const char *out = hotloop(*state, "--run old" PAGE PAGE PAGE " --format json" PAGE).out;
    assert_contains(out, "{\"label\": \"old\", \"inputs\": [\"testdata/pages/functions.txt\"], "
                         "\"format\": \"maqao-text\", \"repeats\": 3,");
    assert_contains(
        out, "{\"label\": \"functions.txt\", \"inputs\": [\"testdata/pages/functions.txt\"], "
             "\"format\": \"maqao-text\", \"repeats\": 1,");
}

static void runs_of_one_file_name_are_labelled_by_their_paths(void **state)
{
    struct fixture *fixture = *state;
    struct hl_str page = scratch_read(&fixture->scratch, "testdata/pages/functions.txt");
    const char *old = scratch_write(&fixture->scratch, "old/page", page),
               *new = scratch_write(&fixture->scratch, "new/page", page);
    given_path(fixture, old);
    given_path(fixture, new);
    given_path(fixture, new);
    assert_int_equal(hl_study_find_run(&fixture->study, hl_str_of(old)), 0);
    assert_int_equal(hl_study_find_run(&fixture->study, hl_str_of(new)), 1);
    assert_contains(hl_name_text(&fixture->study.names, fixture->study.runs.at[2].label),
                    "new/page #2");
}

static void a_locale_without_utf8_gets_ascii(void **state)
{
    struct fixture *fixture = *state;
    const char *out = run_shell(&fixture->scratch, "LC_ALL=C %s" PAGE, HOTLOOP).out;
    assert_contains(out, " o loop 15");
    for (; *out; out++)
        assert_in_range(*out, '\n', '~');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_mistake_gets_one_line_with_its_cause_and_status_2),
        FIXTURE_TEST(without_a_terminal_browsing_is_a_report),
        FIXTURE_TEST(a_dash_is_standard_input),
        FIXTURE_TEST(the_inputs_up_to_the_next_option_are_the_repeats_of_a_run),
        FIXTURE_TEST(runs_of_one_file_name_are_labelled_by_their_paths),
        FIXTURE_TEST(a_locale_without_utf8_gets_ascii),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
