/* The members, keys, lines and names of a tree's rows. */
#include "hotloop/base/digits.h"
#include "hotloop/compare/inlined.h"
#include "hotloop/compare/tree.h"
#include "hotloop/model/callers.h"
#include "hotloop/model/symbol.h"

enum { MOST_COPIES = 8 };

/* Members spread nearly evenly over the profiles that they span, so stepping from a guess is
 * faster than bisecting. */
size_t hl_row_members_in(const struct hl_tree *tree, hl_row_id row, uint32_t profile,
                         const struct hl_member **first)
{
    const struct hl_member *members = *first = hl_row_members(tree, row);
    uint32_t count = tree->rows.at[row].member_count;
    uint32_t lowest = members[0].profile, highest = members[count - 1].profile;
    if (profile < lowest || profile > highest)
        return 0;
    size_t start = profile - lowest;
    if (start && highest - lowest != count - 1)
        start = start * (count - 1) / (highest - lowest);
    while (members[start].profile < profile)
        start++;
    while (start && members[start - 1].profile >= profile)
        start--;
    size_t end = start;
    while (end < count && members[end].profile == profile)
        end++;
    *first = &members[start];
    return end - start;
}

size_t hl_row_members_in_run(const struct hl_tree *tree, hl_row_id row, uint32_t run,
                             const struct hl_member **first)
{
    const struct hl_run *repeats = &tree->study->runs.at[run];
    uint32_t profile = repeats->first_profile, after = profile + repeats->profile_count;
    size_t count = 0;
    while (profile < after && !(count = hl_row_members_in(tree, row, profile, first)))
        profile++;
    const struct hl_member *end = hl_row_members(tree, row) + tree->rows.at[row].member_count;
    while (count && *first + count < end && (*first)[count].profile < after)
        count++;
    return count;
}

/* Marks the key of a node that the study's profile lacks: its id can change. */
#define ADDED_NODE 0x80000000U

/* What stands for a node of a tree's own profile in a key. */
static uint32_t key_of_node(const struct hl_derived *derived, hl_node_id id)
{
    const struct hl_node *node = &derived->profile.nodes.at[id];
    hl_node_id origin = hl_node_origin(derived, id);
    if (node->kind == HL_FUNCTION)
        return origin == id ? id : ADDED_NODE | node->name;
    if (origin != HL_NONE)
        return origin;
    uint64_t hash = hl_hash(key_of_node(derived, node->parent), hl_pair(node->name, node->line));
    return ADDED_NODE | (uint32_t)hash;
}

struct hl_member hl_row_key(const struct hl_tree *tree, hl_row_id row)
{
    struct hl_member key = *hl_row_members(tree, row);
    const struct hl_derived *derived = tree->derived[key.profile];
    if (derived)
        key.node = key_of_node(derived, key.node);
    return key;
}

hl_row_id hl_row_of_key(const struct hl_tree *tree, struct hl_member key)
{
    const struct hl_derived *derived = tree->derived[key.profile];
    const hl_row_id *row_of = tree->row_of[key.profile];
    if (!(key.node & ADDED_NODE))
        return row_of[hl_moved_node(derived, key.node)];
    for (size_t id = derived ? derived->profile.nodes.count : 0; id-- > 0;) {
        if (row_of[id] != HL_NONE && key_of_node(derived, (hl_node_id)id) == key.node)
            return row_of[id];
    }
    return HL_NONE;
}

static struct hl_member located_member(const struct hl_tree *tree, hl_row_id row)
{
    const struct hl_member *members = hl_row_members(tree, row);
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        if (hl_member_node(tree, members[i])->file)
            return members[i];
    }
    return members[0];
}

const struct hl_node *hl_row_located_node(const struct hl_tree *tree, hl_row_id row)
{
    return hl_member_node(tree, located_member(tree, row));
}

struct hl_lines hl_member_lines(const struct hl_tree *tree, struct hl_member member)
{
    const struct hl_node *node = hl_member_node(tree, member);
    const struct hl_place *call = hl_users_call(hl_member_profile(tree, member), member.node);
    return call ? (struct hl_lines){ call->file, call->line, call->line }
                : (struct hl_lines){ node->file, node->line, node->last_line };
}

struct hl_lines hl_row_lines(const struct hl_tree *tree, hl_row_id row)
{
    return hl_member_lines(tree, located_member(tree, row));
}

hl_row_id hl_row_function(const struct hl_tree *tree, hl_row_id row)
{
    while (tree->rows.at[row].parent != HL_NONE)
        row = tree->rows.at[row].parent;
    return row;
}

