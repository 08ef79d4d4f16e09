/* What a view has worked out, and keeps for as long as it holds. */
#ifndef HOTLOOP_SRC_VIEW_CACHE_H
#define HOTLOOP_SRC_VIEW_CACHE_H

#include "hotloop/view/view.h"

/* Of all top-level items, whatever the filter hides. */
struct hl_top_order {
    uint32_t *children; /* NULL if there is none */
    struct hl_field sort;
    bool reverse;
    uint32_t baseline;
};

struct hl_view_cache {
    /* Until the tree is built again: */
    struct hl_metric_info retitled[HL_METRICS];
    struct hl_map hosts;        /* by row and run: the row it was inlined into, or itself */
    struct hl_map shortened;    /* by row and width: a long name as it shows */
    struct hl_map region_index; /* by the name of their function */
    HL_VEC(struct hl_regions) regions;
    hl_origin_list origins; /* of the last function and run that were asked for */
    uint64_t origins_of;    /* the pair of those two, plus 1; or 0 */
    /* Until the grouping changes: */
    struct hl_top_order top;
    /* Until that or the filter changes: */
    struct hl_map hottest; /* by group: the row of hl_view_hottest_child */
    struct hl_map subtotal_index;
    HL_VEC(double) subtotals;
    HL_VEC(hl_row_id) passing; /* the functions that show, once they are counted */
};

#endif
