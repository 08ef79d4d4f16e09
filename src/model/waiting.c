#include "hotloop/model/waiting.h"

/* Parts of names, in any case. */
static const char *const system_waits[] = {
    "futex",       "sched_yield", "pthread_spin_", "pthread_barrier_wait", "pthread_cond_",
    "_mutex_lock", "_lock_wait",  "pthread_join",  "pthread_rwlock_",      "sem_wait",
};

/* What a runtime does for the program: moving and reducing data, and files. */
static const char *const runtime_work[] = {
    "memcpy",   "memmove", "memset",   "_copy",  "_pack", "_unpack",
    "ompi_op_", "_op_sum", "MPIR_SUM", "_File_", "ADIO",
};

static bool holds_any(struct hl_str name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (hl_str_has_nocase(name, parts[i]))
            return true;
    }
    return false;
}

bool hl_is_runtime_work(const struct hl_profile *profile, hl_node_id function)
{
    return holds_any(hl_name_str(profile->names, profile->nodes.at[function].name), runtime_work,
                     HL_COUNT_OF(runtime_work));
}

bool hl_is_waiting(const struct hl_profile *profile, hl_node_id node)
{
    const struct hl_node *function = &profile->nodes.at[hl_function_of(profile, node)];
    struct hl_str category = hl_name_str(profile->names, function->category);
    struct hl_str name = hl_name_str(profile->names, function->name);
    if (hl_str_is(category, "OMP") || hl_str_is(category, "MPI") || hl_str_is(category, "TBB"))
        return !hl_is_runtime_work(profile, hl_function_of(profile, node));
    return (hl_str_is(category, "Pthread") || hl_str_is(category, "System")) &&
           holds_any(name, system_waits, HL_COUNT_OF(system_waits));
}
