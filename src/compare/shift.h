/* Pairs the pieces of two layouts, by finding how far edits have shifted them. */
#ifndef HOTLOOP_SRC_COMPARE_SHIFT_H
#define HOTLOOP_SRC_COMPARE_SHIFT_H

#include "compare/align.h"

/* One profile's view of a file. */
struct hl_layout {
    struct hl_piece *pieces;
    const struct hl_landmark *landmarks;
    size_t piece_count, landmark_count;
};

/* `rebuilt` says that one compiler with the same options made several binaries of this code, so
 * that where layouts differ, an edit is the likely cause. */
void hl_pair_layouts(struct hl_matching *matching, const struct hl_layout *left,
                     const struct hl_layout *right, bool rebuilt);

#endif
