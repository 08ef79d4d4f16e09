/* Works out the nest of a function's loops. HTML states each row's depth; text has lost it, and
 * leaves the rows' markers and the arithmetic of their coverage. */
#ifndef HOTLOOP_SRC_READ_MAQAO_NEST_H
#define HOTLOOP_SRC_READ_MAQAO_NEST_H

#include "hotloop/base/number.h"

enum { HL_PAGE_NEST_DEEPEST = 128 };

enum hl_page_nest_marker { HL_PAGE_NEST_UNMARKED, HL_PAGE_NEST_PARENT, HL_PAGE_NEST_LEAF };

struct hl_page_nest_row {
    enum hl_page_nest_marker marker;
    uint32_t depth; /* HL_NONE if unknown */
    /* Coverage with and without inner loops, and the most that rounding has moved either. */
    double total, own, rounding;
};

/* The rows that later ones may lie in: the function, at level 0, and the loops that are open. */
struct hl_page_nest {
    struct hl_page_nest_level {
        double room; /* coverage that is left for more inner loops; unknown if it cannot be told */
        double rounding;
        bool must_fill; /* `room` is all in loops, since the row's own coverage is known */
    } levels[HL_PAGE_NEST_DEEPEST + 1];
    size_t count;
    bool wants_child; /* the last row is marked as a parent */
};

struct hl_page_nest_place {
    size_t parent; /* its level; 0 if it is not known */
    bool known;
    size_t level; /* the loop's own, which is past every level that it may lie in */
};

void hl_page_nest_start(struct hl_page_nest *nest, struct hl_page_nest_row function);

/* Returns false if the loop would lie deeper than HL_PAGE_NEST_DEEPEST. */
bool hl_page_nest_add(struct hl_page_nest *nest, struct hl_page_nest_row loop,
                      struct hl_page_nest_place *place);

#endif
