/* The lines above a listing that say what it counts. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_HEADING_H
#define HOTLOOP_SRC_READ_PERF_REPORT_HEADING_H

#include "hotloop/base/number.h"

struct hl_perf_heading {
    struct hl_str events;          /* one name, or those of a group with ", " between them */
    struct hl_str command, module; /* that the screen is zoomed into; their columns are gone */
    double samples, count;         /* of all its events together, or unknown */
    bool samples_are_exact;
    bool ends_in_count; /* which a narrow screen may have cut short */
    bool is_live;       /* a refresh of `perf top`, whose counts fade with time */
};

/* Reads the line with which a listing starts. This and the next take the text after any "#". */
bool hl_perf_read_heading(struct hl_str text, struct hl_perf_heading *heading);

/* Reads "Event count (approx.): N", which `--stdio` puts on a line of its own. */
bool hl_perf_read_event_count(struct hl_str text, double *count);

/* Takes one name off a heading's `events`. */
bool hl_perf_next_event(struct hl_str *events, struct hl_str *name);

#endif
