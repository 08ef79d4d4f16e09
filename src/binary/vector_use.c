#include "binary/vector_use.h"

/* A sample falls on some instruction near the one that took the time. So it counts only as a sign
 * of how often its whole block ran: the block's cost for each of its instructions. */
struct hl_vector_use hl_vector_use_of(const struct hl_flow_graph *graph, const struct hl_nest *nest,
                                      uint32_t loop, const double *block_costs)
{
    struct hl_vector_use use = { 0 };
    double packed = 0, scalar = 0;
    bool uses_vectors = false;
    for (uint32_t at = nest->loops.at[loop].first; at < nest->loops.at[loop].end; at++) {
        uint32_t id = nest->order[at];
        if (nest->loop_of[id] != loop)
            continue;
        const struct hl_block *block = &graph->blocks.at[id];
        double runs = block_costs[id] / (block->last - block->first + 1);
        use.cost += block_costs[id];
        for (uint32_t i = block->first; i <= block->last; i++) {
            const struct hl_instruction *instruction = &graph->instructions.at[i];
            uses_vectors |= instruction->uses_vectors;
            packed += instruction->arithmetic == HL_PACKED ? runs : 0;
            scalar += instruction->arithmetic == HL_SCALAR ? runs : 0;
            use.bits = HL_MAX(use.bits, runs > 0 ? instruction->bits : 0U);
        }
    }
    if (packed + scalar > 0) {
        use.packed_cost = use.cost * (packed / (packed + scalar));
        return use;
    }
    /* An innermost loop on plain integers is scalar. One that only moves vectors is neither. */
    return nest->loops.at[loop].is_innermost && !uses_vectors ? use : (struct hl_vector_use){ 0 };
}
