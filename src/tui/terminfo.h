/* Starts ncurses on whatever terminal there is. */
#ifndef HOTLOOP_SRC_TUI_TERMINFO_H
#define HOTLOOP_SRC_TUI_TERMINFO_H

#include <curses.h>

/* As newterm, on standard output. If this system has no description of $TERM, as is usual with a
 * new terminal and an old cluster, it uses one of its own that any terminal of today obeys. */
SCREEN *hl_terminfo_start(FILE *keyboard);

/* A string capability of the current terminal, or NULL. */
const char *hl_terminfo_string(const char *name);

#endif
