#include "hotloop/view/source/arrows.h"

#include "hotloop/base/sort.h"
#include "hotloop/base/table.h"

/* An arrow of many screens shows nothing but a line, and takes a lane from shorter ones. */
enum { LONGEST_ARROW = 200 };

static uint32_t length_of(struct hl_arrow branch)
{
    return HL_MAX(branch.from, branch.to) - HL_MIN(branch.from, branch.to);
}

/* Returns the lane, or -1 if none is free. */
static int route(struct hl_arrow_cell *cells, struct hl_arrow branch, int most)
{
    uint32_t top = HL_MIN(branch.from, branch.to), bottom = HL_MAX(branch.from, branch.to);
    if (bottom - top > LONGEST_ARROW)
        return -1;
    unsigned taken = 0;
    for (uint32_t row = top; row <= bottom; row++)
        taken |= cells[row].lanes;
    int lane = __builtin_ctz(~taken);
    if (lane >= most)
        return -1;
    uint8_t bit = (uint8_t)(1U << lane);
    for (uint32_t row = top; row <= bottom; row++)
        cells[row].lanes |= bit;
    cells[top].tops |= bit;
    cells[bottom].bottoms |= bit;
    return lane;
}

int hl_route_arrows(struct hl_arrow_cell *cells, const struct hl_arrow *branches, size_t count,
                    int most)
{
    struct hl_keyed *order = HL_NEW(struct hl_keyed, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] =
            (struct hl_keyed){ hl_pair(branches[i].to > branches[i].from, length_of(branches[i])),
                               i };
    hl_sort_keyed(order, count);
    int lanes = 0;
    for (size_t i = 0; i < count; i++) {
        struct hl_arrow branch = branches[order[i].item];
        int lane = route(cells, branch, most);
        cells[branch.to].is_target = true;
        if (lane < 0)
            cells[branch.from].leaves = branch.to > branch.from ? 1 : -1;
        lanes = HL_MAX(lanes, lane + 1);
    }
    free(order);
    return lanes;
}

void hl_put_arrows(struct hl_canvas *canvas, const struct hl_arrow_cell *cell, int lanes)
{
    bool across = false;
    for (int lane = lanes - 1; lane >= 0; lane--) {
        unsigned bit = 1U << lane;
        const char *symbol = cell->tops & bit      ? "┌"
                             : cell->bottoms & bit ? "└"
                             : cell->lanes & bit   ? "│"
                             : across              ? "─"
                                                   : " ";
        across |= (cell->tops | cell->bottoms) & bit;
        hl_puts(canvas, HL_ROLE_FAINT, symbol);
    }
    const char *head = cell->is_target ? "→" : across ? "─" : " ";
    hl_puts(canvas, HL_ROLE_FAINT, !cell->leaves ? head : cell->leaves < 0 ? "↑" : "↓");
}
