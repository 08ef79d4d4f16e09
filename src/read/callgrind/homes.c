#include "read/callgrind/homes.h"

#include "read/lines.h"

/* The lines that a function has in one file. */
struct share {
    hl_node_id function;
    hl_name file;
    uint32_t first_line, lines;
};

struct homes {
    HL_VEC(struct share) shares;
    struct hl_map index; /* by function and file */
    uint32_t *last;      /* by function: the share of its last line, or HL_NONE */
};

static bool is_header(const struct hl_profile *profile, hl_name file)
{
    return file && hl_is_header_file(hl_name_str(profile->names, file));
}

static bool is_of_system(const struct hl_profile *profile, hl_name file)
{
    struct hl_str path = hl_name_str(profile->names, file);
    return hl_str_starts(path, "/usr/include/") || hl_str_has(path, "/include/c++/");
}

/* The system's headers are inlined into a program's, seldom the reverse. */
static bool can_move(const struct hl_profile *profile, hl_name from, hl_name to)
{
    return is_header(profile, from) && (is_of_system(profile, from) || !is_of_system(profile, to));
}

static void count_line(struct homes *homes, hl_node_id function, const struct hl_place *place)
{
    uint32_t *last = &homes->last[function];
    if (*last == HL_NONE || homes->shares.at[*last].file != place->file) {
        uint32_t *slot = hl_map_slot(&homes->index, hl_pair(function, place->file));
        if (*slot == HL_NONE) {
            *slot = (uint32_t)homes->shares.count;
            HL_PUSH(&homes->shares, (struct share){ function, place->file, place->line, 0 });
        }
        *last = *slot;
    }
    homes->shares.at[*last].lines++;
}

/* Headers are inlined into sources, seldom the reverse. Among headers, most lines decide. */
static bool is_likelier(const struct hl_profile *profile, const struct share *a,
                        const struct share *b)
{
    return can_move(profile, b->file, a->file) && is_header(profile, a->file) &&
           a->lines >= b->lines;
}

void hl_callgrind_find_homes(struct hl_profile *profile)
{
    struct homes homes = { .last = hl_alloc_indexes(profile->nodes.count) };
    /* Sites are in the order of the input, which is that of the code. */
    HL_EACH (const struct hl_site, site, &profile->sites) {
        if (site->place != HL_NONE)
            count_line(&homes, site->node, &profile->places.at[site->place]);
    }
    uint32_t *best = hl_alloc_indexes(profile->nodes.count);
    for (hl_node_id id = 0; id < profile->nodes.count; id++) {
        if (homes.last[id] >= homes.shares.count)
            continue;
        hl_name entry = profile->nodes.at[id].file, last = homes.shares.at[homes.last[id]].file;
        if (last != entry && can_move(profile, entry, last))
            best[id] = homes.last[id];
    }
    /* Backwards, so that the file of the entry wins a tie. */
    for (uint32_t at = (uint32_t)homes.shares.count; at-- > 0;) {
        const struct share *share = &homes.shares.at[at];
        uint32_t *chosen = &best[share->function];
        if (*chosen == HL_NONE)
            continue;
        if (is_likelier(profile, share, &homes.shares.at[*chosen]))
            *chosen = at;
        profile->nodes.at[share->function].file = homes.shares.at[*chosen].file;
        profile->nodes.at[share->function].line = homes.shares.at[*chosen].first_line;
    }
    free(best);
    free(homes.last);
    hl_map_free(&homes.index);
    HL_VEC_FREE(&homes.shares);
}
