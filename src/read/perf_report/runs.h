/* Sorts the listings of one input into runs. Listings of different events are one run; an event
 * that comes again starts the next; a diff has a run for each of its files. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_RUNS_H
#define HOTLOOP_SRC_READ_PERF_REPORT_RUNS_H

#include "read/perf_report/preamble.h"

/* Set `builder`, and leave the rest zero. */
struct hl_perf_runs {
    struct hl_builder *builder;
    struct hl_perf_run {
        struct hl_profile *profile;
        struct hl_map namesakes;
    } open[HL_PERF_MOST_SERIES]; /* one, or the files of a diff */
    size_t open_count;
    HL_VEC(double) samples; /* of each of their events, roughly */
};

/* The listing must have rows. */
void hl_perf_runs_add(struct hl_perf_runs *runs, const struct hl_perf_listing *listing,
                      const struct hl_perf_preamble *preamble);

/* Completes the profiles, and releases what `runs` holds. */
void hl_perf_runs_finish(struct hl_perf_runs *runs);

#endif
