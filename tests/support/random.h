/* Seeded random numbers that are the same on every machine. */
#ifndef HOTLOOP_TESTS_SUPPORT_RANDOM_H
#define HOTLOOP_TESTS_SUPPORT_RANDOM_H

#include "hotloop/base/table.h"

struct random {
    uint64_t seed, drawn;
};

static inline uint64_t random_bits(struct random *random)
{
    return hl_hash(hl_hash(random->seed, random->drawn++), 0);
}

static inline uint32_t random_below(struct random *random, uint32_t limit)
{
    return (uint32_t)(random_bits(random) % limit);
}

static inline double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

#endif
