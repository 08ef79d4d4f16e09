#include "read/maqao/nest.h"

static void open_level(struct hl_page_nest *nest, struct hl_page_nest_row row)
{
    nest->levels[nest->count++] =
        (struct hl_page_nest_level){ .room = row.total - hl_known_or(row.own, 0),
                                     .rounding = 2 * row.rounding,
                                     .must_fill = hl_known(row.own) };
}

void hl_page_nest_start(struct hl_page_nest *nest, struct hl_page_nest_row function)
{
    nest->count = 0;
    open_level(nest, function);
    nest->wants_child = function.marker == HL_PAGE_NEST_PARENT;
}

static bool has_room(const struct hl_page_nest_level *level, struct hl_page_nest_row loop)
{
    return !(loop.total > level->room + level->rounding + loop.rounding);
}

/* Looks outwards for levels with room. A level that still lacks loops cannot have ended, so the
 * search stops there; unless this loop is too big for it, which shows that it was folded. */
static struct hl_page_nest_place search(const struct hl_page_nest *nest,
                                        struct hl_page_nest_row loop)
{
    size_t innermost = 0, candidates = 0;
    for (size_t at = nest->count; at-- > 0;) {
        const struct hl_page_nest_level *level = &nest->levels[at];
        if (!has_room(level, loop))
            continue;
        if (!candidates++)
            innermost = at;
        if (level->must_fill && level->room > level->rounding)
            break;
    }
    bool known = candidates == 1 || !innermost;
    return (struct hl_page_nest_place){ known ? innermost : 0, known, innermost + 1 };
}

static struct hl_page_nest_place place_of(const struct hl_page_nest *nest,
                                          struct hl_page_nest_row loop)
{
    size_t last = nest->count - 1;
    if (loop.depth != HL_NONE) {
        size_t parent = HL_MIN(loop.depth - 1, last);
        return (struct hl_page_nest_place){ parent, parent + 1 == loop.depth, parent + 1 };
    }
    if (nest->wants_child && has_room(&nest->levels[last], loop))
        return (struct hl_page_nest_place){ last, true, last + 1 };
    return search(nest, loop);
}

bool hl_page_nest_add(struct hl_page_nest *nest, struct hl_page_nest_row loop,
                      struct hl_page_nest_place *place)
{
    *place = place_of(nest, loop);
    if (!place->known) /* Such loops pile up without being nested: leave room for true nests. */
        place->level = HL_MIN(place->level, HL_PAGE_NEST_DEEPEST / 2);
    if (place->level > HL_PAGE_NEST_DEEPEST)
        return false;
    nest->count = place->level;

    if (place->known) {
        nest->levels[place->parent].room -= loop.total;
        nest->levels[place->parent].rounding += loop.rounding;
    } else if (loop.total > 0) {
        for (size_t at = 0; at < nest->count; at++)
            nest->levels[at].must_fill = false;
    }
    if (loop.marker != HL_PAGE_NEST_LEAF)
        open_level(nest, loop);
    nest->wants_child = loop.marker == HL_PAGE_NEST_PARENT;
    return true;
}
