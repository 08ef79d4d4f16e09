#include "hotloop/compare/groups.h"

#include "compare/cells.h"
#include "compare/identity.h"
#include "hotloop/base/sort.h"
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
    [HL_BY_OPERATOR] = { "operator", "(no operator)" },
    [HL_BY_RANGE] = { "range", "(no range)" },
};

const char *hl_grouping_name(enum hl_grouping grouping)
{
    return groupings[grouping].name;
}

/* Functions are listed with the identity of their group as a key, and then sorted by it. */
struct gathering {
    const struct hl_tree *tree;
    enum hl_grouping grouping;
    bool is_compact;
    struct hl_map first_of_module; /* its first function without lines */
    HL_VEC(struct hl_keyed) entries;
    bool *is_shared; /* for each function, whether it is split over groups */
    /* For edited files, where a line means something else in each profile. */
    struct hl_map entry_at; /* from (profile, line) to an entry whose function is there */
    struct hl_map present;  /* has the key (profile, group) where that is so */
};

static inline void enter(struct gathering *gathering, hl_row_id row, uint64_t identity)
{
    HL_PUSH(&gathering->entries, (struct hl_keyed){ identity, row });
}

static void enter_by_shares(struct gathering *gathering, hl_row_id row)
{
    const struct hl_tree *tree = gathering->tree;
    uint64_t last = UINT64_MAX;
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        struct hl_share whole;
        const struct hl_share *shares;
        size_t count = hl_member_shares(tree, hl_row_members(tree, row)[i], gathering->grouping,
                                        &whole, &shares);
        for (size_t j = 0; j < count; last = shares[j++].key) {
            if (shares[j].fraction != 1 || (i + j && shares[j].key != last))
                gathering->is_shared[row] = true;
            if (shares[j].key != last)
                enter(gathering, row, shares[j].key);
        }
    }
}

static uint64_t in_profile(uint32_t profile, uint64_t identity)
{
    return hl_hash(hl_hash(0, profile), identity);
}

/* A function joins another that is on its line in the same profile. It keeps out of a group that
 * only had its line in another edition of the file. */
static void enter_by_edited_line(struct gathering *gathering, hl_row_id row, uint64_t identity)
{
    const struct hl_tree *tree = gathering->tree;
    const struct hl_member *members = hl_row_members(tree, row);
    uint32_t mate = HL_NONE, count = tree->rows.at[row].member_count;
    bool moved_away = false;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t line = hl_line_identity(tree, hl_member_node(tree, members[i]));
        uint32_t *entry = hl_map_slot(&gathering->entry_at, in_profile(members[i].profile, line));
        if (line && mate == HL_NONE)
            mate = *entry;
        *entry = (uint32_t)gathering->entries.count;
        moved_away |=
            hl_map_get(&gathering->present, in_profile(members[i].profile, identity)) != HL_NONE;
    }
    if (mate < gathering->entries.count)
        identity = gathering->entries.at[mate].key;
    else if (moved_away)
        identity = hl_pair(HL_NONE, row);
    for (uint32_t i = 0; i < count; i++)
        *hl_map_slot(&gathering->present, in_profile(members[i].profile, identity)) = true;
    enter(gathering, row, identity);
}

/* The key is a row and not the module's name, so that the order does not depend on timing. */
static void enter_without_line(struct gathering *gathering, hl_row_id row)
{
    const struct hl_tree *tree = gathering->tree;
    uint32_t module = hl_module_identity(tree, hl_row_member_in_module(tree, row));
    hl_row_id *first = hl_map_slot(&gathering->first_of_module, module);
    *first = HL_MIN(*first, row);
    enter(gathering, row, hl_pair(HL_NONE, *first));
}

static void enter_by_line(struct gathering *gathering, hl_row_id row)
{
    const struct hl_tree *tree = gathering->tree;
    const struct hl_node *node = hl_row_located_node(tree, row);
    uint64_t line = hl_line_identity(tree, node);
    if (!line && gathering->is_compact)
        enter_without_line(gathering, row);
    else if (hl_map_get(&tree->identities->disputed, line) != HL_NONE)
        enter(gathering, row, hl_pair(HL_NONE, row));
    else if (line && tree->identities->edited[hl_file_identity(tree, node)])
        enter_by_edited_line(gathering, row, line);
    else
        enter(gathering, row, line);
}

