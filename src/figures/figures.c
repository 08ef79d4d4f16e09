#include "hotloop/figures/figures.h"

#include "figures/steps.h"
#include "hotloop/model/device.h"

static const struct hl_columns nothing_stated;

static bool field_agrees(uint32_t wanted, uint32_t any, uint32_t actual)
{
    return wanted == any || wanted == actual;
}

bool hl_query_takes_thread(const struct hl_query *query, const struct hl_profile *profile,
                           hl_thread_id id)
{
    if (!query->by_thread || id == HL_NONE)
        return !query->by_thread;
    const struct hl_thread *wanted = &query->thread, *thread = &profile->threads.at[id];
    if (wanted->kind == HL_DEVICE_STREAM &&
        !(thread->kind == HL_DEVICE_STREAM && wanted->device == thread->device &&
          field_agrees(wanted->stream, HL_NONE, thread->stream)))
        return false;
    return field_agrees(wanted->pid, HL_NONE, thread->pid) &&
           field_agrees(wanted->tid, HL_NONE, thread->tid) &&
           field_agrees(wanted->rank, HL_NONE, thread->rank) &&
           field_agrees(wanted->host, 0, thread->host) &&
           field_agrees(wanted->command, 0, thread->command);
}

static const bool *list_taken_threads(struct hl_figures *figures)
{
    const struct hl_profile *profile = figures->profile;
    bool *takes = HL_ARENA_NEW(&figures->arena, bool, profile->threads.count);
    for (hl_thread_id id = 0; id < profile->threads.count; id++)
        takes[id] = hl_query_takes_thread(&figures->query, profile, id);
    return takes;
}

/* ---- The nodes that are part of the run. Until they are numbered, their slots are just true ----
 */

bool hl_walk_beside(struct hl_figures *other, const struct hl_figures *figures,
                    const struct hl_event *event)
{
    *other = (struct hl_figures){ .profile = figures->profile,
                                  .query = figures->query,
                                  .event = event,
                                  .takes_thread = figures->takes_thread };
    return event != figures->event && !figures->query.sums_only &&
           !hl_known(figures->event->unlisted);
}

/* The code that waits is a caller of the function that sleeps, and may never get a sample. */
static void hold_callers(struct hl_figures *figures, const struct hl_figures *blocked)
{
    const struct hl_profile *profile = figures->profile;
    bool *is_held = HL_NEW(bool, profile->frames.count);
    HL_EACH_COST (taken, blocked, HL_AS_QUERIED) {
        for (hl_frame_id at = taken.cost->callers; at != HL_NONE && !is_held[at];
             at = profile->frames.at[at].caller) {
            is_held[at] = true;
            figures->slot_of[profile->sites.at[profile->frames.at[at].site].node] = true;
        }
    }
    free(is_held);
}

static void hold_costs(struct hl_figures *figures, const struct hl_figures *walked)
{
    HL_EACH_COST (taken, walked, HL_AS_QUERIED)
        figures->slot_of[taken.node] = true;
}

/* A GPU's idle time has no row where the event leaves it out, but what the host did then has. */
static void hold_other_events(struct hl_figures *figures)
{
    struct hl_figures other;
    HL_EACH (const struct hl_event, event, &figures->profile->events) {
        if (!hl_walk_beside(&other, figures, event))
            continue;
        if (!hl_counts_idle_time(&other))
            hold_costs(figures, &other);
        if (hl_counts_idle_time(&other) ||
            hl_str_is(hl_name_str(other.profile->names, event->name), HL_EVENT_BLOCKED))
            hold_callers(figures, &other);
    }
}

/* `with_callees` may be NULL. */
static void give_slots(struct hl_figures *figures, const double *with_callees)
{
    const struct hl_node *nodes = figures->profile->nodes.at;
    figures->nodes = figures->profile->nodes.count;
    uint32_t *slot_of = figures->slot_of = HL_ARENA_NEW(&figures->arena, uint32_t, figures->nodes);
    hold_costs(figures, figures);
    hold_other_events(figures);
    for (size_t id = figures->nodes; id-- > 0;) {
        slot_of[id] |= with_callees && with_callees[id] != 0;
        if (slot_of[id] && nodes[id].parent != HL_NONE)
            slot_of[nodes[id].parent] = true;
    }
    figures->slots = 1;
    for (size_t id = 0; id < figures->nodes; id++)
        slot_of[id] = slot_of[id] ? (uint32_t)figures->slots++ : 0;
}

/* ---- Columns ---- */

