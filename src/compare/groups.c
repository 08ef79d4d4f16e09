#include "hotloop/compare/groups.h"

#include "compare/cells.h"
#include "hotloop/model/symbol.h"

static const struct {
    const char *name, *rest; /* `rest` names the group of the functions without a key */
} groupings[HL_GROUPINGS] = {
    [HL_BY_NOTHING] = { "none", "" },
    [HL_BY_SOURCE] = { "source", "(no source line)" },
    [HL_BY_MODULE] = { "module", "(no module)" },
    [HL_BY_CATEGORY] = { "category", "(no category)" },
    [HL_BY_FILE] = { "file", "(no source file)" },
    [HL_BY_SCOPE] = { "scope", "(global scope)" },
    [HL_BY_COMMAND] = { "command", "(no command)" },
};

const char *hl_grouping_name(enum hl_grouping grouping)
{
    return groupings[grouping].name;
}

struct gathering {
    struct hl_groups *groups;
    struct hl_map index;
    struct hl_map base_names;
    HL_VEC(struct hl_item) entries;
    HL_VEC(hl_row_id) newest; /* for each group, the last function put in it */
};

/* Groups are told apart by `identity`; the first `key` that comes with it names the group. */
static void enter(struct gathering *gathering, hl_row_id row, hl_name identity, hl_name key,
                  uint32_t line)
{
    struct hl_groups *groups = gathering->groups;
    uint32_t *group = hl_map_slot(&gathering->index, hl_pair(identity, line));
    if (*group == HL_NONE) {
        *group = (uint32_t)groups->all.count;
        HL_PUSH(&groups->all, (struct hl_group){ .key = key, .line = line });
        HL_PUSH(&gathering->newest, HL_NONE);
    }
    if (gathering->newest.at[*group] == row)
        return;
    gathering->newest.at[*group] = row;
    groups->all.at[*group].count++;
    HL_PUSH(&gathering->entries, (struct hl_item){ *group, row });
}

static void enter_by_shares(struct gathering *gathering, hl_row_id row)
{
    const struct hl_tree *tree = gathering->groups->tree;
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        struct hl_share whole;
        const struct hl_share *shares;
        size_t count = hl_member_shares(tree, hl_row_members(tree, row)[i],
                                        gathering->groups->grouping, &whole, &shares);
        for (size_t j = 0; j < count; j++)
            enter(gathering, row, shares[j].key, shares[j].key, 0);
    }
}

/* Runs can give one file by different paths, or by its base name alone. */
static void enter_by_file(struct gathering *gathering, hl_row_id row, bool with_line)
{
    const struct hl_tree *tree = gathering->groups->tree;
    const struct hl_node *node = hl_row_located_node(tree, row);
    hl_name file = with_line && !node->line ? 0 : node->file;
    hl_name *base = hl_map_slot(&gathering->base_names, file);
    if (*base == HL_NONE)
        *base = hl_intern(tree->names, hl_str_base_name(hl_name_str(tree->names, file)));
    enter(gathering, row, *base, file, with_line && file ? node->line : 0);
}

static void enter_function(struct gathering *gathering, hl_row_id row)
{
    const struct hl_tree *tree = gathering->groups->tree;
    enum hl_grouping grouping = gathering->groups->grouping;
    if (grouping == HL_BY_CATEGORY || grouping == HL_BY_COMMAND) {
        enter_by_shares(gathering, row);
    } else if (grouping == HL_BY_SOURCE || grouping == HL_BY_FILE) {
        enter_by_file(gathering, row, grouping == HL_BY_SOURCE);
    } else {
        hl_name key = grouping == HL_BY_MODULE
                          ? hl_row_module(tree, row)
                          : hl_scope_name(tree->names, hl_row_node(tree, row)->name);
        enter(gathering, row, key, key, 0);
    }
}

void hl_groups_make(struct hl_groups *groups, const struct hl_tree *tree, enum hl_grouping grouping)
{
    *groups = (struct hl_groups){ .tree = tree, .grouping = grouping, .cache = hl_sum_cache_new() };
    if (grouping == HL_BY_NOTHING)
        return;
    struct gathering gathering = { .groups = groups };
    for (hl_row_id row = 0; row < tree->function_count; row++)
        enter_function(&gathering, row);

    HL_EACH (struct hl_group, group, &groups->all) {
        group->first = (uint32_t)groups->functions.count;
        groups->functions.count += group->count;
        group->count = 0;
    }
    HL_RESERVE(&groups->functions, groups->functions.count);
    HL_EACH (const struct hl_item, entry, &gathering.entries) {
        struct hl_group *group = &groups->all.at[entry->group];
        groups->functions.at[group->first + group->count++] = entry->row;
    }
    hl_map_free(&gathering.index);
    hl_map_free(&gathering.base_names);
    HL_VEC_FREE(&gathering.entries);
    HL_VEC_FREE(&gathering.newest);
}

void hl_groups_free(struct hl_groups *groups)
{
    HL_VEC_FREE(&groups->all);
    HL_VEC_FREE(&groups->functions);
    hl_sum_cache_free(groups->cache);
    groups->cache = NULL;
}

struct hl_str hl_item_name(const struct hl_groups *groups, struct hl_item item,
                           struct hl_buf *scratch)
{
    if (item.row != HL_NONE)
        return hl_row_name(groups->tree, item.row, scratch);
    const struct hl_group *group = &groups->all.at[item.group];
    struct hl_str key = hl_name_str(groups->tree->names, group->key);
    if (!group->key)
        return hl_str_of(groupings[groups->grouping].rest);
    if (groups->grouping != HL_BY_SOURCE)
        return key;
    hl_buf_cut(scratch, 0);
    hl_buf_printf(scratch, "%.*s:%u", HL_STR_ARG(hl_str_base_name(key)), group->line);
    return hl_buf_str(scratch);
}

size_t hl_member_shares(const struct hl_tree *tree, struct hl_member member,
                        enum hl_grouping grouping, struct hl_share *whole,
                        const struct hl_share **first)
{
    const struct hl_figures *figures = &tree->figures[member.profile];
    const struct hl_profile *profile = figures->profile;
    hl_node_id function = hl_function_of(profile, member.node);
    const struct hl_node *node = &profile->nodes.at[function];
    size_t count = 0;
    if (grouping == HL_BY_COMMAND)
        count = hl_shares_of(figures->commands.at, figures->commands.count, function, first);
    else if (node->flags & HL_SPLIT)
        count = hl_shares_of(profile->splits.at, profile->splits.count, function, first);
    if (count)
        return count;
    *whole = (struct hl_share){ function, grouping == HL_BY_COMMAND ? 0 : node->category, 1 };
    *first = whole;
    return 1;
}
