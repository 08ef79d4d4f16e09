/* What the comments above the listings say about the recording. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_PREAMBLE_H
#define HOTLOOP_SRC_READ_PERF_REPORT_PREAMBLE_H

#include "hotloop/model/builder.h"
#include "read/perf_report/listing.h"

/* All zeros says nothing. */
struct hl_perf_preamble {
    hl_name host, cpu, version, command_line;
    hl_name command, module, symbol;         /* filters with one value, whose columns perf drops */
    hl_name file_names[HL_PERF_MOST_SERIES]; /* of a diff */
    uint64_t lost_samples;
};

/* Whether a comment, without its "#", is the first line that `perf report` prints. */
bool hl_perf_starts_report(struct hl_str comment);

/* Takes in a comment, without its "#". Most say nothing of use. */
void hl_perf_preamble_read(struct hl_perf_preamble *preamble, struct hl_names *names,
                           struct hl_str comment);

/* Gives a profile its facts and notes. */
void hl_perf_preamble_apply(const struct hl_perf_preamble *preamble, struct hl_profile *profile);

#endif
