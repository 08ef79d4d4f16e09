/* An outline as plain text: the text report, and the view that the user saves. */
#include "hotloop/view/header.h"
#include "view/prefetch.h"

void hl_outline_write(const struct hl_outline *outline, FILE *file, int width, bool ascii)
{
    struct hl_view *view = outline->view;
    struct hl_canvas canvas = { .width = width, .ascii = ascii };
    struct hl_table table = { .view = view, .focus = HL_NONE };
    hl_table_lay_out(&table, width, outline->name_width);
    if (!width || table.shown + 1 < hl_view_runs(view)) {
        canvas.width = hl_table_natural_width(view, outline->name_width);
        hl_table_lay_out(&table, canvas.width, outline->name_width);
    }

    struct hl_header header;
    hl_header_make(&header, view);
    hl_draw_header(&canvas, &header, &table);
    hl_header_free(&header);
    hl_draw_headings(&canvas, &table);
    hl_draw_totals(&canvas, &table);
    if (!outline->lines.count)
        hl_draw_no_rows(&canvas, view);
    hl_canvas_write(&canvas, file);
    for (size_t i = 0; i < outline->lines.count && !ferror(file); i += HL_PREFETCH_BATCH) {
        size_t count = HL_MIN(HL_PREFETCH_BATCH, outline->lines.count - i);
        struct hl_item items[HL_PREFETCH_BATCH];
        for (size_t j = 0; j < count; j++)
            items[j] = outline->lines.at[i + j].item;
        hl_prefetch_items(&view->tree, items, count);
        hl_draw_lines(&canvas, &table, &outline->lines.at[i], count, HL_NOT_FOUND);
        hl_canvas_write(&canvas, file);
    }
    hl_table_free(&table);
    hl_canvas_free(&canvas);
}