static void enter_function(struct gathering *gathering, hl_row_id row)
{
    const struct hl_tree *tree = gathering->tree;
    switch (gathering->grouping) {
    case HL_BY_SOURCE:
        enter_by_line(gathering, row);
        break;
    case HL_BY_FILE:
        enter(gathering, row, hl_file_identity(tree, hl_row_located_node(tree, row)));
        break;
    case HL_BY_MODULE:
        enter(gathering, row, hl_module_identity(tree, hl_row_member_in_module(tree, row)));
        break;
    case HL_BY_SCOPE:
        enter(gathering, row, hl_scope_name(tree->names, hl_row_node(tree, row)->name));
        break;
    default:
        enter_by_shares(gathering, row);
    }
}

enum { FIRST_PLACES = 32 }; /* room for those below, so that a long list need not move */

/* Groups that are known by a name come as they occur, but for these. An entry without a row only
 * holds a place. */
static void reserve_first_places(struct gathering *gathering)
{
    enter(gathering, HL_NONE, 0);
    for (size_t i = 0; gathering->grouping == HL_BY_CATEGORY && hl_builtin_category(i); i++)
        enter(gathering, HL_NONE,
              hl_intern(gathering->tree->names, hl_str_of(hl_builtin_category(i))));
}

/* A group takes its name from its first function. */
static struct hl_group group_of(const struct hl_groups *groups, struct hl_keyed first)
{
    struct hl_group group = { .first = (uint32_t)groups->functions.count };
    if (!first.key)
        return group;
    if (groups->grouping == HL_BY_SOURCE || groups->grouping == HL_BY_FILE) {
        const struct hl_node *node = hl_row_located_node(groups->tree, first.item);
        group.line = groups->grouping == HL_BY_SOURCE && node->file ? node->line : 0;
        if (group.line || groups->grouping == HL_BY_FILE)
            group.key = node->file;
        else
            group.module = hl_row_module(groups->tree, first.item);
    } else if (groups->grouping == HL_BY_MODULE) {
        group.key = hl_row_module(groups->tree, first.item);
    } else {
        group.key = (hl_name)first.key;
    }
    return group;
}

static void make(struct hl_groups *groups, const struct hl_tree *tree, enum hl_grouping grouping,
                 bool is_compact)
{
    *groups = (struct hl_groups){ .tree = tree, .grouping = grouping };
    size_t functions = grouping == HL_BY_NOTHING ? 0 : tree->function_count;
    struct gathering gathering = { .tree = tree,
                                   .grouping = grouping,
                                   .is_compact = is_compact,
                                   .is_shared = HL_NEW(bool, functions) };
    bool keys_are_names = grouping != HL_BY_SOURCE && grouping != HL_BY_FILE;
    HL_RESERVE(&gathering.entries, functions + FIRST_PLACES);
    if (keys_are_names)
        reserve_first_places(&gathering);
    for (hl_row_id row = 0; row < functions; row++)
        enter_function(&gathering, row);

    struct hl_keyed *entries = gathering.entries.at;
    (keys_are_names ? hl_gather_keyed : hl_sort_keyed)(entries, gathering.entries.count);
    HL_RESERVE(&groups->functions, gathering.entries.count);
    for (size_t i = 0; i < gathering.entries.count; i++) {
        if (entries[i].item == HL_NONE)
            continue;
        if (i == 0 || entries[i].key != entries[i - 1].key || entries[i - 1].item == HL_NONE)
            HL_PUSH(&groups->all, group_of(groups, entries[i]));
        else if (entries[i].item == entries[i - 1].item)
            continue;
        HL_PUSH(&groups->functions, entries[i].item);
        HL_LAST(&groups->all).count++;
    }
    groups->cache = hl_sum_cache_new(groups, gathering.is_shared);
    HL_VEC_FREE(&gathering.entries);
    hl_map_free(&gathering.entry_at);
    hl_map_free(&gathering.present);
    hl_map_free(&gathering.first_of_module);
}

void hl_groups_make(struct hl_groups *groups, const struct hl_tree *tree, enum hl_grouping grouping)
{
    make(groups, tree, grouping, false);
}

void hl_groups_make_compact(struct hl_groups *groups, const struct hl_tree *tree,
                            enum hl_grouping grouping)
{
    make(groups, tree, grouping, true);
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
    if (group->module)
        return hl_name_str(groups->tree->names, group->module);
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
    if (hl_divider_of(grouping) != HL_DIVIDERS)
        return hl_parts_of(figures, hl_divider_of(grouping), function, whole, first);
    size_t count = node->flags & HL_SPLIT
                       ? hl_shares_of(profile->splits.at, profile->splits.count, function, first)
                       : 0;
    if (count)
        return count;
    *whole = (struct hl_share){ function, node->category, 1 };
    *first = whole;
    return 1;
}
