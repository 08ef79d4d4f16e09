/* Decides which nodes of different profiles share a row. */
#ifndef HOTLOOP_SRC_COMPARE_MATCH_H
#define HOTLOOP_SRC_COMPARE_MATCH_H

#include "hotloop/compare/tree.h"

/* From the surest to the weakest. */
enum hl_evidence { HL_ALONE, HL_BY_INPUT, HL_BY_NAME_AND_LINE, HL_BY_LINE, HL_BY_NAME };

struct hl_candidate {
    struct hl_member member;
    uint32_t leader;  /* the first candidate of its row; at the start, itself */
    uint8_t evidence; /* of a leader: enum hl_evidence */
};

/* The candidates are all the functions, or the loops under one row, in order of profile. */
void hl_match(const struct hl_tree *tree, struct hl_candidate *candidates, size_t count);

#endif
