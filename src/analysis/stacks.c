#include "hotloop/analysis/stacks.h"

#include "hotloop/analysis/site_costs.h"
#include "hotloop/model/callers.h"

bool hl_run_has_stacks(const struct hl_tree *tree, uint32_t run)
{
    const struct hl_run *own = &tree->study->runs.at[run];
    for (uint32_t i = 0; i < own->profile_count; i++) {
        const struct hl_event *event = tree->figures[own->first_profile + i].event;
        if (!event || !event->has_stacks)
            return false;
    }
    return true;
}

const char *hl_why_stacks_are_unread(const struct hl_tree *tree, uint32_t run)
{
    if (!hl_run_figures(tree, run)->profile->stacks_unread)
        return NULL;
    return "Call graphs in perf's listings are not read: open perf.data, or the output of `perf "
           "script`.";
}

bool hl_fail_without_stacks(const struct hl_tree *tree, uint32_t run, struct hl_error *err)
{
    const char *path = hl_name_text(tree->names, hl_run_figures(tree, run)->profile->path);
    const char *unread = hl_why_stacks_are_unread(tree, run);
    if (unread)
        return hl_fail(err, "%s: gives no call stacks. %s", path, unread);
    return hl_fail(err,
                   "%s: has no call stacks; record with `hotloop record` or "
                   "`perf record --call-graph dwarf --user-callchains`",
                   path);
}

/* A site's row, and the stack that its last cost ended in. Most of its costs have one caller. */
struct site {
    hl_row_id row;
    uint32_t caller, stack;
};

struct merger {
    struct hl_stacks *stacks;
    enum hl_metric amount;
    enum hl_recursion recursion;
    struct hl_index index;
    struct site *sites; /* of the profile being merged */
};

/* The first callee stays first. */
static inline uint32_t add_stack(struct hl_stacks *stacks, uint32_t caller, hl_row_id row)
{
    uint32_t id = (uint32_t)stacks->all.count;
    HL_PUSH(&stacks->all, (struct hl_stack){ row, caller, HL_NONE, HL_NONE, false, 0 });
    if (caller != HL_NONE) {
        uint32_t *link = &stacks->all.at[caller].first_callee;
        if (*link != HL_NONE)
            link = &stacks->all.at[*link].next_callee;
        stacks->all.at[id].next_callee = *link;
        *link = id;
    }
    hl_run_costs_add_path(&stacks->costs);
    return id;
}

/* Below one that has a callee. Most have just that, so only the later ones are indexed. */
static inline uint32_t find_stack(struct merger *merger, uint32_t caller, hl_row_id row)
{
    struct hl_stacks *stacks = merger->stacks;
    uint32_t id = stacks->all.at[caller].first_callee;
    if (stacks->all.at[id].row == row)
        return id;
    struct hl_probe probe = hl_index_probe(&merger->index, hl_hash(0, hl_pair(caller, row)));
    while (hl_index_next(&merger->index, &probe, &id)) {
        if (stacks->all.at[id].caller == caller && stacks->all.at[id].row == row)
            return id;
    }
    id = add_stack(stacks, caller, row);
    hl_index_add(&merger->index, probe, id);
    return id;
}

/* Code that has no row has no cost either, and is passed over. */
static inline uint32_t step_into(struct merger *merger, uint32_t caller, hl_site_id site)
{
    hl_row_id row = merger->sites[site].row;
    if (row == HL_NONE)
        return caller;
    struct hl_stack *above = &merger->stacks->all.at[caller];
    if (merger->recursion == HL_JOIN_RECURSION && above->row == row) {
        above->recursive = true;
        return caller;
    }
    return above->first_callee == HL_NONE ? add_stack(merger->stacks, caller, row)
                                          : find_stack(merger, caller, row);
}

