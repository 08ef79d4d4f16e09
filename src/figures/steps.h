/* The steps of hl_figures_make. Each takes figures that have their profile, query and event. */
#ifndef HOTLOOP_SRC_FIGURES_STEPS_H
#define HOTLOOP_SRC_FIGURES_STEPS_H

#include "hotloop/figures/figures.h"

/* The figures' `times`, for a query by thread: the seconds of its threads, as if no others had run
 * beside them. NULL if the event cannot tell. */
double *hl_own_times(struct hl_figures *figures);

/* For each node, the count of the costs that have it anywhere on their stack. Recursion counts a
 * cost once. The caller frees the array. It lists the figures' `entrances` on its way. */
double *hl_count_with_callees(struct hl_figures *figures);

/* Adds the metrics of threads and ranks to figures that have their slots, totals and amounts. */
void hl_measure_spread(struct hl_figures *figures);

/* Starts the figures' `divisions`. */
void hl_divide_figures(struct hl_figures *figures);
void hl_division_free(struct hl_division *division);

/* Gives each metric a column of zeros in `own`. Those that end up all unknown are dropped. */
void hl_add_own_columns(struct hl_figures *figures, const enum hl_metric *metrics, size_t count);

/* Sets `other` to walk the costs that the same query takes in of another event, which make their
 * nodes part of the run too. Returns false if they do not. */
bool hl_walk_beside(struct hl_figures *other, const struct hl_figures *figures,
                    const struct hl_event *event);

#endif
