#include "read/perf_data/order.h"

static const struct perf_queued *first_of(const struct perf_order *order,
                                          const struct perf_run *run)
{
    return (const void *)(order->rounds[run->round].at + run->at);
}

static bool is_earlier(const struct perf_run *a, const struct perf_run *b)
{
    return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

/* Puts the run into the heap, whose last place is free. */
static void sift_up(struct perf_run *heap, size_t count, struct perf_run run)
{
    size_t at = count - 1;
    for (; at && is_earlier(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = run;
}

/* Puts the run into the heap, whose first place is free. */
static inline void sift_down(struct perf_run *heap, size_t count, struct perf_run run)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && is_earlier(&heap[child + 1], &heap[child]))
            child++;
        if (!is_earlier(&heap[child], &run))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

void hl_perf_order_end_run(struct perf_order *order)
{
    struct perf_run run = order->filling;
    if (run.at == run.end)
        return;
    order->newest = HL_MAX(order->newest, run.time);
    run.round = order->round;
    run.time = first_of(order, &run)->time;
    HL_PUSH(&order->runs, run);
    sift_up(order->runs.at, order->runs.count, run);
    order->filling = (struct perf_run){ .arrival = run.arrival + 1, .at = run.end, .end = run.end };
}

void hl_perf_order_end_round(struct perf_order *order)
{
    hl_perf_order_end_run(order);
    order->due = order->newest_before_round;
    order->newest_before_round = order->newest;
    /* All of the other round is now due, so its bytes are free for the next. */
    order->round = !order->round;
    order->filling.at = order->filling.end = 0;
}

const struct perf_queued *hl_perf_order_next(struct perf_order *order)
{
    if (!order->runs.count || order->runs.at[0].time > order->due)
        return NULL;
    struct perf_run run = order->runs.at[0];
    const struct perf_queued *queued = first_of(order, &run);
    run.at += (uint32_t)perf_queued_size(queued->length);
    if (run.at < run.end)
        run.time = first_of(order, &run)->time;
    else
        run = order->runs.at[--order->runs.count];
    sift_down(order->runs.at, order->runs.count, run);
    return queued;
}

void hl_perf_order_free(struct perf_order *order)
{
    HL_VEC_FREE(&order->rounds[0]);
    HL_VEC_FREE(&order->rounds[1]);
    HL_VEC_FREE(&order->runs);
}
