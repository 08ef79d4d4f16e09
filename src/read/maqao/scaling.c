#include "read/maqao/scaling.h"

/* A row's seconds; unknown unless most of the run's threads ran it. MAQAO's time is coverage x
 * profiled time, which spreads serial code over all threads, so that it would seem to scale
 * perfectly. The product is more exact than the time in a table that rounds. */
static double parallel_time(const struct hl_profile *run, double threads, hl_node_id node)
{
    const struct hl_event *event = &run->events.at[0];
    double time = hl_columns_get(&event->stated, node, HL_COVERAGE) / 100 * event->total.time;
    bool on_most_threads = 2 * hl_columns_get(&event->stated, node, HL_THREADS) > threads;
    return on_most_threads && time > 0 ? time : HL_UNKNOWN;
}

static void state_against(const struct hl_profile *first, const struct hl_map *first_nodes,
                          struct hl_profile *run)
{
    double before = hl_profile_threads(first), now = hl_profile_threads(run);
    for (hl_node_id node = 0; node < run->nodes.count; node++) {
        hl_node_id twin = hl_map_get(first_nodes, run->nodes.at[node].pairing);
        double speedup = parallel_time(first, before, twin) / parallel_time(run, now, node);
        hl_state(run, 0, node, HL_SPEEDUP, speedup);
        hl_state(run, 0, node, HL_EFFICIENCY, 100 * speedup * before / now);
    }
}

void hl_state_scaling(struct hl_profile *const *runs, size_t count)
{
    bool threads_vary = false;
    for (size_t i = 1; i < count; i++)
        threads_vary |= fabs(hl_profile_threads(runs[i]) - hl_profile_threads(runs[0])) > 0;
    if (!threads_vary)
        return;
    const struct hl_profile *first = runs[0];
    struct hl_map first_nodes = { 0 };
    for (hl_node_id node = 0; node < first->nodes.count; node++) {
        if (first->nodes.at[node].pairing)
            *hl_map_slot(&first_nodes, first->nodes.at[node].pairing) = node;
    }
    for (size_t i = 0; i < count; i++) {
        if (hl_profile_fact(runs[i], HL_FACT_COMMAND) == hl_profile_fact(first, HL_FACT_COMMAND))
            state_against(first, &first_nodes, runs[i]);
        else
            hl_add_note(runs[i], "Its command is not the first run's, so its work may differ and "
                                 "no speed-up is given.");
    }
    hl_map_free(&first_nodes);
}
