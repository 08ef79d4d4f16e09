/* Puts the loops that were found in a function into the profile. */
#ifndef HOTLOOP_SRC_BINARY_LOOP_NODES_H
#define HOTLOOP_SRC_BINARY_LOOP_NODES_H

#include "binary/source_loops.h"

/* A site of a module, with what fell on it. */
struct hl_hit {
    uint64_t address; /* until its function is found, the site's offset */
    hl_site_id site;
    const double *costs; /* for each event */
};

/* All zeros is empty. */
struct hl_stretches {
    struct hl_stretch *at;
    size_t count, capacity;
};

/* Adds a node for each loop with a hit in it, points those sites at them, and states their use of
 * vectors. Appends to `stretches` which node each part of the code has, with no places. */
void hl_add_loop_nodes(const struct hl_function_loops *found, hl_node_id function,
                       const struct hl_hit *hits, size_t hit_count, struct hl_stretches *stretches);

#endif
