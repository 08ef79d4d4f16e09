/* The figures of every node of one profile, for one event, choice of threads and time range. */
#ifndef HOTLOOP_FIGURES_FIGURES_H
#define HOTLOOP_FIGURES_FIGURES_H

#include "hotloop/model/profile.h"

/* What an inlined call counts for. */
enum hl_inlined_mode {
    HL_AUTO_INLINED,  /* as its input has it; but on its own if one build calls and another inlines
                       */
    HL_FOLD_INLINED,  /* the function that holds it */
    HL_SPLIT_INLINED, /* a function of its own */
    HL_INLINED_MODES
};

/* Which costs count. All zeros is the whole run under its default event. */
struct hl_query {
    hl_name event;
    /* A tree applies this, since it depends on all runs. */
    enum hl_inlined_mode inlined;
    bool by_mpi_call; /* and this, if all have stacks: see model/mpi_calls.h */
    bool is_hurried;  /* for a first screen, a tree leaves the stacks of OpenMP's workers short */
    bool by_thread;   /* only the threads that agree with the known fields of `thread` */
    struct hl_thread
        thread;      /* HL_NONE, or 0 in a name, matches any. Only a stream names a device */
    bool by_time;    /* only the slices of the timeline whose middle lies in the range */
    double from, to; /* seconds from the start of the run */
    bool per_step;   /* amounts are of one step. A tree sets this, since it depends on all runs */
    bool sums_only;  /* only HL_COUNT and its seconds are worked out */
};

/* What the cost of one function can be divided by: the command that ran it, or the operator or the
 * range that launched it on a GPU. Each part has a name as its key, or 0. */
enum hl_divider { HL_OF_COMMAND, HL_OF_OPERATOR, HL_OF_RANGE, HL_DIVIDERS };

/* A call into a function that hl_is_library_function, from a stack that was not in it yet. */
struct hl_entrance {
    double count;       /* of all costs that came in there */
    hl_frame_id caller; /* HL_NONE at a root */
    uint32_t next;      /* of the same function, or HL_NONE */
};

struct hl_figures {
    const struct hl_profile *profile;
    struct hl_query query;
    const struct hl_event *event; /* NULL if the profile lacks the event: then all is unknown */
    struct hl_weight total;       /* of what the query takes in; a field can be unknown */
    double threads;               /* how many have any cost, or unknown */
    const struct hl_columns *stated;
    bool narrowed; /* so only the stated figures of the code itself hold */

    /* What is worked out from the costs. A narrow query leaves few nodes, so only those that are
     * part of the run have a slot in the columns. The others share slot 0, which is unknown. */
    double *own[HL_METRICS]; /* NULL where no node has a figure */
    uint32_t *slot_of;       /* each node */
    size_t nodes, slots;
    struct hl_division *divisions[HL_DIVIDERS]; /* NULL where the input has no such thing */
    const bool *takes_thread;                   /* whether the query takes in each; or NULL */
    const double *times;      /* of each cost, among the query's threads alone; or NULL */
    uint32_t *first_entrance; /* by function, or HL_NONE; NULL without stacks */
    HL_VEC(struct hl_entrance) entrances;
    struct hl_arena arena;
};

/* The result borrows from the profile: make it anew after the profile has grown. */
void hl_figures_make(struct hl_figures *figures, const struct hl_profile *profile,
                     const struct hl_query *query);
void hl_figures_free(struct hl_figures *figures);

/* The thread may be HL_NONE. */
bool hl_query_takes_thread(const struct hl_query *query, const struct hl_profile *profile,
                           hl_thread_id id);

static inline bool hl_query_takes_slice(const struct hl_query *query,
                                        const struct hl_profile *profile, uint32_t slice)
{
    double middle = (slice + 0.5) * profile->slice_time;
    return !query->by_time || (middle >= query->from && middle < query->to);
}

/* The parts of the query that a walk over costs ignores. They can be combined with `|`. */
enum hl_reach { HL_AS_QUERIED = 0, HL_ANY_TIME = 1 << 0, HL_ANY_THREAD = 1 << 1 };

/* One step of a walk over the costs that a query takes in. */
struct hl_taken {
    const struct hl_cost *cost;
    hl_node_id node;         /* the innermost one that the cost falls in */
    struct hl_weight weight; /* use this and not the cost's: its time is of the taken threads */

    /* The walk's own. */
    const struct hl_figures *figures;
    const struct hl_cost *next, *end;
    bool by_thread, by_time;
};

