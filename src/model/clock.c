#include "hotloop/model/clock.h"

#include "hotloop/base/sort.h"
#include "model/timeline.h"

/* Times here are nanoseconds since the run began. */

enum {
    BATCH = 2048,          /* samples that are timed together */
    STRETCH_INTERVALS = 2, /* the length of a stretch, in sampling intervals */
    FORESIGHT = 8, /* times the length of the run so far: as far as its foreseen end is trusted */
    FEWEST_MEASUREMENTS = 20 /* of a rate, for it to be believed */
};

static const double second = 1e9;
/* Cores run at 0.4 to 10 GHz. Cycles that came more slowly had a pause between them. */
static const double longest_cycle = 2.5, shortest_cycle = 0.1;
/* A thread whose sample comes this much later than its count explains has paused meanwhile. */
static const double longest_unbroken = 1.5;

struct waiting {
    uint64_t time;
    double count;
    double running; /* how long its thread ran for it; at first, the time since its last sample */
    hl_site_id site;
    hl_frame_id callers;
    hl_thread_id thread;
};

/* One event's samples. */
struct lane {
    enum hl_pace pace;
    bool lacks_times; /* of some sample, so the run cannot be shared out */
    HL_VEC(struct waiting) batch;
    HL_VEC(double) last_sampled; /* by thread */
    double count_time;           /* what one count takes, as last measured; 0 before that */
    double interval;             /* between samples of a running thread, as last seen */
    double shared_until;         /* the time before this is given out, or idle */
    double running;              /* summed over all samples */
    bool begun;                  /* whether a batch was charged */
    struct hl_timeline timeline;
};

struct hl_clock {
    struct hl_profile *profile;
    HL_VEC(struct lane) lanes;
    size_t most_costs;
    struct hl_map shared; /* entries that stand for several threads */
    uint64_t start, now;  /* as the samples have it; 0 before the first */
    uint64_t foreseen;    /* likewise; 0 if it is not */
    double lead;          /* how long the very first sample's thread had run by then */
};

struct hl_clock *hl_clock_new(struct hl_profile *profile)
{
    struct hl_clock *clock = HL_NEW(struct hl_clock, 1);
    clock->profile = profile;
    return clock;
}

void hl_clock_limit_costs(struct hl_clock *clock, size_t most)
{
    clock->most_costs = most;
}

void hl_clock_foresee(struct hl_clock *clock, uint64_t time)
{
    clock->foreseen = time;
}

void hl_clock_share_entry(struct hl_clock *clock, hl_thread_id entry)
{
    hl_map_number(&clock->shared, entry);
}

static inline struct lane *lane_of(struct hl_clock *clock, hl_event_id event)
{
    while (clock->lanes.count <= event)
        HL_PUSH(&clock->lanes, (struct lane){ 0 });
    return &clock->lanes.at[event];
}

void hl_clock_set_pace(struct hl_clock *clock, hl_event_id event, enum hl_pace pace)
{
    struct lane *lane = lane_of(clock, event);
    if (pace == HL_PACE_NONE || (!lane->begun && !lane->batch.count))
        lane->pace = pace;
}

/* Sets each `running` to the time since the thread's last sample, or to unknown. */
static void measure_gaps(const struct hl_map *shared, struct lane *lane)
{
    HL_EACH (struct waiting, waiting, &lane->batch) {
        size_t thread = waiting->thread == HL_NONE ? 0 : waiting->thread + 1;
        while (lane->last_sampled.count <= thread)
            HL_PUSH(&lane->last_sampled, HL_UNKNOWN);
        waiting->running = (double)waiting->time - lane->last_sampled.at[thread];
        if (!shared->entries.count || hl_map_get(shared, waiting->thread) == HL_NONE)
            lane->last_sampled.at[thread] = (double)waiting->time;
    }
}

static bool is_plausible(enum hl_pace pace, double count_time)
{
    if (pace == HL_PACE_CYCLES)
        return count_time >= shortest_cycle && count_time <= longest_cycle;
    return count_time > 0 && isfinite(count_time);
}

/* Pauses only ever lengthen a gap, so the lower quartile is taken for an unbroken one. The tiny
 * counts with which the kernel feels for a sampling rate would measure only its overhead. */
