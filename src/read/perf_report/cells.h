/* Three ways to cut a line into the cells of a layout. Each fills `cells` with one trimmed text
 * for each column, or returns false if the line plainly has another shape. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_CELLS_H
#define HOTLOOP_SRC_READ_PERF_REPORT_CELLS_H

#include "read/perf_report/layout.h"

/* What a line is expected to hold. */
struct hl_perf_shape {
    const struct hl_perf_layout *layout;
    size_t events;  /* values under each title of a figure */
    unsigned level; /* the keys of other levels are not on the line, and their cells stay empty */
};

static inline bool hl_perf_shape_has(struct hl_perf_shape shape, size_t column)
{
    const struct hl_perf_column *it = &shape.layout->columns[column];
    return !hl_perf_is_key(it->kind) || it->level == shape.level;
}

bool hl_perf_cut_at_ruler(struct hl_perf_shape shape, struct hl_str line, struct hl_str *cells);
void hl_perf_cut_at_separator(struct hl_perf_shape shape, struct hl_str line, struct hl_str *cells);
/* For the screen and for pastes, where positions cannot be trusted. */
bool hl_perf_cut_at_gaps(struct hl_perf_shape shape, struct hl_str line, struct hl_str *cells);

#endif
