/* What is said in words about one item. Each adds as many lines as it has to say, or none. */
#ifndef HOTLOOP_SRC_APP_EXPLORER_REMARKS_H
#define HOTLOOP_SRC_APP_EXPLORER_REMARKS_H

#include "app/explorer/explorer.h"

/* Its whole name, and the other spellings that the inputs gave it. */
void hl_write_names(struct hl_canvas *canvas, const struct hl_app *app, struct hl_item item);
/* Why its figures are marked. */
void hl_write_doubts(struct hl_canvas *canvas, const struct hl_app *app, struct hl_item item);
/* Where it is, why its cells share a row, its copies, and how it was compiled. */
void hl_write_facts(struct hl_canvas *canvas, const struct hl_app *app, struct hl_item item);

#endif
