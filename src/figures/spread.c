/* How the cost of functions and loops spreads over workers: threads, and then ranks. Costs on
 * devices and those of no known thread are part of no spread. */
#include "figures/steps.h"
#include "hotloop/base/sort.h"

/* A running mean, and the sum of squared distances from it, by Welford's method. */
struct moments {
    double mean, squares;
};

/* A node's cost with its inner loops, over the workers that ran it. */
struct spread {
    double current; /* count of the worker being summed */
    double least, most;
    struct moments counts, shares;
    uint32_t workers;
    bool touched;
};

struct spent {
    double count;
    hl_node_id node;
};

/* The costs are dealt into a heap for each entry of the profile's threads, and last one for the
 * costs that have none. The entries of one thread share the first one's heap. */
struct work {
    struct hl_figures *figures;
    const struct hl_thread *threads;
    uint32_t last_heap;
    struct heap {
        uint32_t start, end; /* in `spent` */
    } * heaps;
    struct spent *spent;
    struct spread *spreads;   /* by slot */
    HL_VEC(uint32_t) touched; /* slots, by the worker being summed */
    double worker_total;
};

static uint32_t *heaps_of_threads(const struct work *work)
{
    struct hl_map firsts = { 0 };
    uint32_t *heap_of = HL_NEW(uint32_t, work->last_heap + 1);
    for (uint32_t i = 0; i < work->last_heap; i++) {
        uint32_t *first = hl_map_slot(&firsts, hl_thread_identity(&work->threads[i]));
        *first = HL_MIN(*first, i);
        heap_of[i] = *first;
    }
    heap_of[work->last_heap] = work->last_heap;
    hl_map_free(&firsts);
    return heap_of;
}

/* A cost joins the last one of its node, if that is in its heap. So the room is mostly not used. */
static void deal_costs(struct work *work)
{
    uint32_t last = work->last_heap, *heap_of = heaps_of_threads(work), room = 0;
    uint32_t *latest = hl_alloc_indexes(work->figures->nodes);
    struct heap *heaps = work->heaps = HL_NEW(struct heap, last + 1);
    HL_EACH_COST (taken, work->figures, HL_AS_QUERIED)
        heaps[heap_of[HL_MIN(taken.cost->thread, last)]].end++;
    for (uint32_t heap = 0; heap <= last; heap++) {
        heaps[heap].start = room;
        room += heaps[heap].end;
        heaps[heap].end = heaps[heap].start;
    }
    work->spent = hl_resize(NULL, room, sizeof *work->spent);
    HL_EACH_COST (taken, work->figures, HL_AS_QUERIED) {
        struct heap *heap = &heaps[heap_of[HL_MIN(taken.cost->thread, last)]];
        uint32_t *at = &latest[taken.node];
        if (*at - heap->start >= heap->end - heap->start) {
            *at = heap->end++;
            work->spent[*at] = (struct spent){ 0, taken.node };
        }
        work->spent[*at].count += taken.weight.count;
    }
    free(latest);
    free(heap_of);
}

static bool has_costs(const struct work *work, uint32_t heap)
{
    return work->heaps[heap].start < work->heaps[heap].end;
}

/* To the worker being summed. */
static void add_heap(struct work *work, uint32_t heap)
{
    const struct hl_node *nodes = work->figures->profile->nodes.at;
    for (uint32_t i = work->heaps[heap].start; i < work->heaps[heap].end; i++) {
        struct spent spent = work->spent[i];
        work->worker_total += spent.count;
        for (hl_node_id at = spent.node; at != HL_NONE; at = nodes[at].parent) {
            uint32_t slot = work->figures->slot_of[at];
            if (!work->spreads[slot].touched)
                HL_PUSH(&work->touched, slot);
            work->spreads[slot].touched = true;
            work->spreads[slot].current += spent.count;
        }
    }
}

static void add_to_moments(struct moments *moments, double value, double count_with_it)
{
    double distance = value - moments->mean;
    moments->mean += distance / count_with_it;
    moments->squares += distance * (value - moments->mean);
}

static void end_worker(struct work *work)
{
    while (work->touched.count) {
        struct spread *spread = &work->spreads[work->touched.at[--work->touched.count]];
        double count = spread->current;
        spread->least = spread->workers++ ? HL_MIN(spread->least, count) : count;
        spread->most = HL_MAX(spread->most, count);
        add_to_moments(&spread->counts, count, spread->workers);
        add_to_moments(&spread->shares,
                       work->worker_total > 0 ? 100 * count / work->worker_total : 0,
                       spread->workers);
        spread->current = 0;
        spread->touched = false;
    }
    work->worker_total = 0;
}

/* ---- Threads ---- */

static bool is_of_no_thread(const struct work *work, uint32_t heap)
{
    return heap == work->last_heap ||
           (work->threads[heap].kind == HL_CPU_THREAD && work->threads[heap].tid == HL_NONE);
}

/* Cost of no thread leaves only its own rows without a spread. Events that are not clocks have no
 * seconds. */
