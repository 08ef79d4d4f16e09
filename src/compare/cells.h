/* What a grouping remembers, so that drawing a row does not work it out again. */
#ifndef HOTLOOP_SRC_COMPARE_CELLS_H
#define HOTLOOP_SRC_COMPARE_CELLS_H

#include "compare/repeats.h"
#include "hotloop/compare/groups.h"

struct hl_sum_cache {
    struct hl_map sum_index, level_index;
    HL_VEC(struct hl_sum) sums; /* of large groups */
    HL_VEC(double) levels;      /* of Holm's procedure, for each pair of runs */
};

void hl_sum_cache_free(struct hl_sum_cache *cache);

/* An hl_figure_source whose context is a struct hl_located_item. */
struct hl_located_item {
    const struct hl_groups *groups;
    struct hl_item item;
};

double hl_figure_of_item(const void *context, uint32_t profile, hl_measure measure);

#endif
