#include "hotloop/model/builder.h"
#include "hotloop/model/clock.h"
#include "support/fixture.h"
#include "support/random.h"

#define MILLISECOND 1e6
#define SECOND 1e9

/* A made-up run, of one event. */
struct run {
    struct hl_builder builder;
    struct hl_profile *profile;
    struct hl_clock *clock;
    struct random random;
    double now;      /* in nanoseconds */
    double interval; /* between the samples of a running thread */
    double count;    /* of each sample */
};

static struct run start(struct fixture *fixture, enum hl_pace pace, double interval)
{
    struct run run = { .builder = { .names = &fixture->study.names },
                       .now = 5 * SECOND,
                       .interval = interval,
                       .count = interval };
    run.profile = hl_builder_begin(&run.builder, HL_STR("run"));
    run.clock = hl_clock_new(run.profile);
    hl_clock_set_pace(run.clock, hl_find_event(run.profile, HL_STR("event")), pace);
    hl_clock_witness(run.clock, (uint64_t)run.now);
    return run;
}

static hl_node_id function(const struct run *run, const char *name)
{
    hl_name key = hl_intern(run->profile->names, hl_str_of(name));
    return hl_find_function(run->profile, hl_function_node(HL_NONE, key));
}

static void sample(struct run *run, const char *name, uint32_t tid, double time)
{
    struct hl_sample sample = {
        .time = (uint64_t)time,
        .count = run->count,
        .site = hl_find_site_in(run->profile, function(run, name), HL_NONE),
        .callers = HL_NONE,
        .thread = hl_find_thread(run->profile,
                                 (struct hl_thread){ .pid = 1, .tid = tid, .rank = HL_NONE }),
    };
    hl_clock_add(run->clock, &sample);
}

/* The threads' samples are spread over each interval, and come up to 1% of it off the beat. */
static void work(struct run *run, const char *name, uint32_t threads, double duration)
{
    for (long left = lround(duration / run->interval); left > 0; left--) {
        for (uint32_t tid = 1; tid <= threads; tid++) {
            double phase = (double)tid / threads - random_between(&run->random, 0, 0.01);
            sample(run, name, tid, run->now + phase * run->interval);
        }
        run->now += run->interval;
    }
}

static const struct hl_profile *finish(struct fixture *fixture, struct run *run)
{
    hl_clock_witness(run->clock, (uint64_t)run->now);
    hl_clock_finish(run->clock);
    hl_set_idle_time(run->profile);
    hl_study_add(&fixture->study, &run->builder);
    hl_builder_free(&run->builder);
    return run->profile;
}

static double figure(const struct run *run, const char *name, enum hl_metric metric)
{
    return figure_of(run->profile, function(run, name), metric);
}

static void a_serial_second_counts_as_much_as_a_second_of_64_threads(void **state)
{
    struct run run = start(*state, HL_PACE_NANOSECONDS, MILLISECOND);
    work(&run, "serial", 1, SECOND);
    work(&run, "parallel", 64, SECOND);
    assert_near(finish(*state, &run)->wall_time, 2, 1e-6);
    assert_near(figure(&run, "serial", HL_TIME), 1, 0.003);
    assert_near(figure(&run, "parallel", HL_TIME), 1, 0.003);
    assert_near(figure(&run, "parallel", HL_CPU_TIME), 64, 1e-6);
    assert_near(figure(&run, "parallel", HL_MAX_TIME), 1, 1e-6);
}

static void slowing_one_row_leaves_the_other_alone(void **state)
{
    for (int slowdown = 1; slowdown <= 3; slowdown++) {
        struct run run = start(*state, HL_PACE_NANOSECONDS, MILLISECOND / 4);
        for (int step = 0; step < 20; step++) {
            work(&run, "serial", 1, slowdown * 25 * MILLISECOND);
            work(&run, "parallel", 8, 50 * MILLISECOND);
        }
        finish(*state, &run);
        assert_near(figure(&run, "serial", HL_TIME), slowdown * 0.5, 0.01);
        assert_near(figure(&run, "parallel", HL_TIME), 1, 0.01);
    }
}

