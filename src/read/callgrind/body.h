/* The body of a callgrind file: lines that name code, and lines of cost. */
#ifndef HOTLOOP_SRC_READ_CALLGRIND_BODY_H
#define HOTLOOP_SRC_READ_CALLGRIND_BODY_H

#include "read/callgrind/graph.h"

enum { HL_CALLGRIND_MOST_EVENTS = 64 };

/* What a part's header says of its body. */
struct hl_callgrind_layout {
    size_t positions;   /* fields before the costs */
    size_t line_field;  /* which of them is the line; HL_NOT_FOUND if none is */
    bool is_cachegrind; /* which lists a function anew under each file that was inlined into it */
};

struct hl_callgrind_body;

/* One for each file, since its names are numbered. The graph must have begun. */
struct hl_callgrind_body *hl_callgrind_body_new(struct hl_call_graph *graph,
                                                const struct hl_callgrind_layout *layout);
void hl_callgrind_body_free(struct hl_callgrind_body *body);

/* "fn=(12) solve", or any other line with an equals sign. Each returns false if it is malformed. */
bool hl_callgrind_take_setting(struct hl_callgrind_body *body, struct hl_str key,
                               struct hl_str value);
bool hl_callgrind_take_costs(struct hl_callgrind_body *body, struct hl_str line);

/* Charges the costs since the last call to a thread, and adds them to the events' totals. Returns
 * their sum under the first event. */
double hl_callgrind_end_part(struct hl_callgrind_body *body, hl_thread_id thread);

#endif
