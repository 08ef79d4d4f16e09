#include "read/perf_data/feed.h"

#include "hotloop/base/pool.h"
#include "hotloop/base/stopwatch.h"
#include "read/perf_data/replay.h"

/* In bytes. Where perf marks no rounds, the longest makes one. */
enum { FAR = 1 << 20, SHORT_ROUND = 500 << 10, LONGEST_ROUND = 64 << 20 };
enum { MANY_CHARGES = 1 << 16 };

/* In a long file, short rounds are joined. Threads then seldom wait for each other, and only the
 * last of those rounds is left over for the next thread. */
static bool is_enough(const struct perf_feed *feed, const struct perf_round *round)
{
    return (!feed->is_long && feed->taken < FAR) || round->bytes.count >= SHORT_ROUND;
}

/* Waits until all earlier rounds have passed the stage. That is mostly sooner than a thread could
 * fall asleep and wake. */
static void await_turn(struct perf_feed *feed, enum perf_stage stage, size_t number)
{
    const double patience = 100e-6; /* seconds */
    if (feed->passed[stage] == number)
        return;
    for (double end = hl_seconds_now() + patience;
         feed->passed[stage] != number && hl_seconds_now() < end;)
        continue;
    pthread_mutex_lock(&feed->lock);
    while (feed->passed[stage] != number)
        pthread_cond_wait(&feed->moved, &feed->lock);
    pthread_mutex_unlock(&feed->lock);
}

static void end_turn(struct perf_feed *feed, enum perf_stage stage)
{
    pthread_mutex_lock(&feed->lock);
    feed->passed[stage]++;
    pthread_cond_broadcast(&feed->moved);
    pthread_mutex_unlock(&feed->lock);
}

/* No part gets further ahead than the queue can put right. A round of one says nothing of the
 * others. */
static bool next_of_parts(struct perf_feed *feed, struct perf_record *record)
{
    enum { STEP = 50 * 1000 * 1000 /* nanoseconds */ };
    while (feed->part < feed->parts.count || feed->earliest != UINT64_MAX) {
        if (feed->part == feed->parts.count) {
            feed->horizon = feed->earliest + STEP;
            feed->earliest = UINT64_MAX;
            feed->part = 0;
        }
        struct perf_part *part = &feed->parts.at[feed->part];
        uint64_t time = part->next.type || hl_perf_next_record(&part->records, &part->next)
                            ? hl_perf_time_of(feed->recording, &part->next)
                            : UINT64_MAX;
        if (time > feed->horizon) {
            feed->earliest = HL_MIN(feed->earliest, time);
            feed->part++;
            continue;
        }
        *record = part->next;
        part->next.type = 0;
        if (record->type != RECORD_FINISHED_ROUND)
            return true;
    }
    return false;
}

/* Returns false at the end of the records. */
static bool read_round(struct perf_feed *feed, struct perf_round *round, size_t number)
{
    struct perf_recording *recording = feed->recording;
    struct perf_records *first = &feed->parts.at[0].records;
    bool is_only = feed->parts.count == 1;
    while (round->bytes.count < LONGEST_ROUND) {
        struct perf_record record;
        if (!(is_only ? hl_perf_next_record(first, &record) : next_of_parts(feed, &record)))
            return false;
        feed->taken += record.body.length;
        if (record.type == RECORD_FINISHED_ROUND) {
            if (is_enough(feed, round))
                break;
            hl_perf_round_mark(round);
            continue;
        }
        if (record.type >= RECORD_ATTR)
            await_turn(feed, STAGE_CHARGE, number);
        hl_perf_take(recording, round, &record);
        if (is_only && record.type == RECORD_SAMPLE) {
            struct hl_str *more = hl_perf_bytes_after_sample(first);
            feed->taken += take_bytes(more, hl_perf_take_samples(recording, round, *more)).length;
        }
    }
    return true;
}

/* Frames are found one after the other. To pass a larger table of them to and fro between cores
 * takes longer than a second one saves. */
static bool is_worth_sharing(const struct hl_profile *profile)
{
    enum { MOST_FRAMES = 20000 };
    return profile->frames.count < MOST_FRAMES;
}

struct worker {
    struct perf_round round;
    struct hl_charges charges;
    bool is_helper;
};

/* Returns whether there is more for the worker to do. */
static bool pass_round(struct perf_feed *feed, struct worker *worker, uint64_t until)
{
    struct perf_recording *recording = feed->recording;
    size_t number = feed->begun++;
    await_turn(feed, STAGE_READ, number);
    bool is_whole = !feed->has_ended && read_round(feed, &worker->round, number);
    bool goes_on = is_whole && feed->taken < until;
    if (!is_whole && !feed->has_ended) {
        recording->round = worker->round;
        worker->round = (struct perf_round){ 0 };
        feed->has_ended = true;
    }
    end_turn(feed, STAGE_READ);

    await_turn(feed, STAGE_REPLAY, number);
    if (is_whole) {
        hl_perf_order_take(&recording->order, &worker->round);
        /* To charge before the round is replayed would hold the other thread up. */
        size_t most = feed->workers > 1 ? MANY_CHARGES : FEW_CHARGES;
        while (hl_perf_replay_due(recording, &worker->charges, most)) {
            await_turn(feed, STAGE_CHARGE, number);
            hl_clock_take(recording->clock, &worker->charges);
        }
        hl_perf_order_keep(&recording->order);
    }
    goes_on &= !worker->is_helper || is_worth_sharing(recording->profile);
    end_turn(feed, STAGE_REPLAY);

    await_turn(feed, STAGE_CHARGE, number);
    hl_clock_take(recording->clock, &worker->charges);
    end_turn(feed, STAGE_CHARGE);
    return goes_on;
}

void hl_perf_feed(struct perf_feed *feed, uint64_t until)
{
    struct worker worker = { .is_helper = feed->workers++ };
    HL_RESERVE(&worker.round.bytes, 4 * SHORT_ROUND); /* Growing would copy. */
    while (pass_round(feed, &worker, until)) {
        if (until == UINT64_MAX)
            hl_recruit_helpers();
    }
    feed->workers--;
    hl_perf_round_free(&worker.round);
    HL_VEC_FREE(&worker.charges);
}
