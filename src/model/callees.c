#include "model/callees.h"

/* One walk over the tree of frames. A node gets the weight below each frame at which it first
 * appears on the path from the root. */
struct walk {
    const struct hl_profile *profile;
    const struct hl_event *event;
    const struct hl_keyed *taken;
    double *counts;
    uint32_t *on_path; /* for each node, how many frames of the path lie in it */
    /* For each frame, with one more entry for the root above them all: */
    double *below;
    uint32_t *first_callee, *next_callee, *first_cost;
    uint32_t *next_cost; /* for each taken cost */
};

static void enter(struct walk *walk, hl_site_id site, double count)
{
    const struct hl_node *nodes = walk->profile->nodes.at;
    for (hl_node_id at = walk->profile->sites.at[site].node; at != HL_NONE; at = nodes[at].parent) {
        if (!walk->on_path[at]++)
            walk->counts[at] += count;
    }
}

static void leave(struct walk *walk, hl_site_id site)
{
    const struct hl_node *nodes = walk->profile->nodes.at;
    for (hl_node_id at = walk->profile->sites.at[site].node; at != HL_NONE; at = nodes[at].parent)
        walk->on_path[at]--;
}

static void count_leaves(struct walk *walk, uint32_t frame)
{
    for (uint32_t i = walk->first_cost[frame]; i != HL_NONE; i = walk->next_cost[i]) {
        const struct hl_cost *cost = &walk->event->costs.at[walk->taken[i].item];
        enter(walk, cost->site, cost->weight.count);
        leave(walk, cost->site);
    }
}

static void link_frames(struct walk *walk, uint32_t root, size_t taken_count)
{
    for (uint32_t i = 0; i < taken_count; i++) {
        const struct hl_cost *cost = &walk->event->costs.at[walk->taken[i].item];
        uint32_t frame = HL_MIN(cost->callers, root);
        walk->below[frame] += cost->weight.count;
        walk->next_cost[i] = walk->first_cost[frame];
        walk->first_cost[frame] = i;
    }
    for (uint32_t frame = root; frame-- > 0;) {
        if (walk->first_cost[frame] == HL_NONE && walk->first_callee[frame] == HL_NONE)
            continue;
        uint32_t caller = HL_MIN(walk->profile->frames.at[frame].caller, root);
        walk->below[caller] += walk->below[frame];
        walk->next_callee[frame] = walk->first_callee[caller];
        walk->first_callee[caller] = frame;
    }
}

double *hl_count_with_callees(const struct hl_profile *profile, const struct hl_event *event,
                              const struct hl_keyed *taken, size_t taken_count)
{
    const struct hl_frame *frames = profile->frames.at;
    uint32_t root = (uint32_t)profile->frames.count;
    struct walk walk = { .profile = profile,
                         .event = event,
                         .taken = taken,
                         .counts = HL_NEW(double, profile->nodes.count),
                         .on_path = HL_NEW(uint32_t, profile->nodes.count),
                         .below = HL_NEW(double, root + 1),
                         .first_callee = hl_alloc_indexes(root + 1),
                         .next_callee = hl_alloc_indexes(root + 1),
                         .first_cost = hl_alloc_indexes(root + 1),
                         .next_cost = hl_alloc_indexes(taken_count) };
    link_frames(&walk, root, taken_count);
    count_leaves(&walk, root);
    for (uint32_t at = root; at != root || walk.first_callee[root] != HL_NONE;) {
        uint32_t callee = walk.first_callee[at];
        if (callee == HL_NONE) {
            leave(&walk, frames[at].site);
            at = HL_MIN(frames[at].caller, root);
        } else {
            walk.first_callee[at] = walk.next_callee[callee];
            at = callee;
            enter(&walk, frames[at].site, walk.below[at]);
            count_leaves(&walk, at);
        }
    }
    free(walk.on_path);
    free(walk.below);
    free(walk.first_callee);
    free(walk.next_callee);
    free(walk.first_cost);
    free(walk.next_cost);
    return walk.counts;
}
