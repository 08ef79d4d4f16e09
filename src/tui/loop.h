/* The loop that every screen runs in: draw, wait, take keys. */
#ifndef HOTLOOP_SRC_TUI_LOOP_H
#define HOTLOOP_SRC_TUI_LOOP_H

#include "hotloop/tui/tui.h"

/* Each is as the function of that name in view/app.h. */
struct hl_screen_hooks {
    void (*draw)(void *self, struct hl_canvas *canvas);
    enum hl_effect (*key)(void *self, hl_key key);
    enum hl_effect (*act)(void *self, enum hl_action action);
    enum hl_effect (*click)(void *self, int line);
    bool (*work)(void *self);
    void (*edit)(void *self); /* NULL if no key leads to HL_EFFECT_EDIT */
};

/* Returns when the screen asks to quit. */
bool hl_run_screen(const struct hl_screen_hooks *screen, void *self,
                   const struct hl_tui_options *options, struct hl_error *err);

#endif
