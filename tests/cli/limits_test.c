/* Inputs up to each limit are read, and those past it are refused in little time and memory. */
#include "support/explorer.h"
#include "support/memory_limit.h"

/* Pipes what an awk program prints into hotloop, which gets 400 MB and 60 s of CPU. */
static struct outcome fed(struct fixture *fixture, const char *program, const char *arguments)
{
    return run_shell(&fixture->scratch, "awk 'BEGIN { %s }' | (%s; ulimit -t 60; %s %s -)", program,
                     can_limit_memory() ? "ulimit -v 400000" : ":", HOTLOOP, arguments);
}

static void assert_read(struct outcome outcome, const char *part)
{
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, part);
}

static void assert_refused(struct outcome outcome, const char *cause)
{
    assert_contains(outcome.err, cause);
    assert_int_equal(outcome.status, 2);
    assert_string_equal(outcome.out, "");
}

#define STACK(calls) "printf \"main\"; for (i = 0; i < " #calls "; i++) printf \";f\"; print \" 7\""

static void a_stack_may_be_100000_calls_deep(void **state)
{
    assert_read(fed(*state, STACK(100000), "report --format folded"), ";f;f 7\n");
    assert_read(fed(*state, STACK(100000), "report --callers main"), "main");
    assert_refused(fed(*state, STACK(100001), "report"),
                   "standard input: a stack is deeper than the limit of 100000 calls");
}

static void the_deepest_stack_can_be_explored(void **state)
{
    struct hl_buf stack = { 0 };
    for (int i = 0; i < 100000; i++)
        hl_buf_printf(&stack, "f%d;", i);
    hl_buf_puts(&stack, "leaf 7\n");
    given_bytes(*state, hl_buf_str(&stack));
    hl_buf_free(&stack);
    explore(*state, 80, 24);
    assert_contains(after_keys(*state, "c E G"), "f0");
    assert_contains(after_keys(*state, "q F"), "leaf");
}

static void a_first_stack_longer_than_the_head_can_have_two_counts(void **state)
{
    assert_read(fed(*state, STACK(50000) "\" 9\"", "report --format folded"), ";f;f 7 9\n");
}

static void a_line_of_16_million_calls_is_refused_before_they_are_stored(void **state)
{
    assert_refused(fed(*state,
                       "s = \";f\"; for (i = 0; i < 24; i++) s = s s; print \"main\" s \" 7\"",
                       "report"),
                   "a stack is deeper than the limit");
}

#define NEST(loops)                                                             \
    "print \"Function Stack,CPU Time:Total,CPU Time:Self,Module\\nf,1,0,app\";" \
    "for (i = 1; i <= " #loops "; i++) { indent = indent \" \";"                \
    "print indent \"[Loop at line \" i \" in f],1,\" (i == " #loops ") \",app\" }"

static void loops_may_nest_256_deep(void **state)
{
    assert_read(fed(*state, NEST(256), "report --format json"), "\"line\": 256");
    assert_refused(fed(*state, NEST(257), "report"), "loops nest deeper than the limit of 256");
}

#define NAME(tail) "s = \"x\"; for (i = 0; i < 20; i++) s = s s; print \"main;\" s \"" tail " 7\""

static void a_name_may_have_a_mebibyte(void **state)
{
    assert_read(fed(*state, NAME(""), "report"), "xxxx");
    assert_refused(fed(*state, NAME("x"), "report"),
                   "a name is longer than the limit of 1 MiB: xxxx");
}

static void a_figure_may_be_1e100_and_then_fits_in_a_pack(void **state)
{
    struct fixture *fixture = *state;
    const char *pack = scratch_path(&fixture->scratch, "large.hlp");
    assert_read(
        run_shell(&fixture->scratch,
                  "echo 'main;f 1e100' | %s pack -o %s - 2>&1 && %s report --format json %s",
                  HOTLOOP, pack, HOTLOOP, pack),
        "\"count\": 1e100");
}

static void larger_figures_are_refused_whether_read_or_summed(void **state)
{
    static const char *const programs[] = {
        "print \"main;f 1e308\"",
        "print \"main;f 1e100\\nmain;f 1e100\"",
        "print \"Function,CPU Time,Module\\nf,1e200,app\"",
    };
    for (size_t i = 0; i < HL_COUNT_OF(programs); i++)
        assert_refused(fed(*state, programs[i], "report"),
                       ": a figure is larger than the limit of 1e+100");
}

/* Each argument is a pair of the one before, so 23 of them spell out as over 100 MB. */
static void a_name_that_demangles_past_the_limit_stays_mangled(void **state)
{
    assert_read(fed(*state,
                    "printf \"main;_Z1f1AIiiE\"; for (i = 1; i <= 23; i++) {"
                    "c = substr(\"0123456789ABCDEFGHIJKLM\", i, 1);"
                    "printf \"S_IS%s_S%s_E\", c, c }; print \" 7\"",
                    "report --format csv"),
                ",_Z1f1AIiiES_IS0_S0_E");
}

static void there_may_be_10000_runs_and_repeats(void **state)
{
    struct fixture *fixture = *state;
    const char *path = scratch_write(&fixture->scratch, "a", HL_STR("main;f 1 2\n"));
    struct hl_builder builder = { .names = &fixture->study.names };
    for (int i = 0; i < 9998; i++)
        hl_builder_begin(&builder, HL_STR(""))->joins_run = i > 0;
    hl_study_add(&fixture->study, &builder);
    hl_builder_free(&builder);
    given_path(fixture, path);
    assert_contains(refusal_of_path(fixture, path),
                    "more runs and repeats than the limit of 10000");
}

static void compressed_input_may_not_grow_without_end(void **state)
{
    struct fixture *fixture = *state;
    /* A zstd frame whose blocks make lines of 128 Ki spaces: RFC 8878, 3.1.1. */
    struct hl_buf frame = { 0 };
    hl_buf_add(&frame, HL_STR("\x28\xb5\x2f\xfd\x00\x58"));
    hl_buf_add(&frame, HL_STR("\x48\x00\x00main;f 1\n"));
    for (int i = 0; i < 100000; i++)
        hl_buf_add(&frame, HL_STR("\x02\x00\x10 \x08\x00\x00\n"));
    const char *path = scratch_write(&fixture->scratch, "input", hl_buf_str(&frame));
    hl_buf_free(&frame);
    assert_contains(refusal_of_path(fixture, path), "grows more than 1000 times");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_stack_may_be_100000_calls_deep),
        EXPLORER_TEST(the_deepest_stack_can_be_explored),
        FIXTURE_TEST(a_first_stack_longer_than_the_head_can_have_two_counts),
        FIXTURE_TEST(a_line_of_16_million_calls_is_refused_before_they_are_stored),
        FIXTURE_TEST(loops_may_nest_256_deep),
        FIXTURE_TEST(a_name_may_have_a_mebibyte),
        FIXTURE_TEST(a_figure_may_be_1e100_and_then_fits_in_a_pack),
        FIXTURE_TEST(larger_figures_are_refused_whether_read_or_summed),
        FIXTURE_TEST(a_name_that_demangles_past_the_limit_stays_mangled),
        FIXTURE_TEST(there_may_be_10000_runs_and_repeats),
        FIXTURE_TEST(compressed_input_may_not_grow_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
