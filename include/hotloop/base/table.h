/* Hashing: an index over the caller's own array, and a map of integers built on it. */
#ifndef HOTLOOP_BASE_TABLE_H
#define HOTLOOP_BASE_TABLE_H

#include "hotloop/base/memory.h"

/* Folds `value` into `hash`. Start from 0. */
static inline uint64_t hl_hash(uint64_t hash, uint64_t value)
{
    __extension__ unsigned __int128 product =
        (unsigned __int128)(hash * 0xd6e8feb86659fd93U + value + 0x2545f4914f6cdd1dU) *
        0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hl_hash_bytes(const void *bytes, size_t length);

/* Two 32-bit numbers as one key. */
static inline uint64_t hl_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* For numbers that mostly come one after the other: a few of them then share a line of the cache.
 */
static inline uint64_t hl_neighbourly_hash(uint64_t hash, uint32_t owner, uint32_t number)
{
    enum { NEIGHBOURS = 4 };
    return hl_hash(hash, hl_pair(owner, number / NEIGHBOURS)) + number % NEIGHBOURS;
}

/* Finds items by hash; the caller keeps them and tells equal ones. All zeros is empty.
 *
 *     struct hl_probe probe = hl_index_probe(&index, hash);
 *     while (hl_index_next(&index, &probe, &id))
 *         if (same(items[id], wanted))
 *             return id;
 *     hl_index_add(&index, probe, new_id);
 */
struct hl_index {
    struct hl_index_slot {
        uint32_t hash, id_plus_one;
    } * slots;
    size_t count, mask;
};

struct hl_probe {
    uint32_t hash;
    size_t slot;
};

static inline struct hl_probe hl_index_probe(const struct hl_index *index, uint64_t hash)
{
    return (struct hl_probe){ (uint32_t)hash, (uint32_t)hash & index->mask };
}

static inline bool hl_index_next(const struct hl_index *index, struct hl_probe *probe, uint32_t *id)
{
    while (index->slots && index->slots[probe->slot].id_plus_one) {
        struct hl_index_slot slot = index->slots[probe->slot];
        probe->slot = (probe->slot + 1) & index->mask;
        if (slot.hash == probe->hash) {
            *id = slot.id_plus_one - 1;
            return true;
        }
    }
    return false;
}

void hl_index_add(struct hl_index *index, struct hl_probe probe, uint32_t id);
void hl_index_free(struct hl_index *index);

/* From 64-bit keys to indexes. `entries` lists them in order of arrival. All zeros is empty. */
struct hl_map_entry {
    uint64_t key;
    uint32_t value;
};

struct hl_map {
    struct hl_index index;
    HL_VEC(struct hl_map_entry) entries;
};

/* The key's value, or HL_NONE. */
uint32_t hl_map_get(const struct hl_map *map, uint64_t key);
/* Where the key's value is kept, valid until the next key is added. A new key holds HL_NONE. */
uint32_t *hl_map_slot(struct hl_map *map, uint64_t key);
/* Numbers keys from 0 in their order of arrival, in a map that serves nothing else. */
uint32_t hl_map_number(struct hl_map *map, uint64_t key);
void hl_map_free(struct hl_map *map);

#endif
