/* The loops of a control flow graph, as the machine runs them. */
#ifndef HOTLOOP_SRC_BINARY_NEST_H
#define HOTLOOP_SRC_BINARY_NEST_H

#include "binary/flow.h"

struct hl_machine_loop {
    uint32_t parent;     /* an earlier loop, or HL_NONE */
    uint32_t first, end; /* its blocks in the nest's `order`, with those of its inner loops */
    uint32_t entry;      /* the block that it is entered at; of several, the first */
    uint32_t depth;      /* 0 at the top */
    bool is_innermost;
};

/* All zeros is empty. */
struct hl_nest {
    HL_VEC(struct hl_machine_loop) loops;
    uint32_t *order;    /* all blocks, with those of each loop side by side */
    uint32_t *position; /* of each block in `order` */
    uint32_t *loop_of;  /* each block: the innermost, or HL_NONE */
};

/* Finds loops with several entries too. Those more than 64 deep count as part of the outer ones. */
void hl_nest_build(struct hl_nest *nest, const struct hl_flow_graph *graph);
void hl_nest_free(struct hl_nest *nest);

static inline bool hl_loop_holds(const struct hl_nest *nest, uint32_t loop, uint32_t block)
{
    return nest->position[block] >= nest->loops.at[loop].first &&
           nest->position[block] < nest->loops.at[loop].end;
}

#endif
