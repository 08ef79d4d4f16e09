/* From the terminal's bytes to keys and clicks. */
#ifndef HOTLOOP_SRC_TUI_INPUT_H
#define HOTLOOP_SRC_TUI_INPUT_H

#include "hotloop/view/actions.h"

#include <curses.h>

struct hl_input {
    enum {
        HL_INPUT_NONE, /* nothing is waiting */
        HL_INPUT_LOST, /* nothing will ever come */
        HL_INPUT_KEY,
        HL_INPUT_CLICK,
        HL_INPUT_WHEEL_UP,
        HL_INPUT_WHEEL_DOWN,
        HL_INPUT_ANSWER, /* to the query of throttle.h */
        HL_INPUT_OTHER   /* a key that we have no name for */
    } kind;
    hl_key key;
    int line; /* of a click, from 0 */
};

/* Returns a window to read from. Release it with delwin. */
WINDOW *hl_input_start(bool mouse);

/* Does not wait. */
struct hl_input hl_input_next(WINDOW *window);

#endif
