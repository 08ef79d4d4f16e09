#include "app/source/split.h"

void hl_split_start(struct hl_split *split, const struct hl_canvas *canvas, int left_width)
{
    struct hl_canvas part = { .height = HL_MAX(canvas->height - (int)canvas->lines.count, 1),
                              .ascii = canvas->ascii };
    *split = (struct hl_split){ part, part };
    split->left.width = HL_MAX(left_width, 1);
    split->right.width = HL_MAX(canvas->width - left_width - 1, 1);
}

static bool is_cursor(const struct hl_canvas *part, size_t line)
{
    return line < part->lines.count && part->lines.at[line].is_cursor;
}

static void put_part(struct hl_canvas *canvas, struct hl_canvas *part, size_t line)
{
    int end = hl_column_now(canvas) + part->width;
    if (is_cursor(part, line) && !HL_LAST(&canvas->lines).is_cursor) {
        const struct hl_canvas_line *own = &part->lines.at[line];
        for (uint32_t i = 0; i < own->span_count; i++)
            part->spans.at[own->first_span + i].role = HL_ROLE_CURSOR;
        hl_put_line_of(canvas, part, line);
        hl_fill_to(canvas, HL_ROLE_CURSOR, " ", end);
    } else if (line < part->lines.count) {
        hl_put_line_of(canvas, part, line);
    }
}

void hl_split_finish(struct hl_split *split, struct hl_canvas *canvas)
{
    for (size_t line = 0; (int)canvas->lines.count < canvas->height; line++) {
        hl_new_line(canvas);
        HL_LAST(&canvas->lines).is_cursor =
            is_cursor(&split->left, line) && is_cursor(&split->right, line);
        put_part(canvas, &split->left, line);
        hl_pad_to(canvas, split->left.width);
        hl_puts(canvas, HL_ROLE_FAINT, "│");
        put_part(canvas, &split->right, line);
    }
    hl_canvas_free(&split->left);
    hl_canvas_free(&split->right);
}
