#include "app/closer/chart.h"

#include <math.h>

void hl_put_chart_cell(struct hl_canvas *canvas, enum hl_role role, double fraction, int line,
                       int height)
{
    enum { STEPS = 8 };
    static const char *const cells[STEPS + 1] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    long filled = fraction > 0 ? HL_MAX(lround(fmin(fraction, 1) * height * STEPS), 1) : 0;
    long here = filled - (long)(height - 1 - line) * STEPS;
    hl_puts(canvas, role, cells[HL_MIN(HL_MAX(here, 0), STEPS)]);
}