/* One block is more likely to get huge pages. */
void hl_add_own_columns(struct hl_figures *figures, const enum hl_metric *metrics, size_t count)
{
    double *block = HL_ARENA_NEW(&figures->arena, double, count * figures->slots);
    for (size_t i = 0; i < count; i++)
        figures->own[metrics[i]] = block + i * figures->slots;
}

static void finish_column(double **column, size_t slots)
{
    size_t slot = 1;
    while (slot < slots && !hl_known((*column)[slot]))
        slot++;
    **column = HL_UNKNOWN;
    if (slot == slots)
        *column = NULL;
}

/* ---- Amounts ---- */

/* Sums each node's costs without inner loops; its samples already go where those will be added. */
static struct hl_weight add_up_costs(struct hl_figures *figures)
{
    double *const *own = figures->own;
    struct hl_weight sum = { 0 };
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        uint32_t slot = figures->slot_of[taken.node];
        own[HL_SELF_COUNT][slot] += taken.weight.count;
        own[HL_SELF_TIME][slot] += taken.weight.time;
        own[HL_SAMPLES][slot] += taken.weight.samples;
        hl_weight_add(&sum, taken.weight);
    }
    return sum;
}

/* The own cost of a loop's copy is the loop's own too. */
static void add_up_nests(struct hl_figures *figures)
{
    const struct hl_node *nodes = figures->profile->nodes.at;
    double *const *own = figures->own;
    HL_VEC(hl_node_id) copies = { 0 };
    for (size_t id = figures->nodes; id-- > 0;) {
        uint32_t slot = figures->slot_of[id];
        if (!slot)
            continue;
        own[HL_COUNT][slot] += own[HL_SELF_COUNT][slot];
        own[HL_TIME][slot] += own[HL_SELF_TIME][slot];
        if (nodes[id].parent == HL_NONE)
            continue;
        uint32_t outer = figures->slot_of[nodes[id].parent];
        own[HL_COUNT][outer] += own[HL_COUNT][slot];
        own[HL_TIME][outer] += own[HL_TIME][slot];
        own[HL_SAMPLES][outer] += own[HL_SAMPLES][slot];
        if (nodes[id].kind == HL_COPY)
            HL_PUSH(&copies, (hl_node_id)id);
    }
    while (copies.count) {
        hl_node_id id = copies.at[--copies.count];
        uint32_t slot = figures->slot_of[id], outer = figures->slot_of[nodes[id].parent];
        own[HL_SELF_COUNT][outer] += own[HL_SELF_COUNT][slot];
        own[HL_SELF_TIME][outer] += own[HL_SELF_TIME][slot];
    }
    HL_VEC_FREE(&copies);
}

static double total_or_sum(const struct hl_figures *figures, double stated, double sum)
{
    return hl_known(stated) && !figures->narrowed ? stated : sum != 0 ? sum : HL_UNKNOWN;
}

/* Returns the whole count, which unlike the total can be one of percentages. */
static double set_total(struct hl_figures *figures, struct hl_weight sum)
{
    const struct hl_event *event = figures->event;
    double whole = total_or_sum(figures, event->total.count, sum.count);
    figures->total = (struct hl_weight){
        .count = event->in_percent ? HL_UNKNOWN : whole,
        .samples = total_or_sum(figures, event->total.samples, sum.samples),
        .time = total_or_sum(figures, event->total.time, sum.time),
    };
    return whole;
}

/* All that `sums_only` asks for. */
static void measure_sums(struct hl_figures *figures)
{
    const struct hl_node *nodes = figures->profile->nodes.at;
    const enum hl_metric amounts[] = { HL_COUNT, hl_seconds_of(figures->event) };
    hl_add_own_columns(figures, amounts, HL_COUNT_OF(amounts));
    double *counts = figures->own[amounts[0]], *seconds = figures->own[amounts[1]];
    struct hl_weight sum = { 0 };
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        counts[figures->slot_of[taken.node]] += taken.weight.count;
        hl_weight_add(&sum, taken.weight);
    }
    for (size_t id = figures->nodes; id-- > 0;) {
        uint32_t slot = figures->slot_of[id];
        if (slot && nodes[id].parent != HL_NONE)
            counts[figures->slot_of[nodes[id].parent]] += counts[slot];
        counts[slot] *= hl_step_scale(figures);
        seconds[slot] = counts[slot] * figures->event->seconds_per_count;
    }
    set_total(figures, sum);
}

