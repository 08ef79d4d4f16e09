#include "hotloop/model/profile.h"

#include "hotloop/base/mishaps.h"
#include "hotloop/base/search.h"
#include "hotloop/model/code.h"

/* Not inlined, so that the usual cases do not pay for its stack frame. */
__attribute__((noinline)) static void extend_column(struct hl_columns *columns, hl_node_id node,
                                                    hl_measure measure, double value)
{
    while (columns->of[measure].count <= node)
        HL_PUSH(&columns->of[measure], HL_UNKNOWN);
    columns->of[measure].at[node] = value;
}

void hl_columns_set(struct hl_columns *columns, hl_node_id node, hl_measure measure, double value)
{
    size_t count = columns->of[measure].count;
    if (node < count)
        columns->of[measure].at[node] = value;
    else if (hl_known(value) && node == count && count < columns->of[measure].capacity)
        columns->of[measure].at[columns->of[measure].count++] = value;
    else if (hl_known(value))
        extend_column(columns, node, measure, value);
}

void hl_columns_free(struct hl_columns *columns)
{
    for (hl_measure measure = 0; measure < HL_MEASURES; measure++)
        HL_VEC_FREE(&columns->of[measure]);
}

hl_name hl_profile_fact(const struct hl_profile *profile, const char *key)
{
    HL_EACH (const struct hl_fact, fact, &profile->facts) {
        if (hl_str_is(hl_name_str(profile->names, fact->key), key))
            return fact->value;
    }
    return 0;
}

/* The kernel's idle tasks, one to a CPU, all have the id 0, and differ only in their command. */
uint64_t hl_thread_identity(const struct hl_thread *thread)
{
    uint64_t place = hl_hash(0, hl_pair(thread->host, thread->rank));
    if (thread->kind == HL_DEVICE_STREAM)
        return hl_hash(hl_hash(place, thread->pid), hl_pair(thread->device, thread->stream));
    return hl_hash(place, hl_pair(thread->tid, thread->tid ? 0 : thread->command));
}

double hl_profile_threads(const struct hl_profile *profile)
{
    return profile->thread_count ? profile->thread_count : HL_UNKNOWN;
}

double hl_profile_ranks(const struct hl_profile *profile)
{
    if (profile->rank_count)
        return profile->rank_count;
    return profile->thread_count && !hl_profile_has_role(profile, HL_CODE_MPI) ? 1 : HL_UNKNOWN;
}

hl_event_id hl_profile_find_event(const struct hl_profile *profile, hl_name name)
{
    for (hl_event_id event = 0; event < profile->events.count; event++) {
        if (profile->events.at[event].name == name)
            return event;
    }
    return HL_NONE;
}

hl_name hl_fullest_name(const struct hl_names *names, const struct hl_node *function)
{
    return hl_str_starts(hl_name_str(names, function->symbol), "_Z") ? function->symbol
                                                                     : function->name;
}

bool hl_has_inlined_code(const struct hl_profile *profile)
{
    HL_EACH (const struct hl_place, place, &profile->places) {
        if (place->inlined)
            return true;
    }
    return false;
}

bool hl_event_has_cost(const struct hl_event *event)
{
    HL_EACH (const struct hl_cost, cost, &event->costs) {
        if (cost->weight.count != 0)
            return true;
    }
    for (hl_measure measure = 0; measure < HL_MEASURES; measure++) {
        HL_EACH (const double, value, &event->stated.of[measure]) {
            if (*value > 0)
                return true;
        }
    }
    return false;
}

static uint64_t share_function(const void *shares, size_t index)
{
    return ((const struct hl_share *)shares)[index].function;
}

size_t hl_shares_of(const struct hl_share *shares, size_t count, hl_node_id function,
                    const struct hl_share **first)
{
    size_t low = hl_first_from(shares, 0, count, share_function, function), high = low;
    while (high < count && shares[high].function == function)
        high++;
    *first = high > low ? &shares[low] : NULL;
    return high - low;
}

bool hl_profile_step(struct hl_profile *profile, enum hl_need need)
{
    bool did =
        profile->put_off.step && profile->put_off.step(profile->put_off.context, profile, need);
    if (did)
        profile->edition++;
    hl_check_memory();
    return did;
}

void hl_profile_free(struct hl_profile *profile)
{
    if (profile->put_off.release)
        profile->put_off.release(profile->put_off.context);
    HL_EACH (struct hl_event, event, &profile->events) {
        hl_columns_free(&event->stated);
        HL_VEC_FREE(&event->costs);
        HL_VEC_FREE(&event->edges);
        hl_index_free(&event->cost_index);
    }
    hl_codes_free(profile->codes);
    HL_VEC_FREE(&profile->whole_sites);
    HL_VEC_FREE(&profile->modules);
    HL_VEC_FREE(&profile->nodes);
    HL_VEC_FREE(&profile->splits);
    HL_VEC_FREE(&profile->places);
    HL_VEC_FREE(&profile->remarks);
    HL_VEC_FREE(&profile->iterations);
    hl_map_free(&profile->iteration_index);
    HL_VEC_FREE(&profile->sites);
    HL_VEC_FREE(&profile->frames);
    HL_VEC_FREE(&profile->threads);
    HL_VEC_FREE(&profile->events);
    HL_VEC_FREE(&profile->facts);
    HL_VEC_FREE(&profile->notes);
    hl_map_free(&profile->module_index);
    hl_index_free(&profile->function_index);
    hl_index_free(&profile->place_index);
    hl_index_free(&profile->remark_index);
    hl_index_free(&profile->site_index);
    hl_index_free(&profile->frame_index);
    hl_index_free(&profile->thread_index);
    free(profile);
}
