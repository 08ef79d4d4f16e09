#include "hotloop/base/sort.h"

#include "hotloop/base/table.h"

#include <endian.h>
#include <math.h>

enum { FEW = 40, MOST_BITS = 11 };

static void insertion_sort(struct hl_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct hl_keyed item = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Into buckets by some bits of the key's distance from `low`. Leaves each bucket's end in `ends`.
 */
static void deal(struct hl_keyed *to, const struct hl_keyed *items, size_t count, uint64_t low,
                 int shift, int bits, uint32_t *ends)
{
    size_t mask = ((size_t)1 << bits) - 1;
    memset(ends, 0, (mask + 2) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[((items[i].key - low) >> shift & mask) + 1]++;
    for (size_t b = 1; b <= mask; b++)
        ends[b] += ends[b - 1];
    for (size_t i = 0; i < count; i++)
        to[ends[(items[i].key - low) >> shift & mask]++] = items[i];
}

/* Deals the items into buckets by the highest bits in which their keys differ, then sorts each
 * bucket. Each level uses up at least five bits, which bounds the recursion. */
static void radix_sort(struct hl_keyed *items, struct hl_keyed *spare, size_t count)
{
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    uint64_t low = UINT64_MAX, high = 0;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        sorted &= items[i].key >= high;
        low = HL_MIN(low, items[i].key);
        high = HL_MAX(high, items[i].key);
    }
    if (sorted)
        return;
    int bits = HL_MIN(MOST_BITS, 63 - __builtin_clzll(count));
    int width = 64 - __builtin_clzll(high - low), shift = HL_MAX(0, width - bits);
    uint32_t ends[(1 << MOST_BITS) + 1];
    /* Keys that lie close, as addresses do, are sooner dealt whole, from the lowest bits up. */
    bool is_whole = shift && shift <= 2 * bits;
    if (is_whole) {
        deal(spare, items, count, low, 0, shift / 2, ends);
        deal(items, spare, count, low, shift / 2, shift - shift / 2, ends);
    }
    deal(spare, items, count, low, shift, bits, ends);
    memcpy(items, spare, count * sizeof *items);
    for (size_t b = 0, start = 0; shift && !is_whole && start < count; start = ends[b++])
        radix_sort(items + start, spare, ends[b] - start);
}

void hl_sort_keyed(struct hl_keyed *items, size_t count)
{
    struct hl_keyed *spare = count > FEW ? hl_resize(NULL, count, sizeof *spare) : NULL;
    radix_sort(items, spare, count);
    free(spare);
}

/* A counting sort by the number that each key gets as it first occurs. */
void hl_gather_keyed(struct hl_keyed *items, size_t count)
{
    size_t alike = 1;
    while (alike < count && items[alike].key == items[0].key)
        alike++;
    if (alike + 1 >= count)
        return;
    struct hl_map numbers = { 0 };
    struct numbered {
        uint32_t number, item;
    } *all = hl_resize(NULL, count, sizeof *all);
    /* Most gatherings have few keys, and a map's probes would be mispredicted. */
    enum { RECENT = 1024 };
    uint32_t recent[RECENT] = { 0 };
    hl_map_number(&numbers, items[0].key);
    for (size_t i = 0; i < count; i++) {
        uint32_t *number = &recent[items[i].key % RECENT];
        if (numbers.entries.at[*number].key != items[i].key)
            *number = hl_map_number(&numbers, items[i].key);
        all[i] = (struct numbered){ *number, items[i].item };
    }
    uint32_t *places = HL_NEW(uint32_t, numbers.entries.count + 1); /* where each one's next goes */
    for (size_t i = 0; i < count; i++)
        places[all[i].number + 1]++;
    for (size_t number = 1; number < numbers.entries.count; number++)
        places[number] += places[number - 1];
    for (size_t i = 0; i < count; i++)
        items[places[all[i].number]++] =
            (struct hl_keyed){ numbers.entries.at[all[i].number].key, all[i].item };
    free(all);
    free(places);
    hl_map_free(&numbers);
}

uint64_t hl_sort_key(double value, bool descending)
{
    if (isnan(value))
        return UINT64_MAX;
    value = (descending ? -value : value) + 0.0; /* The sum turns -0 into 0. */
    uint64_t bits, sign = (uint64_t)1 << 63;
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

/* Eight bytes from `depth` on, in lower case, as a number that orders as they do. */
static uint64_t text_key(struct hl_str text, size_t depth)
{
    const uint64_t ones = 0x0101010101010101U, tops = 0x80 * ones;
    uint64_t key = 0;
    if (text.length >= depth + sizeof key)
        memcpy(&key, text.at + depth, sizeof key);
    else if (text.length > depth)
        memcpy(&key, text.at + depth, text.length - depth);
    /* Each byte's top bit tells whether it is from 'A' on, and whether it is past 'Z'. */
    uint64_t from_a = (key & ~tops) + (0x80 - 'A') * ones;
    uint64_t past_z = (key & ~tops) + (0x7f - 'Z') * ones;
    return be64toh(key | (from_a & ~past_z & ~key & tops) >> 2);
}

void hl_sort_by_text(struct hl_keyed *items, size_t count, const struct hl_str *texts)
{
    /* Stretches of items whose texts agree up to `depth`. */
    struct stretch {
        size_t start, count, depth;
    };
    HL_VEC(struct stretch) open = { 0 };
    struct hl_keyed *spare = hl_resize(NULL, count, sizeof *spare);
    HL_PUSH(&open, (struct stretch){ 0, count, 0 });
    while (open.count) {
        struct stretch all = open.at[--open.count];
        struct hl_keyed *at = items + all.start;
        for (size_t i = 0; i < all.count; i++)
            at[i].key = text_key(texts[at[i].item], all.depth);
        radix_sort(at, spare, all.count);
        for (size_t start = 0, end = 0; start < all.count; start = end) {
            while (end < all.count && at[end].key == at[start].key)
                end++;
            if (end - start > 1 && (at[start].key & 0xff))
                HL_PUSH(&open, (struct stretch){ all.start + start, end - start,
                                                 all.depth + sizeof(uint64_t) });
        }
    }
    free(spare);
    HL_VEC_FREE(&open);
}

static int compare_doubles(const void *a, const void *b)
{
    return HL_ORDER(*(const double *)a, *(const double *)b);
}

double hl_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
