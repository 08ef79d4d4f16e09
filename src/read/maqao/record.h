/* One row of a table of functions and loops, with its cells put under their columns. */
#ifndef HOTLOOP_SRC_READ_MAQAO_RECORD_H
#define HOTLOOP_SRC_READ_MAQAO_RECORD_H

#include "read/maqao/columns.h"
#include "read/maqao/nest.h"

/* Texts borrow from the row. All zeros is empty. */
struct hl_page_record {
    enum hl_page_nest_marker marker;
    bool is_loop;
    uint32_t number;                     /* of a loop */
    struct hl_str name;                  /* of a function */
    struct hl_str source;                /* the ranges of a loop */
    HL_VEC(struct hl_page_field) fields; /* one for each column */
};

struct hl_page_field {
    struct hl_str text;
    double figure; /* unknown unless the column holds figures */
};

enum hl_page_verdict {
    HL_ROW_SOUND,
    HL_ROW_DAMAGED, /* the sheet has been told; `is_loop` is set */
    HL_ROW_FOREIGN  /* text around the table */
};

enum hl_page_verdict hl_page_read_record(struct hl_page_record *record, struct hl_sheet *sheet,
                                         const struct hl_page_layout *layout,
                                         const struct hl_page_row *row);

/* Takes the ► or ○ off the name of a row. */
enum hl_page_nest_marker hl_page_eat_marker(struct hl_str *label);

bool hl_page_holds_categories(struct hl_str cell);

/* Takes one "MPI (%): 98.5" off a cell of categories. */
bool hl_page_next_category(struct hl_str *cell, struct hl_str *category, double *percent);

#endif
