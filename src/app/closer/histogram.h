/* How a load is spread over more workers than a screen can list. */
#ifndef HOTLOOP_SRC_APP_CLOSER_HISTOGRAM_H
#define HOTLOOP_SRC_APP_CLOSER_HISTOGRAM_H

#include "hotloop/analysis/workers.h"
#include "hotloop/view/canvas.h"
#include "hotloop/view/format.h"

struct hl_histogram {
    const struct hl_view *view;
    const struct hl_workers *workers; /* sorted by `load`, either way */
    enum hl_load load;
    struct hl_balance balance;
    size_t marked; /* the worker whose place is pointed out */
};

/* The lines that it takes besides its columns: the axis, its figures and the outliers. */
enum { HL_HISTOGRAM_FRAME = 4 };

void hl_draw_histogram(struct hl_canvas *canvas, const struct hl_histogram *histogram, int height);

#endif
