/* Speed-up and parallel efficiency of each row, against the first run. */
#include "read/maqao_experiment/experiment.h"

/* A row's seconds; unknown unless most of the run's threads ran it. MAQAO's time is coverage x
 * profiled time, which spreads serial code over all threads, so that it would seem to scale
 * perfectly. The product is more exact than the time in a table that rounds. */
static double parallel_time(const struct hl_xp_run *run, hl_node_id node)
{
    const struct hl_profile *profile = run->profile;
    double time =
        hl_xp_stated(profile, node, HL_COVERAGE) / 100 * profile->events.at[HL_XP_EVENT].total.time;
    bool on_most_threads = 2 * hl_xp_stated(profile, node, HL_THREADS) > (double)run->threads.count;
    return on_most_threads && time > 0 ? time : HL_UNKNOWN;
}

static bool has_same_command(const struct hl_xp_run *a, const struct hl_xp_run *b)
{
    return hl_profile_fact(a->profile, HL_FACT_COMMAND) ==
           hl_profile_fact(b->profile, HL_FACT_COMMAND);
}

static void state_against(const struct hl_xp_run *first, const struct hl_xp_run *run)
{
    struct hl_profile *profile = run->profile;
    double growth = (double)run->threads.count / (double)first->threads.count;
    HL_EACH (const struct hl_map_entry, entry, &run->nodes.entries) {
        hl_node_id before = hl_map_get(&first->nodes, entry->key);
        if (before == HL_NONE)
            continue;
        double speedup = parallel_time(first, before) / parallel_time(run, entry->value);
        hl_xp_state(profile, entry->value, HL_SPEEDUP, speedup);
        hl_xp_state(profile, entry->value, HL_EFFICIENCY, 100 * speedup / growth);
    }
}

void hl_xp_state_scaling(const struct hl_xp_run *runs, size_t count)
{
    bool threads_vary = false;
    for (size_t i = 1; i < count; i++)
        threads_vary |= runs[i].threads.count && runs[i].threads.count != runs[0].threads.count;
    if (!threads_vary || !runs[0].threads.count)
        return;
    for (size_t i = 0; i < count; i++) {
        if (!has_same_command(&runs[0], &runs[i]))
            hl_add_note(runs[i].profile, "Its command is not the first run's, so its work may "
                                         "differ and no speed-up is given.");
        else if (runs[i].threads.count)
            state_against(&runs[0], &runs[i]);
    }
}
