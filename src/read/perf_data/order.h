/* Puts records in time order as they stream by.
 *
 * perf empties one CPU's buffer after another, so a file is a series of sorted runs, and it marks
 * the end of each round of them. Nothing that follows a mark is older than the newest record of the
 * round before the last. So two rounds are held, and their runs are merged. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_ORDER_H
#define HOTLOOP_SRC_READ_PERF_DATA_ORDER_H

#include "read/perf_data/format.h"

/* Where perf marks no rounds, this many bytes make one. */
enum { LONGEST_ROUND = 64 << 20 };

/* A record as it is held: the body follows. */
struct perf_queued {
    uint64_t time;
    uint16_t type, misc, length, attr;
};

struct perf_run {
    uint64_t time;    /* of its next record */
    uint64_t arrival; /* records of equal time keep their order */
    uint32_t at, end; /* in its round's bytes */
    uint32_t round;
};

/* All zeros is empty. */
struct perf_order {
    HL_VEC(char) rounds[2];
    uint32_t round;               /* which of them is being filled */
    struct perf_run filling;      /* its last run; `time` is that of its last record */
    HL_VEC(struct perf_run) runs; /* a heap, with the earliest first */
    uint64_t newest, newest_before_round, due;
};

void hl_perf_order_end_run(struct perf_order *order);

static inline size_t perf_queued_size(size_t length)
{
    return sizeof(struct perf_queued) + (length + WORD - 1) / WORD * WORD;
}

/* Copies the first `length` bytes of the record's body. */
static inline void hl_perf_order_add(struct perf_order *order, const struct perf_record *record,
                                     size_t length, uint64_t time, uint16_t attr)
{
    if (time < order->filling.time)
        hl_perf_order_end_run(order);
    uint32_t at = order->filling.end;
    order->filling.time = time;
    order->filling.end += (uint32_t)perf_queued_size(length);
    HL_RESERVE(&order->rounds[order->round], order->filling.end);
    struct perf_queued *queued = (void *)(order->rounds[order->round].at + at);
    *queued = (struct perf_queued){ time, record->type, record->misc, (uint16_t)length, attr };
    memcpy(queued + 1, record->body.at, length);
}

static inline bool hl_perf_order_is_full(const struct perf_order *order)
{
    return order->filling.end >= LONGEST_ROUND;
}

/* Makes due what can no longer be overtaken. Take all of that before adding more. */
void hl_perf_order_end_round(struct perf_order *order);

/* The earliest record that is due, valid until the next is added; NULL if there is none. */
const struct perf_queued *hl_perf_order_next(struct perf_order *order);

static inline struct perf_record perf_queued_record(const struct perf_queued *queued)
{
    return (struct perf_record){ queued->type,
                                 queued->misc,
                                 { (const char *)(queued + 1), queued->length } };
}

void hl_perf_order_free(struct perf_order *order);

#endif