static void set_thread_figures(const struct work *work)
{
    static const enum hl_metric metrics[] = { HL_THREADS, HL_MAX_TIME, HL_MAX_TIME_PCT, HL_TIME_DEV,
                                              HL_COVERAGE_DEV };
    struct hl_figures *figures = work->figures;
    double *const *own = figures->own, seconds = figures->event->seconds_per_count;
    hl_add_own_columns(figures, metrics, HL_COUNT_OF(metrics));
    for (size_t slot = 1; slot < figures->slots; slot++) {
        const struct spread *spread = &work->spreads[slot];
        bool holds = spread->workers && !spread->touched;
        double threads = own[HL_THREADS][slot] = holds ? spread->workers : HL_UNKNOWN;
        own[HL_MAX_TIME][slot] = holds ? spread->most * seconds : HL_UNKNOWN;
        own[HL_MAX_TIME_PCT][slot] = 100 * own[HL_MAX_TIME][slot] / figures->total.time;
        own[HL_TIME_DEV][slot] = sqrt(spread->counts.squares / threads) * seconds;
        own[HL_COVERAGE_DEV][slot] = sqrt(spread->shares.squares / threads);
    }
}

static void measure_threads(struct work *work)
{
    struct hl_figures *figures = work->figures;
    for (uint32_t heap = 0; heap < work->last_heap; heap++) {
        if (!has_costs(work, heap) || is_of_no_thread(work, heap))
            continue;
        figures->threads = hl_known_or(figures->threads, 0);
        if (work->threads[heap].kind == HL_CPU_THREAD) {
            add_heap(work, heap);
            end_worker(work);
            figures->threads++;
        }
    }
    if (!(figures->threads > 0))
        return;
    for (uint32_t heap = 0; heap <= work->last_heap; heap++) {
        if (is_of_no_thread(work, heap))
            add_heap(work, heap);
    }
    set_thread_figures(work);
}

/* ---- Ranks ---- */

/* A rank that never ran a node counts as 0. */
static void set_rank_figures(const struct work *work, double ranks)
{
    static const enum hl_metric metrics[] = { HL_MIN_RANK_TIME, HL_MEAN_RANK_TIME,
                                              HL_MAX_RANK_TIME };
    struct hl_figures *figures = work->figures;
    double *const *own = figures->own;
    hl_add_own_columns(figures, metrics, HL_COUNT_OF(metrics));
    for (size_t slot = 1; slot < figures->slots; slot++) {
        const struct spread *spread = &work->spreads[slot];
        double mean = own[HL_CPU_TIME][slot] / ranks;
        bool holds = mean == 0 || spread->workers;
        double seconds = holds ? figures->event->seconds_per_count : HL_UNKNOWN;
        own[HL_MIN_RANK_TIME][slot] = (spread->workers < ranks ? 0 : spread->least) * seconds;
        own[HL_MEAN_RANK_TIME][slot] = holds ? mean : HL_UNKNOWN;
        own[HL_MAX_RANK_TIME][slot] = spread->most * seconds;
    }
}

/* The ranks are those that the query takes in, even if they did nothing in its time range. All
 * costs must have one. */
static void measure_ranks(struct work *work)
{
    HL_VEC(struct hl_keyed) heaps = { 0 };
    bool all_have_ranks = !has_costs(work, work->last_heap);
    for (uint32_t heap = 0; heap < work->last_heap; heap++) {
        uint32_t rank = work->threads[heap].rank;
        if (rank != HL_NONE && (has_costs(work, heap) || hl_takes_thread(work->figures, heap)))
            HL_PUSH(&heaps, (struct hl_keyed){ rank, heap });
        all_have_ranks &= rank != HL_NONE || !has_costs(work, heap);
    }
    hl_sort_keyed(heaps.at, heaps.count);
    if (all_have_ranks && heaps.count && heaps.at[0].key != HL_LAST(&heaps).key) {
        double ranks = 0;
        memset(work->spreads, 0, work->figures->slots * sizeof *work->spreads);
        work->touched.count = 0;
        for (size_t i = 0; i < heaps.count; i++) {
            if (work->threads[heaps.at[i].item].kind == HL_CPU_THREAD)
                add_heap(work, heaps.at[i].item);
            if (i + 1 == heaps.count || heaps.at[i + 1].key != heaps.at[i].key) {
                end_worker(work);
                ranks++;
            }
        }
        set_rank_figures(work, ranks);
    }
    HL_VEC_FREE(&heaps);
}

void hl_measure_spread(struct hl_figures *figures)
{
    const struct hl_profile *profile = figures->profile;
    if (!profile->threads.count)
        return;
    struct work work = { figures, profile->threads.at, (uint32_t)profile->threads.count,
                         .spreads = hl_alloc_written(figures->slots, sizeof(struct spread)) };
    deal_costs(&work);
    measure_threads(&work);
    if (!figures->event->on_device && hl_known(figures->event->seconds_per_count))
        measure_ranks(&work);
    free(work.heaps);
    free(work.spent);
    free(work.spreads);
    HL_VEC_FREE(&work.touched);
}
