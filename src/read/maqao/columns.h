/* The titles of MAQAO's columns, in every version and every form of page. */
#ifndef HOTLOOP_SRC_READ_MAQAO_COLUMNS_H
#define HOTLOOP_SRC_READ_MAQAO_COLUMNS_H

#include "read/maqao/sheet.h"

enum { HL_PAGE_MOST_COLUMNS = 32 * HL_PAGE_MOST_RUNS };

enum hl_page_role {
    HL_COLUMN_UNKNOWN,
    HL_COLUMN_UNUSED, /* known, but no metric of ours has its meaning */
    HL_COLUMN_FIGURE,
    HL_COLUMN_NAME,
    HL_COLUMN_MODULE,
    HL_COLUMN_CATEGORIES,
    HL_COLUMN_OPTIONS,
    HL_COLUMN_SOURCE,
    HL_COLUMN_LEVEL,
    HL_COLUMN_LOOP_ID,
    HL_COLUMN_FUNCTION_BLOCK, /* the id in a block of a comparison */
    HL_COLUMN_LOOP_BLOCK,
    HL_COLUMN_SCALING, /* only a scaling study has it */
    HL_COLUMN_ROLES
};

struct hl_page_column {
    enum hl_page_role role;
    hl_measure measure; /* of a figure */
    uint32_t run;       /* of a figure or of categories */
    hl_name title;
};

/* What a header row says. All zeros is empty. */
struct hl_page_layout {
    HL_VEC(struct hl_page_column) columns;
    hl_page_labels runs;           /* a label is 0 where the titles name no run */
    size_t first[HL_COLUMN_ROLES]; /* the first column of each role, or HL_NOT_FOUND */
    /* Up to MAQAO 2.20.1, the figures of a loop leave out its inner loops. */
    bool loops_exclude_inner;
};

/* Whether the row has a title of that role, and one of coverage or time with its unit. */
bool hl_page_is_header(const struct hl_page_row *row, enum hl_page_role role);

void hl_page_read_layout(struct hl_page_layout *layout, struct hl_names *names,
                         const struct hl_page_row *header);

/* A comparison has a second header row, with the runs under each title. If `row` is that, this
 * gives each run its own columns and returns true. */
bool hl_page_spread_over_runs(struct hl_page_layout *layout, struct hl_names *names,
                              const struct hl_page_row *row);

static inline bool hl_page_has(const struct hl_page_layout *layout, enum hl_page_role role)
{
    return layout->first[role] != HL_NOT_FOUND;
}

/* The figure in a cell under the column, unknown if it is absent. If the cell holds anything else,
 * this leaves the row out and returns false. */
bool hl_page_read_figure(struct hl_sheet *sheet, const struct hl_page_row *row,
                         const struct hl_page_column *column, struct hl_str cell, double *figure);

void hl_page_note_unknown_columns(const struct hl_page_layout *layout, struct hl_profile *profile);
void hl_page_layout_free(struct hl_page_layout *layout);

#endif
