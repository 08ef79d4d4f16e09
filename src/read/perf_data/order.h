/* Puts records in time order as they stream by.
 *
 * perf empties one CPU's buffer after another, so a file is a series of sorted runs, and it marks
 * the end of each round of them. Nothing that follows a mark is older than the newest record of the
 * round before the last. So two rounds are held, and their runs are merged. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_ORDER_H
#define HOTLOOP_SRC_READ_PERF_DATA_ORDER_H

#include "read/perf_data/format.h"

#define END_OF_RUN ((uint64_t)INT64_MAX + 1)

/* A record as it is held: the body follows. */
struct perf_queued {
    uint64_t time; /* END_OF_RUN, with nothing more, ends a run */
    uint16_t type, misc, length, attr;
};

/* The body of a sample as it is held, whatever its event's layout. Its tail follows. */
struct perf_sample {
    uint64_t address, count;
    uint64_t ids; /* the thread's, above the process's; UINT64_MAX if they were not recorded */
    uint32_t cpu;
};

static inline const struct perf_sample *perf_queued_sample(const struct perf_queued *queued)
{
    return (const void *)(queued + 1);
}

static inline size_t perf_queued_size(size_t length)
{
    return sizeof(struct perf_queued) + (length + WORD - 1) / WORD * WORD;
}

static inline struct perf_record perf_queued_record(const struct perf_queued *queued)
{
    return (struct perf_record){ queued->type,
                                 queued->misc,
                                 { (const char *)(queued + 1), queued->length } };
}

/* Records as they came. All zeros is empty. */
struct perf_round {
    HL_VEC(char) bytes;
    HL_VEC(size_t) run_ends; /* in `bytes` */
    uint64_t last_time, newest;
    uint64_t
        newest_at_mark; /* where several of perf's rounds are joined: before the last of them */
};

void hl_perf_end_run(struct perf_round *round);
void hl_perf_round_free(struct perf_round *round);

static inline void hl_perf_round_mark(struct perf_round *round)
{
    round->newest_at_mark = HL_MAX(round->newest, round->last_time);
}

/* Returns the room for the body. The time is at most INT64_MAX. */
static inline void *hl_perf_round_add(struct perf_round *round, struct perf_queued head)
{
    if (head.time < round->last_time)
        hl_perf_end_run(round);
    size_t at = round->bytes.count;
    round->last_time = head.time;
    round->bytes.count += perf_queued_size(head.length);
    HL_RESERVE(&round->bytes, round->bytes.count);
    struct perf_queued *queued = (void *)(round->bytes.at + at);
    *queued = head;
    return queued + 1;
}

/* For any record but a sample. */
static inline void hl_perf_round_copy(struct perf_round *round, const struct perf_record *record,
                                      uint64_t time)
{
    struct perf_queued head = { time, record->type, record->misc, (uint16_t)record->body.length,
                                0 };
    memcpy(hl_perf_round_add(round, head), record->body.at, head.length);
}

/* A run with the time of its next record. Of equal times, the earlier run's comes first. */
struct perf_rival {
    uint64_t time;
    uint32_t run;
};

/* All zeros is empty. */
struct perf_order {
    HL_VEC(const char *) runs; /* the next record of each */
    HL_VEC(const char *) ends; /* of each */
    HL_VEC(char) kept;         /* what was left of the last round, */
    size_t kept_count;         /* in so many runs */
    /* A knock-out among the runs: its winner, and then who lost each match, laid out as a heap. */
    HL_VEC(struct perf_rival) matches;
    uint64_t newest, due;
};

/* Merges the records of a round with those that were kept, and makes due what can no longer be
 * overtaken. The round is empty afterwards, but its bytes are in use until the rest is kept. */
void hl_perf_order_take(struct perf_order *order, struct perf_round *round);

/* Copies what is left, once all that was due has been taken. */
void hl_perf_order_keep(struct perf_order *order);

static inline uint64_t perf_time_at(const char *run)
{
    return *(const uint64_t *)(const void *)run;
}

/* Leaves the earlier in `winner`. */
static inline void perf_play(struct perf_rival *winner, struct perf_rival *loser)
{
    struct perf_rival other = { loser->time, loser->run };
    if (other.time < winner->time + (other.run < winner->run)) {
        *loser = (struct perf_rival){ winner->time, winner->run };
        *winner = other;
    }
}

/* The earliest record that is due, or NULL. */
static inline const struct perf_queued *hl_perf_order_next(struct perf_order *order)
{
    enum { AHEAD = 512 }; /* bytes. The CPU does not see several runs coming by itself */
    struct perf_rival *matches = order->matches.at, winner = matches[0];
    if (winner.time > order->due)
        return NULL;
    const char **run = &order->runs.at[winner.run];
    const struct perf_queued *queued = (const void *)*run;
    winner.time = perf_time_at(*run += perf_queued_size(queued->length));
    __builtin_prefetch(
        (const void *)((uintptr_t)*run + AHEAD)); /* NOLINT: it may be past the end */
    for (size_t match = (order->runs.count + winner.run) / 2; match; match /= 2)
        perf_play(&winner, &matches[match]);
    matches[0] = (struct perf_rival){ winner.time, winner.run };
    return queued;
}

void hl_perf_order_free(struct perf_order *order);

#endif
