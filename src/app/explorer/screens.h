/* The screens that keys open over the tree. */
#ifndef HOTLOOP_SRC_APP_EXPLORER_SCREENS_H
#define HOTLOOP_SRC_APP_EXPLORER_SCREENS_H

#include "app/explorer/explorer.h"

/* A page of text that scrolls. `write` fills a canvas with no limit of height, for each new width.
 * If the same page is open already, it closes. */
typedef void hl_page_writer(struct hl_canvas *page, struct hl_app *app);
void hl_open_page(struct hl_app *app, const char *title, hl_page_writer *write);

void hl_open_help(struct hl_app *app);
void hl_open_findings(struct hl_app *app);
void hl_open_info(struct hl_app *app);
void hl_open_details(struct hl_app *app);
void hl_open_checklist(struct hl_app *app);

#endif
