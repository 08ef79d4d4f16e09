#include "hotloop/view/filter.h"

#include "hotloop/analysis/lookup.h"
#include "hotloop/model/device.h"

#include <fnmatch.h>

enum verdict { WANTED, NOT_WANTED, HIDDEN };

bool hl_filter_init(struct hl_filter *filter, const struct hl_view_options *options,
                    struct hl_error *err)
{
    *filter = (struct hl_filter){
        .modules = { .wanted = options->modules, .hidden = options->hidden_modules },
        .categories = { .wanted = options->categories, .hidden = options->hidden_categories },
        .least = options->least,
    };
    int problem =
        options->match ? regcomp(&filter->pattern, options->match, REG_EXTENDED | REG_NOSUB) : 0;
    filter->match = problem ? NULL : options->match;
    if (!problem)
        return true;
    char cause[128];
    regerror(problem, &filter->pattern, cause, sizeof cause);
    return hl_fail(err, "--match '%s': %s", options->match, cause);
}

void hl_filter_clear(struct hl_filter *filter)
{
    hl_map_free(&filter->modules.verdicts);
    hl_map_free(&filter->categories.verdicts);
    if (filter->match)
        regfree(&filter->pattern);
    hl_buf_free(&filter->text);
    free(filter->shown);
    *filter = (struct hl_filter){ 0 };
}

static bool choice_is_set(const struct hl_choice *choice)
{
    if (!choice->touched)
        return choice->wanted.count || choice->hidden.count;
    HL_EACH (const struct hl_map_entry, entry, &choice->verdicts.entries) {
        if (entry->value != WANTED)
            return true;
    }
    return false;
}

static bool picks_functions(const struct hl_filter *filter)
{
    return choice_is_set(&filter->modules) || choice_is_set(&filter->categories) || filter->match ||
           filter->text.length;
}

bool hl_filter_is_set(const struct hl_filter *filter)
{
    return picks_functions(filter) || filter->least > 0;
}

