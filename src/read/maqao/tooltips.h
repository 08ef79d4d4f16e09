/* The tooltips of a MAQAO page, which hold whole names and source ranges. They are in a script at
 * the end of the page, and cells refer to them by number. */
#ifndef HOTLOOP_SRC_READ_MAQAO_TOOLTIPS_H
#define HOTLOOP_SRC_READ_MAQAO_TOOLTIPS_H

#include "hotloop/base/str.h"

/* Slices of the page, still escaped. */
typedef HL_VEC(struct hl_str) hl_tooltips;

void hl_find_tooltips(hl_tooltips *tooltips, struct hl_str page);

/* Appends a tooltip as plain text, with a line end for each <br>. */
void hl_unescape_tooltip(struct hl_buf *out, struct hl_str tooltip);

#endif