/* Returns the stack of each frame that a cost lies under. Release them with free(). */
static uint32_t *merge_frames(struct merger *merger, const struct hl_figures *figures)
{
    const struct hl_frame *frames = figures->profile->frames.at;
    hl_frame_id count = (hl_frame_id)figures->profile->frames.count;
    uint32_t *stack_of = HL_NEW(uint32_t, count); /* until its turn, whether it needs one */
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        if (taken.cost->callers != HL_NONE)
            stack_of[taken.cost->callers] = true;
    }
    for (hl_frame_id id = count; id-- > 0;) {
        if (stack_of[id] && frames[id].caller != HL_NONE)
            stack_of[frames[id].caller] = true;
    }
    for (hl_frame_id id = 0; id < count; id++) {
        if (!stack_of[id])
            continue;
        hl_frame_id caller = frames[id].caller;
        stack_of[id] =
            step_into(merger, caller == HL_NONE ? HL_TOP_STACK : stack_of[caller], frames[id].site);
        if (frames[id].flags)
            merger->stacks->all.at[stack_of[id]].flags |= frames[id].flags;
    }
    return stack_of;
}

static void merge_profile(struct merger *merger, uint32_t run, uint32_t index)
{
    const struct hl_tree *tree = merger->stacks->tree;
    const struct hl_figures *figures = &tree->figures[index];
    const struct hl_profile *profile = figures->profile;
    /* Most frames make a stack, as do the ends of their paths. Growing would copy them often. */
    size_t likely =
        1 + profile->frames.count + HL_MIN(profile->frames.count, figures->event->costs.count);
    HL_RESERVE(&merger->stacks->all, likely);
    hl_run_costs_reserve(&merger->stacks->costs, likely);

    merger->sites = HL_NEW(struct site, profile->sites.count);
    for (hl_site_id site = 0; site < profile->sites.count; site++)
        merger->sites[site] =
            (struct site){ .row = tree->row_of[index][hl_function_at(profile, site)],
                           .caller = HL_NONE };

    uint32_t *stack_of = merge_frames(merger, figures);
    double repeats = tree->study->runs.at[run].profile_count;
    struct hl_weight unit = { 1, 1, 1 };
    double of_share = hl_weigh(figures, unit, HL_COVERAGE) / repeats;
    double of_amount = hl_weigh(figures, unit, merger->amount) / repeats;
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        struct site *site = &merger->sites[taken.cost->site];
        uint32_t caller =
            taken.cost->callers == HL_NONE ? HL_TOP_STACK : stack_of[taken.cost->callers];
        if (site->caller != caller)
            *site = (struct site){ site->row, caller, step_into(merger, caller, taken.cost->site) };
        hl_run_costs_charge(
            &merger->stacks->costs, site->stack, run,
            (struct hl_call_cost){ of_share * taken.weight.count,
                                   of_amount * hl_basis_of(taken.weight, merger->amount) });
    }
    free(stack_of);
    free(merger->sites);
}

void hl_stacks_make(struct hl_stacks *stacks, const struct hl_tree *tree, enum hl_metric amount,
                    enum hl_recursion recursion)
{
    struct merger merger = { .stacks = stacks, .amount = amount, .recursion = recursion };
    *stacks = (struct hl_stacks){ .tree = tree };
    hl_run_costs_init(&stacks->costs, tree->study->runs.count);
    add_stack(stacks, HL_NONE, HL_NONE);
    for (uint32_t run = 0; run < tree->study->runs.count; run++) {
        const struct hl_run *own = &tree->study->runs.at[run];
        uint32_t count = hl_run_has_stacks(tree, run) ? own->profile_count : 0;
        for (uint32_t i = 0; i < count; i++)
            merge_profile(&merger, run, own->first_profile + i);
    }
    hl_index_free(&merger.index);
}

void hl_stacks_free(struct hl_stacks *stacks)
{
    HL_VEC_FREE(&stacks->all);
    hl_run_costs_free(&stacks->costs);
}

void hl_stacks_add_callees(struct hl_stacks *stacks)
{
    for (uint32_t stack = (uint32_t)stacks->all.count - 1; stack > HL_TOP_STACK; stack--)
        hl_run_costs_charge_all(&stacks->costs, stacks->all.at[stack].caller, &stacks->costs,
                                stack);
}
