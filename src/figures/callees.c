/* Cost with callees, from call stacks. */
#include "figures/steps.h"
#include "hotloop/model/callers.h"

/* What a walk needs of a frame is kept together, since it jumps about in memory. A cost is a branch
 * without callees. */
struct branch {
    double below; /* the count of all costs under the frame */
    union {
        uint32_t first_callee;
        hl_node_id node; /* of a cost */
    };
    uint32_t next; /* with the same caller */
};

/* One walk over the tree of frames. A node gets the weight below each frame at which it first
 * appears on the path from the root. */
struct walk {
    struct hl_figures *figures;
    const struct hl_profile *profile;
    double *counts;
    uint32_t *on_path;       /* for each node, how many frames of the path lie in it */
    uint8_t *is_traced;      /* and whether it is a function whose entrances are listed */
    struct branch *branches; /* for each frame, for a root above them all, and for each cost */
};

/* A node that is not yet on the path gets a count, from the frame that called its function. */
static inline void reach(struct walk *walk, hl_node_id id, hl_frame_id caller, double count)
{
    enum { NOT_ASKED, NO, YES };
    struct hl_figures *figures = walk->figures;
    const struct hl_profile *profile = walk->profile;
    walk->counts[id] += count;
    if (walk->is_traced[id] == NOT_ASKED)
        walk->is_traced[id] =
            profile->nodes.at[id].parent == HL_NONE && hl_is_library_function(profile, id) ? YES
                                                                                           : NO;
    if (walk->is_traced[id] == NO)
        return;
    uint32_t *first = &figures->first_entrance[id];
    if (*first == HL_NONE || figures->entrances.at[*first].caller != caller) {
        HL_PUSH(&figures->entrances, (struct hl_entrance){ 0, caller, *first });
        *first = (uint32_t)figures->entrances.count - 1;
    }
    figures->entrances.at[*first].count += count;
}

static void enter(struct walk *walk, struct hl_frame frame, double count)
{
    const struct hl_node *nodes = walk->profile->nodes.at;
    for (hl_node_id at = walk->profile->sites.at[frame.site].node; at != HL_NONE;
         at = nodes[at].parent) {
        if (!walk->on_path[at]++)
            reach(walk, at, frame.caller, count);
    }
}

static void leave(struct walk *walk, hl_site_id site)
{
    const struct hl_node *nodes = walk->profile->nodes.at;
    for (hl_node_id at = walk->profile->sites.at[site].node; at != HL_NONE; at = nodes[at].parent)
        walk->on_path[at]--;
}

static void count_cost(struct walk *walk, struct branch cost, hl_frame_id caller)
{
    for (hl_node_id at = cost.node; at != HL_NONE; at = walk->profile->nodes.at[at].parent) {
        if (!walk->on_path[at])
            reach(walk, at, caller, cost.below);
    }
}

static void hang_below(struct branch *branches, uint32_t id, uint32_t caller)
{
    branches[caller].below += branches[id].below;
    branches[id].next = branches[caller].first_callee;
    branches[caller].first_callee = id;
}

/* Frames with no cost below them are left out. */
static void link_branches(struct walk *walk, uint32_t root)
{
    struct branch *branches = walk->branches;
    uint32_t id = 0;
    for (; id <= root; id++)
        branches[id] = (struct branch){ .first_callee = HL_NONE, .next = HL_NONE };
    HL_EACH_COST (taken, walk->figures, HL_AS_QUERIED) {
        branches[id] = (struct branch){ taken.weight.count, .node = taken.node };
        hang_below(branches, id++, HL_MIN(taken.cost->callers, root));
    }
    for (id = root; id-- > 0;) {
        if (branches[id].first_callee != HL_NONE)
            hang_below(branches, id, HL_MIN(walk->profile->frames.at[id].caller, root));
    }
}

double *hl_count_with_callees(struct hl_figures *figures)
{
    const struct hl_profile *profile = figures->profile;
    const struct hl_frame *frames = profile->frames.at;
    uint32_t root = (uint32_t)profile->frames.count;
    struct branch *branches =
        hl_resize(NULL, root + 1 + figures->event->costs.count, sizeof *branches);
    struct walk walk = { .figures = figures,
                         .profile = profile,
                         .counts = HL_NEW(double, profile->nodes.count),
                         .on_path = HL_NEW(uint32_t, profile->nodes.count),
                         .is_traced = HL_NEW(uint8_t, profile->nodes.count),
                         .branches = branches };
    figures->first_entrance = hl_alloc_indexes(profile->nodes.count);
    link_branches(&walk, root);
    for (uint32_t at = root, next = branches[root].first_callee; at != root || next != HL_NONE;) {
        if (next == HL_NONE) {
            leave(&walk, frames[at].site);
            next = branches[at].next;
            at = HL_MIN(frames[at].caller, root);
        } else if (next > root) {
            count_cost(&walk, branches[next], at == root ? HL_NONE : at);
            next = branches[next].next;
        } else {
            at = next;
            enter(&walk, frames[at], branches[at].below);
            next = branches[at].first_callee;
        }
    }
    free(walk.on_path);
    free(walk.is_traced);
    free(branches);
    return walk.counts;
}
