/* Reads a MAQAO page of any kind from its rows of cells, whether they were HTML or text. */
#ifndef HOTLOOP_SRC_READ_MAQAO_PAGE_H
#define HOTLOOP_SRC_READ_MAQAO_PAGE_H

#include "read/maqao/groups.h"
#include "read/maqao/listing.h"

/* Start with the sheet's path, builder and err set, and zeros elsewhere. */
struct hl_page {
    struct hl_sheet sheet;
    struct hl_listing listing;
    struct hl_page_groups groups;
    enum { HL_PAGE_OUTSIDE, HL_PAGE_IN_LISTING, HL_PAGE_ABOVE_BLOCKS, HL_PAGE_IN_BLOCKS } state;
    size_t groups_located;
};

/* Whether the row is the header of a table that pages have. */
bool hl_page_starts_table(const struct hl_page_row *row);

void hl_page_add_row(struct hl_page *page, const struct hl_page_row *row);
void hl_page_end_table(struct hl_page *page);
/* A comparison can have two files, for its functions and its loops. */
void hl_page_end_file(struct hl_page *page);

/* Completes the profiles, unless reading has failed, and releases the page. */
bool hl_page_finish(struct hl_page *page);

#endif
