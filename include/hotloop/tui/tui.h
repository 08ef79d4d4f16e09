/* The screens that take over the terminal. They draw on standard output, take keys from the
 * terminal even if standard input is something else, and give it back however the program ends.
 * Call setlocale(LC_CTYPE, "") first. */
#ifndef HOTLOOP_TUI_TUI_H
#define HOTLOOP_TUI_TUI_H

#include "hotloop/app/app.h"
#include "hotloop/tui/theme.h"

struct hl_tui_options {
    const struct hl_theme *theme;
    const struct hl_keymap *keymap;
    bool mouse;
    bool ascii; /* also taken as set in a locale without UTF-8 */
};

/* Runs the explorer until the user quits. Fails if the terminal cannot be used, or goes away. */
bool hl_tui_browse(struct hl_app *app, const struct hl_tui_options *options, struct hl_error *err);

/* Lets the user choose among the profiles below the working directory. Adds their paths, which
 * `arena` holds, in the order of their marking; none if the user quits. Fails as hl_tui_browse
 * does, and if there is no profile. */
bool hl_tui_pick(const struct hl_tui_options *options, struct hl_arena *arena, hl_text_list *paths,
                 struct hl_error *err);

#endif
