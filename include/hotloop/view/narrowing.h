/* Words for a tree that is narrowed to some threads or to a range of time. */
#ifndef HOTLOOP_VIEW_NARROWING_H
#define HOTLOOP_VIEW_NARROWING_H

#include "hotloop/view/canvas.h"
#include "hotloop/view/view.h"

static inline bool hl_view_is_narrowed(const struct hl_view *view)
{
    return view->tree.query.by_thread || view->tree.query.by_time;
}

/* Appends "rank 3, 0.512-2.048 s" or the like. The range is the one that the run's slices of time
 * really give. */
void hl_format_narrowing(struct hl_buf *out, const struct hl_view *view, struct hl_query query,
                         uint32_t run);

/* Draws a line that says so, if the view is narrowed. With a height, it names the key back. */
void hl_draw_narrowing(struct hl_canvas *canvas, const struct hl_view *view, uint32_t run);

#endif