static void only_sleep_is_idle_at_any_sampling_rate(void **state)
{
    static const double rates[] = { 10, 99, 4000, 25000 };
    for (size_t i = 0; i < HL_COUNT_OF(rates); i++) {
        struct run run = start(*state, HL_PACE_NANOSECONDS, SECOND / rates[i]);
        work(&run, "before", 1, SECOND);
        run.now += 3 * SECOND;
        work(&run, "after", 1, SECOND);
        const struct hl_profile *profile = finish(*state, &run);
        assert_near(total_of(profile).time, 2, 0.002);
        assert_near(profile->idle_time, 3, 0.002);
        assert_true(profile->slice_time >= 1 / rates[i]);
    }
}

static void a_thread_that_naps_between_samples_is_idle_for_the_naps(void **state)
{
    struct run run = start(*state, HL_PACE_NANOSECONDS, MILLISECOND);
    run.interval = 1.25 * MILLISECOND;
    work(&run, "napping", 1, SECOND);
    assert_near(finish(*state, &run)->idle_time, 0.2, 0.002);
}

static void two_threads_that_take_turns_on_one_core_leave_no_idle_time(void **state)
{
    struct run run = start(*state, HL_PACE_NANOSECONDS, 10 * MILLISECOND);
    for (int turn = 0; turn < 100; turn++) {
        run.now += 20 * MILLISECOND;
        sample(&run, "shared", 1, run.now - MILLISECOND);
        sample(&run, "shared", 2, run.now);
    }
    assert_near(finish(*state, &run)->idle_time, 0, 0.02);
}

static void cycles_give_seconds_at_the_rate_between_unbroken_samples(void **state)
{
    struct run run = start(*state, HL_PACE_CYCLES, MILLISECOND);
    run.count = 3e6;
    for (int burst = 0; burst < 10; burst++) {
        work(&run, "bursts", 4, 100 * MILLISECOND);
        run.now += SECOND;
    }
    assert_near(finish(*state, &run)->idle_time, 10, 0.02);
    assert_near(figure(&run, "bursts", HL_CPU_TIME), 4, 0.02);
    assert_near(figure(&run, "bursts", HL_MAX_TIME), 1, 0.005);
}

/* Four threads at 1 GHz would pass for one at 4 GHz. */
static void the_samples_of_a_shared_entry_measure_no_rate(void **state)
{
    struct run run = start(*state, HL_PACE_CYCLES, MILLISECOND);
    work(&run, "alone", 1, SECOND);
    struct hl_thread shared = { .pid = 1, .tid = HL_NONE, .rank = HL_NONE };
    hl_clock_share_entry(run.clock, hl_find_thread(run.profile, shared));
    for (int i = 0; i < 8000; i++)
        sample(&run, "together", HL_NONE, run.now += MILLISECOND / 4);
    finish(*state, &run);
    assert_near(figure(&run, "together", HL_CPU_TIME), 8, 0.1);
}

static void samples_that_count_one_each_give_seconds_if_they_are_steady(void **state)
{
    struct run run = start(*state, HL_PACE_STEADY, 10 * MILLISECOND);
    run.count = 1;
    work(&run, "steady", 2, SECOND);
    finish(*state, &run);
    assert_near(figure(&run, "steady", HL_TIME), 1, 0.02);
    assert_near(figure(&run, "steady", HL_CPU_TIME), 2, 0.02);
}

static void cycles_too_slow_for_any_core_and_other_events_give_no_seconds(void **state)
{
    static const enum hl_pace paces[] = { HL_PACE_CYCLES, HL_PACE_NONE };
    for (size_t i = 0; i < HL_COUNT_OF(paces); i++) {
        struct run run = start(*state, paces[i], MILLISECOND);
        run.count = 1000;
        work(&run, "rare", 1, SECOND);
        assert_unknown(finish(*state, &run)->idle_time);
        assert_unknown(figure(&run, "rare", HL_TIME));
        assert_unknown(figure(&run, "rare", HL_CPU_TIME));
        assert_near(figure(&run, "rare", HL_COUNT), 1e6, 0);
    }
}

