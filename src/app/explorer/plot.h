/* A small plot of a row's repeats. */
#ifndef HOTLOOP_SRC_APP_EXPLORER_PLOT_H
#define HOTLOOP_SRC_APP_EXPLORER_PLOT_H

#include "hotloop/view/table.h"

/* A line each for the baseline and one other run, on one scale, with outliers marked. Runs whose
 * repeats were not loaded one by one get none. */
void hl_write_repeats(struct hl_canvas *canvas, const struct hl_table *table, struct hl_item item);

#endif
