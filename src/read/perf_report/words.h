/* The small parts of perf's listings: gaps, shares, and the marks before symbols. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_WORDS_H
#define HOTLOOP_SRC_READ_PERF_REPORT_WORDS_H

#include "hotloop/base/number.h"

/* "[.]" before a symbol of user code, "[k]" before one of the kernel. */
enum { HL_PERF_MARK_LENGTH = 3 };

/* Whether the text starts with what sets cells apart: a tab, or two spaces. */
static inline bool hl_perf_at_gap(struct hl_str text)
{
    return text.length && (text.at[0] == '\t' ||
                           (hl_is_space(text.at[0]) && text.length > 1 && hl_is_space(text.at[1])));
}

/* Whether the line starts with "#". Either way, `text` is the line from its first word after it. */
bool hl_perf_is_comment(struct hl_str line, struct hl_str *text);

/* Takes the text up to the next gap off `rest`. It is empty only if `rest` is blank. */
struct hl_str hl_perf_take_cell(struct hl_str *rest);

/* Takes "12.50%", "12,50 %" or "-0.25%" off `rest`, if that comes next. */
bool hl_perf_take_share(struct hl_str *rest, double *percent);

/* Whether a sign comes next, joined to a figure, as in a delta of `perf diff`. */
bool hl_perf_at_sign(struct hl_str text);

/* The line from its first word on, without the "+" or "-" by which the screen shows a fold. */
struct hl_str hl_perf_skip_fold(struct hl_str line);

/* Offsets, or HL_NOT_FOUND: of the first mark, and of the cell that holds it. `perf report -v`
 * starts that cell with an address and a letter. */
size_t hl_perf_find_mark(struct hl_str text);
size_t hl_perf_find_symbol_cell(struct hl_str text);

/* "4711:solver", or "solver: 4711" as old versions have it. */
bool hl_perf_parse_thread(struct hl_str cell, uint32_t *tid, struct hl_str *command);

/* "grid.c:40". Fails on what perf prints for want of a line: "??:0", "solve+12". */
bool hl_perf_parse_line(struct hl_str cell, struct hl_str *file, uint32_t *line);

#endif
