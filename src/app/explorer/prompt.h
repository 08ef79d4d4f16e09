/* Editing the answer to a question in the last line. */
#ifndef HOTLOOP_SRC_APP_EXPLORER_PROMPT_H
#define HOTLOOP_SRC_APP_EXPLORER_PROMPT_H

#include "app/explorer/explorer.h"

/* Returns false for a key that is not for editing. */
bool hl_prompt_key(struct hl_app *app, hl_key key);
/* Adds to the newest line. */
void hl_prompt_draw(const struct hl_prompt *prompt, struct hl_canvas *canvas);

#endif
