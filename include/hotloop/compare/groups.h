/* A tree's functions gathered into groups, and the figures of groups and rows in each run. */
#ifndef HOTLOOP_COMPARE_GROUPS_H
#define HOTLOOP_COMPARE_GROUPS_H

#include "hotloop/compare/tree.h"

enum hl_grouping {
    HL_BY_NOTHING,
    HL_BY_SOURCE,
    HL_BY_MODULE,
    HL_BY_CATEGORY,
    HL_BY_FILE,
    HL_BY_SCOPE,
    HL_BY_COMMAND,
    HL_BY_OPERATOR,
    HL_BY_RANGE,
    HL_GROUPINGS
};

/* HL_DIVIDERS for a grouping that takes each function's cost whole, or by category. */
static inline enum hl_divider hl_divider_of(enum hl_grouping grouping)
{
    return grouping >= HL_BY_COMMAND ? (enum hl_divider)(grouping - HL_BY_COMMAND) : HL_DIVIDERS;
}

/* As --group spells it. */
const char *hl_grouping_name(enum hl_grouping grouping);

struct hl_group {
    hl_name key;           /* its module, category, file…; 0 for the functions that have none */
    uint32_t line;         /* of a source group */
    hl_name module;        /* of a compact source group without a key, if known */
    uint32_t first, count; /* in `functions` */
};

/* A function split over categories or by a divider is in the group of each, with its part of the
 * figures that add. Its other figures are unknown there. */
struct hl_groups {
    const struct hl_tree *tree;
    enum hl_grouping grouping;
    HL_VEC(struct hl_group) all; /* empty with HL_BY_NOTHING */
    HL_VEC(hl_row_id) functions;
    struct hl_sum_cache *cache;
};

void hl_groups_make(struct hl_groups *groups, const struct hl_tree *tree,
                    enum hl_grouping grouping);
/* For people to read: by source, the functions without lines get a group for each module. */
void hl_groups_make_compact(struct hl_groups *groups, const struct hl_tree *tree,
                            enum hl_grouping grouping);
void hl_groups_free(struct hl_groups *groups);

/* A line of the display: a group, whose `row` is HL_NONE, or a row within a group or within none.
 */
struct hl_item {
    uint32_t group;
    hl_row_id row;
};

static inline bool hl_item_equal(struct hl_item a, struct hl_item b)
{
    return a.group == b.group && a.row == b.row;
}

/* The whole name. It is valid until `scratch` changes. NUL-terminated. */
struct hl_str hl_item_name(const struct hl_groups *groups, struct hl_item item,
                           struct hl_buf *scratch);

/* The figure in one profile; unknown where the item is absent. A metric that does not add is known
 * for a group only where it holds one function. */
double hl_item_in_profile(const struct hl_groups *groups, struct hl_item item, uint32_t profile,
                          hl_measure measure);

/* The figure in a run. Over repeats it is their mean, or the statistic that the measure names. */
double hl_item_value(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                     hl_measure measure);

/* The first run from `run` on that may have the item, or the count of runs. Among many unlike runs,
 * most items are in few. */
uint32_t hl_item_next_run(const struct hl_groups *groups, struct hl_item item, uint32_t run);

/* Of its figures in all runs; unknown if it has none. */
struct hl_extremes {
    double least, most;
};

struct hl_extremes hl_item_extremes(const struct hl_groups *groups, struct hl_item item,
                                    hl_measure measure);

static inline double hl_item_largest(const struct hl_groups *groups, struct hl_item item,
                                     hl_measure measure)
{
    return hl_item_extremes(groups, item, measure).most;
}

enum hl_mark {
    HL_CELL_PRESENT = 1 << 0,
    HL_CELL_INFERRED = 1 << 1,
    HL_CELL_SUSPECT = 1 << 2,
    HL_CELL_UNPLACED = 1 << 3 /* the input has figures that may belong to this run */
};

unsigned hl_item_marks(const struct hl_groups *groups, struct hl_item item, uint32_t run);

/* The item's members whose run is unknown. Empties `out` first. */
typedef HL_VEC(struct hl_member) hl_member_list;
void hl_item_unplaced(const struct hl_groups *groups, struct hl_item item, hl_member_list *out);

/* The categories, or the parts by the grouping's divider, of a member's function. `whole` is room
 * for the answer when there is just one. Returns how many; the key of an unknown one is 0. */
size_t hl_member_shares(const struct hl_tree *tree, struct hl_member member,
                        enum hl_grouping grouping, struct hl_share *whole,
                        const struct hl_share **first);

#endif
