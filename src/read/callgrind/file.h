/* Files of callgrind, of cachegrind and of the many tools that write their format. */
#ifndef HOTLOOP_SRC_READ_CALLGRIND_FILE_H
#define HOTLOOP_SRC_READ_CALLGRIND_FILE_H

#include "read/callgrind/graph.h"
#include "read/source.h"

/* Which part of which run a file holds. A field is HL_NONE if the header lacks it. */
struct hl_callgrind_part {
    uint32_t pid, dump, thread;
};

/* Whether the file is of this format. If so, `part` is the first that it holds. */
bool hl_callgrind_probe(const struct hl_source *source, struct hl_callgrind_part *part);

/* Adds a file to a run. For the first, the graph is all zeros but for its profile. */
bool hl_callgrind_add_file(struct hl_call_graph *graph, struct hl_source *source,
                           struct hl_error *err);

#endif
