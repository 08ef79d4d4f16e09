/* Charts of upright columns, drawn a line at a time. */
#ifndef HOTLOOP_SRC_APP_CLOSER_CHART_H
#define HOTLOOP_SRC_APP_CLOSER_CHART_H

#include "hotloop/view/canvas.h"

/* Adds one cell of a column that fills `fraction` of `height` lines. Line 0 is the top. Anything
 * above 0 shows, however small. */
void hl_put_chart_cell(struct hl_canvas *canvas, enum hl_role role, double fraction, int line,
                       int height);

#endif
