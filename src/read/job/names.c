#include "read/job/names.h"

#include "hotloop/base/number.h"
#include "hotloop/base/table.h"
#include "hotloop/pack/job.h"

struct hl_directory hl_job_list(const char *path)
{
    struct hl_directory files = hl_directory_list(path);
    size_t kept = 0;
    HL_EACH (const char *, name, &files.names) {
        if (!hl_str_starts(hl_str_of(*name), ".") && !hl_str_ends(hl_str_of(*name), ".old"))
            files.names.at[kept++] = *name;
    }
    files.names.count = kept;
    return files;
}

uint64_t hl_job_shape_of(struct hl_str text)
{
    uint64_t shape = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!hl_is_digit(text.at[i]))
            shape = hl_hash(shape, (uint8_t)text.at[i]);
        else if (i == 0 || !hl_is_digit(text.at[i - 1]))
            shape = hl_hash(shape, '0');
    }
    return shape;
}

bool hl_job_is_rank_file(struct hl_str name)
{
    return hl_str_has(name, "rank-") && hl_str_has(name, HL_PACK_SUFFIX);
}

/* The run of digits with that index; empty if there are fewer. */
static struct hl_str digits_in(const char *name, size_t index)
{
    static const char digits[] = "0123456789";
    name += strcspn(name, digits);
    for (; index; index--) {
        name += strspn(name, digits);
        name += strcspn(name, digits);
    }
    return (struct hl_str){ name, strspn(name, digits) };
}

/* Returns the least of the numbers, or HL_NONE unless they all differ. */
static uint32_t read_numbers(const char *const *names, size_t count, size_t index, uint32_t *ranks)
{
    struct hl_map seen = { 0 };
    uint32_t least = HL_NONE;
    uint64_t number;
    for (size_t i = 0; i < count; i++) {
        if (!hl_parse_uint(digits_in(names[i], index), &number) || number >= HL_NONE)
            break;
        hl_map_slot(&seen, number);
        ranks[i] = (uint32_t)number;
        least = HL_MIN(least, ranks[i]);
    }
    bool all_differ = seen.entries.count == count;
    hl_map_free(&seen);
    return all_differ ? least : HL_NONE;
}

bool hl_job_number_ranks(const char *const *names, size_t count, uint32_t *ranks)
{
    size_t best = HL_NOT_FOUND;
    bool best_has_zero = false;
    for (size_t index = 0; digits_in(names[0], index).length; index++) {
        uint32_t least = read_numbers(names, count, index, ranks);
        if (least == 0 || (least != HL_NONE && !best_has_zero)) {
            best = index;
            best_has_zero = least == 0;
        }
    }
    return best != HL_NOT_FOUND && read_numbers(names, count, best, ranks) != HL_NONE;
}
