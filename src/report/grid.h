/* Flat records, written one at a time as CSV, JSON or Markdown. */
#ifndef HOTLOOP_SRC_REPORT_GRID_H
#define HOTLOOP_SRC_REPORT_GRID_H

#include "hotloop/report/format.h"
#include "report/values.h"

#include <stdio.h>

/* Set the first four fields. */
struct hl_grid {
    FILE *file;
    enum hl_format format;
    const char *name;           /* of JSON's list of records */
    const char *const *columns; /* ends with NULL */
    size_t column, records;
    struct hl_buf line, scratch;
    json_t *object;
};

void hl_grid_start(struct hl_grid *grid);
/* Each fills the next column, and the last column ends the record. Empty text is unknown. */
void hl_grid_text(struct hl_grid *grid, struct hl_str text);
void hl_grid_number(struct hl_grid *grid, double value);
/* HL_NONE is unknown. */
void hl_grid_id(struct hl_grid *grid, uint32_t id);
void hl_grid_finish(struct hl_grid *grid);

#endif
