#include "hotloop/analysis/selection.h"

static double part_in_group(const struct hl_groups *groups, uint32_t group, struct hl_member member)
{
    if (group == HL_NONE || groups->grouping != HL_BY_CATEGORY)
        return 1;
    struct hl_share whole;
    const struct hl_share *shares;
    size_t count = hl_member_shares(groups->tree, member, HL_BY_CATEGORY, &whole, &shares);
    for (size_t i = 0; i < count; i++) {
        if (shares[i].key == groups->all.at[group].key)
            return shares[i].fraction;
    }
    return 0;
}

static void select_row(struct hl_selection *selection, const struct hl_groups *groups,
                       struct hl_item item, uint32_t profile)
{
    const struct hl_member *members;
    size_t count = hl_row_members_in(groups->tree, item.row, profile, &members);
    for (size_t i = 0; i < count; i++)
        selection->part[members[i].node] = part_in_group(groups, item.group, members[i]);
}

void hl_selection_make(struct hl_selection *selection, const struct hl_groups *groups,
                       struct hl_item item, uint32_t profile)
{
    const struct hl_profile *own = hl_tree_profile(groups->tree, profile);
    *selection = (struct hl_selection){ .profile = own, .part = HL_NEW(double, own->nodes.count) };
    enum hl_divider divider = hl_divider_of(groups->grouping);
    if (item.group != HL_NONE && divider != HL_DIVIDERS) {
        selection->by_key = true;
        selection->key = groups->all.at[item.group].key;
        selection->division = groups->tree->figures[profile].divisions[divider];
    }
    if (item.row != HL_NONE) {
        select_row(selection, groups, item, profile);
    } else if (item.group != HL_NONE) {
        const struct hl_group *group = &groups->all.at[item.group];
        for (uint32_t i = 0; i < group->count; i++) {
            item.row = groups->functions.at[group->first + i];
            select_row(selection, groups, item, profile);
        }
    }
    for (hl_node_id node = 0; node < own->nodes.count; node++) {
        if (groups->tree->row_of[profile][node] < groups->tree->function_count)
            continue;
        hl_node_id parent = own->nodes.at[node].parent;
        if (parent != HL_NONE && selection->part[parent] > 0)
            selection->part[node] = selection->part[parent];
    }
}

void hl_select_functions(struct hl_selection *selection, const struct hl_tree *tree,
                         const bool *chosen, uint32_t profile)
{
    const struct hl_profile *own = hl_tree_profile(tree, profile);
    *selection = (struct hl_selection){ .profile = own, .part = HL_NEW(double, own->nodes.count) };
    for (hl_node_id node = 0; node < own->nodes.count; node++) {
        hl_row_id row = tree->row_of[profile][hl_function_of(own, node)];
        selection->part[node] = !chosen || (row != HL_NONE && chosen[row]);
    }
}

void hl_selection_free(struct hl_selection *selection)
{
    free(selection->part);
}
