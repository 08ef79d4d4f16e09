/* Gives the terminal back when the program ends without closing it: by a signal, a crash or
 * hl_fatal. ncurses cannot be called then, so what must be sent is worked out beforehand. */
#ifndef HOTLOOP_SRC_TUI_RESCUE_H
#define HOTLOOP_SRC_TUI_RESCUE_H

#include <stdbool.h>
#include <termios.h>

/* Call with ncurses started. `modes` are those to go back to. */
void hl_rescue_arm(const struct termios *modes, bool mouse);
void hl_rescue_disarm(void);

#endif
