/* hotloop annotate: the cost of a function's lines and instructions. */
#ifndef HOTLOOP_REPORT_ANNOTATE_H
#define HOTLOOP_REPORT_ANNOTATE_H

#include "hotloop/report/format.h"
#include "hotloop/report/report.h"

/* For each function of that name, in any format but folded. It fetches their code, which can make
 * the view's earlier items invalid. It fails before it writes anything. */
bool hl_report_annotations(struct hl_view *view, const char *function, enum hl_format format,
                           const struct hl_output *output, struct hl_error *err);

#endif
