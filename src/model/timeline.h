/* Adds up one event's costs by slice of time. Slices double in length as the run goes on, so that
 * memory does not grow with it. */
#ifndef HOTLOOP_SRC_MODEL_TIMELINE_H
#define HOTLOOP_SRC_MODEL_TIMELINE_H

#include "hotloop/model/profile.h"

enum {
    HL_MOST_SLICES = 64,
    HL_FEWEST_SLICES = 4,
    HL_SHORTEST_SLICE = 1000 * 1000 /* nanoseconds */
};

/* All zeros is empty. */
struct hl_timeline {
    HL_VEC(struct hl_cost) costs; /* in order of slice */
    size_t most_costs;            /* 0 for any number */
    unsigned doublings;
    uint32_t slice;        /* the one being filled */
    uint64_t slice_end;    /* in nanoseconds from the start of the run */
    struct hl_index index; /* of that slice's costs alone, so that it stays in the CPU's cache */
};

/* In nanoseconds. */
static inline uint64_t hl_slice_length(unsigned doublings)
{
    return (uint64_t)HL_SHORTEST_SLICE << doublings;
}

/* How often slices must double for the last of them to reach past `time`. */
unsigned hl_doublings_to_hold(uint64_t time);

/* Goes on to the slice that holds `time`, which is not before `slice_end`. */
void hl_timeline_advance(struct hl_timeline *timeline, uint64_t time);

/* Joins slices until they have doubled that often. */
void hl_timeline_coarsen(struct hl_timeline *timeline, unsigned doublings);

struct hl_weight *hl_timeline_add(struct hl_timeline *timeline, struct hl_probe probe,
                                  hl_site_id site, hl_frame_id callers, hl_thread_id thread);

/* Finds or adds a cost in the slice being filled. Its weight stays in place until the next call. */
static inline struct hl_weight *hl_timeline_weight(struct hl_timeline *timeline, hl_site_id site,
                                                   hl_frame_id callers, hl_thread_id thread)
{
    /* Numbers that are dense mostly collide less under this than under hl_hash. */
    uint64_t hash =
        site * 0x9e3779b97f4a7c15U + callers * 0xc13fa9a902a6328fU + thread * 0x91e10da5c79e7b1dU;
    struct hl_probe probe = hl_index_probe(&timeline->index, hash >> 32);
    uint32_t id;
    while (hl_index_next(&timeline->index, &probe, &id)) {
        struct hl_cost *known = &timeline->costs.at[id];
        if (known->site == site && known->callers == callers && known->thread == thread)
            return &known->weight;
    }
    return hl_timeline_add(timeline, probe, site, callers, thread);
}

/* Replaces an event's costs, and leaves the timeline empty. */
void hl_timeline_hand_over(struct hl_timeline *timeline, struct hl_event *event);

#endif
