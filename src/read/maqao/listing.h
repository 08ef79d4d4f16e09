/* A table with one named function or loop to a row: the functions-and-loops page, the stability
 * page, and the table of names in a comparison. Rows go straight into the profiles. */
#ifndef HOTLOOP_SRC_READ_MAQAO_LISTING_H
#define HOTLOOP_SRC_READ_MAQAO_LISTING_H

#include "read/maqao/record.h"

/* All zeros is "no table yet". */
struct hl_listing {
    struct hl_page_layout layout;
    bool started;        /* the header is whole, and the runs have their profiles */
    bool compares;       /* it is a comparison's */
    bool lists_loops;    /* rows say whether they have loops */
    bool lacks_loops;    /* some were folded away or damaged */
    uint64_t resumed_at; /* the line where the header last came again, or 0 */
    uint32_t rows;       /* with several runs, a node's `pairing` is its row, from 1 */

    /* A function by which to know the table if it comes again. */
    struct hl_listing_landmark {
        hl_name name;
        uint64_t module;
        double coverage;
    } landmark;

    struct hl_page_record record;
    struct hl_page_nest nest; /* has no levels while there is no function to put loops in */
    HL_VEC(hl_node_id) open;  /* for each level of the nest and each run: a node, or HL_NONE */
    HL_VEC(struct hl_listing_cost) costs; /* of the row in hand, for each run */
};

void hl_listing_header(struct hl_listing *listing, struct hl_sheet *sheet,
                       const struct hl_page_row *header);
/* Takes the row and returns true if it names the runs of a comparison. */
bool hl_listing_second_header(struct hl_listing *listing, struct hl_sheet *sheet,
                              const struct hl_page_row *row);
void hl_listing_row(struct hl_listing *listing, struct hl_sheet *sheet,
                    const struct hl_page_row *row);
/* Completes the figures of the rows from each other. */
void hl_listing_finish(struct hl_listing *listing, struct hl_sheet *sheet);
void hl_listing_free(struct hl_listing *listing);

#endif
