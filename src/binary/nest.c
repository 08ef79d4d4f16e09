/* A loop is a strongly connected component. Its inner loops are the components that remain once the
 * edges to its entries are cut. Loops by dominators would miss those with two entries, which gcc
 * makes at -O3. */
#include "binary/nest.h"

enum { DEEPEST = 64 };

/* A block's state in Tarjan's search for components. */
struct visit {
    uint32_t number; /* in order of arrival, from 1; 0 before that */
    uint32_t lowest; /* the lowest number that it leads back to */
    uint32_t edge;   /* the next one to follow */
    uint32_t from;   /* the block that the search came from */
    bool is_open;    /* not yet in a component */
    bool is_entry;   /* of the loop being searched or of an outer one: edges to it are cut */
};

struct work {
    struct hl_nest *nest;
    const struct hl_flow_graph *graph;
    struct visit *visits;
    uint32_t *open, *sorted; /* a stack of blocks; the new order of the part being searched */
    uint32_t open_count, sorted_end, arrivals;
    uint32_t parent; /* the loop being searched, or HL_NONE */
};

static bool leads_to_itself(const struct hl_flow_graph *graph, uint32_t id)
{
    const struct hl_block *block = &graph->blocks.at[id];
    for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++) {
        if (graph->edges.at[edge] == id)
            return true;
    }
    return false;
}

/* A block that repeats by itself is a loop even if an outer loop is entered there. */
static void close_component(struct work *work, uint32_t root)
{
    struct hl_nest *nest = work->nest;
    struct hl_machine_loop loop = {
        .parent = work->parent, .first = work->sorted_end, .entry = HL_NONE, .is_innermost = true
    };
    for (uint32_t block = HL_NONE; block != root;) {
        block = work->open[--work->open_count];
        work->visits[block].is_open = false;
        work->sorted[work->sorted_end++] = block;
    }
    loop.end = work->sorted_end;
    if (loop.end - loop.first == 1 && !leads_to_itself(work->graph, root))
        return;
    if (work->parent != HL_NONE) {
        nest->loops.at[work->parent].is_innermost = false;
        loop.depth = nest->loops.at[work->parent].depth + 1;
    }
    HL_PUSH(&nest->loops, loop);
}

static void arrive(struct work *work, uint32_t block, uint32_t from)
{
    struct visit *visit = &work->visits[block];
    visit->number = visit->lowest = ++work->arrivals;
    visit->edge = work->graph->blocks.at[block].first_edge;
    visit->from = from;
    visit->is_open = true;
    work->open[work->open_count++] = block;
}

/* Without recursion, as a path can run through any number of blocks. */
static void search_from(struct work *work, uint32_t block)
{
    arrive(work, block, HL_NONE);
    while (block != HL_NONE) {
        struct visit *visit = &work->visits[block];
        if (visit->edge == work->graph->blocks.at[block].end_edge) {
            if (visit->lowest == visit->number)
                close_component(work, block);
            block = visit->from;
            if (block != HL_NONE)
                work->visits[block].lowest = HL_MIN(work->visits[block].lowest, visit->lowest);
            continue;
        }
        uint32_t next = work->graph->edges.at[visit->edge++];
        if (work->nest->loop_of[next] != work->parent || work->visits[next].is_entry)
            continue;
        if (!work->visits[next].number) {
            arrive(work, next, block);
            block = next;
        } else if (work->visits[next].is_open) {
            visit->lowest = HL_MIN(visit->lowest, work->visits[next].number);
        }
    }
}

static void mark_entry(struct work *work, uint32_t block)
{
    struct hl_machine_loop *loop = &work->nest->loops.at[work->nest->loop_of[block]];
    work->visits[block].is_entry = true;
    loop->entry = HL_MIN(loop->entry, block);
}

/* Marks the entries of the loops from `first_new` on, which lie among the blocks from `first` up to
 * `end`. Padding and the ways back from cold code or from a handler enter nothing. */
static void find_entries(struct work *work, uint32_t first_new, uint32_t first, uint32_t end)
{
    const struct hl_nest *nest = work->nest;
    for (uint32_t at = first; at < end; at++) {
        const struct hl_block *block = &work->graph->blocks.at[nest->order[at]];
        for (uint32_t edge = block->first_edge; block->reachable && edge < block->end_edge;
             edge++) {
            uint32_t next = work->graph->edges.at[edge], loop = nest->loop_of[next];
            if (loop != HL_NONE && loop >= first_new && loop != nest->loop_of[nest->order[at]])
                mark_entry(work, next);
        }
    }
    if (nest->loop_of[0] != HL_NONE && nest->loop_of[0] >= first_new)
        mark_entry(work, 0);
    /* Failing that, a loop is entered where the search met it, which is its last block. */
    for (size_t loop = first_new; loop < nest->loops.count; loop++) {
        if (nest->loops.at[loop].entry == HL_NONE)
            mark_entry(work, nest->order[nest->loops.at[loop].end - 1]);
    }
}

static void find_loops_in(struct work *work, uint32_t parent, uint32_t first, uint32_t end)
{
    struct hl_nest *nest = work->nest;
    uint32_t first_new = (uint32_t)nest->loops.count;
    work->parent = parent;
    work->sorted_end = first;
    for (uint32_t at = first; at < end; at++)
        work->visits[nest->order[at]].number = 0;
    for (uint32_t at = first; at < end; at++) {
        if (!work->visits[nest->order[at]].number)
            search_from(work, nest->order[at]);
    }
    for (uint32_t at = first; at < end; at++) {
        nest->order[at] = work->sorted[at];
        nest->position[nest->order[at]] = at;
    }
    for (uint32_t loop = first_new; loop < nest->loops.count; loop++) {
        for (uint32_t at = nest->loops.at[loop].first; at < nest->loops.at[loop].end; at++)
            nest->loop_of[nest->order[at]] = loop;
    }
    if (nest->loops.count > first_new)
        find_entries(work, first_new, first, end);
}

void hl_nest_build(struct hl_nest *nest, const struct hl_flow_graph *graph)
{
    uint32_t count = (uint32_t)graph->blocks.count;
    struct work work = { .nest = nest,
                         .graph = graph,
                         .visits = HL_NEW(struct visit, count),
                         .open = HL_NEW(uint32_t, count),
                         .sorted = HL_NEW(uint32_t, count) };
    nest->order = HL_NEW(uint32_t, count);
    nest->position = HL_NEW(uint32_t, count);
    nest->loop_of = hl_alloc_indexes(count);
    for (uint32_t block = 0; block < count; block++)
        nest->order[block] = block;
    find_loops_in(&work, HL_NONE, 0, count);
    for (uint32_t id = 0; id < nest->loops.count; id++) {
        struct hl_machine_loop loop = nest->loops.at[id];
        if (loop.end - loop.first > 1 && loop.depth + 1 < DEEPEST)
            find_loops_in(&work, id, loop.first, loop.end);
    }
    free(work.visits);
    free(work.open);
    free(work.sorted);
}

void hl_nest_free(struct hl_nest *nest)
{
    HL_VEC_FREE(&nest->loops);
    free(nest->order);
    free(nest->position);
    free(nest->loop_of);
    *nest = (struct hl_nest){ 0 };
}
