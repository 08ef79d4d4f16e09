/* The columns beside the tree, and their drawing. The screen and the text report share them. */
#ifndef HOTLOOP_VIEW_TABLE_H
#define HOTLOOP_VIEW_TABLE_H

#include "hotloop/view/format.h"
#include "hotloop/view/outline.h"

#include <stdio.h>

enum { HL_WIDE = 160 };

struct hl_column {
    struct hl_field field;
    int start, end; /* of its text, which a space or a mark follows */
    int bar;        /* the width of a bar after it, or 0 */
};

/* Set `view` and leave the rest zero; then call hl_table_lay_out. */
struct hl_table {
    struct hl_view *view;
    struct hl_labels labels;
    HL_VEC(struct hl_column) columns;
    int name_end;
    bool blocks;             /* several runs, with more than a figure in each */
    uint32_t focus;          /* a run to mark and to keep in sight, or HL_NONE */
    uint32_t first, shown;   /* the runs that show, besides the baseline */
    struct hl_str highlight; /* in names */
};

/* `name_width` is what the names would like. */
void hl_table_lay_out(struct hl_table *table, int width, int name_width);
/* The width in which no run is left out and no name is cut hard. */
int hl_table_natural_width(const struct hl_view *view, int name_width);
void hl_table_free(struct hl_table *table);

/* Whether a field shows a value, a difference or a ratio. */
enum hl_mode hl_mode_of(const struct hl_view *view, struct hl_field field);
/* Appends the text of a cell, without its mark. Returns its role. */
enum hl_role hl_format_cell(struct hl_buf *out, const struct hl_view *view, struct hl_field field,
                            struct hl_item item, int width);
/* The same for the run's total, and the field's short heading. */
enum hl_role hl_format_total(struct hl_buf *out, const struct hl_view *view, struct hl_field field,
                             int width);
void hl_format_field(struct hl_buf *out, const struct hl_view *view, struct hl_field field);
/* The mark that follows a cell: "~", or "". */
const char *hl_cell_mark(const struct hl_view *view, struct hl_field field, struct hl_item item);

void hl_draw_headings(struct hl_canvas *canvas, const struct hl_table *table);
/* The runs' totals and speed-ups, and the subtotal of a filter. */
void hl_draw_totals(struct hl_canvas *canvas, const struct hl_table *table);
/* `cursor` is an index into `lines`, or HL_NOT_FOUND. */
void hl_draw_lines(struct hl_canvas *canvas, const struct hl_table *table,
                   const struct hl_line *lines, size_t count, size_t cursor);

/* What the lines above the table say. Make it anew when the tree changes. */
struct hl_header {
    struct hl_groups categories;
    size_t note_count;
    hl_name options; /* how a single run was compiled */
};

/* How the program's costliest function that says so was compiled, or 0. */
hl_name hl_compile_options(const struct hl_figures *figures);

void hl_header_make(struct hl_header *header, const struct hl_view *view);
void hl_header_free(struct hl_header *header);
/* On a canvas with a height, it names keys and leaves room for the tree. */
void hl_draw_header(struct hl_canvas *canvas, const struct hl_header *header,
                    const struct hl_table *table);

/* Writes header, table and every line as plain text, as wide as `width` unless the runs need more.
 * A width of 0 leaves the choice to it. */
void hl_outline_write(const struct hl_outline *outline, FILE *file, int width, bool ascii);

#endif
