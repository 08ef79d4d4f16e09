/* What a grouping remembers, so that drawing a row does not work it out again. */
#ifndef HOTLOOP_SRC_COMPARE_CELLS_H
#define HOTLOOP_SRC_COMPARE_CELLS_H

#include "compare/repeats.h"
#include "hotloop/compare/groups.h"

/* What the items that are tested together have in common. */
struct hl_family {
    double noise_before, noise_after; /* see hl_high_noise */
    double level;                     /* of Holm's procedure */
};

struct hl_sum_cache {
    bool *is_shared;               /* for each function, whether it is split over groups */
    struct hl_map slots;           /* numbers the large groups */
    uint32_t *slot_of_row;         /* of the large group that has the whole function, or HL_NONE */
    HL_VEC(struct hl_item) shared; /* the functions of which a large group has only a part */
    struct hl_map sum_index;       /* from (profile, measure) to the sum of the first slot */
    HL_VEC(struct hl_sum) sums;
    struct hl_map items, columns;        /* number the pairs (group, row) and (run, measure) */
    struct hl_map value_index;           /* by those two numbers */
    HL_VEC(double) values;               /* of items in runs of many repeats */
    struct hl_map extremes_index;        /* by the number of an item, and a measure */
    HL_VEC(struct hl_extremes) extremes; /* of items in many runs */
    struct hl_map family_index;
    HL_VEC(struct hl_family) families; /* for each pair of runs */
};

/* Takes `is_shared` over. */
struct hl_sum_cache *hl_sum_cache_new(const struct hl_groups *groups, bool *is_shared);
void hl_sum_cache_free(struct hl_sum_cache *cache);

/* An hl_figure_source whose context is a struct hl_located_item. */
struct hl_located_item {
    const struct hl_groups *groups;
    struct hl_item item;
};

double hl_figure_of_item(const void *context, uint32_t profile, hl_measure measure);

#endif