/* A name such as "[kernel]" is also taken as it stands, though it reads as a glob. */
static bool any_fits(const hl_text_list *globs, const char *name)
{
    for (size_t i = 0; i < globs->count; i++) {
        if (strcmp(globs->at[i], name) == 0 || fnmatch(globs->at[i], name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static enum verdict verdict_on(struct hl_choice *choice, const struct hl_tree *tree, hl_name name)
{
    uint32_t *verdict = hl_map_slot(&choice->verdicts, name);
    if (*verdict == HL_NONE) {
        const char *text = hl_name_text(tree->names, name);
        *verdict = any_fits(&choice->hidden, text)                            ? HIDDEN
                   : choice->wanted.count && !any_fits(&choice->wanted, text) ? NOT_WANTED
                                                                              : WANTED;
    }
    return (enum verdict) * verdict;
}

static hl_name module_of(const struct hl_tree *tree, struct hl_member member)
{
    return hl_module_name(hl_member_profile(tree, member), hl_member_node(tree, member));
}

/* A module can have another name in each run. Any of them picks it, or hides it. */
static bool module_shows(struct hl_filter *filter, const struct hl_tree *tree, hl_row_id row)
{
    bool wanted = false;
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        hl_name module = module_of(tree, hl_row_members(tree, row)[i]);
        enum verdict verdict = verdict_on(&filter->modules, tree, module);
        if (verdict == HIDDEN)
            return false;
        wanted |= verdict == WANTED;
    }
    return wanted;
}

/* A function that is split over categories shows if any of them does. */
static bool category_shows(struct hl_filter *filter, const struct hl_tree *tree, hl_row_id row)
{
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        struct hl_share whole;
        const struct hl_share *shares;
        size_t count =
            hl_member_shares(tree, hl_row_members(tree, row)[i], HL_BY_CATEGORY, &whole, &shares);
        for (size_t j = 0; j < count; j++) {
            if (verdict_on(&filter->categories, tree, shares[j].key) == WANTED)
                return true;
        }
    }
    return false;
}

static bool name_matches(const struct hl_filter *filter, struct hl_str name)
{
    return regexec(&filter->pattern, name.at, 0, NULL, 0) == 0;
}

void hl_filter_apply(struct hl_filter *filter, const struct hl_tree *tree, bool is_compact)
{
    filter->hides_hosts = is_compact && tree->on_devices;
    filter->sought = HL_NONE;
    free(filter->shown);
    filter->shown = picks_functions(filter) ? HL_NEW(bool, tree->function_count) : NULL;
    bool by_module = choice_is_set(&filter->modules);
    bool by_category = choice_is_set(&filter->categories);
    struct hl_wanted wanted = hl_wanted_of(hl_buf_str(&filter->text));
    struct hl_buf scratch = { 0 };
    for (hl_row_id row = 0; filter->shown && row < tree->function_count; row++) {
        filter->shown[row] =
            (!by_module || module_shows(filter, tree, row)) &&
            (!by_category || category_shows(filter, tree, row)) &&
            (!wanted.text.length || hl_row_holds(tree, row, &wanted, &scratch)) &&
            (!filter->match || name_matches(filter, hl_row_name(tree, row, &scratch)));
    }
    hl_buf_free(&scratch);
}

static bool function_shows(const struct hl_filter *filter, const struct hl_groups *groups,
                           hl_row_id row)
{
    if (filter->shown)
        return filter->shown[row];
    return row == filter->sought || hl_runs_on_device(hl_row_node(groups->tree, row)->role) ||
           hl_item_largest(groups, (struct hl_item){ HL_NONE, row }, HL_COVERAGE) > 0;
}

static bool group_shows(struct hl_filter *filter, const struct hl_groups *groups, uint32_t index)
{
    const struct hl_group *group = &groups->all.at[index];
    if (groups->grouping == HL_BY_CATEGORY && !hl_filter_is_ticked(filter, groups, index))
        return false;
    for (uint32_t i = 0; i < group->count; i++) {
        if (function_shows(filter, groups, groups->functions.at[group->first + i]))
            return true;
    }
    return false;
}

bool hl_filter_shows(struct hl_filter *filter, const struct hl_groups *groups, struct hl_item item)
{
    bool hides = filter->shown || filter->hides_hosts;
    if (hides && item.row == HL_NONE && !group_shows(filter, groups, item.group))
        return false;
    if (hides && item.row < groups->tree->function_count &&
        !function_shows(filter, groups, item.row))
        return false;
    return filter->least <= 0 || hl_item_largest(groups, item, HL_COVERAGE) >= filter->least;
}

bool hl_filter_is_ticked(struct hl_filter *filter, const struct hl_groups *groups, uint32_t group)
{
    const struct hl_group *own = &groups->all.at[group];
    if (groups->grouping == HL_BY_MODULE)
        return module_shows(filter, groups->tree, groups->functions.at[own->first]);
    return verdict_on(&filter->categories, groups->tree, own->key) == WANTED;
}

void hl_filter_tick(struct hl_filter *filter, const struct hl_groups *groups, uint32_t group,
                    bool ticked)
{
    const struct hl_tree *tree = groups->tree;
    const struct hl_group *own = &groups->all.at[group];
    bool by_module = groups->grouping == HL_BY_MODULE;
    struct hl_choice *choice = by_module ? &filter->modules : &filter->categories;
    enum verdict verdict = ticked ? WANTED : HIDDEN;
    choice->touched = true;
    *hl_map_slot(&choice->verdicts, own->key) = verdict;
    /* In other runs the module may have other names. */
    for (uint32_t i = 0; by_module && tree->study->profiles.count > 1 && i < own->count; i++) {
        hl_row_id row = groups->functions.at[own->first + i];
        for (uint32_t j = 0; j < tree->rows.at[row].member_count; j++)
            *hl_map_slot(&choice->verdicts, module_of(tree, hl_row_members(tree, row)[j])) =
                verdict;
    }
}

static const char *comma_after(const struct hl_buf *out, size_t start)
{
    return out->length > start ? ", " : "";
}

void hl_filter_describe(const struct hl_filter *filter, struct hl_buf *out)
{
    size_t start = out->length;
    if (filter->text.length)
        hl_buf_printf(out, "\"%s\"", filter->text.at);
    if (filter->match)
        hl_buf_printf(out, "%s/%s/", comma_after(out, start), filter->match);
    if (choice_is_set(&filter->modules))
        hl_buf_printf(out, "%ssome modules", comma_after(out, start));
    if (choice_is_set(&filter->categories))
        hl_buf_printf(out, "%ssome categories", comma_after(out, start));
    if (filter->least > 0)
        hl_buf_printf(out, "%s%g%% or more", comma_after(out, start), filter->least);
}
