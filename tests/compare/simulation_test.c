/* How often verdicts are wrong, over many simulated comparisons of five repeats a side. */
#include "hotloop/compare/difference.h"
#include "support/random.h"
#include "support/runs.h"

enum { FUNCTIONS = 30, REPEATS = 5, TRIALS = 2000 };

static const double noise = 0.02;

/* By Box and Muller's method. */
static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_between(random, 0, 1)));
    return radius * cos(random_between(random, 0, 2 * M_PI));
}

/* The smallest is 1.5% of the run, so all are tested. */
static double usual_seconds(hl_node_id function)
{
    return 1 + function / 12.0;
}

static void given_two_builds(struct runs *runs)
{
    struct hl_buf text = { 0 };
    for (hl_node_id function = 0; function < FUNCTIONS; function++)
        hl_buf_printf(&text, "f%u | app | | %g\n", function, usual_seconds(function));
    for (int build = 0; build < 2; build++) {
        for (int repeat = 0; repeat < REPEATS; repeat++)
            given_run(runs, "%s", text.at);
        given_repeats(runs, REPEATS, build ? "new" : "old");
    }
    hl_buf_free(&text);
}

/* `whole_noise` is shared by all functions of a repeat, as when the machine is busy. */
static void measure_again(struct runs *runs, struct random *random, double slowdown,
                          double whole_noise)
{
    struct hl_study *study = &runs->fixture.study;
    for (size_t p = 0; p < study->profiles.count; p++) {
        struct hl_profile *profile = study->profiles.at[p];
        double scale = (p < REPEATS ? 1 : slowdown) * (1 + whole_noise * normal(random)), total = 0;
        for (hl_node_id function = 0; function < FUNCTIONS; function++) {
            double seconds = usual_seconds(function) * scale * (1 + noise * normal(random));
            hl_state(profile, 0, function, HL_TIME, seconds);
            total += seconds;
        }
        profile->events.at[0].total.time = total;
    }
    forget_tree(runs);
}

static bool some_row_differs(const struct hl_groups *groups)
{
    for (hl_row_id row = 0; row < FUNCTIONS; row++) {
        if (hl_item_difference(groups, (struct hl_item){ HL_NONE, row }, 0, 1).verdict != HL_SAME)
            return true;
    }
    return false;
}

static void identical_builds_seldom_get_a_verdict(void **state)
{
    struct random random = { .seed = 1 };
    int on_the_run = 0, on_any_row = 0;
    given_two_builds(*state);
    for (int trial = 0; trial < TRIALS; trial++) {
        measure_again(*state, &random, 1, 0);
        const struct hl_groups *groups = grouped(*state, HL_BY_NOTHING);
        on_the_run += hl_run_difference(groups->tree, 0, 1).verdict != HL_SAME;
        on_any_row += some_row_differs(groups);
    }
    print_message("false verdicts in %d trials: %d on the run, %d on any row\n", TRIALS, on_the_run,
                  on_any_row);
    assert_in_range(on_the_run, TRIALS * 2 / 100, TRIALS * 65 / 1000 - 1);
    assert_in_range(on_any_row, TRIALS * 1 / 100, TRIALS * 65 / 1000 - 1);
}

static void a_slowdown_of_ten_percent_is_caught(void **state)
{
    struct random random = { .seed = 2 };
    int caught = 0;
    given_two_builds(*state);
    for (int trial = 0; trial < TRIALS; trial++) {
        measure_again(*state, &random, 1.1, noise);
        caught +=
            hl_run_difference(grouped(*state, HL_BY_NOTHING)->tree, 0, 1).verdict == HL_SLOWER;
    }
    print_message("caught in %d of %d trials\n", caught, TRIALS);
    assert_in_range(caught, TRIALS * 95 / 100, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNS_TEST(identical_builds_seldom_get_a_verdict),
        RUNS_TEST(a_slowdown_of_ten_percent_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
