/* Charges timed samples to a profile, and so gives it seconds and a timeline.
 *
 * The run is cut into stretches of two sampling intervals, and each is shared among the samples in
 * it. So a second of serial code counts as much as a second of 64 threads. A stretch gives out no
 * more than the threads in it ran; what is left over is the profile's `idle_time`. */
#ifndef HOTLOOP_MODEL_CLOCK_H
#define HOTLOOP_MODEL_CLOCK_H

#include "hotloop/model/profile.h"

/* How an event's counts go with the time that a thread runs. */
enum hl_pace {
    HL_PACE_NONE,        /* they do not, as with cache misses: such an event gets no seconds */
    HL_PACE_NANOSECONDS, /* they are that time */
    HL_PACE_CYCLES,      /* at the CPU's rate, which is measured between samples of a thread */
    HL_PACE_STEADY       /* likewise at any rate, as when each sample of a clock counts 1 */
};

struct hl_sample {
    uint64_t time; /* nanoseconds on any clock; 0 if unknown, which leaves its event no `time` */
    double count;
    hl_site_id site;
    hl_frame_id callers; /* or HL_NONE */
    hl_thread_id thread; /* or HL_NONE */
    hl_event_id event;   /* HL_NONE where only the time is witnessed */
};

struct hl_clock;

/* Until hl_clock_finish, only the clock may charge the profile's events. Before that it does not
 * touch the profile, so another thread may add to it. */
struct hl_clock *hl_clock_new(struct hl_profile *profile);

/* Call it before the event's first sample. Later it can only take the seconds away again, with
 * HL_PACE_NONE, which is also the default. */
void hl_clock_set_pace(struct hl_clock *clock, hl_event_id event, enum hl_pace pace);

/* Past so many costs of one event, the timeline gives up detail, down to a few slices. */
void hl_clock_limit_costs(struct hl_clock *clock, size_t most);

/* Says that samples will come until `time`, which spares most of the work of joining the timeline's
 * slices. If they end much sooner, it can have as few as four. */
void hl_clock_foresee(struct hl_clock *clock, uint64_t time);

/* Says that an entry stands for several threads, so that no rate is measured between its samples.
 */
void hl_clock_share_entry(struct hl_clock *clock, hl_thread_id entry);

/* Samples come in time order. One that is late counts as if it came with the one before it. */
void hl_clock_add(struct hl_clock *clock, const struct hl_sample *sample);

/* Says that the run was under way at `time`, as its start and end show without any sample. */
void hl_clock_witness(struct hl_clock *clock, uint64_t time);

/* What is on its way to the clock. All zeros is empty. */
struct hl_charges {
    struct hl_sample *at;
    size_t count, capacity;
};

/* As the two above for each, and empties the list. These three leave the profile alone, so another
 * thread may add to it meanwhile. */
void hl_clock_take(struct hl_clock *clock, struct hl_charges *charges);

/* Charges the last samples, and frees the clock. Sets each event's `total` and `seconds_per_count`,
 * and the profile's `wall_time` and `slice_time`. */
void hl_clock_finish(struct hl_clock *clock);

/* Sets `idle_time` from the default event. Leave it out if samples are known to be missing. */
void hl_set_idle_time(struct hl_profile *profile);

#endif
