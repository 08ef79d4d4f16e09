/* The numbers of the perf.data format, and bounds-checked access to its bytes. The kernel's own
 * header is not used, since a cluster's copy is often older than the recording. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_FORMAT_H
#define HOTLOOP_SRC_READ_PERF_DATA_FORMAT_H

#include "hotloop/base/str.h"

#include <endian.h>

enum perf_record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_THROTTLE = 5,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    /* From here on they are perf's, not the kernel's. */
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_TYPES = 256 /* far above any in use: a higher one is damage */
};

/* Where the CPU was: the low bits of a record's `misc`. */
enum perf_mode { MODE_KERNEL = 1, MODE_USER, MODE_HYPERVISOR, MODE_GUEST_KERNEL, MODE_GUEST_USER };

enum perf_misc {
    MISC_MODE = 7,
    MISC_MMAP_DATA = 1 << 13,
    MISC_COMM_EXEC = 1 << 13,
    MISC_FORK_MADE_UP = 1 << 13,
    MISC_MMAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
    MISC_LOST_TO_FILTER = 1 << 15
};

enum { WORD = 8, RECORD_HEADER_SIZE = 8, LONGEST_BUILD_ID = 20 };

struct perf_record {
    uint16_t type, misc;
    struct hl_str body; /* what follows the header */
};

/* Numbers at an offset, aligned or not. Past the end of the bytes they are 0. */
static inline uint64_t u64_at(struct hl_str bytes, size_t offset)
{
    uint64_t value = 0;
    if (bytes.length >= sizeof value && offset <= bytes.length - sizeof value)
        memcpy(&value, bytes.at + offset, sizeof value);
    return le64toh(value);
}

static inline uint32_t u32_at(struct hl_str bytes, size_t offset)
{
    uint32_t value = 0;
    if (bytes.length >= sizeof value && offset <= bytes.length - sizeof value)
        memcpy(&value, bytes.at + offset, sizeof value);
    return le32toh(value);
}

/* perf gives times past any clock's to samples that belong to no moment, as with --off-cpu. */
static inline uint64_t sound_time(uint64_t time)
{
    return time <= INT64_MAX ? time : 0;
}

/* The text from an offset up to a NUL or the end. */
static inline struct hl_str text_at(struct hl_str bytes, size_t offset)
{
    struct hl_str rest = hl_str_from(bytes, offset);
    return hl_str_slice(rest, 0, hl_str_find_byte(rest, '\0'));
}

/* Takes up to `count` bytes off `rest`. */
static inline struct hl_str take_bytes(struct hl_str *rest, size_t count)
{
    struct hl_str taken = hl_str_slice(*rest, 0, count);
    *rest = hl_str_from(*rest, count);
    return taken;
}

enum perf_framing { FRAMED, FRAME_INCOMPLETE, FRAME_DAMAGED };

/* Takes the record at the start of `rest` off it, if it is whole and sound. */
static inline enum perf_framing take_record(struct hl_str *rest, struct perf_record *record)
{
    if (rest->length < RECORD_HEADER_SIZE)
        return FRAME_INCOMPLETE;
    uint64_t header = u64_at(*rest, 0);
    size_t size = (size_t)(header >> 48);
    if (size < RECORD_HEADER_SIZE || (uint32_t)header >= RECORD_TYPES)
        return FRAME_DAMAGED;
    if (size > rest->length)
        return FRAME_INCOMPLETE;
    *record = (struct perf_record){ (uint16_t)header,
                                    (uint16_t)(header >> 32),
                                    { rest->at + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE } };
    *rest = (struct hl_str){ rest->at + size, rest->length - size };
    return FRAMED;
}

#endif
