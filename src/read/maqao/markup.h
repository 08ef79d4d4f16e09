/* Turns the tables and headings of an HTML page into rows of cells. */
#ifndef HOTLOOP_SRC_READ_MAQAO_MARKUP_H
#define HOTLOOP_SRC_READ_MAQAO_MARKUP_H

#include "read/maqao/page.h"

/* libxml2 counts bytes in an int. */
enum { HL_LARGEST_HTML = 1000 << 20 };

/* The text is UTF-8. Nothing that it refers to is loaded. */
void hl_page_add_html(struct hl_page *page, struct hl_str html);

#endif
