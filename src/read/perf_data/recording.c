#include "read/perf_data/recording.h"

#include "read/perf_data/features.h"

#include <inttypes.h>

void hl_perf_recording_start(struct perf_recording *recording, struct hl_profile *profile)
{
    *recording = (struct perf_recording){ .profile = profile,
                                          .files = { .profile = profile },
                                          .sites = hl_perf_sites_new(&recording->files),
                                          .clock = hl_clock_new(profile) };
}

void hl_perf_recording_free(struct perf_recording *recording)
{
    hl_perf_attrs_free(&recording->attrs);
    hl_perf_order_free(&recording->order);
    hl_perf_tasks_free(&recording->tasks);
    hl_perf_files_free(&recording->files);
    hl_perf_sites_free(recording->sites);
    hl_map_free(&recording->counter_numbers);
    HL_VEC_FREE(&recording->counters);
    HL_VEC_FREE(&recording->arguments);
}

bool hl_perf_recording_add_attr(struct perf_recording *recording, struct hl_str bytes,
                                struct hl_str ids)
{
    if (!hl_perf_add_attr(&recording->attrs, bytes, ids))
        return false;
    /* Its real name comes later, and need not be unique. */
    struct hl_profile *profile = recording->profile;
    hl_name number = hl_internf(profile->names, "%zu", profile->events.count);
    hl_event_id event = hl_find_event(profile, hl_name_str(profile->names, number));
    hl_clock_set_pace(recording->clock, event,
                      hl_perf_likely_pace(&HL_LAST(&recording->attrs.all)));
    return true;
}

/* ---- Records in time order ---- */

/* Every CPU has an idle task, and all of them have the id 0. The kernel names them by CPU. */
static struct perf_task *idle_task(struct perf_recording *recording, const struct perf_attr *attr,
                                   struct hl_str body)
{
    struct hl_profile *profile = recording->profile;
    uint32_t cpu = u32_at(body, attr->cpu_at);
    struct perf_task *task = hl_perf_task(&recording->tasks, HL_NONE - 1 - cpu, 0);
    if (task->thread == HL_NONE) {
        hl_name command = hl_internf(profile->names, "swapper/%" PRIu32, cpu);
        task->thread = hl_find_thread(profile, (struct hl_thread){ 0, 0, HL_NONE, 0, command });
    }
    return task;
}

static const struct perf_task *sampled_task(struct perf_recording *recording,
                                            const struct perf_attr *attr, struct hl_str body)
{
    uint64_t ids = attr->tid_at == NO_FIELD ? UINT64_MAX : u64_at(body, attr->tid_at);
    if (!ids)
        return idle_task(recording, attr, body);
    struct perf_task *task = hl_perf_task(&recording->tasks, (uint32_t)ids, (uint32_t)(ids >> 32));
    if (task->thread == HL_NONE) {
        /* A task on its way out has lost its id, which the kernel then gives as -1. */
        uint32_t tid = task->tid == HL_NONE && attr->tid_at != NO_FIELD ? 0 : task->tid;
        struct hl_thread thread = { task->pid, tid, HL_NONE, 0, task->command };
        task->thread = hl_find_thread(recording->profile, thread);
    }
    return task;
}

static uint64_t counted_since_last_read(struct perf_recording *recording, uint64_t key,
                                        uint64_t value)
{
    uint32_t *number = hl_map_slot(&recording->counter_numbers, key);
    if (*number == HL_NONE) {
        *number = (uint32_t)recording->counters.count;
        HL_PUSH(&recording->counters, 0);
    }
    uint64_t last = recording->counters.at[*number];
    recording->counters.at[*number] = value;
    return value > last ? value - last : 0;
}

