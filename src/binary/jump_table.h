/* The tables through which a `switch` jumps, on x86-64. */
#ifndef HOTLOOP_SRC_BINARY_JUMP_TABLE_H
#define HOTLOOP_SRC_BINARY_JUMP_TABLE_H

#include "binary/flow.h"

/* From one instruction to another. */
struct hl_jump {
    uint32_t from, to;
};

struct hl_jumps {
    struct hl_jump *at;
    size_t count, capacity;
};

/* Appends the ways that an indirect jump can go. Returns false if its table was not found. */
bool hl_read_jump_table(struct hl_jumps *jumps, const struct hl_flow_graph *graph,
                        const struct hl_elf *elf, uint32_t jump);

#endif
