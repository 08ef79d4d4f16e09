/* Builds a tree. rows.c answers the questions about its rows. */
#include "hotloop/compare/tree.h"

#include "compare/bindings.h"
#include "compare/deriving.h"
#include "compare/identity.h"
#include "compare/match.h"
#include "hotloop/base/pool.h"
#include "hotloop/compare/devices.h"
#include "hotloop/compare/setups.h"
#include "hotloop/model/device.h"

static hl_row_id add_row(struct hl_tree *tree, struct hl_row row)
{
    HL_PUSH(&tree->rows, row);
    return (hl_row_id)tree->rows.count - 1;
}

/* Appends the rows that the candidates have formed, and empties the matching. */
static void add_matched_rows(struct hl_tree *tree, struct hl_matching *matching, hl_row_id parent)
{
    hl_row_id first_row = (hl_row_id)tree->rows.count;
    HL_EACH (const struct hl_candidate, candidate, &matching->all) {
        const struct hl_candidate *leader = &matching->all.at[candidate->leader];
        hl_row_id *row = &tree->row_of[leader->member.profile][leader->member.node];
        if (*row == HL_NONE)
            *row =
                add_row(tree, (struct hl_row){ .parent = parent, .paired_by = leader->evidence });
        tree->row_of[candidate->member.profile][candidate->member.node] = *row;
        tree->rows.at[*row].member_count++;
    }
    HL_RESERVE(&tree->members, tree->members.count + matching->all.count);
    for (hl_row_id row = first_row; row < tree->rows.count; row++) {
        tree->rows.at[row].first_member = (uint32_t)tree->members.count;
        tree->members.count += tree->rows.at[row].member_count;
        tree->rows.at[row].member_count = 0;
    }
    HL_EACH (const struct hl_candidate, candidate, &matching->all) {
        struct hl_member member = candidate->member;
        struct hl_row *row = &tree->rows.at[tree->row_of[member.profile][member.node]];
        tree->members.at[row->first_member + row->member_count++] = member;
    }
    hl_matching_clear(matching);
}

/* Offers a node to the matching; or gives it a row at once, where it has nothing to pair with. */
static void propose(struct hl_tree *tree, struct hl_matching *matching, struct hl_member member,
                    hl_row_id parent, bool innermost)
{
    if (!hl_figures_hold(&tree->figures[member.profile], member.node))
        return;
    if (tree->study->profiles.count > 1 || hl_member_node(tree, member)->pairing) {
        hl_node_id function = parent == HL_NONE
                                  ? member.node
                                  : matching->nestings[member.profile].function[member.node];
        hl_matching_add(matching, member, function, innermost);
        return;
    }
    tree->row_of[member.profile][member.node] =
        add_row(tree, (struct hl_row){ .parent = parent,
                                       .first_member = (uint32_t)tree->members.count,
                                       .member_count = 1 });
    HL_PUSH(&tree->members, member);
}

static struct hl_nesting nesting_of(const struct hl_profile *profile)
{
    struct hl_nesting nesting = { 0 };
    for (hl_node_id id = (hl_node_id)profile->nodes.count; id-- > 0;) {
        const struct hl_node *node = &profile->nodes.at[id];
        if (node->kind == HL_FUNCTION || node->kind == HL_COPY)
            continue;
        if (!nesting.first_loop)
            nesting = (struct hl_nesting){ hl_alloc_indexes(profile->nodes.count),
                                           hl_alloc_indexes(profile->nodes.count),
                                           hl_alloc_indexes(profile->nodes.count) };
        nesting.next_loop[id] = nesting.first_loop[node->parent];
        nesting.first_loop[node->parent] = id;
    }
    for (hl_node_id id = 0; nesting.function && id < profile->nodes.count; id++) {
        hl_node_id parent = profile->nodes.at[id].parent;
        nesting.function[id] = parent == HL_NONE ? id : nesting.function[parent];
    }
    return nesting;
}

static void add_functions(struct hl_tree *tree, struct hl_matching *matching)
{
    for (uint32_t p = 0; p < tree->study->profiles.count; p++) {
        const struct hl_profile *profile = hl_tree_profile(tree, p);
        for (hl_node_id node = 0; node < profile->nodes.count; node++) {
            if (profile->nodes.at[node].kind == HL_FUNCTION)
                propose(tree, matching, (struct hl_member){ p, node }, HL_NONE, false);
        }
    }
    hl_match_functions(matching);
    add_matched_rows(tree, matching, HL_NONE);
    tree->function_count = tree->rows.count;
}

static void add_loops_of(struct hl_tree *tree, struct hl_matching *matching, hl_row_id row)
{
    hl_row_id first_child = (hl_row_id)tree->rows.count;
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        struct hl_member outer = hl_row_members(tree, row)[i];
        const struct hl_nesting *nesting = &matching->nestings[outer.profile];
        if (!nesting->first_loop)
            continue;
        for (hl_node_id loop = nesting->first_loop[outer.node]; loop != HL_NONE;
             loop = nesting->next_loop[loop])
            propose(tree, matching, (struct hl_member){ outer.profile, loop }, row,
                    nesting->first_loop[loop] == HL_NONE);
    }
    if (matching->all.count) {
        if (!hl_match_call_sites(matching))
            hl_match_loops(matching);
        add_matched_rows(tree, matching, row);
    }
    tree->rows.at[row].first_child = first_child;
    tree->rows.at[row].child_count = (uint32_t)tree->rows.count - first_child;
}