struct hl_member hl_row_member_in_module(const struct hl_tree *tree, hl_row_id row)
{
    const struct hl_member *members = hl_row_members(tree, row);
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        if (hl_member_node(tree, members[i])->module != HL_NONE)
            return members[i];
    }
    return members[0];
}

hl_name hl_row_module(const struct hl_tree *tree, hl_row_id row)
{
    struct hl_member first = hl_row_member_in_module(tree, row);
    return hl_module_name(hl_member_profile(tree, first), hl_member_node(tree, first));
}

static const hl_row_list *heavy_rows_of(const struct hl_tree *tree, uint32_t p)
{
    const double least =
        HL_HEAVY_COVERAGE / MOST_COPIES; /* A row can be the sum of a few copies of a loop. */
    const struct hl_figures *figures = &tree->figures[p];
    hl_row_list *rows = &tree->heavy[p];
    if (rows->at)
        return rows;
    HL_RESERVE(rows, 1);
    for (hl_node_id node = 0; node < figures->profile->nodes.count; node++) {
        if (hl_figure(figures, node, HL_COVERAGE) >= least && tree->row_of[p][node] != HL_NONE)
            HL_PUSH(rows, tree->row_of[p][node]);
    }
    return rows;
}

void hl_heavy_rows(const struct hl_tree *tree, uint32_t run, uint32_t other_run, hl_row_list *out)
{
    struct hl_map seen = { 0 };
    out->count = 0;
    for (uint32_t p = 0; p < tree->study->profiles.count; p++) {
        if (tree->run_of[p] != run && tree->run_of[p] != other_run)
            continue;
        const hl_row_list *rows = heavy_rows_of(tree, p);
        HL_EACH (const hl_row_id, row, rows)
            *hl_map_slot(&seen, *row) = true;
    }
    HL_EACH (const struct hl_map_entry, entry, &seen.entries)
        HL_PUSH(out, (hl_row_id)entry->key);
    hl_map_free(&seen);
}

static struct hl_str base_name(const struct hl_tree *tree, hl_name file)
{
    return hl_str_base_name(hl_name_str(tree->names, file));
}

/* As "loop main.c:40 > sum.h:7-9 in sum", if it is inlined. */
static void add_number(struct hl_buf *out, const char *before, uint32_t number)
{
    hl_buf_puts(out, before);
    hl_buf_uint(out, number);
}

/* A search names every loop, so the usual parts do without printf. */
static void name_loop(const struct hl_tree *tree, struct hl_member member, struct hl_buf *out)
{
    const struct hl_node *loop = hl_member_node(tree, member);
    const struct hl_place *call = hl_users_call(hl_member_profile(tree, member), member.node);
    hl_buf_puts(out, "loop");
    if (loop->number != HL_NONE)
        add_number(out, " ", loop->number);
    if (call)
        hl_buf_printf(out, " %.*s:%u >", HL_STR_ARG(base_name(tree, call->file)), call->line);
    if (loop->file && loop->line) {
        bool names_file = !call || call->file != loop->file;
        hl_buf_puts(out, " ");
        if (names_file)
            hl_buf_add(out, base_name(tree, loop->file));
        add_number(out, names_file ? ":" : "", loop->line);
        if (loop->last_line > loop->line)
            add_number(out, "-", loop->last_line);
    } else if (loop->line) {
        hl_buf_printf(out, " at line %u", loop->line);
    }
    if (loop->name)
        hl_buf_printf(out, loop->file ? " in %s" : " %s",
                      hl_name_text(tree->names, hl_readable_name(tree->names, loop->name)));
}

static void name_call_site(const struct hl_tree *tree, const struct hl_node *site,
                           struct hl_buf *out)
{
    hl_buf_puts(out, "from ");
    hl_add_calling_line(
        out, tree->names,
        (struct hl_calling_line){ site->name, site->file, site->line, site->flags & HL_BY_JUMP },
        true);
}

struct hl_str hl_row_name(const struct hl_tree *tree, hl_row_id row, struct hl_buf *scratch)
{
    const struct hl_node *node = hl_row_node(tree, row);
    if ((node->kind == HL_FUNCTION || node->kind == HL_CALLEE) && node->name)
        return hl_name_str(tree->names, hl_readable_name(tree->names, node->name));
    hl_buf_cut(scratch, 0);
    if (node->kind == HL_LOOP)
        name_loop(tree, *hl_row_members(tree, row), scratch);
    else if (node->kind == HL_CALL_SITE)
        name_call_site(tree, node, scratch);
    else if (node->number != HL_NONE)
        hl_buf_printf(scratch, "function #%u", node->number);
    else
        hl_buf_puts(scratch, "[unknown]");
    return hl_buf_str(scratch);
}
