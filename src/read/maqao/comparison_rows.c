/* A comparison page pairs functions by module and name, or not at all. Rows that never share a run
 * are one function if their source line says so, or their name in an executable. */
#include "read/maqao/comparison.h"

#include "hotloop/model/symbol.h"

struct merger {
    struct hl_comparison *comparison;
    size_t runs;
    bool *in_run;   /* for each row and run */
    uint32_t *into; /* for each row: an earlier one that it has joined, or HL_NONE */
};

static struct hl_node *node_of(const struct merger *merger, const struct hl_page_member *member)
{
    return &hl_comparison_profile(merger->comparison, member->run)->nodes.at[member->node];
}

static uint32_t final_row(const struct merger *merger, uint32_t row)
{
    while (merger->into[row] != HL_NONE)
        row = merger->into[row];
    return row;
}

static void merge_unless_they_meet(struct merger *merger, uint32_t a, uint32_t b)
{
    a = final_row(merger, a);
    b = final_row(merger, b);
    bool *kept = &merger->in_run[HL_MIN(a, b) * merger->runs];
    const bool *gone = &merger->in_run[HL_MAX(a, b) * merger->runs];
    bool meet = a == b;
    for (size_t run = 0; run < merger->runs; run++)
        meet |= kept[run] && gone[run];
    if (meet)
        return;
    for (size_t run = 0; run < merger->runs; run++)
        kept[run] |= gone[run];
    merger->into[HL_MAX(a, b)] = HL_MIN(a, b);
}

static bool is_parallel(const struct merger *merger, const struct hl_page_member *member)
{
    return hl_is_parallel_body(
        hl_name_str(merger->comparison->sheet->builder->names, node_of(merger, member)->name));
}

/* Merges the members, or only the OpenMP regions among them, if no run has two. */
static void merge_if_single(struct merger *merger, const struct hl_page_member *members,
                            size_t count, bool only_parallel)
{
    bool seen[HL_PAGE_MOST_RUNS] = { false };
    bool one_row = merger->comparison->groups->groups.at[members->group].rows == 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t run = members[i].run;
        if (only_parallel && !is_parallel(merger, &members[i]))
            continue;
        if (run == merger->runs ? !one_row : seen[run])
            return;
        if (run < merger->runs)
            seen[run] = true;
    }
    uint32_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (only_parallel && !is_parallel(merger, &members[i]))
            continue;
        uint32_t row = node_of(merger, &members[i])->pairing;
        first = first ? first : row;
        merge_unless_they_meet(merger, first, row);
    }
}

static void merge_by_source(struct merger *merger)
{
    const struct hl_comparison *comparison = merger->comparison;
    const struct hl_page_member *members = comparison->members.at;
    for (size_t first = 0, end = 0; first < comparison->members.count; first = end) {
        while (end < comparison->members.count && members[end].group == members[first].group)
            end++;
        if (comparison->groups->groups.at[members[first].group].file) {
            merge_if_single(merger, members + first, end - first, true);
            merge_if_single(merger, members + first, end - first, false);
        }
    }
}

/* Older pages keep apart the functions of executables that have different names. */
static void merge_by_name(struct merger *merger)
{
    struct hl_map rows = { 0 };
    for (size_t run = 0; run < merger->runs; run++) {
        const struct hl_profile *profile = merger->comparison->sheet->runs.at[run];
        HL_EACH (const struct hl_node, node, &profile->nodes) {
            if (node->file || node->module == HL_NONE ||
                !profile->modules.at[node->module].is_program)
                continue;
            uint32_t *row = hl_map_slot(&rows, node->name);
            if (*row == HL_NONE)
                *row = node->pairing;
            merge_unless_they_meet(merger, *row, node->pairing);
        }
    }
    hl_map_free(&rows);
}

static void renumber(const struct merger *merger, struct hl_profile *profile)
{
    HL_EACH (struct hl_node, node, &profile->nodes)
        node->pairing = final_row(merger, node->pairing);
}

void hl_comparison_merge_rows(struct hl_comparison *comparison)
{
    const struct hl_sheet *sheet = comparison->sheet;
    struct merger merger = { .comparison = comparison,
                             .runs = sheet->runs.count,
                             .in_run = HL_NEW(bool, (comparison->rows + 1) * sheet->runs.count),
                             .into = hl_alloc_indexes(comparison->rows + 1) };
    for (size_t run = 0; run < merger.runs; run++) {
        HL_EACH (const struct hl_node, node, &sheet->runs.at[run]->nodes)
            merger.in_run[node->pairing * merger.runs + run] = true;
    }
    merge_by_source(&merger);
    merge_by_name(&merger);
    for (size_t run = 0; run < merger.runs; run++)
        renumber(&merger, sheet->runs.at[run]);
    if (comparison->unplaced)
        renumber(&merger, comparison->unplaced);
    free(merger.in_run);
    free(merger.into);
}
