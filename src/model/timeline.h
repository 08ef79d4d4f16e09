/* Adds up one event's costs by slice of time. Slices double in length as the run goes on, so that
 * memory does not grow with it. */
#ifndef HOTLOOP_SRC_MODEL_TIMELINE_H
#define HOTLOOP_SRC_MODEL_TIMELINE_H

#include "hotloop/model/profile.h"

enum { HL_MOST_SLICES = 64, HL_SHORTEST_SLICE = 1000 * 1000 /* nanoseconds */ };

/* All zeros is empty. */
struct hl_timeline {
    HL_VEC(struct hl_cost) costs; /* in order of slice */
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

/* Adds a cost to the slice being filled; its own `slice` is ignored. */
static inline void hl_timeline_add(struct hl_timeline *timeline, struct hl_cost cost)
{
    uint64_t hash = hl_hash(cost.thread, hl_pair(cost.callers, cost.site));
    struct hl_probe probe = hl_index_probe(&timeline->index, hash);
    uint32_t id;
    while (hl_index_next(&timeline->index, &probe, &id)) {
        struct hl_cost *known = &timeline->costs.at[id];
        if (known->site == cost.site && known->callers == cost.callers &&
            known->thread == cost.thread) {
            hl_weight_add(&known->weight, cost.weight);
            return;
        }
    }
    cost.slice = timeline->slice;
    hl_index_add(&timeline->index, probe, (uint32_t)timeline->costs.count);
    HL_PUSH(&timeline->costs, cost);
}

/* Gives the costs to an event that has none, and leaves the timeline empty. */
void hl_timeline_hand_over(struct hl_timeline *timeline, struct hl_event *event);

#endif
