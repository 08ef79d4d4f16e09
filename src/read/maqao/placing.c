/* Every rule here only ever rules a run out, and only on proof:
 * - a block's time / coverage is its run's time;
 * - blocks keep the order of the runs;
 * - a run's functions do not pass 100%;
 * - a run lists its functions from the top, so one that is not in a row is in no later row. */
#include "read/maqao/placing.h"

/* What one row settles can settle others. Stopping early only leaves blocks unplaced. */
enum { MOST_PASSES = 16 };

/* MAQAO works in single precision. */
static const double relative_noise = 1e-5;

struct run_state {
    struct hl_page_span time;
    double least_coverage; /* of the functions placed so far */
    bool in_row_above, in_row;
};

struct placer {
    struct run_state *runs;
    uint32_t run_count;
    uint32_t *earliest, *latest; /* the bounds on the run of each block of the row in hand */
    struct hl_page_witness witness;
    const struct hl_page_group *group;
    bool progress;
};

struct hl_page_span hl_page_run_time_of(const struct hl_page_block *block)
{
    double time = block->figures[HL_TIME], coverage = block->figures[HL_COVERAGE];
    struct hl_page_span span = { 0, INFINITY };
    if (!hl_known(time + coverage))
        return span;
    span.low = 100 * fmax(time - HL_PAGE_ROUNDING, 0) / (coverage + HL_PAGE_ROUNDING);
    if (coverage > HL_PAGE_ROUNDING)
        span.high = 100 * (time + HL_PAGE_ROUNDING) / (coverage - HL_PAGE_ROUNDING);
    return (struct hl_page_span){ span.low * (1 - relative_noise),
                                  span.high * (1 + relative_noise) };
}

/* Loops can hold each other, so they do not count towards 100%. */
static double least_coverage(const struct placer *placer, const struct hl_page_block *block)
{
    return placer->group->of_loops ? 0 : fmax(block->figures[HL_COVERAGE] - HL_PAGE_ROUNDING, 0);
}

static void settle(struct placer *placer, struct hl_page_block *block, uint32_t run)
{
    struct run_state *state = &placer->runs[run];
    struct hl_page_span span = hl_page_run_time_of(block);
    block->run = run;
    if (span.high - span.low < state->time.high - state->time.low)
        state->time = span;
    state->least_coverage += least_coverage(placer, block);
    placer->progress = true;
}

static bool fits(const struct placer *placer, const struct hl_page_block *block, uint32_t run)
{
    if (block->run != HL_NONE)
        return block->run == run;
    const struct run_state *state = &placer->runs[run];
    struct hl_page_span span = hl_page_run_time_of(block);
    return state->in_row_above && span.low <= state->time.high && span.high >= state->time.low &&
           state->least_coverage + least_coverage(placer, block) <= 100 + HL_PAGE_SUM_NOISE &&
           (placer->group->of_loops || !placer->witness.allows ||
            placer->witness.allows(placer->witness.context, block, run));
}

/* Packs the row as far left, then as far right, as it fits. Returns false if it fits nowhere. */
static bool find_bounds(struct placer *placer, const struct hl_page_block *row)
{
    uint32_t run = 0;
    for (uint32_t i = 0; i < row->in_row; i++) {
        while (run < placer->run_count && !fits(placer, &row[i], run))
            run++;
        if (run == placer->run_count)
            return false;
        placer->earliest[i] = run++;
    }
    run = placer->run_count;
    for (uint32_t i = row->in_row; i-- > 0;) {
        do
            run--;
        while (!fits(placer, &row[i], run));
        placer->latest[i] = run;
    }
    return true;
}

static void place_row(struct placer *placer, struct hl_page_block *row)
{
    if (!find_bounds(placer, row))
        return;
    for (uint32_t run = 0; run < placer->run_count; run++)
        placer->runs[run].in_row = placer->group->cut;
    for (uint32_t i = 0; i < row->in_row; i++) {
        for (uint32_t run = placer->earliest[i]; run <= placer->latest[i]; run++)
            placer->runs[run].in_row = placer->runs[run].in_row || fits(placer, &row[i], run);
        if (row[i].run == HL_NONE && placer->earliest[i] == placer->latest[i]) {
            settle(placer, &row[i], placer->earliest[i]);
            row[i].inferred = true;
        }
    }
    for (uint32_t run = 0; run < placer->run_count; run++)
        placer->runs[run].in_row_above = placer->runs[run].in_row;
}

static void place_group(struct placer *placer, struct hl_page_block *blocks)
{
    for (uint32_t run = 0; run < placer->run_count; run++)
        placer->runs[run].in_row_above = true;
    for (size_t at = placer->group->first; at < placer->group->end; at += blocks[at].in_row)
        place_row(placer, &blocks[at]);
}

/* Only a row with a block for every run says by itself where they belong. */
static void settle_full_rows(struct placer *placer, struct hl_page_block *blocks)
{
    for (size_t at = placer->group->first; at < placer->group->end; at++) {
        if (blocks[at].in_row == placer->run_count)
            settle(placer, &blocks[at], blocks[at].run);
        else
            blocks[at].run = HL_NONE;
    }
}

void hl_page_place_blocks(struct hl_page_groups *groups, uint32_t run_count,
                          struct hl_page_witness witness)
{
    struct placer placer = { .runs = HL_NEW(struct run_state, run_count),
                             .run_count = run_count,
                             .earliest = HL_NEW(uint32_t, run_count),
                             .latest = HL_NEW(uint32_t, run_count),
                             .witness = witness };
    for (uint32_t run = 0; run < run_count; run++)
        placer.runs[run].time.high = INFINITY;
    HL_EACH (const struct hl_page_group, group, &groups->groups) {
        placer.group = group;
        settle_full_rows(&placer, groups->blocks.at);
    }
    placer.progress = true;
    for (int pass = 0; pass < MOST_PASSES && placer.progress; pass++) {
        placer.progress = false;
        HL_EACH (const struct hl_page_group, group, &groups->groups) {
            placer.group = group;
            place_group(&placer, groups->blocks.at);
        }
    }
    free(placer.runs);
    free(placer.earliest);
    free(placer.latest);
}
