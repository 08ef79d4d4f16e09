/* The cycles of a call graph. */
#ifndef HOTLOOP_SRC_READ_CALLGRIND_CYCLES_H
#define HOTLOOP_SRC_READ_CALLGRIND_CYCLES_H

#include "hotloop/base/table.h"

/* Each edge is an hl_pair of caller and callee. Returns, for each node, a number that it shares
 * with those that it both reaches and is reached by; HL_NONE if there are no others. Free it. */
uint32_t *hl_find_cycles(size_t node_count, const uint64_t *edges, size_t edge_count);

#endif
