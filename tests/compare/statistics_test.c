/* The statistics against published values. */
#include "hotloop/compare/statistics.h"
#include "support/check.h"

static void critical_values_are_those_of_the_t_table(void **state)
{
    (void)state;
    assert_near(hl_student_critical(0.05, 1), 12.706, 0.0005);
    assert_near(hl_student_critical(0.05, 4), 2.776, 0.0005);
    assert_near(hl_student_critical(0.05, 30), 2.042, 0.0005);
    assert_near(hl_student_critical(0.01, 5), 4.032, 0.0005);
    assert_near(hl_student_critical(0.002, 8), 4.501, 0.0005);
    assert_near(hl_student_critical(0.05, 1e6), 1.960, 0.0005);
}

static void tails_follow_the_closed_forms_for_one_and_two_degrees(void **state)
{
    (void)state;
    const double values[] = { 0, 0.01, 0.5, 1, 3, 50, 1e4 };
    for (size_t i = 0; i < HL_COUNT_OF(values); i++) {
        double t = values[i];
        assert_near(hl_student_tails(t, 1), 1 - 2 * atan(t) / M_PI, 1e-12);
        assert_near(hl_student_tails(-t, 2), 1 - t / sqrt(2 + t * t), 1e-12);
    }
}

/* The sleep data of Student's paper of 1908, and what R's t.test prints for it. */
static void welchs_test_agrees_with_r(void **state)
{
    (void)state;
    const double first[] = { 0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0 };
    const double second[] = { 1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4 };
    struct hl_welch test = hl_welch_test(hl_moments_of(first, 10), hl_moments_of(second, 10));

    assert_near(test.difference / test.standard_error, 1.8608, 0.00005);
    assert_near(test.freedom, 17.776, 0.0005);
    assert_near(test.p, 0.07939, 0.000005);
    assert_near(test.difference + hl_welch_margin(test, 0.05), 3.3654832, 1e-6);
}

static void one_value_gives_no_test(void **state)
{
    (void)state;
    const double values[] = { 1, 2, 3 };
    struct hl_welch test = hl_welch_test(hl_moments_of(values, 1), hl_moments_of(values, 3));
    assert_near(test.difference, 1, 0);
    assert_unknown(test.p);
    assert_unknown(hl_welch_margin(test, 0.05));
}

static void holm_stops_at_the_first_p_value_above_its_level(void **state)
{
    (void)state;
    /* 0.005 <= 0.05 / 4 and 0.01 <= 0.05 / 3, but 0.03 > 0.05 / 2; so 0.04 is not rejected. */
    assert_near(hl_holm_level((double[]){ 0.01, 0.04, 0.03, 0.005 }, 4, 0.05), 0.025, 1e-15);
    assert_near(hl_holm_level((double[]){ 0.02, 0.02, 0.02, 0.02 }, 4, 0.05), 0.0125, 1e-15);
    assert_near(hl_holm_level((double[]){ 0.04, 0.001 }, 2, 0.05), 0.05, 1e-15);
}

static void an_outlier_is_far_off_both_in_deviations_and_in_percent(void **state)
{
    (void)state;
    /* The median is 100 and the median deviation 10. */
    struct hl_bounds wide = hl_outlier_bounds((double[]){ 80, 90, 100, 110, 200 }, 5);
    assert_near(wide.high, 100 + 3.5 * 10 / 0.6745, 1e-9);
    struct hl_bounds tight = hl_outlier_bounds((double[]){ 100, 100, 100, 101 }, 4);
    assert_near(tight.low, 95, 1e-9);
    assert_true(isinf(hl_outlier_bounds((double[]){ 1, 1, 100 }, 3).high));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_are_those_of_the_t_table),
        cmocka_unit_test(tails_follow_the_closed_forms_for_one_and_two_degrees),
        cmocka_unit_test(welchs_test_agrees_with_r),
        cmocka_unit_test(one_value_gives_no_test),
        cmocka_unit_test(holm_stops_at_the_first_p_value_above_its_level),
        cmocka_unit_test(an_outlier_is_far_off_both_in_deviations_and_in_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
