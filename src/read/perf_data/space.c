#include "read/perf_data/space.h"
#include "hotloop/base/search.h"

#include <string.h>

void hl_perf_space_assign(struct perf_space **space, struct perf_space *other)
{
    struct perf_space *old = *space;
    *space = other;
    if (other)
        other->users++;
    if (old && !--old->users) {
        HL_VEC_FREE(&old->mappings);
        free(old);
    }
}

static struct perf_space *unshared(struct perf_space **space)
{
    if (*space && (*space)->users == 1)
        return *space;
    struct perf_space *copy = HL_NEW(struct perf_space, 1);
    for (size_t i = 0; *space && i < (*space)->mappings.count; i++)
        HL_PUSH(&copy->mappings, (*space)->mappings.at[i]);
    hl_perf_space_assign(space, copy);
    return copy;
}

static uint64_t mapping_end(const void *mappings, size_t index)
{
    return ((const struct perf_mapping *)mappings)[index].end;
}

static size_t first_ending_after(const struct perf_space *space, uint64_t address)
{
    return hl_first_above(space->mappings.at, space->mappings.count, mapping_end, address);
}

void hl_perf_space_map(struct perf_space **space, struct perf_mapping mapping, uint32_t version)
{
    if (mapping.start >= mapping.end)
        return;
    struct perf_space *own = unshared(space);
    size_t count = own->mappings.count, from = first_ending_after(own, mapping.start), to = from;
    HL_RESERVE(&own->mappings, count + 2);
    struct perf_mapping *all = own->mappings.at;
    while (to < count && all[to].start < mapping.end)
        to++;

    /* all[from..to) give way to the new mapping and to what sticks out on either side of it. */
    struct perf_mapping pieces[3];
    size_t made = 0;
    if (from < to && all[from].start < mapping.start) {
        pieces[made] = all[from];
        pieces[made++].end = mapping.start;
    }
    pieces[made++] = mapping;
    if (from < to && all[to - 1].end > mapping.end) {
        pieces[made] = all[to - 1];
        pieces[made++].start = mapping.end;
    }
    memmove(all + from + made, all + to, (count - to) * sizeof *all);
    memcpy(all + from, pieces, made * sizeof *all);
    own->mappings.count = count - (to - from) + made;
    own->version = version;
}

const struct perf_mapping *hl_perf_space_find(const struct perf_space *space, uint64_t address)
{
    if (!space)
        return NULL;
    size_t at = first_ending_after(space, address);
    bool holds = at < space->mappings.count && space->mappings.at[at].start <= address;
    return holds ? &space->mappings.at[at] : NULL;
}