static void measure_count_time(struct lane *lane)
{
    double sum = 0;
    HL_EACH (const struct waiting, waiting, &lane->batch)
        sum += waiting->count;
    double least_count = sum / (double)lane->batch.count / 2;
    struct hl_keyed *measured = HL_NEW(struct hl_keyed, lane->batch.count);
    size_t count = 0;
    for (uint32_t i = 0; i < lane->batch.count; i++) {
        const struct waiting *waiting = &lane->batch.at[i];
        double count_time = waiting->running / waiting->count;
        if (waiting->count >= least_count && is_plausible(lane->pace, count_time))
            measured[count++] = (struct hl_keyed){ hl_sort_key(count_time, false), i };
    }
    if (count >= FEWEST_MEASUREMENTS) {
        hl_sort_keyed(measured, count);
        const struct waiting *typical = &lane->batch.at[measured[count / 4].item];
        lane->count_time = typical->running / typical->count;
    }
    free(measured);
}

/* For counts that are not time. If their rate cannot be measured, the event gets no seconds. */
static void estimate_running(const struct hl_map *shared, struct lane *lane)
{
    measure_gaps(shared, lane);
    measure_count_time(lane);
    if (lane->count_time == 0)
        lane->pace = HL_PACE_NONE;
    HL_EACH (struct waiting, waiting, &lane->batch) {
        double expected = waiting->count * lane->count_time;
        bool unbroken = waiting->running <= expected * longest_unbroken &&
                        waiting->running >= expected / longest_unbroken;
        if (!unbroken)
            waiting->running = expected;
    }
}

/* The mean is weighted by length, so that many tiny samples do not shorten it. */
static void measure_interval(struct lane *lane)
{
    double sum = 0, squares = 0;
    HL_EACH (const struct waiting, waiting, &lane->batch) {
        sum += waiting->running;
        squares += waiting->running * waiting->running;
    }
    lane->running += sum;
    if (sum > 0)
        lane->interval = squares / sum;
}

/* Each sample gets `seconds` for every nanosecond that its thread ran. */
__attribute__((always_inline)) static inline void
charge(struct lane *lane, const struct waiting *from, const struct waiting *to, double seconds)
{
    for (; from < to; from++) {
        if (from->time >= lane->timeline.slice_end)
            hl_timeline_advance(&lane->timeline, from->time);
        struct hl_weight *weight =
            hl_timeline_weight(&lane->timeline, from->site, from->callers, from->thread);
        hl_weight_add(weight, (struct hl_weight){ from->count, 1, from->running * seconds });
    }
}

/* A sample stands for the time before it. Time that one stretch leaves over stays open to the
 * next, for a stretch's length, since samples never come quite on the beat. */
static void share_stretches(struct lane *lane)
{
    double length = STRETCH_INTERVALS * lane->interval;
    const struct waiting *end = lane->batch.at + lane->batch.count;
    for (const struct waiting *from = lane->batch.at, *to = from; from < end; from = to) {
        double first = (double)from->time, last, running = 0;
        do {
            last = (double)to->time;
            running += to++->running;
        } while (to < end && (double)to->time < first + length);
        double reach = first - HL_MAX(length, from->running);
        double begin = HL_MAX(lane->shared_until, reach);
        double busy = HL_MIN(running, last - begin);
        lane->shared_until = begin + busy;
        charge(lane, from, to, busy > 0 ? busy / (running * second) : 0);
    }
}

static bool gives_seconds(const struct lane *lane)
{
    return lane->pace != HL_PACE_NONE && !lane->lacks_times;
}

static void charge_batch(struct hl_clock *clock, struct lane *lane)
{
    lane->timeline.most_costs = clock->most_costs;
    uint64_t foreseen = clock->foreseen - HL_MIN(clock->foreseen, clock->start);
    uint64_t trusted = HL_MIN(foreseen / FORESIGHT, HL_LAST(&lane->batch).time) * FORESIGHT;
    hl_timeline_coarsen(&lane->timeline, hl_doublings_to_hold(trusted));
    if (lane->pace == HL_PACE_CYCLES || lane->pace == HL_PACE_STEADY)
        estimate_running(&clock->shared, lane);
    if (!gives_seconds(lane)) {
        charge(lane, lane->batch.at, lane->batch.at + lane->batch.count, 0);
    } else {
        if (!lane->begun && lane->batch.at[0].time == 0) {
            lane->shared_until = -lane->batch.at[0].running;
            clock->lead = HL_MAX(clock->lead, lane->batch.at[0].running);
        }
        measure_interval(lane);
        share_stretches(lane);
    }
    lane->batch.count = 0;
    lane->begun = true;
}

void hl_clock_witness(struct hl_clock *clock, uint64_t time)
{
    if (!clock->start)
        clock->start = time;
    clock->now = HL_MAX(clock->now, time);
}

