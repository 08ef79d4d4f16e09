#include "tui/paint.h"

static enum hl_palette start_palette(void)
{
    bool refused = hl_str_of(getenv("NO_COLOR")).length > 0;
    if (refused || !has_colors() || start_color() != OK)
        return HL_NO_COLOURS;
    use_default_colors();
    /* Past 256 the numbers mean red, green and blue, and only the first 8 are a palette. */
    if (COLORS == 256)
        return HL_256_COLOURS;
    return COLORS >= 16 && COLORS < 256 ? HL_16_COLOURS : HL_8_COLOURS;
}

/* The text's colour shows in a space only if that is reversed or underlined. */
static unsigned look_of_blank(struct hl_style style)
{
    unsigned showing = style.attributes & (HL_REVERSE | HL_UNDERLINE);
    unsigned ink = showing ? (unsigned)(style.foreground + 1) : 0;
    return showing << 20 | ink << 10 | (unsigned)(style.background + 1);
}

static struct hl_pen pen_for(struct hl_style style)
{
    static const struct {
        enum hl_attribute ours;
        attr_t theirs;
    } attributes[] = {
        { HL_BOLD, A_BOLD },           { HL_DIM, A_DIM },         { HL_ITALIC, A_ITALIC },
        { HL_UNDERLINE, A_UNDERLINE }, { HL_REVERSE, A_REVERSE },
    };
    struct hl_pen pen = { A_NORMAL, 0, look_of_blank(style) };
    for (size_t i = 0; i < HL_COUNT_OF(attributes); i++) {
        if (style.attributes & attributes[i].ours)
            pen.attributes |= attributes[i].theirs & termattrs();
    }
    if (style.foreground != HL_COLOUR_DEFAULT || style.background != HL_COLOUR_DEFAULT) {
        int pair = alloc_pair(style.foreground, style.background);
        pen.pair = (short)HL_MAX(pair, 0);
    }
    return pen;
}

void hl_pens_make(struct hl_pens *pens, const struct hl_theme *theme)
{
    enum hl_palette palette = start_palette();
    for (enum hl_role role = 0; role < HL_ROLES; role++) {
        pens->ordinary[role] = pen_for(hl_theme_style(theme, palette, role, false));
        pens->on_cursor[role] = pen_for(hl_theme_style(theme, palette, role, true));
    }
}

static void take_pen(struct hl_pen pen)
{
    attr_set(pen.attributes, pen.pair, NULL);
}

static void paint_line(const struct hl_canvas *canvas, int y, const struct hl_pens *pens)
{
    struct hl_canvas_line line = { 0 };
    if ((size_t)y < canvas->lines.count)
        line = canvas->lines.at[y];
    const struct hl_pen *pen_of = line.is_cursor ? pens->on_cursor : pens->ordinary;
    struct hl_pen pen = pen_of[HL_ROLE_TEXT];
    take_pen(pen);
    mvhline(y, 0, ' ', canvas->width);
    for (uint32_t i = 0; i < line.span_count; i++) {
        const struct hl_span *span = &canvas->spans.at[line.first_span + i];
        const char *text = canvas->text.at + span->start;
        /* Changing pens for the gaps in a row of figures would double the bytes sent. */
        bool is_gap = strspn(text, " ") >= span->length && pen_of[span->role].blank == pen.blank;
        if (!is_gap)
            pen = pen_of[span->role];
        take_pen(pen);
        addnstr(text, (int)span->length);
    }
}

void hl_paint(const struct hl_canvas *canvas, const struct hl_pens *pens)
{
    for (int y = 0; y < canvas->height; y++)
        paint_line(canvas, y, pens);
    bool typing = canvas->has_caret && canvas->lines.count;
    if (typing)
        move((int)canvas->lines.count - 1, HL_MIN(HL_LAST(&canvas->lines).width, COLS - 1));
    leaveok(stdscr, !typing);
    curs_set(typing);
    refresh();
}
