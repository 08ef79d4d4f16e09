/* Copies a canvas to ncurses's screen, through a theme. */
#ifndef HOTLOOP_SRC_TUI_PAINT_H
#define HOTLOOP_SRC_TUI_PAINT_H

#include "hotloop/tui/theme.h"

#include <curses.h>

/* A style as ncurses wants it. */
struct hl_pen {
    attr_t attributes;
    short pair;
    unsigned blank; /* two pens with the same draw spaces that look the same */
};

struct hl_pens {
    struct hl_pen ordinary[HL_ROLES], on_cursor[HL_ROLES];
};

/* Suits the theme to the current terminal and to $NO_COLOR. */
void hl_pens_make(struct hl_pens *pens, const struct hl_theme *theme);

/* Sends what differs from the screen. */
void hl_paint(const struct hl_canvas *canvas, const struct hl_pens *pens);

#endif