static void scale_amounts(struct hl_figures *figures, double whole)
{
    const struct hl_event *event = figures->event;
    double *const *own = figures->own, *seconds = own[hl_seconds_of(event)];
    double scale = hl_step_scale(figures);
    for (size_t slot = 1; slot < figures->slots; slot++) {
        own[HL_COVERAGE][slot] = 100 * own[HL_COUNT][slot] / whole;
        own[HL_SELF_COVERAGE][slot] = 100 * own[HL_SELF_COUNT][slot] / whole;
        own[HL_COUNT][slot] *= scale;
        own[HL_SELF_COUNT][slot] *= scale;
        own[HL_TIME][slot] *= scale;
        own[HL_SELF_TIME][slot] *= scale;
        seconds[slot] = own[HL_COUNT][slot] * event->seconds_per_count;
    }
}

/* `with_callees` may be NULL. */
static void measure_amounts(struct hl_figures *figures, const double *with_callees)
{
    const struct hl_event *event = figures->event;
    const enum hl_metric amounts[] = {
        HL_COVERAGE, HL_SELF_COVERAGE,     HL_COUNT,         HL_SELF_COUNT, HL_TIME, HL_SELF_TIME,
        HL_SAMPLES,  hl_seconds_of(event), HL_TOTAL_COVERAGE
    };
    double **own = figures->own;
    hl_add_own_columns(figures, amounts, HL_COUNT_OF(amounts) - !with_callees);
    struct hl_weight sum = add_up_costs(figures);
    add_up_nests(figures);
    double whole = set_total(figures, sum);
    scale_amounts(figures, whole);
    for (size_t id = 0; with_callees && id < figures->nodes; id++)
        own[HL_TOTAL_COVERAGE][figures->slot_of[id]] = 100 * with_callees[id] / whole;
    if (!(sum.time > 0))
        own[HL_TIME] = own[HL_SELF_TIME] = NULL;
    if (!(sum.samples > 0))
        own[HL_SAMPLES] = NULL;
}

/* ---- The whole ---- */

static void work_out(struct hl_figures *figures)
{
    bool in_full = !figures->query.sums_only;
    if (figures->query.by_thread) {
        figures->takes_thread = list_taken_threads(figures);
        figures->times = hl_own_times(figures);
    }
    double *with_callees =
        in_full && figures->event->has_stacks ? hl_count_with_callees(figures) : NULL;
    give_slots(figures, with_callees);
    if (in_full)
        measure_amounts(figures, with_callees);
    else
        measure_sums(figures);
    free(with_callees);
    if (in_full)
        hl_measure_spread(figures);
    if (figures->event->in_percent)
        figures->own[HL_COUNT] = figures->own[HL_SELF_COUNT] = NULL;
    for (enum hl_metric metric = 0; metric < HL_METRICS; metric++) {
        if (figures->own[metric])
            finish_column(&figures->own[metric], figures->slots);
    }
    hl_divide_figures(figures);
}

void hl_figures_make(struct hl_figures *figures, const struct hl_profile *profile,
                     const struct hl_query *query)
{
    *figures = (struct hl_figures){ .profile = profile,
                                    .query = *query,
                                    .total = { HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN },
                                    .threads = HL_UNKNOWN,
                                    .stated = &nothing_stated,
                                    .narrowed = query->by_thread || query->by_time };
    hl_event_id event =
        query->event ? hl_profile_find_event(profile, query->event) : profile->default_event;
    if (event >= profile->events.count)
        return;
    figures->event = &profile->events.at[event];
    figures->stated = &figures->event->stated;
    if (!figures->narrowed && hl_is_stated(figures->event))
        figures->total = figures->event->total;
    else
        work_out(figures);
}

void hl_figures_free(struct hl_figures *figures)
{
    for (enum hl_divider divider = 0; divider < HL_DIVIDERS; divider++)
        hl_division_free(figures->divisions[divider]);
    free(figures->first_entrance);
    HL_VEC_FREE(&figures->entrances);
    hl_arena_free(&figures->arena);
    *figures = (struct hl_figures){ 0 };
}

bool hl_figures_have(const struct hl_figures *figures, hl_measure measure)
{
    return (measure < HL_METRICS && figures->own[measure]) ||
           (figures->stated->of[measure].count &&
            (!figures->narrowed || hl_is_of_the_code(measure)));
}

bool hl_figures_hold(const struct hl_figures *figures, hl_node_id node)
{
    return hl_known(hl_figure(figures, node, HL_COVERAGE)) ||
           hl_known(hl_figure(figures, node, HL_TIME)) ||
           hl_known(hl_figure(figures, node, HL_TOTAL_COVERAGE));
}

bool hl_counts_idle_time(const struct hl_figures *figures)
{
    return figures->event &&
           figures->event == hl_device_event(figures->profile, HL_EVENT_GPU_ELAPSED);
}
