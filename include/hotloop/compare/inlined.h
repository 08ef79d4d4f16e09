/* Where a function went that a run lacks because the compiler inlined it. */
#ifndef HOTLOOP_COMPARE_INLINED_H
#define HOTLOOP_COMPARE_INLINED_H

#include "hotloop/compare/tree.h"

struct hl_inlining {
    hl_row_id host; /* the function that holds most of its code; HL_NONE if none is known to */
    uint32_t hosts; /* how many hold some */
    double amount;  /* of that code in all of them, in the tree's `amount`; it may be only a part */
};

/* Looks for the function's name among the run's inlined frames, and for its lines in other
 * functions. It reads all the run's costs, so ask it for few rows. */
struct hl_inlining hl_find_inlined(const struct hl_tree *tree, hl_row_id function, uint32_t run);

#endif