/* One sample stands for every counter that was read with it, each by what it counted meanwhile. */
static void charge_counters(struct perf_recording *recording, const struct perf_attr *attr,
                            struct hl_sample sample, uint32_t tid, struct hl_str counters)
{
    while (counters.length) {
        struct hl_str counter = take_bytes(&counters, attr->counter_size);
        uint64_t id = u64_at(counter, attr->counter_id_at);
        hl_event_id event = hl_map_get(&recording->attrs.by_id, id);
        if (event == HL_NONE)
            continue;
        uint64_t key = hl_perf_counts_by_thread(attr) ? hl_hash(id, tid) : id;
        sample.count = (double)counted_since_last_read(recording, key, u64_at(counter, 0));
        recording->profile->events.at[event].has_stacks |= sample.callers != HL_NONE;
        if (sample.count > 0)
            hl_clock_add(recording->clock, event, &sample);
    }
}

static void charge_sample(struct perf_recording *recording, const struct perf_queued *queued)
{
    const struct perf_attr *attr = &recording->attrs.all.at[queued->attr];
    struct hl_str body = perf_queued_record(queued).body;
    unsigned mode = queued->misc & MISC_MODE;
    const struct perf_task *task = sampled_task(recording, attr, body);
    const struct perf_space *space = recording->tasks.processes.at[task->process].space;
    struct hl_sample sample = {
        .time = queued->time,
        .count =
            (double)(attr->period_at == NO_FIELD ? attr->period : u64_at(body, attr->period_at)),
        .site = hl_perf_site(recording->sites, space, mode, u64_at(body, attr->ip_at)),
        .callers = HL_NONE,
        .thread = task->thread,
    };
    struct perf_sample_tail tail;
    if (body.length > attr->fixed_size && hl_perf_sample_tail(attr, body, &tail)) {
        sample.callers = hl_perf_callers(recording->sites, space, mode, tail.chain);
        if (attr->has_counters && attr->counter_id_at != NO_FIELD) {
            charge_counters(recording, attr, sample, task->tid, tail.counters);
            return;
        }
        recording->profile->events.at[queued->attr].has_stacks |= sample.callers != HL_NONE;
    }
    hl_clock_add(recording->clock, queued->attr, &sample);
}

static void apply_comm(struct perf_recording *recording, const struct perf_record *record)
{
    enum { PID_AT = 0, TID_AT = 4, NAME_AT = 8 };
    uint32_t pid = u32_at(record->body, PID_AT);
    hl_name command = hl_intern(recording->profile->names, text_at(record->body, NAME_AT));
    hl_perf_rename(&recording->tasks, pid, u32_at(record->body, TID_AT), command);
    if (!(record->misc & MISC_COMM_EXEC))
        return;
    hl_perf_exec(&recording->tasks, pid);
    if (!recording->first_program)
        recording->first_program = command;
}

/* For a process that was running already, perf makes up a fork, and lists its mappings itself. */
static void apply_fork(struct perf_recording *recording, const struct perf_record *record)
{
    enum { PID_AT = 0, PARENT_PID_AT = 4, TID_AT = 8, PARENT_TID_AT = 12, TIME_AT = 16 };
    struct hl_str body = record->body;
    if (record->misc & MISC_FORK_MADE_UP || !u64_at(body, TIME_AT))
        return;
    struct hl_thread child = { .pid = u32_at(body, PID_AT), .tid = u32_at(body, TID_AT) };
    struct hl_thread parent = { .pid = u32_at(body, PARENT_PID_AT),
                                .tid = u32_at(body, PARENT_TID_AT) };
    hl_perf_fork(&recording->tasks, child, parent);
}

/* An exit only marks the time: samples can still follow it. */
static void apply_change(struct perf_recording *recording, const struct perf_queued *queued)
{
    struct perf_record record = perf_queued_record(queued);
    hl_clock_witness(recording->clock, queued->time);
    if (record.type == RECORD_MMAP || record.type == RECORD_MMAP2)
        hl_perf_map_file(&recording->files, &recording->tasks, &record);
    else if (record.type == RECORD_COMM)
        apply_comm(recording, &record);
    else if (record.type == RECORD_FORK)
        apply_fork(recording, &record);
}

static void end_round(struct perf_recording *recording)
{
    hl_perf_order_end_round(&recording->order);
    for (const struct perf_queued *queued; (queued = hl_perf_order_next(&recording->order));) {
        if (queued->type == RECORD_SAMPLE)
            charge_sample(recording, queued);
        else
            apply_change(recording, queued);
    }
}

