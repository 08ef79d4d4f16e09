/* What one series of a listing tells of the whole run, and so which of its figures can be given. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_TOTALS_H
#define HOTLOOP_SRC_READ_PERF_REPORT_TOTALS_H

#include "read/perf_report/listing.h"

struct hl_perf_totals {
    double count, samples; /* of the whole run, or unknown */
    double listed;         /* the sum of the rows, in % */
    double rounding;       /* how far that can be from the truth, in percentage points */
    bool by_period;        /* the rows' periods are exact parts of `count` */
    bool adds_up;          /* the rows leave no more than rounding explains */
    bool has_every_row;    /* so that rows can be counted */
};

struct hl_perf_totals hl_perf_totals_of(const struct hl_perf_listing *listing, size_t series);

/* `perf diff -b` drops the rows that a file lacks and scales the baseline back to 100%, but leaves
 * the deltas as they were. It shows in deltas that do not cancel, though no row seems missing. */
bool hl_perf_diff_is_skewed(const struct hl_perf_listing *listing);

#endif
