/* Feeds the records of a recording's files to it, a round at a time. One thread reads, replays and
 * charges a round, which so stays in its core's cache. Another can be a stage behind with the next.
 */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_FEED_H
#define HOTLOOP_SRC_READ_PERF_DATA_FEED_H

#include "read/perf_data/recording.h"
#include "read/perf_data/records.h"

#include <stdatomic.h>

/* One file of the recording. The first has the header; the others have only records. */
struct perf_part {
    struct perf_records records;
    struct perf_record next; /* read but not yet taken in; of type 0 if there is none */
};

enum perf_stage { STAGE_READ, STAGE_REPLAY, STAGE_CHARGE, STAGES };

/* Start with `recording` set and all else zero, and add the parts. */
struct perf_feed {
    struct perf_recording *recording;
    HL_VEC(struct perf_part) parts;
    uint64_t taken; /* bytes of records */
    bool is_long;   /* known to be, from the start */
    bool has_ended;

    /* Several parts go forward together, each in its turn up to the horizon. */
    size_t part;
    uint64_t horizon, earliest;

    atomic_uint workers;
    atomic_size_t begun, passed[STAGES]; /* counts of rounds */
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

/* Goes on until so many bytes are taken, or to the end. A second thread may call it meanwhile, and
 * helps for as long as that pays. The last records stay queued in the recording. */
void hl_perf_feed(struct perf_feed *feed, uint64_t until);

#endif