static inline struct hl_taken hl_start_taking(const struct hl_figures *figures, unsigned reach)
{
    struct hl_taken taken = { .figures = figures,
                              .by_thread = figures->query.by_thread && !(reach & HL_ANY_THREAD),
                              .by_time = figures->query.by_time && !(reach & HL_ANY_TIME) };
    if (figures->event && figures->event->costs.count) {
        taken.next = figures->event->costs.at;
        taken.end = taken.next + figures->event->costs.count;
    }
    return taken;
}

static inline bool hl_takes_thread(const struct hl_figures *figures, hl_thread_id id)
{
    return figures->takes_thread && id != HL_NONE
               ? figures->takes_thread[id]
               : hl_query_takes_thread(&figures->query, figures->profile, id);
}

/* A call for each cost would take longer than most walks' own work. */
__attribute__((always_inline)) static inline bool hl_take_next(struct hl_taken *taken)
{
    const struct hl_figures *figures = taken->figures;
    const struct hl_profile *profile = figures->profile;
    while (taken->next != taken->end) {
        const struct hl_cost *cost = taken->cost = taken->next++;
        if ((taken->by_time && !hl_query_takes_slice(&figures->query, profile, cost->slice)) ||
            (taken->by_thread && !hl_takes_thread(figures, cost->thread)))
            continue;
        taken->node = profile->sites.at[cost->site].node;
        taken->weight = cost->weight;
        if (taken->by_thread && figures->times)
            taken->weight.time = figures->times[cost - figures->event->costs.at];
        return true;
    }
    return false;
}

/* Declares the `struct hl_taken` called `taken`, and loops over the costs of the figures' event in
 * their order. There are none if the profile lacks the event. `reach` is of enum hl_reach. */
#define HL_EACH_COST(taken, figures, reach)                           \
    for (struct hl_taken taken = hl_start_taking((figures), (reach)); \
         hl_take_next(&taken);) /* NOLINT */

static inline double hl_figure(const struct hl_figures *figures, hl_node_id node,
                               hl_measure measure)
{
    double value = hl_columns_get(figures->stated, node, measure);
    if (hl_known(value) && (!figures->narrowed || hl_is_of_the_code(measure)))
        return value;
    return measure < HL_METRICS && figures->own[measure] && node < figures->nodes
               ? figures->own[measure][figures->slot_of[node]]
               : HL_UNKNOWN;
}

/* The parts of a function, which are worked out on first use. `whole` is room for the answer when
 * there is just one. Returns how many; without such a division, one with the key 0. */
size_t hl_parts_of(const struct hl_figures *figures, enum hl_divider divider, hl_node_id function,
                   struct hl_share *whole, const struct hl_share **first);

/* Works them out now. */
void hl_prepare_parts(const struct hl_figures *figures, enum hl_divider divider);

/* Whether a node belongs to the part with that key. */
bool hl_part_has(const struct hl_figures *figures, enum hl_divider divider, hl_node_id node,
                 hl_name key);

/* That part of a figure. It is unknown where others have a part in a figure that does not add. */
double hl_figure_in_part(const struct hl_figures *figures, enum hl_divider divider, hl_node_id node,
                         hl_name key, hl_measure measure);

/* The key of a cost. The division can be NULL. */
hl_name hl_key_of_cost(const struct hl_division *division, const struct hl_cost *cost);

/* What amounts are multiplied by to be those of one step, if the query asks for that. */
static inline double hl_step_scale(const struct hl_figures *figures)
{
    return figures->query.per_step ? 1.0 / figures->profile->steps : 1;
}

static inline bool hl_query_is_of_stream(const struct hl_query *query)
{
    return query->by_thread && query->thread.kind == HL_DEVICE_STREAM &&
           query->thread.stream != HL_NONE;
}

/* How many GPUs the query takes in; and what turns a cost's time, which is a mean over all of them,
 * into a mean over those. Both need only `profile` and `query`. */
double hl_device_count(const struct hl_figures *figures);
double hl_device_scale(const struct hl_figures *figures);

/* Whether the event has a row for the time in which GPUs were idle. */
bool hl_counts_idle_time(const struct hl_figures *figures);

/* Whether any node has a figure for the measure, which must be built in. */
bool hl_figures_have(const struct hl_figures *figures, hl_measure measure);

/* Whether the node is part of the run: it has a stated figure, or cost in it or below it. Cost in
 * any event counts, so that a group has the whole of each. */
bool hl_figures_hold(const struct hl_figures *figures, hl_node_id node);

#endif
