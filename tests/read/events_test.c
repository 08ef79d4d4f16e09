#include "read/events.h"
#include "support/check.h"

static void an_event_is_known_in_every_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        enum hl_event_kind kind;
    } cases[] = {
        { "cycles", HL_EVENT_CYCLES },
        { "cpu-cycles:uppp", HL_EVENT_CYCLES },
        { "cpu_core/cycles/P", HL_EVENT_CYCLES },
        { "cpu_atom/cycles:P/", HL_EVENT_CYCLES },
        { "cpu/cpu-cycles,period=1000/", HL_EVENT_CYCLES },
        { "cpu-clock:u", HL_EVENT_CLOCK },
        { "task-clock/freq=99/", HL_EVENT_CLOCK },
        { "stalled-cycles-frontend", HL_EVENT_OTHER },
        { "sched:cpu-clock", HL_EVENT_OTHER },
        { "", HL_EVENT_OTHER },
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++)
        assert_int_equal(hl_event_kind_of(hl_str_of(cases[i].name)), cases[i].kind);
}

static hl_event_id default_among(const char *events, const double *samples)
{
    struct hl_names names = { 0 };
    struct hl_builder builder = { .names = &names };
    struct hl_profile *profile = hl_builder_begin(&builder, HL_STR(""));
    for (struct hl_str rest = hl_str_of(events), name; hl_str_next_word(&rest, &name);)
        hl_find_perf_event(profile, name);
    hl_choose_default_event(profile, samples);
    hl_event_id chosen = profile->default_event;
    hl_builder_free(&builder);
    hl_names_free(&names);
    return chosen;
}

static void the_default_is_the_cycles_or_clock_event_with_most_samples(void **state)
{
    (void)state;
    assert_int_equal(
        default_among("faults cpu_atom/cycles/ cpu_core/cycles/", (double[]){ 900, 5, 70 }), 2);
}

static void without_one_the_default_is_the_first_event_with_samples(void **state)
{
    (void)state;
    assert_int_equal(default_among("cycles faults branches", (double[]){ 0, 5, 70 }), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_is_known_in_every_spelling),
        cmocka_unit_test(the_default_is_the_cycles_or_clock_event_with_most_samples),
        cmocka_unit_test(without_one_the_default_is_the_first_event_with_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
