/* A comparison of loops lists the innermost ones by source line, and names no function. A loop goes
 * to the one function of its run whose source ranges hold it. With no functions at hand, a stand-in
 * holds each group. */
#include "read/maqao/comparison.h"

#include "read/maqao/ranges.h"
#include "read/maqao/totals.h"

/* A source range of a function. Those of one run and file form a chain. */
struct reach {
    uint32_t first, last;
    hl_node_id function;
    uint32_t next;
};

struct reaches {
    HL_VEC(struct reach) all;
    struct hl_map chains; /* by run and base name */
};

static void index_functions(struct reaches *reaches, const struct hl_comparison *comparison)
{
    struct hl_names *names = comparison->sheet->builder->names;
    HL_EACH (const struct hl_page_member, member, &comparison->members) {
        struct hl_str ranges = hl_page_groups_ranges(
            comparison->groups, names, &comparison->groups->groups.at[member->group], member->run);
        for (struct hl_maqao_range range = { 0 }; hl_maqao_next_range(&ranges, &range);) {
            hl_name file = hl_intern(names, hl_str_base_name(range.file));
            uint32_t *chain = hl_map_slot(&reaches->chains, hl_pair(member->run, file));
            HL_PUSH(&reaches->all, (struct reach){ range.first, range.last, member->node, *chain });
            *chain = (uint32_t)reaches->all.count - 1;
        }
    }
}

/* The only function that holds the loop's line and costs at least as much; else HL_NONE. */
static hl_node_id find_holder(const struct reaches *reaches, const struct hl_profile *profile,
                              const struct hl_page_group *group, const struct hl_page_block *block)
{
    hl_node_id holder = HL_NONE;
    uint32_t at = hl_map_get(&reaches->chains, hl_pair(block->run, group->file));
    for (; at < reaches->all.count; at = reaches->all.at[at].next) {
        const struct reach *reach = &reaches->all.at[at];
        double room = hl_page_stated(profile, reach->function, HL_COVERAGE) + 2 * HL_PAGE_ROUNDING;
        if (group->line < reach->first || group->line > reach->last ||
            block->figures[HL_COVERAGE] > room)
            continue;
        if (holder != HL_NONE && holder != reach->function)
            return HL_NONE;
        holder = reach->function;
    }
    return holder;
}

static hl_node_id find_stand_in(struct hl_profile *profile, const struct hl_page_group *group,
                                uint32_t pairing)
{
    struct hl_node function = hl_function_node(HL_NONE, 0);
    function.flags = HL_UNNAMED;
    function.file = group->file;
    function.line = group->line;
    function.pairing = pairing;
    bool begun = profile->nodes.count && HL_LAST(&profile->nodes).kind == HL_LOOP &&
                 profile->nodes.at[HL_LAST(&profile->nodes).parent].pairing == pairing;
    return begun ? HL_LAST(&profile->nodes).parent : hl_add_node(profile, function);
}

static void add_group(struct hl_comparison *comparison, const struct reaches *reaches,
                      const struct hl_page_group *group)
{
    uint32_t stand_ins = ++comparison->rows;
    for (size_t at = group->first; at < group->end; at++) {
        const struct hl_page_block *block = &comparison->groups->blocks.at[at];
        struct hl_profile *profile = hl_comparison_profile(comparison, block->run);
        hl_node_id function = find_holder(reaches, profile, group, block);
        if (function == HL_NONE && comparison->members.count) {
            /* Its cost is in one of the functions already, and must not count twice. */
            hl_add_note(comparison->sheet->runs.at[0],
                        "Loops are left out where their source lines do not tell their function. "
                        "Open loops.html alone to see them all.");
            continue;
        }
        if (function == HL_NONE)
            function = find_stand_in(profile, group, stand_ins);
        struct hl_node loop = hl_loop_node(profile, function);
        loop.flags = HL_PARENT_UNKNOWN;
        hl_comparison_add_block(comparison, group, block, loop);
    }
}

void hl_comparison_add_loops(struct hl_comparison *comparison)
{
    struct reaches reaches = { 0 };
    index_functions(&reaches, comparison);
    HL_EACH (const struct hl_page_group, group, &comparison->groups->groups) {
        if (group->of_loops)
            add_group(comparison, &reaches, group);
    }
    if (comparison->unplaced)
        hl_page_sum_loops(comparison->unplaced);
    HL_VEC_FREE(&reaches.all);
    hl_map_free(&reaches.chains);
}
