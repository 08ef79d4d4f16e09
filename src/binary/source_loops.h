/* The loops of a function's source, each with the copies that the compiler made of it. */
#ifndef HOTLOOP_SRC_BINARY_SOURCE_LOOPS_H
#define HOTLOOP_SRC_BINARY_SOURCE_LOOPS_H

#include "binary/nest.h"
#include "binary/source_map.h"

/* The lines of a loop, in the function or in the inlined code that holds it. */
struct hl_loop_lines {
    struct hl_place first; /* its line is 0 if it is unknown */
    uint32_t last;
    uint32_t exit; /* the first line too, unless the loop is left at its foot, as with do-while */
};

struct hl_source_loop {
    uint32_t parent; /* an earlier one, or HL_NONE */
    struct hl_loop_lines lines;
    uint32_t first_copy, copy_count; /* in `copies` */
};

/* Set the first four fields; the rest start as zeros. */
struct hl_function_loops {
    struct hl_binary *binary;
    struct hl_source_map *map;
    struct hl_place directive; /* of an OpenMP body; else its line is 0 */
    bool hides_shared_loops;   /* gcc gives no instruction the line of a loop that threads share */

    struct hl_flow_graph graph;
    struct hl_nest nest;
    HL_VEC(struct hl_source_loop) loops;
    HL_VEC(uint32_t) copies; /* machine loops */
    /* For each machine loop, the copy that its own blocks count for: itself, unless it only fetches
     * chunks of an OpenMP loop. Can be HL_NONE. */
    uint32_t *counts_for;
};

/* Returns false if there are none. Free them either way. */
bool hl_find_loops(struct hl_function_loops *found, const struct hl_symbol *function);
void hl_function_loops_free(struct hl_function_loops *found);

/* The innermost copy that holds a block, or HL_NONE. */
static inline uint32_t hl_copy_of_block(const struct hl_function_loops *found, uint32_t block)
{
    uint32_t loop = found->nest.loop_of[block];
    return loop == HL_NONE ? HL_NONE : found->counts_for[loop];
}

#endif