static void add_loops(struct hl_tree *tree, struct hl_matching *matching)
{
    size_t profiles = tree->study->profiles.count;
    struct hl_nesting *nestings = matching->nestings = HL_NEW(struct hl_nesting, profiles);
    for (size_t p = 0; p < profiles; p++)
        nestings[p] = nesting_of(hl_tree_profile(tree, p));
    for (hl_row_id row = 0; row < tree->rows.count; row++)
        add_loops_of(tree, matching, row);
    for (size_t p = 0; p < profiles; p++) {
        free(nestings[p].first_loop);
        free(nestings[p].next_loop);
        free(nestings[p].function);
    }
    free(nestings);
}

static uint32_t *runs_of_profiles(const struct hl_study *study)
{
    uint32_t *run_of = hl_alloc_indexes(study->profiles.count);
    for (uint32_t run = 0; run < study->runs.count; run++) {
        for (uint32_t i = 0; i < study->runs.at[run].profile_count; i++)
            run_of[study->runs.at[run].first_profile + i] = run;
    }
    return run_of;
}

static enum hl_metric common_amount(const struct hl_tree *tree)
{
    const struct hl_event *first = NULL;
    bool seconds = true, cpu_seconds = true, gpu_seconds = true, counts = true;
    for (size_t p = 0; p < tree->study->profiles.count; p++) {
        const struct hl_figures *figures = &tree->figures[p];
        if (!figures->event || figures->profile->unplaced)
            continue;
        first = first ? first : figures->event;
        seconds &= hl_figures_have(figures, HL_TIME);
        cpu_seconds &= hl_figures_have(figures, HL_CPU_TIME) &&
                       hl_known(hl_weigh(figures, figures->total, HL_CPU_TIME));
        /* The main event can be a part of that time, as HPCToolkit's kernels are. */
        const struct hl_event *of_gpu = hl_device_event(figures->profile, HL_EVENT_GPU);
        bool is_main = figures->event == hl_default_event(figures->profile);
        gpu_seconds &=
            of_gpu && (figures->event == of_gpu || (is_main && figures->event->on_device));
        counts &= hl_figures_have(figures, HL_COUNT) && figures->event->name == first->name &&
                  figures->event->unit == first->unit;
    }
    return seconds       ? HL_TIME
           : cpu_seconds ? HL_CPU_TIME
           : gpu_seconds ? HL_GPU_TIME
           : counts      ? HL_COUNT
                         : HL_COVERAGE;
}

static void make_figures(void *context, size_t p, void *result)
{
    struct hl_tree *tree = context;
    (void)result;
    hl_figures_make(&tree->figures[p], hl_tree_profile(tree, p), &tree->query);
}

static void add_rows(struct hl_tree *tree)
{
    struct hl_matching matching = { .tree = tree };
    size_t all = 0, most = 0;
    for (size_t p = 0; p < tree->study->profiles.count; p++) {
        const struct hl_figures *figures = &tree->figures[p];
        size_t nodes = figures->slots ? figures->slots : figures->profile->nodes.count;
        all += nodes;
        most = HL_MAX(most, nodes);
    }
    HL_RESERVE(&tree->rows, most + most / 4);
    HL_RESERVE(&tree->members, all);
    HL_RESERVE(&matching.all, tree->study->profiles.count > 1 ? all : 0);
    tree->identities = hl_identities_new(tree);
    add_functions(tree, &matching);
    add_loops(tree, &matching);
    hl_matching_free(&matching);
}

void hl_tree_build(struct hl_tree *tree, struct hl_study *study, const struct hl_query *query)
{
    size_t profiles = study->profiles.count;
    struct hl_tree next = { .study = study,
                            .names = &study->names,
                            .metrics = &study->metrics,
                            .query = *query,
                            .derived_from = hl_derivation_key(study, query),
                            .figures = HL_NEW(struct hl_figures, profiles),
                            .bindings = hl_bindings_new(study),
                            .setups = HL_NEW(struct hl_setup, profiles),
                            .heavy = HL_NEW(hl_row_list, profiles),
                            .row_of = HL_NEW(hl_row_id *, profiles),
                            .run_of = runs_of_profiles(study),
                            .on_devices = profiles > 0 };
    next.query.per_step = hl_compares_by_step(study);
    if (tree->derived_from == next.derived_from) {
        next.profiles = tree->profiles;
        next.derived = tree->derived;
        next.has_mpi_calls = tree->has_mpi_calls;
        tree->profiles = NULL;
        tree->derived = NULL;
    }
    hl_tree_free(tree);
    *tree = next;
    if (!tree->derived)
        hl_derive_profiles(tree);
    hl_run_batch(&(struct hl_batch){ profiles, .make = make_figures, .context = tree });
    for (uint32_t p = 0; p < profiles; p++) {
        const struct hl_profile *profile = hl_tree_profile(tree, p);
        tree->row_of[p] = hl_alloc_indexes(profile->nodes.count);
        tree->on_devices &= hl_is_of_devices(profile);
        if (profile->unplaced)
            HL_PUSH(&tree->unplaced, p);
    }
    tree->amount = common_amount(tree);
    add_rows(tree);
    tree->has_replaced_kernels = hl_kernels_were_replaced(tree);
}

void hl_tree_free(struct hl_tree *tree)
{
    hl_bindings_free(tree->bindings);
    for (size_t p = 0; tree->study && p < tree->study->profiles.count; p++) {
        hl_figures_free(&tree->figures[p]);
        hl_derived_free(tree->derived ? tree->derived[p] : NULL);
        free(tree->row_of[p]);
        HL_VEC_FREE(&tree->heavy[p]);
    }
    free(tree->profiles);
    free(tree->derived);
    free(tree->figures);
    free(tree->setups);
    free(tree->heavy);
    free(tree->row_of);
    free(tree->run_of);
    HL_VEC_FREE(&tree->unplaced);
    hl_identities_free(tree->identities);
    HL_VEC_FREE(&tree->rows);
    HL_VEC_FREE(&tree->members);
    *tree = (struct hl_tree){ 0 };
}
