#include "hotloop/compare/inlined.h"

#include "compare/identity.h"
#include "compare/spelling.h"
#include "hotloop/model/callers.h"

static struct hl_str directory_of(const struct hl_profile *profile, hl_name file)
{
    struct hl_str path = hl_name_str(profile->names, file);
    path.length -= hl_str_base_name(path).length;
    return path;
}

/* The user's files lie beside that of the compiled function. Where the loop is from an installed
 * header, so do all files that are not installed. */
static bool is_users_file(const struct hl_profile *profile, hl_node_id loop, hl_name file)
{
    const struct hl_node *nodes = profile->nodes.at;
    struct hl_str directory = directory_of(profile, file);
    if (hl_str_equal(directory, directory_of(profile, nodes[hl_function_of(profile, loop)].file)))
        return true;
    return hl_str_starts(directory_of(profile, nodes[loop].file), "/usr/") &&
           !hl_str_starts(directory, "/usr/");
}

const struct hl_place *hl_users_call(const struct hl_profile *profile, hl_node_id loop)
{
    const struct hl_node *node = &profile->nodes.at[loop];
    hl_place_id id = hl_call_of_node(profile, node);
    if (id == HL_NONE || !node->line ||
        (id == hl_call_of_node(profile, &profile->nodes.at[node->parent]) &&
         is_users_file(profile, loop, node->file)))
        return NULL;
    const struct hl_place *call = &profile->places.at[id];
    while (call->caller != HL_NONE && !(call->line && is_users_file(profile, loop, call->file)))
        call = &profile->places.at[call->caller];
    return call->file && call->line ? call : NULL;
}

/* Of enum hl_function_form, over the run's repeats. */
static unsigned forms_in(const struct hl_tree *tree, hl_row_id function, uint32_t run)
{
    const struct hl_run *repeats = &tree->study->runs.at[run];
    unsigned forms = 0;
    for (uint32_t p = repeats->first_profile; p - repeats->first_profile < repeats->profile_count;
         p++) {
        const struct hl_member *members;
        for (size_t i = hl_row_members_in(tree, function, p, &members); i-- > 0;)
            forms |= hl_forms_of(tree->derived[p], members[i].node);
    }
    return forms;
}

bool hl_row_is_inlined(const struct hl_tree *tree, hl_row_id function, uint32_t run)
{
    return forms_in(tree, function, run) == HL_INLINED;
}

uint32_t hl_runs_that_inline(const struct hl_tree *tree, hl_row_id function, uint32_t *last)
{
    const struct hl_member *members = hl_row_members(tree, function);
    uint32_t count = 0;
    unsigned forms = 0;
    for (uint32_t i = 0; i < tree->rows.at[function].member_count; i++)
        forms |= hl_forms_of(tree->derived[members[i].profile], members[i].node);
    for (uint32_t run = 0; forms & HL_INLINED && run < tree->study->runs.count; run++) {
        if (hl_row_is_inlined(tree, function, run)) {
            count++;
            *last = run;
        }
    }
    return count;
}

const char *hl_inlined_word(size_t mode)
{
    static const char *const words[HL_INLINED_MODES] = {
        [HL_AUTO_INLINED] = "auto", [HL_FOLD_INLINED] = "fold", [HL_SPLIT_INLINED] = "split"
    };
    return mode < HL_INLINED_MODES ? words[mode] : NULL;
}

struct search {
    const struct hl_tree *tree;
    hl_row_id function;
    const struct hl_node *wanted;
    struct hl_spelling name;
    struct hl_spellings spellings;
    bool lines_hold;        /* its lines mean the same in every run */
    struct hl_map hosts;    /* from row to an index in `amounts` */
    HL_VEC(double) amounts; /* summed over repeats */
};

static bool is_its_file(const struct search *search, hl_name file)
{
    const struct hl_names *names = search->tree->names;
    return file && hl_str_equal(hl_str_base_name(hl_name_str(names, file)),
                                hl_str_base_name(hl_name_str(names, search->wanted->file)));
}

static inline bool is_its_line(const struct search *search, hl_name file, uint32_t line)
{
    return search->lines_hold && line >= search->wanted->line &&
           line <= search->wanted->last_line && is_its_file(search, file);
}

/* Debug data can give an inlined function's name without its scope. */
static inline bool is_its_code(struct search *search, hl_name inlined, hl_name file, uint32_t line)
{
    if (!inlined || !search->wanted->name)
        return is_its_line(search, file, line);
    const struct hl_spelling *name =
        hl_spelling_of(&search->spellings, search->tree->names, inlined);
    if (name->arguments && search->name.arguments && name->arguments != search->name.arguments)
        return false;
    return name->stem == search->name.stem ||
           (name->word == search->name.word && is_its_line(search, file, line));
}