static void a_long_run_has_at_most_64_slices_with_each_sample_in_its_own(void **state)
{
    struct run run = start(*state, HL_PACE_NANOSECONDS, MILLISECOND);
    work(&run, "start-up", 1, 10.24 * SECOND);
    work(&run, "solve", 1, 30 * SECOND);
    const struct hl_profile *profile = finish(*state, &run);
    assert_near(profile->slice_time, 1.024, 1e-12);
    assert_int_equal(profile->events.at[0].costs.count, 40);
    HL_EACH (const struct hl_cost, cost, &profile->events.at[0].costs) {
        const char *expected = cost->slice < 10 ? "start-up" : "solve";
        assert_int_equal(profile->sites.at[cost->site].node, function(&run, expected));
    }
}

/* The run is from 5 s to 15 s: 40 slices of 256 ms, unless its end is foreseen far too late. */
static void a_foreseen_end_changes_no_figure_even_if_it_is_wrong(void **state)
{
    static const struct {
        double end, slice_time;
    } cases[] = { { 1, 0.256 }, { 8, 0.256 }, { 15, 0.256 }, { 30, 0.512 }, { 9e9, 2.048 } };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
        struct run run = start(*state, HL_PACE_NANOSECONDS, MILLISECOND);
        hl_clock_foresee(run.clock, (uint64_t)(cases[i].end * SECOND));
        work(&run, "start-up", 1, 2 * SECOND);
        work(&run, "solve", 1, 8 * SECOND);
        const struct hl_profile *profile = finish(*state, &run);
        assert_near(profile->slice_time, cases[i].slice_time, 1e-12);
        assert_int_equal(HL_LAST(&profile->events.at[0].costs).slice,
                         (uint32_t)(10 / cases[i].slice_time));
        assert_near(figure(&run, "solve", HL_TIME), 8, 0.01);
    }
}

static void many_costs_make_the_timeline_coarser_and_lose_nothing(void **state)
{
    enum { THREADS = 50, STEPS = 600, MOST = 500 };
    struct run run = start(*state, HL_PACE_NANOSECONDS, MILLISECOND);
    hl_clock_limit_costs(run.clock, MOST);
    for (int step = 1; step <= STEPS; step++) {
        for (uint32_t tid = 1; tid <= THREADS; tid++)
            sample(&run, "work", tid, run.now + step * MILLISECOND);
    }
    const struct hl_profile *profile = finish(*state, &run);
    const struct hl_event *event = profile->events.at;
    assert_in_range(event->costs.count, 4 * THREADS, MOST + 2 * THREADS);
    assert_near(event->total.samples, THREADS * STEPS, 0);
    assert_int_equal(HL_LAST(&event->costs).slice, (uint32_t)(0.6 / profile->slice_time));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_serial_second_counts_as_much_as_a_second_of_64_threads),
        FIXTURE_TEST(slowing_one_row_leaves_the_other_alone),
        FIXTURE_TEST(only_sleep_is_idle_at_any_sampling_rate),
        FIXTURE_TEST(a_thread_that_naps_between_samples_is_idle_for_the_naps),
        FIXTURE_TEST(two_threads_that_take_turns_on_one_core_leave_no_idle_time),
        FIXTURE_TEST(cycles_give_seconds_at_the_rate_between_unbroken_samples),
        FIXTURE_TEST(the_samples_of_a_shared_entry_measure_no_rate),
        FIXTURE_TEST(samples_that_count_one_each_give_seconds_if_they_are_steady),
        FIXTURE_TEST(cycles_too_slow_for_any_core_and_other_events_give_no_seconds),
        FIXTURE_TEST(a_long_run_has_at_most_64_slices_with_each_sample_in_its_own),
        FIXTURE_TEST(a_foreseen_end_changes_no_figure_even_if_it_is_wrong),
        FIXTURE_TEST(many_costs_make_the_timeline_coarser_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
