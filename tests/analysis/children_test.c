/* Call paths of a fresh recording, against perf's own. */
#include "support/fixture.h"
#include "support/samples.h"

/* The number that follows `mark` in a text. */
static double number_after(const char *text, const char *mark)
{
    assert_contains(text, mark);
    return strtod(strstr(text, mark) + strlen(mark), NULL);
}

static double children_by_perf(struct scratch *scratch, const char *recording, const char *function)
{
    struct outcome outcome = run_shell(scratch,
                                       "perf report -i %s --stdio --children --sort sym -g none -q "
                                       "| awk '$NF == \"%s\" { print $1 }'",
                                       recording, function);
    assert_contains(outcome.out, "%");
    return strtod(outcome.out, NULL);
}

static void total_coverage_agrees_with_perf_report_children(void **state)
{
    static const char *const functions[] = { "crunch", "descend", "visit", "solve._omp_fn.0",
                                             "main" };
    struct fixture *fixture = *state;
    const char *recording = record_uneven(&fixture->scratch);
    const struct hl_profile *profile = given_path(fixture, recording);
    for (size_t i = 0; i < HL_COUNT_OF(functions); i++) {
        double want = children_by_perf(&fixture->scratch, recording, functions[i]);
        struct outcome calls =
            run_shell(&fixture->scratch, HOTLOOP " report --callers %s --format json %s",
                      functions[i], recording);
        assert_near(number_after(calls.out, "\"total_coverage\": "), want, 0.0051);
        assert_near(figure_of(profile, function_named(profile, functions[i]), HL_TOTAL_COVERAGE),
                    want, 0.0051);
    }
}

static void folded_stacks_add_up_to_perfs_event_count(void **state)
{
    struct scratch *scratch = &((struct fixture *)*state)->scratch;
    const char *recording = record_uneven(scratch);
    struct outcome perf = run_shell(scratch, "perf report -i %s --stdio -g none", recording);
    struct outcome sum = run_shell(
        scratch,
        HOTLOOP " report --format folded %s | awk '{ sum += $NF } END { printf \"%%.0f\", sum }'",
        recording);
    assert_near(strtod(sum.out, NULL), number_after(perf.out, "Event count (approx.): "), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(total_coverage_agrees_with_perf_report_children),
        FIXTURE_TEST(folded_stacks_add_up_to_perfs_event_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