/* Takes the samples of one event that come next, as far as its batch has room. Returns their end.
 */
static const struct hl_sample *add_samples(struct hl_clock *clock, const struct hl_sample *from,
                                           const struct hl_sample *end)
{
    hl_event_id event = from->event;
    struct lane *lane = lane_of(clock, event);
    size_t most = HL_MIN((size_t)(end - from), BATCH - lane->batch.count);
    HL_RESERVE(&lane->batch, lane->batch.count + most);
    struct waiting *to = lane->batch.at + lane->batch.count;
    struct hl_clock span = { .start = clock->start, .now = clock->now };
    bool lacks_times = false;
    for (end = from + most; from < end && from->event == event; from++) {
        lacks_times |= !from->time;
        hl_clock_witness(&span, from->time);
        *to++ = (struct waiting){ span.now - span.start, from->count, from->count, from->site,
                                  from->callers,         from->thread };
    }
    clock->start = span.start;
    clock->now = span.now;
    lane->lacks_times |= lacks_times;
    lane->batch.count = (size_t)(to - lane->batch.at);
    if (lane->batch.count == BATCH)
        charge_batch(clock, lane);
    return from;
}

void hl_clock_add(struct hl_clock *clock, const struct hl_sample *sample)
{
    add_samples(clock, sample, sample + 1);
}

void hl_clock_take(struct hl_clock *clock, struct hl_charges *charges)
{
    for (size_t i = 0; i < charges->count;) {
        if (charges->at[i].event == HL_NONE)
            hl_clock_witness(clock, charges->at[i++].time);
        else
            i = (size_t)(add_samples(clock, charges->at + i, charges->at + charges->count) -
                         charges->at);
    }
    charges->count = 0;
}

/* Slices hold the whole run, and are long enough for a running thread to show in each. */
static unsigned final_doublings(const struct hl_clock *clock)
{
    uint64_t span = clock->now - clock->start;
    unsigned doublings = hl_doublings_to_hold(span);
    double interval = HL_UNKNOWN;
    HL_EACH (const struct lane, lane, &clock->lanes) {
        doublings = HL_MAX(doublings, lane->timeline.doublings);
        if (gives_seconds(lane) && lane->interval > 0)
            interval = fmin(interval, lane->interval);
    }
    while ((double)hl_slice_length(doublings) < interval && hl_slice_length(doublings) < span / 2)
        doublings++;
    return doublings;
}

static void finish_lane(struct lane *lane, struct hl_event *event)
{
    hl_timeline_hand_over(&lane->timeline, event);
    event->total = (struct hl_weight){ 0 };
    HL_EACH (const struct hl_cost, cost, &event->costs)
        hl_weight_add(&event->total, cost->weight);
    bool has_seconds = gives_seconds(lane) && event->total.time > 0;
    if (lane->pace == HL_PACE_NANOSECONDS)
        event->seconds_per_count = 1 / second;
    else if (has_seconds)
        event->seconds_per_count = lane->running / event->total.count / second;
    if (!has_seconds) {
        event->total.time = HL_UNKNOWN;
        HL_EACH (struct hl_cost, cost, &event->costs)
            cost->weight.time = 0;
    }
}

void hl_clock_finish(struct hl_clock *clock)
{
    struct hl_profile *profile = clock->profile;
    HL_EACH (struct lane, lane, &clock->lanes) {
        if (lane->batch.count)
            charge_batch(clock, lane);
    }
    unsigned doublings = final_doublings(clock);
    for (hl_event_id event = 0; event < clock->lanes.count; event++) {
        struct lane *lane = &clock->lanes.at[event];
        hl_timeline_coarsen(&lane->timeline, doublings);
        if (lane->begun)
            finish_lane(lane, &profile->events.at[event]);
        HL_VEC_FREE(&lane->timeline.costs);
        HL_VEC_FREE(&lane->batch);
        HL_VEC_FREE(&lane->last_sampled);
    }
    if (clock->now > clock->start) {
        profile->clock_start = (double)clock->start / second;
        profile->wall_time = ((double)(clock->now - clock->start) + clock->lead) / second;
        profile->slice_time = (double)hl_slice_length(doublings) / second;
    }
    HL_VEC_FREE(&clock->lanes);
    hl_map_free(&clock->shared);
    free(clock);
}

void hl_set_idle_time(struct hl_profile *profile)
{
    double idle = profile->wall_time - hl_default_event(profile)->total.time;
    profile->idle_time = idle < 0 ? 0 : idle;
}
