/* The figures and marks of one item in one run. */
#include "compare/cells.h"

#include "compare/bindings.h"
#include "compare/scaling.h"

enum { LARGE_GROUP = 32, MANY_REPEATS = 16, MANY_RUNS = 16 };

/* In place of a measure, it asks for the marks. */
#define MARKS HL_NONE

/* The members of an item in one profile, taken together. */
struct hl_sum {
    double value; /* of those that have the figure */
    uint32_t members, known;
    unsigned marks;
};

struct hl_sum_cache *hl_sum_cache_new(const struct hl_groups *groups, bool *is_shared)
{
    struct hl_sum_cache *cache = HL_NEW(struct hl_sum_cache, 1);
    cache->is_shared = is_shared;
    for (uint32_t id = 0; id < groups->all.count; id++) {
        const struct hl_group *group = &groups->all.at[id];
        if (group->count < LARGE_GROUP)
            continue;
        uint32_t slot = hl_map_number(&cache->slots, id);
        if (!cache->slot_of_row)
            cache->slot_of_row = hl_alloc_indexes(groups->tree->function_count);
        for (uint32_t i = 0; i < group->count; i++) {
            hl_row_id row = groups->functions.at[group->first + i];
            if (is_shared[row])
                HL_PUSH(&cache->shared, (struct hl_item){ id, row });
            else
                cache->slot_of_row[row] = slot;
        }
    }
    return cache;
}

void hl_sum_cache_free(struct hl_sum_cache *cache)
{
    if (!cache)
        return;
    hl_map_free(&cache->slots);
    free(cache->is_shared);
    free(cache->slot_of_row);
    HL_VEC_FREE(&cache->shared);
    hl_map_free(&cache->sum_index);
    HL_VEC_FREE(&cache->sums);
    hl_map_free(&cache->items);
    hl_map_free(&cache->columns);
    hl_map_free(&cache->value_index);
    HL_VEC_FREE(&cache->values);
    hl_map_free(&cache->extremes_index);
    HL_VEC_FREE(&cache->extremes);
    hl_map_free(&cache->family_index);
    HL_VEC_FREE(&cache->families);
    free(cache);
}

/* Of a member's function; unknown if it is not in the category at all. */
static double part_in_category(const struct hl_tree *tree, struct hl_member member, hl_name key)
{
    struct hl_share whole;
    const struct hl_share *shares;
    size_t count = hl_member_shares(tree, member, HL_BY_CATEGORY, &whole, &shares);
    for (size_t i = 0; i < count; i++) {
        if (shares[i].key == key)
            return shares[i].fraction;
    }
    return HL_UNKNOWN;
}

/* Inputs tell how a function divides among categories, but not how its loops, its threads or its
 * other events do. */
static double figure_in_category(const struct hl_metrics *metrics, const struct hl_figures *figures,
                                 hl_node_id node, double part, hl_measure measure)
{
    double value = hl_figure(figures, node, measure);
    const struct hl_metric_info *info = hl_measure_info(metrics, measure);
    if (info->of_the_code)
        return value;
    if (!info->adds || figures->profile->nodes.at[node].kind != HL_FUNCTION)
        return HL_UNKNOWN;
    return measure == HL_SAMPLES ? round(value * part) : value * part;
}

static inline void add_value(struct hl_sum *sum, double value)
{
    sum->members++;
    sum->known += hl_known(value);
    sum->value += hl_known_or(value, 0);
}

static inline void add_node(struct hl_sum *sum, const struct hl_column_source *source,
                            hl_node_id node)
{
    const struct hl_figures *figures = source->figures;
    if (source->measure == MARKS) {
        sum->members++;
        unsigned flags = figures->profile->nodes.at[node].flags;
        sum->marks |= HL_CELL_PRESENT | (flags & HL_INFERRED ? HL_CELL_INFERRED : 0) |
                      (flags & HL_SUSPECT ? HL_CELL_SUSPECT : 0);
        return;
    }
    add_value(sum, hl_known_or(hl_figure(figures, node, source->measure), source->absent));
}

