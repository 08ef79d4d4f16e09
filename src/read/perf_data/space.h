/* An address space: which file lies at each address. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_SPACE_H
#define HOTLOOP_SRC_READ_PERF_DATA_SPACE_H

#include "hotloop/base/memory.h"

struct perf_mapping {
    uint64_t start, end;
    uint64_t bias; /* an address less this is its offset in the file */
    uint32_t file;
};

/* NULL is an empty space. A forked process shares its parent's until one of them changes it. */
struct perf_space {
    HL_VEC(struct perf_mapping) mappings; /* in order, without overlap */
    uint32_t users;
    uint32_t version; /* spaces of equal version are equal; 0 is the empty one */
};

/* Replaces whatever the mapping overlaps. `version` is one that no space has had yet. */
void hl_perf_space_map(struct perf_space **space, struct perf_mapping mapping, uint32_t version);

/* The mapping that holds the address, or NULL. */
const struct perf_mapping *hl_perf_space_find(const struct perf_space *space, uint64_t address);

/* Lets go of `*space`, and has it share `other` instead, which may be NULL. */
void hl_perf_space_assign(struct perf_space **space, struct perf_space *other);

static inline uint32_t hl_perf_space_version(const struct perf_space *space)
{
    return space ? space->version : 0;
}

#endif
