#include "hotloop/analysis/origins.h"

#include "hotloop/analysis/stacks.h"
#include "hotloop/base/sort.h"

struct tally {
    hl_origin_list *origins;
    struct hl_map index;
    double whole;
};

static void add_origin(struct tally *tally, struct hl_calling_line line, double amount)
{
    uint32_t *at = hl_map_slot(&tally->index, hl_calling_line_key(line));
    if (*at == HL_NONE) {
        *at = (uint32_t)tally->origins->count;
        HL_PUSH(tally->origins, (struct hl_origin_line){ line, 0 });
    }
    tally->origins->at[*at].part += amount;
}

static void add_profile(struct tally *tally, const struct hl_tree *tree, struct hl_member function)
{
    const struct hl_profile *profile = hl_member_profile(tree, function);
    const struct hl_figures *figures = &tree->figures[function.profile];
    if (!figures->first_entrance || !hl_is_library_function(profile, function.node))
        return;
    bool may_be_users = hl_is_users_function(profile, function.node);
    struct hl_users_frames users = { .profile = profile,
                                     .library = hl_unknown_library_of(profile, function.node) };
    /* In the order of the frames, which so settles that of equal origins. */
    HL_VEC(struct hl_keyed) order = { 0 };
    for (uint32_t at = figures->first_entrance[function.node]; at != HL_NONE;
         at = figures->entrances.at[at].next) {
        hl_frame_id caller = figures->entrances.at[at].caller;
        if (caller != HL_NONE)
            __builtin_prefetch(&profile->frames.at[caller]);
        HL_PUSH(&order, (struct hl_keyed){ caller, at });
    }
    hl_sort_keyed(order.at, order.count);
    HL_EACH (const struct hl_keyed, next, &order) {
        struct hl_entrance entrance = figures->entrances.at[next->item];
        struct hl_calling_line line =
            hl_calling_line_of(profile, hl_users_frame(&users, entrance.caller));
        tally->whole += entrance.count;
        /* Where neither has lines, nothing tells which of the two is the user's. */
        if (entrance.count > 0 && (line.line || (line.function && !may_be_users)))
            add_origin(tally, line, entrance.count);
    }
    HL_VEC_FREE(&order);
    hl_users_frames_free(&users);
}

void hl_find_origins(const struct hl_tree *tree, hl_row_id function, uint32_t run,
                     hl_origin_list *out)
{
    const struct hl_run *repeats = &tree->study->runs.at[run];
    hl_origin_list found = { 0 };
    struct tally tally = { .origins = &found };
    /* A trace of a GPU has no lines for its calls. */
    bool has_lines = hl_run_has_stacks(tree, run) && !tree->on_devices;
    for (uint32_t i = 0; i < repeats->profile_count && has_lines; i++) {
        const struct hl_member *member;
        if (hl_row_members_in(tree, function, repeats->first_profile + i, &member))
            add_profile(&tally, tree, *member);
    }
    struct hl_keyed *order = HL_NEW(struct hl_keyed, found.count);
    for (uint32_t i = 0; i < found.count; i++) {
        found.at[i].part /= tally.whole;
        order[i] = (struct hl_keyed){ hl_sort_key(found.at[i].part, true), i };
    }
    hl_sort_keyed(order, found.count);
    out->count = 0;
    for (size_t i = 0; i < found.count; i++)
        HL_PUSH(out, found.at[order[i].item]);
    free(order);
    hl_map_free(&tally.index);
    HL_VEC_FREE(&found);
}