static void add_part(struct hl_sum *sum, const struct hl_groups *groups, hl_name key,
                     struct hl_member member, const struct hl_column_source *source)
{
    const struct hl_figures *figures = &groups->tree->figures[member.profile];
    enum hl_divider divider = hl_divider_of(groups->grouping);
    bool is_divided = divider != HL_DIVIDERS;
    double part = is_divided ? 1 : part_in_category(groups->tree, member, key);
    if (is_divided ? !hl_part_has(figures, divider, member.node, key) : !hl_known(part))
        return;
    if (source->measure == MARKS || (!is_divided && part == 1))
        add_node(sum, source, member.node);
    else if (!is_divided)
        add_value(sum, source->figures == figures
                           ? figure_in_category(groups->tree->metrics, figures, member.node, part,
                                                source->measure)
                           : HL_UNKNOWN);
    else if ((source->figures == figures ||
              hl_part_has(source->figures, divider, member.node, key)) &&
             hl_known(hl_figure(source->figures, member.node, source->measure)))
        add_value(sum,
                  hl_figure_in_part(source->figures, divider, member.node, key, source->measure));
    else
        add_value(sum, source->absent);
}

/* Whether the item can be only a part of its row. */
static inline bool is_in_parts(const struct hl_groups *groups, struct hl_item item)
{
    if (item.group == HL_NONE)
        return false;
    if (groups->grouping == HL_BY_CATEGORY)
        return item.row >= groups->tree->function_count || groups->cache->is_shared[item.row];
    return hl_divider_of(groups->grouping) != HL_DIVIDERS;
}

static void add_row(struct hl_sum *sum, const struct hl_groups *groups, struct hl_item item,
                    uint32_t profile, const struct hl_column_source *source)
{
    const struct hl_member *members;
    size_t count = hl_row_members_in(groups->tree, item.row, profile, &members);
    bool in_parts = is_in_parts(groups, item);
    for (size_t i = 0; i < count; i++) {
        if (in_parts)
            add_part(sum, groups, groups->all.at[item.group].key, members[i], source);
        else
            add_node(sum, source, members[i].node);
    }
}

/* Appends the sums of all large groups to the cache. Going by the profile's own order of nodes is
 * many times faster than going from group to group. */
static void sum_large_groups(const struct hl_groups *groups, uint32_t profile,
                             const struct hl_column_source *source)
{
    const struct hl_tree *tree = groups->tree;
    struct hl_sum_cache *cache = groups->cache;
    size_t first = cache->sums.count;
    for (size_t i = 0; i < cache->slots.entries.count; i++)
        HL_PUSH(&cache->sums, (struct hl_sum){ 0 });
    struct hl_sum *sums = &cache->sums.at[first];
    for (hl_node_id node = 0; node < source->figures->profile->nodes.count; node++) {
        hl_row_id row = tree->row_of[profile][node];
        if (row < tree->function_count && cache->slot_of_row[row] != HL_NONE)
            add_node(&sums[cache->slot_of_row[row]], source, node);
    }
    HL_EACH (const struct hl_item, item, &cache->shared)
        add_row(&sums[hl_map_get(&cache->slots, item->group)], groups, *item, profile, source);
}

static struct hl_sum sum_of(const struct hl_groups *groups, struct hl_item item, uint32_t profile,
                            hl_measure measure)
{
    struct hl_sum sum = { 0 };
    struct hl_column_source source = { &groups->tree->figures[profile], MARKS, HL_UNKNOWN };
    if (measure != MARKS)
        source = hl_source_of(groups->tree, profile, measure);
    if (!source.figures)
        return sum;
    if (item.row != HL_NONE) {
        add_row(&sum, groups, item, profile, &source);
        return sum;
    }
    if (measure != MARKS && !hl_profile_gives(groups->tree, profile, measure))
        return sum;
    const struct hl_group *group = &groups->all.at[item.group];
    struct hl_sum_cache *cache = groups->cache;
    bool needs_all = measure == MARKS || hl_measure_adds(groups->tree->metrics, measure);
    if (needs_all && group->count >= LARGE_GROUP) {
        uint32_t *first = hl_map_slot(&cache->sum_index, hl_pair(profile, measure));
        if (*first == HL_NONE) {
            *first = (uint32_t)cache->sums.count;
            sum_large_groups(groups, profile, &source);
        }
        return cache->sums.at[*first + hl_map_get(&cache->slots, item.group)];
    }
    for (uint32_t i = 0; i < group->count && (needs_all || sum.members < 2); i++) {
        item.row = groups->functions.at[group->first + i];
        add_row(&sum, groups, item, profile, &source);
    }
    return sum;
}

