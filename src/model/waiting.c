#include "hotloop/model/waiting.h"

static bool names_a_wait(struct hl_str function)
{
    static const char *const clues[] = {
        "futex",       "sched_yield", "pthread_spin_", "pthread_barrier_wait", "pthread_cond_",
        "_mutex_lock", "_lock_wait",  "pthread_join",  "pthread_rwlock_",      "sem_wait",
    };
    for (size_t i = 0; i < HL_COUNT_OF(clues); i++) {
        if (hl_str_has(function, clues[i]))
            return true;
    }
    return false;
}

bool hl_is_waiting(const struct hl_profile *profile, hl_node_id node)
{
    const struct hl_node *function = &profile->nodes.at[hl_function_of(profile, node)];
    struct hl_str category = hl_name_str(profile->names, function->category);
    if (hl_str_is(category, "OMP") || hl_str_is(category, "MPI") || hl_str_is(category, "TBB"))
        return true;
    return (hl_str_is(category, "Pthread") || hl_str_is(category, "System")) &&
           names_a_wait(hl_name_str(profile->names, function->name));
}
