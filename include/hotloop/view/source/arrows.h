/* Arrows from branches to their targets, in lanes beside a listing. */
#ifndef HOTLOOP_VIEW_SOURCE_ARROWS_H
#define HOTLOOP_VIEW_SOURCE_ARROWS_H

#include "hotloop/view/canvas.h"

/* What is drawn beside one row. Lanes are bits, from the one nearest to the text. */
struct hl_arrow_cell {
    uint8_t lanes, tops, bottoms;
    bool is_target;
    int8_t leaves; /* -1 or 1 for a branch up or down that got no lane */
};

struct hl_arrow {
    uint32_t from, to; /* rows */
};

/* Fills cells that are all zeros. Returns how many lanes it took, at most `most`, which is at most
 * 8. Branches back, which close loops, come first, and short ones before long ones. */
int hl_route_arrows(struct hl_arrow_cell *cells, const struct hl_arrow *branches, size_t count,
                    int most);

/* Takes `lanes` + 1 columns. */
void hl_put_arrows(struct hl_canvas *canvas, const struct hl_arrow_cell *cell, int lanes);

#endif
