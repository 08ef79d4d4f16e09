/* Pairs the pieces of two layouts, by finding how far edits have shifted them. */
#ifndef HOTLOOP_SRC_COMPARE_SHIFT_H
#define HOTLOOP_SRC_COMPARE_SHIFT_H

#include "compare/align.h"

/* One profile's view of a file. */
struct hl_layout {
    const struct hl_piece *pieces;
    const struct hl_landmark *landmarks;
    size_t piece_count, landmark_count;
};

void hl_pair_layouts(struct hl_matching *matching, const struct hl_layout *left,
                     const struct hl_layout *right);

#endif
