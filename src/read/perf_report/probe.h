/* Tells perf's listings from other text. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_PROBE_H
#define HOTLOOP_SRC_READ_PERF_REPORT_PROBE_H

#include "read/source.h"

bool hl_perf_report_probe(const struct hl_source *source);

/* Whether a clean line is surely a row, whatever the layout: it has a share, and later a mark. */
bool hl_perf_is_surely_row(struct hl_str line);

#endif
