/* Chooses, among possible pairs of two sequences, the best chain that keeps both in order. */
#ifndef HOTLOOP_SRC_COMPARE_CHAIN_H
#define HOTLOOP_SRC_COMPARE_CHAIN_H

#include "hotloop/base/memory.h"

enum { HL_MOST_SHIFTS = 32 };

/* A possible pair. */
struct hl_link {
    uint32_t left, right; /* indexes in the two sequences */
    uint32_t shift;       /* which one makes it, below HL_MOST_SHIFTS */
    int points;
    bool expected; /* there is other evidence of its shift */
    bool named;    /* its two ends have the same name */
};

typedef HL_VEC(struct hl_link) hl_link_list;

/* Each change of shift costs points, and more if the shift is not expected. A link that is neither
 * expected nor named counts only beside another of its shift. Where chains are equally good, just
 * the links that they agree on are kept. */
void hl_keep_best_chain(hl_link_list *links, size_t right_count);

#endif
