#include "support/check.h"
#include "support/random.h"

#include <stdio.h>

static double figure(struct hl_notation *notation, const char *text)
{
    struct hl_figure parsed;
    return hl_parse_figure(notation, hl_str_of(text), &parsed) == HL_FIGURE_OK ? parsed.value
                                                                               : HL_UNKNOWN;
}

static double lone_figure(const char *text)
{
    return figure(&(struct hl_notation){ 0 }, text);
}

static void numbers_round_exactly_as_strtod_does(void **state)
{
    (void)state;
    struct random random = { .seed = 1 };
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = random_between(&random, -1, 1) * pow(10, random_below(&random, 12)), parsed;
        snprintf(text, sizeof text, i % 4 ? "%.*f" : "%.*e", (int)random_below(&random, 16), value);
        assert_true(hl_parse_number(hl_str_of(text), &parsed));
        assert_near(parsed, strtod(text, NULL), 0);
    }
}

static void only_whole_finite_numbers_are_numbers(void **state)
{
    (void)state;
    const char *wrong[] = {
        "", ".", "-", "nan", "inf", "0x10", "1e999", "1.2.3", "12 ", "1e", "1,5"
    };
    double value;
    for (size_t i = 0; i < HL_COUNT_OF(wrong); i++)
        assert_false(hl_parse_number(hl_str_of(wrong[i]), &value));
}

static void integers_that_overflow_are_refused(void **state)
{
    (void)state;
    uint64_t value;
    assert_true(hl_parse_uint(HL_STR("18446744073709551615"), &value));
    assert_true(value == UINT64_MAX);
    assert_false(hl_parse_uint(HL_STR("18446744073709551616"), &value));
    assert_true(hl_parse_hex(HL_STR("0xFf"), &value));
    assert_int_equal(value, 255);
    assert_false(hl_parse_hex(HL_STR("10000000000000000"), &value));
    assert_false(hl_parse_uint(HL_STR("1f"), &value));
}

static void a_figure_may_have_a_decimal_comma_or_grouped_thousands(void **state)
{
    (void)state;
    assert_near(lone_figure("48,45"), 48.45, 0);
    assert_near(lone_figure("0,125"), 0.125, 0);
    assert_near(lone_figure("1.234,5"), 1234.5, 0);
    assert_near(lone_figure("1,234.5"), 1234.5, 0);
    assert_near(lone_figure("1,234,567"), 1234567, 0);
    assert_near(lone_figure("-1 234,5"), -1234.5, 0);
    assert_near(lone_figure("7,5e-05"), 7.5e-05, 0);
    assert_unknown(lone_figure("12,34,5"));
}

static void three_digits_after_a_comma_are_settled_by_earlier_figures(void **state)
{
    (void)state;
    struct hl_notation none = { 0 }, points = { 0 }, commas = { 0 };
    assert_int_equal(hl_parse_figure(&none, HL_STR("1,234"), &(struct hl_figure){ 0 }),
                     HL_FIGURE_AMBIGUOUS);
    assert_near(figure(&points, "0.5"), 0.5, 0);
    assert_near(figure(&points, "1,234"), 1234, 0);
    assert_near(figure(&commas, "0,5"), 0.5, 0);
    assert_near(figure(&commas, "1,234"), 1.234, 0);
    assert_near(figure(&commas, "1.234"), 1234, 0);
}

static void a_figure_knows_how_far_it_was_rounded(void **state)
{
    (void)state;
    struct hl_figure parsed;
    hl_parse_figure(&(struct hl_notation){ 0 }, HL_STR("12.30"), &parsed);
    assert_near(parsed.rounding, 0.005, 1e-12);
    hl_parse_figure(&(struct hl_notation){ 0 }, HL_STR("7.5e-05"), &parsed);
    assert_near(parsed.rounding, 0.05e-05, 1e-15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_round_exactly_as_strtod_does),
        cmocka_unit_test(only_whole_finite_numbers_are_numbers),
        cmocka_unit_test(integers_that_overflow_are_refused),
        cmocka_unit_test(a_figure_may_have_a_decimal_comma_or_grouped_thousands),
        cmocka_unit_test(three_digits_after_a_comma_are_settled_by_earlier_figures),
        cmocka_unit_test(a_figure_knows_how_far_it_was_rounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
