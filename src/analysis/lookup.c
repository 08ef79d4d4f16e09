#include "hotloop/analysis/lookup.h"

#include "hotloop/base/text.h"
#include "hotloop/model/symbol.h"

enum fit { NO_FIT, AS_PART, AS_BASE_NAME, AS_WHOLE_NAME };

static bool has_symbol(const struct hl_tree *tree, hl_row_id row, const char *wanted)
{
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        const struct hl_node *node = hl_member_node(tree, hl_row_members(tree, row)[i]);
        if (hl_str_is(hl_name_str(tree->names, node->name), wanted) ||
            hl_str_is(hl_name_str(tree->names, node->symbol), wanted))
            return true;
    }
    return false;
}

/* "ns::grid::step(int)" is called "step", "grid::step" and "ns::grid::step". */
static bool is_called(struct hl_str name, const char *wanted)
{
    struct hl_name_parts parts = hl_split_name(name);
    struct hl_str head = { name.at, (size_t)(parts.base.at - name.at) + parts.base.length };
    return hl_str_eat_end(&head, wanted) &&
           (!head.length || hl_str_ends(head, "::") || hl_str_ends(head, " "));
}

static enum fit fit_of(const struct hl_tree *tree, hl_row_id row, const char *wanted,
                       struct hl_buf *scratch)
{
    struct hl_str name = hl_row_name(tree, row, scratch);
    if (hl_str_is(name, wanted) || has_symbol(tree, row, wanted))
        return AS_WHOLE_NAME;
    if (!hl_str_has_nocase(name, wanted))
        return NO_FIT;
    return is_called(name, wanted) ? AS_BASE_NAME : AS_PART;
}

static bool fail_on_many(const struct hl_tree *tree, const char *wanted, const hl_row_list *found,
                         struct hl_error *err)
{
    enum { LISTED = 5 };
    struct hl_buf list = { 0 }, scratch = { 0 };
    for (size_t i = 0; i < HL_MIN(found->count, LISTED); i++)
        hl_buf_printf(&list, "%s%s", i ? "; " : "", hl_row_name(tree, found->at[i], &scratch).at);
    hl_fail(err, "%s: part of %zu functions' names: %s%s", wanted, found->count, list.at,
            found->count > LISTED ? "; ..." : "");
    hl_buf_free(&list);
    hl_buf_free(&scratch);
    return false;
}

static bool fail_on_none(const struct hl_tree *tree, const char *wanted, struct hl_error *err)
{
    struct hl_nearest nearest = { .wanted = hl_str_of(wanted) };
    for (hl_row_id row = 0; row < tree->function_count; row++)
        hl_nearest_offer(&nearest, hl_name_text(tree->names, hl_row_node(tree, row)->name));
    if (nearest.best && *nearest.best)
        return hl_fail(err, "%s: no such function; did you mean %s?", wanted, nearest.best);
    return hl_fail(err, "%s: no such function has any cost", wanted);
}

bool hl_find_functions(const struct hl_tree *tree, const char *name, hl_row_list *found,
                       struct hl_error *err)
{
    struct hl_buf scratch = { 0 };
    enum fit best = AS_PART;
    found->count = 0;
    for (hl_row_id row = 0; *name && row < tree->function_count; row++) {
        enum fit fit = fit_of(tree, row, name, &scratch);
        if (fit > best) {
            best = fit;
            found->count = 0;
        }
        if (fit == best)
            HL_PUSH(found, row);
    }
    hl_buf_free(&scratch);
    if (!found->count)
        return fail_on_none(tree, name, err);
    return best != AS_PART || found->count == 1 || fail_on_many(tree, name, found, err);
}
