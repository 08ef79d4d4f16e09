/* Which sampled costs of one profile belong to a line of the tree. */
#ifndef HOTLOOP_ANALYSIS_SELECTION_H
#define HOTLOOP_ANALYSIS_SELECTION_H

#include "hotloop/compare/groups.h"

struct hl_selection {
    const struct hl_profile *profile;
    double *part;    /* of each node's cost, from 0 to 1. Inner loops go with their parent */
    bool by_command; /* only the cost of the threads that run `command` */
    hl_name command;
};

/* An item with neither group nor row selects nothing. */
void hl_selection_make(struct hl_selection *selection, const struct hl_groups *groups,
                       struct hl_item item, uint32_t profile);
/* `chosen` says for each function of the tree whether to select it. NULL selects them all. */
void hl_select_functions(struct hl_selection *selection, const struct hl_tree *tree,
                         const bool *chosen, uint32_t profile);
void hl_selection_free(struct hl_selection *selection);

static inline double hl_selected_part(const struct hl_selection *selection,
                                      const struct hl_cost *cost)
{
    const struct hl_profile *profile = selection->profile;
    if (selection->by_command &&
        selection->command !=
            (cost->thread == HL_NONE ? 0 : profile->threads.at[cost->thread].command))
        return 0;
    return selection->part[profile->sites.at[cost->site].node];
}

#endif
