#include "read/perf_data/replay.h"

#include <inttypes.h>

/* Every CPU has an idle task, and all of them have the id 0. The kernel names them by CPU. */
static struct perf_task *idle_task(struct perf_recording *recording, uint32_t cpu)
{
    struct hl_profile *profile = recording->profile;
    struct perf_task *task = hl_perf_task(&recording->tasks, HL_NONE - 1 - cpu, 0);
    if (task->thread == HL_NONE) {
        hl_name command = hl_internf(profile->names, "swapper/%" PRIu32, cpu);
        task->thread =
            hl_find_thread(profile, (struct hl_thread){ .rank = HL_NONE, .command = command });
    }
    return task;
}

static void give_thread(struct hl_profile *profile, struct perf_task *task, uint32_t tid)
{
    if (task->thread == HL_NONE)
        task->thread = hl_find_thread(
            profile, (struct hl_thread){
                         .pid = task->pid, .tid = tid, .rank = HL_NONE, .command = task->command });
}

static const struct perf_task *sampled_task(struct perf_recording *recording,
                                            const struct perf_attr *attr,
                                            const struct perf_sample *sample)
{
    uint64_t ids = sample->ids;
    if (!ids)
        return idle_task(recording, sample->cpu);
    struct perf_task *task = hl_perf_task(&recording->tasks, (uint32_t)ids, (uint32_t)(ids >> 32));
    /* A task on its way out has lost its id, which the kernel then gives as -1. */
    give_thread(recording->profile, task,
                task->tid == HL_NONE && attr->tid_at != NO_FIELD ? 0 : task->tid);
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

/* Stacks that are all cut before their first caller are none. */
static void note_stack(struct hl_profile *profile, hl_event_id event, hl_frame_id callers)
{
    profile->events.at[event].has_stacks |=
        callers != HL_NONE && !(profile->frames.at[callers].flags & HL_FRAME_CUT);
}

/* One sample stands for every counter that was read with it, each by what it counted meanwhile. */
static void charge_counters(struct perf_recording *recording, struct hl_charges *charges,
                            const struct perf_attr *attr, struct hl_sample sample, uint32_t tid,
                            struct hl_str counters)
{
    while (counters.length) {
        struct hl_str counter = take_bytes(&counters, attr->counter_size);
        uint64_t id = u64_at(counter, attr->counter_id_at);
        hl_event_id event = hl_map_get(&recording->attrs.by_id, id);
        if (event == HL_NONE)
            continue;
        uint64_t key = hl_perf_counts_by_thread(attr) ? hl_hash(id, tid) : id;
        sample.count = (double)counted_since_last_read(recording, key, u64_at(counter, 0));
        note_stack(recording->profile, event, sample.callers);
        sample.event = event;
        if (sample.count > 0)
            HL_PUSH(charges, sample);
    }
}

static const struct perf_space *space_of(const struct perf_recording *recording,
                                         const struct perf_task *task)
{
    return recording->tasks.processes.at[task->process].space;
}

static hl_frame_id callers_of(struct perf_recording *recording, const struct perf_attr *attr,
                              const struct perf_space *space, unsigned mode,
                              const struct perf_sample_tail *tail)
{
    if (attr->stacks != STACKS_IN_DUMP || !tail->registers.length)
        return hl_perf_callers(&recording->sites, space, mode, tail->chain,
                               u64_at(tail->registers, 0));
    struct hl_thread_state state;
    hl_perf_thread_state(attr, tail, &state);
    state.read = recording->live.read;
    state.context = recording->live.context;
    state.has_moved_on = true;
    return hl_perf_unwound_callers(&recording->sites, space, mode, tail->chain, &state);
}

static const struct perf_task *charge_sample(struct perf_recording *recording,
                                             struct hl_charges *charges,
                                             const struct perf_queued *queued)
{
    const struct perf_attr *attr = &recording->attrs.all.at[queued->attr];
    const struct perf_sample *head = perf_queued_sample(queued);
    unsigned mode = queued->misc & MISC_MODE;
    const struct perf_task *task = sampled_task(recording, attr, head);
    const struct perf_space *space = space_of(recording, task);
    hl_site_id site = hl_perf_site(&recording->sites, space, mode, head->address);
    struct hl_str rest = hl_str_from(perf_queued_record(queued).body, sizeof *head);
    struct perf_sample_tail tail;
    bool has_tail = rest.length && hl_perf_sample_tail(attr, rest, &tail);
    hl_frame_id callers = has_tail ? callers_of(recording, attr, space, mode, &tail) : HL_NONE;
    struct hl_sample sample = { queued->time, (double)head->count, site,
                                callers,      task->thread,        queued->attr };
    if (has_tail && attr->has_counters && attr->counter_id_at != NO_FIELD) {
        charge_counters(recording, charges, attr, sample, task->tid, tail.counters);
    } else {
        note_stack(recording->profile, queued->attr, callers);
        HL_PUSH(charges, sample);
    }
    return task;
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
static void apply_change(struct perf_recording *recording, struct hl_charges *charges,
                         const struct perf_queued *queued)
{
    struct perf_record record = perf_queued_record(queued);
    if (recording->samples_all_along)
        HL_PUSH(charges, (struct hl_sample){ .time = queued->time, .event = HL_NONE });
    if (record.type == RECORD_MMAP || record.type == RECORD_MMAP2)
        hl_perf_map_file(&recording->files, &recording->tasks, &record, queued->time);
    else if (record.type == RECORD_COMM)
        apply_comm(recording, &record);
    else if (record.type == RECORD_FORK)
        apply_fork(recording, &record);
}

/* What follows from a sample's ids and mode, until another kind of record comes. */
struct source {
    uint64_t ids;
    uint64_t era; /* the mode, and above it the count of such records; never 0 */
    const struct perf_space *space;
    uint32_t context;
    hl_thread_id thread;
};

enum { SOURCES = 256, MODES = MISC_MODE + 1 };

struct sources {
    struct source of[SOURCES];
    uint64_t changes; /* in steps of MODES */
};

static inline struct source *source_of(struct sources *sources, const struct perf_queued *queued)
{
    uint64_t tid = perf_queued_sample(queued)->ids >> 32;
    return &sources->of[(tid * 2 + (queued->misc & MISC_MODE)) % SOURCES];
}

/* Most samples have no tail, and are of a thread that has had one before. They take this short cut,
 * until `charges` is full. Returns the record that cannot, if any. */
__attribute__((noinline)) static const struct perf_queued *
charge_plain_samples(struct perf_recording *recording, struct sources *sources,
                     struct hl_charges *charges, size_t most)
{
    struct perf_order order = recording->order; /* of which only the arrays change */
    struct perf_wanted_site wanted[MOST_WANTED_SITES];
    struct hl_sample *all = charges->at;
    size_t count = charges->count, waiting = 0;
    const struct perf_queued *queued = NULL;
    for (; count < most && (queued = hl_perf_order_next(&order)); queued = NULL) {
        if (queued->type != RECORD_SAMPLE || queued->length != sizeof(struct perf_sample))
            break;
        const struct perf_sample *sample = perf_queued_sample(queued);
        const struct source *source = source_of(sources, queued);
        if (source->ids != sample->ids ||
            source->era != sources->changes + (queued->misc & MISC_MODE))
            break;
        wanted[waiting++] =
            (struct perf_wanted_site){ sample->address, source->space, source->context };
        all[count++] = (struct hl_sample){ queued->time, (double)sample->count, HL_NONE,
                                           HL_NONE,      source->thread,        queued->attr };
        if (waiting == MOST_WANTED_SITES) {
            hl_perf_find_sites(&recording->sites, wanted, waiting, all + count - waiting);
            waiting = 0;
        }
    }
    hl_perf_find_sites(&recording->sites, wanted, waiting, all + count - waiting);
    charges->count = count;
    return queued;
}

bool hl_perf_replay_due(struct perf_recording *recording, struct hl_charges *charges, size_t most)
{
    struct sources sources = { .changes = MODES };
    HL_RESERVE(charges, most);
    for (const struct perf_queued *queued;
         (queued = charge_plain_samples(recording, &sources, charges, most));) {
        if (queued->type != RECORD_SAMPLE) {
            apply_change(recording, charges, queued);
            sources.changes += MODES;
            continue;
        }
        const struct perf_task *task = charge_sample(recording, charges, queued);
        const struct perf_space *space = space_of(recording, task);
        unsigned mode = queued->misc & MISC_MODE;
        uint64_t ids = perf_queued_sample(queued)->ids;
        if (ids)
            *source_of(&sources, queued) =
                (struct source){ ids, sources.changes + mode, space,
                                 hl_perf_context_of(&recording->sites, space, mode), task->thread };
    }
    return charges->count >= most;
}

void hl_perf_end_rounds(struct perf_recording *recording)
{
    hl_perf_order_take(&recording->order, &recording->round);
    recording->order.due = recording->order.newest;
}

void hl_perf_replay(struct perf_recording *recording, const struct perf_queued *queued)
{
    if (queued->type == RECORD_SAMPLE)
        charge_sample(recording, &recording->charges, queued);
    else
        apply_change(recording, &recording->charges, queued);
    hl_clock_take(recording->clock, &recording->charges);
}
