/* The main screen: the tree, with its header and pane. */
#ifndef HOTLOOP_SRC_APP_EXPLORER_BROWSER_H
#define HOTLOOP_SRC_APP_EXPLORER_BROWSER_H

#include "app/explorer/explorer.h"

void hl_browser_draw(struct hl_app *app, struct hl_canvas *canvas);
/* Adds the keys that suit the runs to the newest line. */
void hl_put_browser_hints(struct hl_canvas *canvas, const struct hl_app *app);
/* Returns false for an action that is not its own. */
bool hl_browser_act(struct hl_app *app, enum hl_action action);

/* The actions that choose what shows, and those that choose how. */
bool hl_act_on_filter(struct hl_app *app, enum hl_action action);
bool hl_act_on_arrangement(struct hl_app *app, enum hl_action action);

void hl_ask_to_save(struct hl_app *app);

#endif