/* Its own clones and OpenMP regions have its lines too, but are no hosts. */
static bool credit(struct search *search, struct hl_member member, double amount)
{
    const struct hl_profile *profile = hl_member_profile(search->tree, member);
    hl_node_id function = hl_function_of(profile, member.node);
    const struct hl_node *node = &profile->nodes.at[function];
    hl_row_id host = search->tree->row_of[member.profile][function];
    if (host == HL_NONE || host == search->function || is_its_line(search, node->file, node->line))
        return false;
    uint32_t index = hl_map_number(&search->hosts, host);
    if (index == search->amounts.count)
        HL_PUSH(&search->amounts, 0);
    search->amounts.at[index] += amount;
    return true;
}

static bool search_sites(struct search *search, uint32_t p)
{
    const struct hl_tree *tree = search->tree;
    const struct hl_profile *profile = hl_tree_profile(tree, p);
    bool *inside = HL_NEW(bool, profile->places.count), found = false;
    for (hl_place_id id = 0; id < profile->places.count; id++) {
        const struct hl_place *place = &profile->places.at[id];
        inside[id] = (place->caller < id && inside[place->caller]) ||
                     is_its_code(search, place->inlined, place->file, place->line);
    }
    HL_EACH_COST (taken, &tree->figures[p], HL_AS_QUERIED) {
        hl_place_id place = profile->sites.at[taken.cost->site].place;
        if (place != HL_NONE && inside[place])
            found |= credit(search, (struct hl_member){ p, taken.node },
                            hl_weigh(&tree->figures[p], taken.weight, tree->amount));
    }
    free(inside);
    return found;
}

/* The hosts are the compiled functions, where the sites were before the split. */
static void search_split(struct search *search, uint32_t p)
{
    const struct hl_tree *tree = search->tree;
    const struct hl_derived *split = tree->derived[p];
    HL_EACH_COST (taken, &tree->figures[p], HL_AS_QUERIED) {
        hl_site_id site = hl_site_origin(split, taken.cost->site);
        if (site == HL_NONE ||
            tree->row_of[p][hl_function_of(&split->profile, taken.node)] != search->function)
            continue;
        hl_node_id host = hl_function_at(split->base, site);
        credit(search, (struct hl_member){ p, hl_moved_node(split, host) },
               hl_weigh(&tree->figures[p], taken.weight, tree->amount));
    }
}

static void search_loops(struct search *search, uint32_t p)
{
    const struct hl_figures *figures = &search->tree->figures[p];
    const struct hl_profile *profile = figures->profile;
    bool *inside = HL_NEW(bool, profile->nodes.count);
    for (hl_node_id id = 0; id < profile->nodes.count; id++) {
        const struct hl_node *loop = &profile->nodes.at[id];
        if (loop->kind != HL_LOOP ||
            !(inside[loop->parent] || is_its_code(search, loop->name, loop->file, loop->line)))
            continue;
        inside[id] = hl_figures_hold(figures, id);
        if (inside[id] && !inside[loop->parent])
            credit(search, (struct hl_member){ p, id },
                   hl_figure(figures, id, search->tree->amount));
    }
    free(inside);
}

struct hl_inlining hl_find_inlined(const struct hl_tree *tree, hl_row_id function, uint32_t run)
{
    const struct hl_run *repeats = &tree->study->runs.at[run];
    const struct hl_node *wanted = hl_row_located_node(tree, function);
    struct search search = { .tree = tree,
                             .function = function,
                             .wanted = wanted,
                             .lines_hold =
                                 hl_line_identity(tree, wanted) &&
                                 !tree->identities->edited[hl_file_identity(tree, wanted)] };
    search.name = *hl_spelling_of(&search.spellings, tree->names, wanted->name);
    bool is_split = forms_in(tree, function, run) & HL_INLINED;
    bool can_be_inlined = wanted->kind == HL_FUNCTION && !search.name.aside &&
                          !hl_names_a_region(&search.spellings, tree->names, wanted->name);
    for (uint32_t i = 0; can_be_inlined && i < repeats->profile_count; i++) {
        uint32_t p = repeats->first_profile + i;
        if (is_split && tree->derived[p])
            search_split(&search, p);
        else if (tree->figures[p].event && !search_sites(&search, p))
            search_loops(&search, p);
    }

    struct hl_inlining inlining = { HL_NONE, (uint32_t)search.amounts.count, 0 };
    double most = 0;
    for (size_t i = 0; i < search.amounts.count; i++) {
        inlining.amount += search.amounts.at[i] / repeats->profile_count;
        if (inlining.host == HL_NONE || search.amounts.at[i] > most) {
            inlining.host = (hl_row_id)search.hosts.entries.at[i].key;
            most = search.amounts.at[i];
        }
    }
    hl_spellings_free(&search.spellings);
    hl_map_free(&search.hosts);
    HL_VEC_FREE(&search.amounts);
    return inlining;
}
