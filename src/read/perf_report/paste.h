/* Undoes what terminals, mail and the clipboard do to the lines of a listing. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_PASTE_H
#define HOTLOOP_SRC_READ_PERF_REPORT_PASTE_H

#include "hotloop/base/str.h"

/* The line without colours, scroll bar, mail quoting and padding at its end. It keeps its indent,
 * and may lie in `scratch`. */
struct hl_str hl_perf_clean_line(struct hl_str line, struct hl_buf *scratch);

/* The columns of the screen that a line was copied from, if it ends in the scroll bar; else 0. */
size_t hl_perf_screen_width(struct hl_str line);

/* Takes one line of the listing off a clean line. Where a paste lost line ends there are several.
 */
bool hl_perf_next_unjoined(struct hl_str *rest, struct hl_str *line);

#endif