void hl_perf_recording_drain(struct perf_recording *recording)
{
    end_round(recording);
    end_round(recording);
}

/* ---- Records in the order of the file ---- */

static uint64_t enqueue(struct perf_recording *recording, const struct perf_record *record,
                        uint64_t time, uint32_t attr)
{
    /* perf gives times past any clock's to samples that belong to no moment. */
    if (time > INT64_MAX)
        time = 0;
    hl_perf_order_add(&recording->order, record, time, (uint16_t)attr);
    if (hl_perf_order_is_full(&recording->order))
        end_round(recording);
    return time;
}

/* What follows the call chain is not kept: it can be a copy of the stack, of 8 kB or more. */
static uint64_t take_sample(struct perf_recording *recording, struct perf_record record)
{
    uint32_t number = hl_perf_attr_of(&recording->attrs, &record);
    const struct perf_attr *attr = number == HL_NONE ? NULL : &recording->attrs.all.at[number];
    struct perf_sample_tail tail;
    if (!attr || !hl_perf_sample_tail(attr, record.body, &tail)) {
        recording->unreadable++;
        return 0;
    }
    record.body.length = tail.end;
    return enqueue(recording, &record, u64_at(record.body, attr->time_at), number);
}

static uint64_t take_change(struct perf_recording *recording, const struct perf_record *record)
{
    uint32_t number = hl_perf_attr_of(&recording->attrs, record);
    uint32_t from_end =
        number == HL_NONE ? NO_FIELD : recording->attrs.all.at[number].time_from_end;
    return enqueue(recording, record, u64_at(record->body, record->body.length - from_end), 0);
}

/* A pipe has no header to hold these. */
static void take_attr(struct perf_recording *recording, struct hl_str body)
{
    enum { SIZE_AT = 4 };
    struct hl_str attr = take_bytes(&body, HL_MAX(u32_at(body, SIZE_AT), SHORTEST_ATTR));
    if (attr.length < SHORTEST_ATTR || !hl_perf_recording_add_attr(recording, attr, body))
        recording->unreadable++;
}

static void take_event_update(struct perf_recording *recording, struct hl_str body)
{
    enum { KIND_AT = 0, ID_AT = 8, NAME_AT = 16, NAME_KIND = 2 };
    uint32_t attr = hl_map_get(&recording->attrs.by_id, u64_at(body, ID_AT));
    if (attr != HL_NONE && u64_at(body, KIND_AT) == NAME_KIND)
        recording->attrs.all.at[attr].name =
            hl_intern(recording->profile->names, text_at(body, NAME_AT));
}

uint64_t hl_perf_recording_take(struct perf_recording *recording, const struct perf_record *record)
{
    switch (record->type) {
    case RECORD_SAMPLE:
        return take_sample(recording, *record);
    case RECORD_MMAP:
    case RECORD_MMAP2:
    case RECORD_COMM:
    case RECORD_FORK:
    case RECORD_EXIT:
        return take_change(recording, record);
    case RECORD_FINISHED_ROUND:
        end_round(recording);
        break;
    case RECORD_LOST:
        recording->lost_records += u64_at(record->body, WORD);
        break;
    case RECORD_LOST_SAMPLES:
        recording->lost_samples += u64_at(record->body, 0);
        break;
    case RECORD_THROTTLE:
        recording->throttles++;
        break;
    case RECORD_AUXTRACE:
        recording->has_trace = true;
        break;
    case RECORD_ATTR:
        take_attr(recording, record->body);
        break;
    case RECORD_EVENT_UPDATE:
        take_event_update(recording, record->body);
        break;
    case RECORD_BUILD_ID:
        hl_perf_list_build_id(&recording->files, record);
        break;
    case RECORD_FEATURE:
        hl_perf_take_feature(recording, u64_at(record->body, 0), hl_str_from(record->body, WORD));
        break;
    default:
        break;
    }
    return 0;
}
