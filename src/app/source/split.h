/* Two parts of a screen side by side, each drawn on a canvas of its own. */
#ifndef HOTLOOP_SRC_APP_SOURCE_SPLIT_H
#define HOTLOOP_SRC_APP_SOURCE_SPLIT_H

#include "hotloop/view/canvas.h"

struct hl_split {
    struct hl_canvas left, right;
};

/* They get the lines that are left on the canvas, and a rule stands between them. */
void hl_split_start(struct hl_split *split, const struct hl_canvas *canvas, int left_width);

/* Adds them to the canvas, and frees them. A cursor's line that only one has is styled only there.
 */
void hl_split_finish(struct hl_split *split, struct hl_canvas *canvas);

#endif
