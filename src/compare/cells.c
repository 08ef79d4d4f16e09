/* The figures and marks of one item in one run. */
#include "compare/cells.h"

enum { LARGE_GROUP = 32 };

/* The members of an item in one profile, taken together. */
struct hl_sum {
    double value; /* of those that have the figure */
    uint32_t members, known;
    unsigned marks;
};

void hl_sum_cache_free(struct hl_sum_cache *cache)
{
    if (!cache)
        return;
    hl_map_free(&cache->sum_index);
    hl_map_free(&cache->level_index);
    HL_VEC_FREE(&cache->sums);
    HL_VEC_FREE(&cache->levels);
    free(cache);
}

/* The part of a member that belongs to the group; unknown if it is not in it at all. */
static double part_in(const struct hl_groups *groups, uint32_t group, struct hl_member member)
{
    if (group == HL_NONE ||
        (groups->grouping != HL_BY_CATEGORY && groups->grouping != HL_BY_COMMAND))
        return 1;
    struct hl_share whole;
    const struct hl_share *shares;
    size_t count = hl_member_shares(groups->tree, member, groups->grouping, &whole, &shares);
    for (size_t i = 0; i < count; i++) {
        if (shares[i].key == groups->all.at[group].key)
            return shares[i].fraction;
    }
    return HL_UNKNOWN;
}

static void add_row(struct hl_sum *sum, const struct hl_groups *groups, struct hl_item item,
                    uint32_t profile, hl_measure measure)
{
    const struct hl_tree *tree = groups->tree;
    const struct hl_member *members;
    size_t count = hl_row_members_in(tree, item.row, profile, &members);
    for (size_t i = 0; i < count; i++) {
        double part = part_in(groups, item.group, members[i]);
        if (!hl_known(part))
            continue;
        sum->members++;
        if (measure == HL_MEASURES) {
            unsigned flags = hl_member_node(tree, members[i])->flags;
            sum->marks |= HL_CELL_PRESENT | (flags & HL_INFERRED ? HL_CELL_INFERRED : 0) |
                          (flags & HL_SUSPECT ? HL_CELL_SUSPECT : 0);
            continue;
        }
        double value = hl_figure(&tree->figures[profile], members[i].node, measure);
        if (part != 1 && hl_metric_info(hl_measure_metric(measure))->adds)
            value *= part;
        sum->known += hl_known(value);
        sum->value += hl_known_or(value, 0);
    }
}

/* With HL_MEASURES for a measure, it gathers the marks. */
static struct hl_sum sum_of(const struct hl_groups *groups, struct hl_item item, uint32_t profile,
                            hl_measure measure)
{
    struct hl_sum sum = { 0 };
    if (item.row != HL_NONE) {
        add_row(&sum, groups, item, profile, measure);
        return sum;
    }
    const struct hl_group *group = &groups->all.at[item.group];
    struct hl_sum_cache *cache = groups->cache;
    uint32_t *kept = NULL;
    if (group->count >= LARGE_GROUP) {
        kept = hl_map_slot(&cache->sum_index,
                           hl_pair(item.group, profile * (HL_MEASURES + 1) + measure));
        if (*kept != HL_NONE)
            return cache->sums.at[*kept];
    }
    for (uint32_t i = 0; i < group->count; i++) {
        item.row = groups->functions.at[group->first + i];
        add_row(&sum, groups, item, profile, measure);
    }
    if (kept) {
        *kept = (uint32_t)cache->sums.count;
        HL_PUSH(&cache->sums, sum);
    }
    return sum;
}

double hl_item_in_profile(const struct hl_groups *groups, struct hl_item item, uint32_t profile,
                          hl_measure measure)
{
    struct hl_sum sum = sum_of(groups, item, profile, measure);
    bool holds =
        sum.known && (sum.members == 1 || (sum.known == sum.members && hl_measure_adds(measure)));
    return holds ? sum.value : HL_UNKNOWN;
}

double hl_figure_of_item(const void *context, uint32_t profile, hl_measure measure)
{
    const struct hl_located_item *located = context;
    return hl_item_in_profile(located->groups, located->item, profile, measure);
}

double hl_item_value(const struct hl_groups *groups, struct hl_item item, uint32_t run,
                     hl_measure measure)
{
    return hl_over_repeats(&groups->tree->study->runs.at[run], measure, hl_figure_of_item,
                           &(struct hl_located_item){ groups, item });
}

double hl_item_largest(const struct hl_groups *groups, struct hl_item item, hl_measure measure)
{
    double largest = HL_UNKNOWN;
    for (uint32_t run = 0; run < groups->tree->study->runs.count; run++) {
        double value = hl_item_value(groups, item, run, measure);
        if (value > largest || !hl_known(largest))
            largest = value;
    }
    return largest;
}

unsigned hl_item_marks(const struct hl_groups *groups, struct hl_item item, uint32_t run)
{
    const struct hl_study *study = groups->tree->study;
    const struct hl_run *own = &study->runs.at[run];
    uint32_t input = study->profiles.at[own->first_profile]->input;
    unsigned marks = 0;
    for (uint32_t i = 0; i < own->profile_count; i++)
        marks |= sum_of(groups, item, own->first_profile + i, HL_MEASURES).marks;
    for (uint32_t p = 0; p < study->profiles.count; p++) {
        const struct hl_profile *profile = study->profiles.at[p];
        if (profile->unplaced && profile->input == input &&
            sum_of(groups, item, p, HL_MEASURES).members)
            marks |= HL_CELL_UNPLACED;
    }
    return marks;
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
    const struct hl_study *study = groups->tree->study;
    bool any = false;
    for (uint32_t p = 0; p < study->profiles.count; p++)
        any |= study->profiles.at[p]->unplaced;
    out->count = 0;
    if (!any)
        return;
    if (item.row != HL_NONE) {
        add_unplaced(groups->tree, item.row, out);
        return;
    }
    const struct hl_group *group = &groups->all.at[item.group];
    for (uint32_t i = 0; i < group->count; i++)
        add_unplaced(groups->tree, groups->functions.at[group->first + i], out);
}
