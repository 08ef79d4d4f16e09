/* The parts of a perf.data file around its records. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_HEADER_H
#define HOTLOOP_SRC_READ_PERF_DATA_HEADER_H

#include "read/perf_data/recording.h"
#include "read/source.h"

struct perf_header {
    uint64_t data_end; /* UINT64_MAX where the records go on to the end of the file */
    uint64_t features; /* one bit for each of the first 64 */
    bool unfinished;   /* perf never came back to complete the header */
};

/* Whether the bytes start as any perf.data does, even one that cannot be read. */
bool hl_perf_has_magic(struct hl_str head);

/* Reads the header and the attributes, and leaves the source at the first record. */
bool hl_perf_read_header(struct hl_source *source, struct perf_recording *recording,
                         struct perf_header *header, struct hl_error *err);

/* Reads what follows the records. Returns false if some of it is missing. */
bool hl_perf_read_features(struct hl_source *source, struct perf_recording *recording,
                           const struct perf_header *header);

#endif
