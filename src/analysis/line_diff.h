/* Which lines of two texts are the same lines. */
#ifndef HOTLOOP_SRC_ANALYSIS_LINE_DIFF_H
#define HOTLOOP_SRC_ANALYSIS_LINE_DIFF_H

#include "hotloop/analysis/source_file.h"

/* For each line of `from`, by its number, that of its counterpart in `to`, or 0. Indentation does
 * not count, and a line that has moved is still found. Free the result. */
uint32_t *hl_pair_lines(const struct hl_source_file *from, const struct hl_source_file *to);

#endif
