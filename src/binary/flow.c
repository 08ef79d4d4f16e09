#include "binary/flow.h"

#include "binary/jump_table.h"
#include "hotloop/base/sort.h"

/* What is known of an instruction before there are blocks. */
enum mark { IS_TARGET = 1, ENDS_BLOCK = 2, DOES_NOT_GO_ON = 4 };

struct work {
    struct hl_flow_graph *graph;
    struct hl_binary *binary;
    uint8_t *marks;
    struct hl_jumps jumps;
    HL_VEC(uint32_t) blind; /* indirect jumps whose targets are unknown */
};

/* Only a pop or its like comes right before a jump that is really a call to another function. */
static bool leaves_function(const struct hl_flow_graph *graph, uint32_t jump)
{
    const struct hl_instruction *all = graph->instructions.at;
    if (graph->architecture != HL_X86_64 || !jump || all[jump - 1].length > 2)
        return false;
    uint8_t last_byte = (uint8_t)graph->bytes.at[all[jump].address - all[0].address - 1];
    return last_byte >= 0x58 && last_byte <= 0x5f;
}

static void add_direct_jump(struct work *work, uint32_t from)
{
    const struct hl_instructions *all = &work->graph->instructions;
    uint32_t to = hl_instruction_at(all, all->at[from].target);
    if (to != HL_NONE)
        HL_PUSH(&work->jumps, (struct hl_jump){ from, to });
}

static uint8_t follow(struct work *work, uint32_t index)
{
    const struct hl_instruction *instruction = &work->graph->instructions.at[index];
    switch (instruction->flow) {
    case HL_BRANCH:
        add_direct_jump(work, index);
        return ENDS_BLOCK;
    case HL_JUMP:
        add_direct_jump(work, index);
        return ENDS_BLOCK | DOES_NOT_GO_ON;
    case HL_INDIRECT_JUMP:
        if (!leaves_function(work->graph, index) &&
            !hl_read_jump_table(&work->jumps, work->graph, &work->binary->elf, index))
            HL_PUSH(&work->blind, index);
        return ENDS_BLOCK | DOES_NOT_GO_ON;
    case HL_CALL:
        if (!instruction->target || hl_binary_returns(work->binary, instruction->target))
            return 0;
        return ENDS_BLOCK | DOES_NOT_GO_ON;
    case HL_STOP:
        return ENDS_BLOCK | DOES_NOT_GO_ON;
    default:
        return 0;
    }
}

/* Code that nothing leads to is taken for a target of the last jump before it whose targets are
 * unknown, or else of the first. Linking it to all of them would make up loops. */
static void adopt_orphans(struct work *work)
{
    const struct hl_instructions *all = &work->graph->instructions;
    size_t nearest = 0;
    bool is_led_to = true;
    for (uint32_t i = 0; work->blind.count && i < all->count; i++) {
        if (nearest + 1 < work->blind.count && work->blind.at[nearest + 1] < i)
            nearest++;
        is_led_to |= work->marks[i] & IS_TARGET;
        if (!is_led_to && all->at[i].flow != HL_PADDING) {
            HL_PUSH(&work->jumps, (struct hl_jump){ work->blind.at[nearest], i });
            work->marks[i] |= IS_TARGET;
            is_led_to = true;
        }
        is_led_to &= !(work->marks[i] & DOES_NOT_GO_ON);
    }
}

static void make_blocks(struct work *work)
{
    struct hl_flow_graph *graph = work->graph;
    graph->block_of = HL_NEW(uint32_t, graph->instructions.count);
    for (uint32_t i = 0; i < graph->instructions.count; i++) {
        if (i == 0 || work->marks[i] & IS_TARGET || work->marks[i - 1] & ENDS_BLOCK)
            HL_PUSH(&graph->blocks, (struct hl_block){ .first = i });
        HL_LAST(&graph->blocks).last = i;
        graph->block_of[i] = (uint32_t)graph->blocks.count - 1;
    }
}

static void make_edges(struct work *work)
{
    struct hl_flow_graph *graph = work->graph;
    size_t count = work->jumps.count, next = 0;
    struct hl_keyed *jumps = HL_NEW(struct hl_keyed, count);
    for (size_t i = 0; i < count; i++)
        jumps[i] = (struct hl_keyed){ work->jumps.at[i].from, work->jumps.at[i].to };
    if (work->blind.count) /* the others were found in order */
        hl_sort_keyed(jumps, count);
    for (uint32_t id = 0; id < graph->blocks.count; id++) {
        struct hl_block *block = &graph->blocks.at[id];
        block->first_edge = (uint32_t)graph->edges.count;
        if (!(work->marks[block->last] & DOES_NOT_GO_ON) && id + 1 < graph->blocks.count)
            HL_PUSH(&graph->edges, id + 1);
        for (; next < count && jumps[next].key == block->last; next++)
            HL_PUSH(&graph->edges, graph->block_of[jumps[next].item]);
        block->end_edge = (uint32_t)graph->edges.count;
    }
    free(jumps);
}

static void mark_reachable(struct hl_flow_graph *graph)
{
    uint32_t *pending = HL_NEW(uint32_t, graph->blocks.count);
    size_t count = 1;
    graph->blocks.at[0].reachable = true;
    while (count) {
        const struct hl_block *block = &graph->blocks.at[pending[--count]];
        for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++) {
            struct hl_block *next = &graph->blocks.at[graph->edges.at[edge]];
            if (!next->reachable)
                pending[count++] = graph->edges.at[edge];
            next->reachable = true;
        }
    }
    free(pending);
}

bool hl_flow_graph_build(struct hl_flow_graph *graph, struct hl_binary *binary,
                         const struct hl_symbol *function)
{
    if (!hl_binary_code(binary, function, &graph->architecture, &graph->bytes) ||
        !hl_decode_all(&graph->instructions, graph->architecture, graph->bytes, function->start) ||
        !graph->instructions.count)
        return false;
    struct work work = { graph, binary, .marks = HL_NEW(uint8_t, graph->instructions.count) };
    for (uint32_t i = 0; i < graph->instructions.count; i++)
        work.marks[i] = follow(&work, i);
    HL_EACH (const struct hl_jump, jump, &work.jumps)
        work.marks[jump->to] |= IS_TARGET;
    adopt_orphans(&work);
    make_blocks(&work);
    make_edges(&work);
    mark_reachable(graph);
    free(work.marks);
    HL_VEC_FREE(&work.jumps);
    HL_VEC_FREE(&work.blind);
    return true;
}

void hl_flow_graph_free(struct hl_flow_graph *graph)
{
    HL_VEC_FREE(&graph->instructions);
    HL_VEC_FREE(&graph->blocks);
    HL_VEC_FREE(&graph->edges);
    free(graph->block_of);
    graph->block_of = NULL;
}
