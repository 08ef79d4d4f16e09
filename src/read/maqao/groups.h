/* The source groups of a comparison page. Each has a table in which every run lists its functions
 * (or loops) downwards, a block of cells for each. Blocks of one row are unrelated. */
#ifndef HOTLOOP_SRC_READ_MAQAO_GROUPS_H
#define HOTLOOP_SRC_READ_MAQAO_GROUPS_H

#include "read/maqao/columns.h"

struct hl_page_block {
    double figures[HL_METRICS];
    uint32_t number; /* MAQAO's id, or HL_NONE */
    hl_name name;    /* only HTML has it */
    uint32_t run;    /* HL_NONE while it is unknown */
    uint32_t in_row; /* how many blocks its row has */
    bool inferred;
};

struct hl_page_group {
    hl_name file; /* 0 for the group of code without debug data */
    uint32_t line;
    bool of_loops;
    bool cut;          /* the copy stops short of the last run */
    size_t first, end; /* its blocks, row by row */
    size_t rows;
    size_t first_regions; /* in `regions`: one entry for each run, if the page has them */
    size_t region_count;
};

struct hl_page_heading {
    hl_name file;
    uint32_t line;
    size_t groups_before;
};

/* A row by which to know the page if it comes again. */
struct hl_page_landmark {
    size_t group;        /* from 1 */
    size_t first, count; /* its blocks; none before there is such a row */
};

/* All zeros is empty. */
struct hl_page_groups {
    HL_VEC(struct hl_page_group) groups;
    HL_VEC(struct hl_page_block) blocks;
    HL_VEC(hl_name) regions; /* lists of source ranges */
    HL_VEC(struct hl_page_heading) headings;
    struct hl_page_landmark landmarks[2]; /* among functions, and among loops */
    bool keeps_gaps; /* absent blocks have left empty cells, so a block's place tells its run */

    /* Of the table in hand. */
    struct hl_page_layout layout; /* of one block */
    hl_page_labels labels, next_regions;
    bool spans_kept; /* an absent block is as many empty cells as it has columns, not one */
};

/* Each of these takes the row and returns true if it is of its kind. */
bool hl_page_groups_heading(struct hl_page_groups *groups, struct hl_sheet *sheet,
                            const struct hl_page_row *row);
bool hl_page_groups_run_labels(struct hl_page_groups *groups, struct hl_sheet *sheet,
                               const struct hl_page_row *row);
bool hl_page_groups_header(struct hl_page_groups *groups, struct hl_sheet *sheet,
                           const struct hl_page_row *row);

/* The row after the labels of the runs, and a row after the header. */
void hl_page_groups_regions(struct hl_page_groups *groups, struct hl_sheet *sheet,
                            const struct hl_page_row *row);
void hl_page_groups_row(struct hl_page_groups *groups, struct hl_sheet *sheet,
                        const struct hl_page_row *row);

/* Gives the groups so far their files and lines. Call it at the end of each file. */
void hl_page_groups_locate(struct hl_page_groups *groups, struct hl_sheet *sheet,
                           size_t first_group);

/* The source ranges of a group in one run; empty if the page does not have them. */
struct hl_str hl_page_groups_ranges(const struct hl_page_groups *groups,
                                    const struct hl_names *names, const struct hl_page_group *group,
                                    uint32_t run);

void hl_page_groups_free(struct hl_page_groups *groups);

#endif
