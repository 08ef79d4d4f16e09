/* A cursor and a window on a list that is longer than the screen. */
#ifndef HOTLOOP_VIEW_LIST_H
#define HOTLOOP_VIEW_LIST_H

#include "hotloop/view/actions.h"
#include "hotloop/view/canvas.h"

/* All zeros is the top of a list. */
struct hl_list {
    size_t cursor, top;
    int first_line, height; /* where it was last drawn */
};

/* Carries out an action that moves. Returns false for any other. */
bool hl_list_move(struct hl_list *list, size_t count, enum hl_action action);

/* Gives the list the next `height` lines of the canvas, and scrolls it to show the cursor. Draw the
 * entries from `top` up to the one returned. */
size_t hl_list_place(struct hl_list *list, size_t count, struct hl_canvas *canvas, int height);

/* The entry on a line of the canvas, or HL_NOT_FOUND. */
size_t hl_list_entry_at(const struct hl_list *list, size_t count, int line);

/* A key and a word for it, in the last line of a screen. A list of them ends with a NULL word. */
struct hl_hint {
    enum hl_action action;
    const char *word;
};

/* Adds as many hints as fit to the newest line. */
void hl_put_hints(struct hl_canvas *canvas, const struct hl_keymap *keymap,
                  const struct hl_hint *hints);

#endif
