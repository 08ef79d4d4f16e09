/* Turns the source groups of a comparison page into functions and loops. */
#ifndef HOTLOOP_SRC_READ_MAQAO_COMPARISON_H
#define HOTLOOP_SRC_READ_MAQAO_COMPARISON_H

#include "read/maqao/groups.h"

/* A function of one run, and the group that it is in. */
struct hl_page_member {
    uint32_t group;
    uint32_t run; /* the count of runs, for the profile of unplaced figures */
    hl_node_id node;
};

struct hl_comparison {
    struct hl_sheet *sheet;
    struct hl_page_groups *groups;
    uint32_t rows;               /* pairings from 1 to this are in use */
    struct hl_profile *unplaced; /* NULL until it is needed */
    HL_VEC(struct hl_page_member) members;
};

/* The profiles hold the `named_rows` rows of the page's table of names, if it has one. */
void hl_page_compare(struct hl_sheet *sheet, struct hl_page_groups *groups, uint32_t named_rows);

/* The steps that it takes, and what they share. */

/* The profile of a run, or that of unplaced figures for any higher number. */
struct hl_profile *hl_comparison_profile(struct hl_comparison *comparison, uint32_t run);

/* Adds the node of a block to the profile of its run, with its place and figures. */
hl_node_id hl_comparison_add_block(struct hl_comparison *comparison,
                                   const struct hl_page_group *group,
                                   const struct hl_page_block *block, struct hl_node node);

/* Puts in one row what builds spell differently. Members must be in order of group. */
void hl_comparison_merge_rows(struct hl_comparison *comparison);

void hl_comparison_add_loops(struct hl_comparison *comparison);

#endif
