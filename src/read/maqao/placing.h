/* Finds the runs of blocks whose empty neighbours a converter has dropped. */
#ifndef HOTLOOP_SRC_READ_MAQAO_PLACING_H
#define HOTLOOP_SRC_READ_MAQAO_PLACING_H

#include "read/maqao/groups.h"

/* The run times that a block's time and coverage allow, within their rounding. */
struct hl_page_span {
    double low, high; /* `high` can be infinite */
};

struct hl_page_span hl_page_run_time_of(const struct hl_page_block *block);

/* Further evidence: whether a block of functions can be of a run. */
struct hl_page_witness {
    bool (*allows)(const void *context, const struct hl_page_block *block, uint32_t run);
    const void *context;
};

/* Sets the run of each block of a short row, or HL_NONE unless only one run is possible. */
void hl_page_place_blocks(struct hl_page_groups *groups, uint32_t run_count,
                          struct hl_page_witness witness);

#endif