/* The row whose nodes have the item's figure as it stands, or HL_NONE. */
static inline hl_row_id plain_row(const struct hl_groups *groups, struct hl_item item,
                                  hl_measure measure)
{
    if (item.row == HL_NONE && groups->all.at[item.group].count == 1)
        item.row = groups->functions.at[groups->all.at[item.group].first];
    return item.row == HL_NONE || measure >= HL_METRICS || hl_metric_info(measure)->event ||
                   is_in_parts(groups, item)
               ? HL_NONE
               : item.row;
}

/* Most figures are just that of one node, and a sort asks for a million. Returns false for others.
 */
static inline bool is_of_one_node(const struct hl_groups *groups, struct hl_item item,
                                  uint32_t profile, hl_measure measure, double *value)
{
    if ((item.row = plain_row(groups, item, measure)) == HL_NONE)
        return false;
    const struct hl_member *members;
    size_t count = hl_row_members_in(groups->tree, item.row, profile, &members);
    /* As in a sum, -0 becomes 0. */
    *value =
        count ? 0 + hl_figure(&groups->tree->figures[profile], members->node, measure) : HL_UNKNOWN;
    return count <= 1;
}

double hl_figure_of_item(const void *context, uint32_t profile, hl_measure measure)
{
    const struct hl_located_item *located = context;
    const struct hl_groups *groups = located->groups;
    double value;
    if (is_of_one_node(groups, located->item, profile, measure, &value))
        return value;
    struct hl_sum sum = sum_of(groups, located->item, profile, measure);
    bool holds = sum.known &&
                 (sum.members == 1 ||
                  (sum.known == sum.members && hl_measure_adds(groups->tree->metrics, measure)));
    return holds ? sum.value : HL_UNKNOWN;
}

double hl_item_in_profile(const struct hl_groups *groups, struct hl_item item, uint32_t profile,
                          hl_measure measure)
{
    return hl_in_profile(groups->tree, profile, measure, hl_figure_of_item,
                         &(struct hl_located_item){ groups, item });
}

static unsigned marks_in_run(const struct hl_groups *groups, struct hl_item item, uint32_t run)
{
    const struct hl_study *study = groups->tree->study;
    const struct hl_run *own = &study->runs.at[run];
    uint32_t input = study->profiles.at[own->first_profile]->input;
    unsigned marks = 0;
    for (uint32_t i = 0; i < own->profile_count; i++)
        marks |= sum_of(groups, item, own->first_profile + i, MARKS).marks;
    HL_EACH (const uint32_t, p, &groups->tree->unplaced) {
        if (study->profiles.at[*p]->input == input && sum_of(groups, item, *p, MARKS).members)
            marks |= HL_CELL_UNPLACED;
    }
    return marks;
}

static double value_in_run(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                           hl_measure measure)
{
    if (measure == MARKS)
        return marks_in_run(groups, item, run);
    return hl_over_repeats(groups->tree, run, measure, hl_figure_of_item,
                           &(struct hl_located_item){ groups, item });
}

double hl_item_value(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                     hl_measure measure)
{
    const struct hl_run *own = &groups->tree->study->runs.at[run];
    double value;
    if (own->profile_count == 1 && !hl_is_of_scaling(measure) &&
        is_of_one_node(groups, item, own->first_profile, measure, &value))
        return value;
    if (own->profile_count < MANY_REPEATS)
        return value_in_run(groups, item, run, measure);
    struct hl_sum_cache *cache = groups->cache;
    uint32_t at = hl_map_number(&cache->value_index,
                                hl_pair(hl_map_number(&cache->items, hl_pair(item.group, item.row)),
                                        hl_map_number(&cache->columns, hl_pair(run, measure))));
    if (at == cache->values.count)
        HL_PUSH(&cache->values, value_in_run(groups, item, run, measure));
    return cache->values.at[at];
}

