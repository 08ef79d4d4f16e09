/* Reports that look closer than the tree: by thread, by call path, and as folded stacks. Each fails
 * before it writes anything if the input cannot give it. */
#ifndef HOTLOOP_REPORT_CLOSER_H
#define HOTLOOP_REPORT_CLOSER_H

#include "hotloop/analysis/workers.h"
#include "hotloop/report/format.h"
#include "hotloop/report/report.h"

/* With a filter, the functions that pass it get a column. Any format but folded. */
bool hl_report_workers(struct hl_view *view, enum hl_level level, enum hl_format format,
                       const struct hl_output *output, struct hl_error *err);

/* The callers and callees of each function of that name. Any format but folded. */
bool hl_report_calls(struct hl_view *view, const char *function, enum hl_format format,
                     const struct hl_output *output, struct hl_error *err);

/* Lines of "main;solve;step 120", with a second figure if there are two runs. */
bool hl_report_folded(struct hl_view *view, const struct hl_output *output, struct hl_error *err);

#endif