uint32_t hl_item_next_run(const struct hl_groups *groups, struct hl_item item, uint32_t run)
{
    const struct hl_tree *tree = groups->tree;
    uint32_t runs = (uint32_t)tree->study->runs.count;
    if (item.row == HL_NONE && groups->all.at[item.group].count == 1)
        item.row = groups->functions.at[groups->all.at[item.group].first];
    if (item.row == HL_NONE || run >= runs || tree->rows.at[item.row].member_count >= runs / 8)
        return run;
    for (uint32_t i = 0; i < tree->rows.at[item.row].member_count; i++) {
        uint32_t own = tree->run_of[hl_row_members(tree, item.row)[i].profile];
        if (own >= run && own != HL_NONE)
            return own;
    }
    return runs;
}

static inline void widen(struct hl_extremes *extremes, double value)
{
    if (value < extremes->least || !hl_known(extremes->least))
        extremes->least = value;
    if (value > extremes->most || !hl_known(extremes->most))
        extremes->most = value;
}

/* Likewise over all runs, where each has at most one of the row's nodes. */
static bool are_of_single_nodes(const struct hl_groups *groups, struct hl_item item,
                                hl_measure measure, struct hl_extremes *extremes)
{
    const struct hl_tree *tree = groups->tree;
    hl_row_id row = plain_row(groups, item, measure);
    if (row == HL_NONE || hl_is_of_scaling(measure) ||
        tree->study->profiles.count != tree->study->runs.count)
        return false;
    const struct hl_member *members = hl_row_members(tree, row);
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        if (i && members[i].profile == members[i - 1].profile)
            return false;
        widen(extremes,
              0 + hl_figure(&tree->figures[members[i].profile], members[i].node, measure));
    }
    return true;
}

static struct hl_extremes find_extremes(const struct hl_groups *groups, struct hl_item item,
                                        hl_measure measure)
{
    struct hl_extremes extremes = { HL_UNKNOWN, HL_UNKNOWN }, of_nodes = extremes;
    if (are_of_single_nodes(groups, item, measure, &of_nodes))
        return of_nodes;
    for (uint32_t run = 0;
         (run = hl_item_next_run(groups, item, run)) < groups->tree->study->runs.count; run++)
        widen(&extremes, hl_item_value(groups, item, run, measure));
    return extremes;
}

struct hl_extremes hl_item_extremes(const struct hl_groups *groups, struct hl_item item,
                                    hl_measure measure)
{
    const struct hl_tree *tree = groups->tree;
    struct hl_sum_cache *cache = groups->cache;
    if (tree->study->runs.count < MANY_RUNS ||
        (item.row != HL_NONE && tree->rows.at[item.row].member_count < MANY_RUNS))
        return find_extremes(groups, item, measure);
    uint32_t at = hl_map_number(
        &cache->extremes_index,
        hl_pair(hl_map_number(&cache->items, hl_pair(item.group, item.row)), measure));
    if (at == cache->extremes.count)
        HL_PUSH(&cache->extremes, find_extremes(groups, item, measure));
    return cache->extremes.at[at];
}

unsigned hl_item_marks(const struct hl_groups *groups, struct hl_item item, uint32_t run)
{
    return (unsigned)hl_item_value(groups, item, run, MARKS);
}

static void add_unplaced(const struct hl_tree *tree, hl_row_id row, hl_member_list *out)
{
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        struct hl_member member = hl_row_members(tree, row)[i];
        if (hl_member_profile(tree, member)->unplaced)
            HL_PUSH(out, member);
    }
}

void hl_item_unplaced(const struct hl_groups *groups, struct hl_item item, hl_member_list *out)
{
    out->count = 0;
    if (!groups->tree->unplaced.count)
        return;
    if (item.row != HL_NONE) {
        add_unplaced(groups->tree, item.row, out);
        return;
    }
    const struct hl_group *group = &groups->all.at[item.group];
    for (uint32_t i = 0; i < group->count; i++)
        add_unplaced(groups->tree, groups->functions.at[group->first + i], out);
}
