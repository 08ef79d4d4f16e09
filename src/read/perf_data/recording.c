#include "read/perf_data/recording.h"

#include "read/perf_data/features.h"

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
    hl_perf_round_free(&recording->round);
    HL_VEC_FREE(&recording->charges);
    hl_perf_order_free(&recording->order);
    hl_perf_tasks_free(&recording->tasks);
    hl_perf_files_free(&recording->files);
    hl_perf_sites_free(&recording->sites);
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
    const struct perf_attr *attr = &HL_LAST(&recording->attrs.all);
    hl_clock_set_pace(recording->clock, event, hl_perf_likely_pace(attr));
    recording->samples_all_along |= hl_perf_starts_with_program(attr);
    return true;
}

uint64_t hl_perf_time_of(const struct perf_recording *recording, const struct perf_record *record)
{
    bool is_sample = record->type == RECORD_SAMPLE;
    const struct perf_attr *attr = record->type < RECORD_ATTR
                                       ? hl_perf_attr_of(&recording->attrs, record->body, is_sample)
                                       : NULL;
    if (!attr)
        return 0;
    return sound_time(u64_at(record->body, is_sample ? attr->time_at
                                                     : record->body.length - attr->time_from_end));
}

/* Of a sample that has all its fixed fields. */
static inline uint64_t field(const char *body, uint32_t at, uint64_t if_none)
{
    return at == NO_FIELD ? if_none : u64_at((struct hl_str){ body + at, WORD }, 0);
}

static inline struct perf_queued head_of(const struct perf_attr *attr, uint16_t misc,
                                         const char *body, size_t tail)
{
    return (struct perf_queued){ sound_time(field(body, attr->time_at, 0)), RECORD_SAMPLE, misc,
                                 (uint16_t)(sizeof(struct perf_sample) + tail), attr->number };
}

static inline void fill_sample(struct perf_sample *sample, const struct perf_attr *attr,
                               const char *body)
{
    sample->address = field(body, attr->ip_at, 0);
    sample->count = field(body, attr->period_at, attr->period);
    sample->ids = field(body, attr->tid_at, UINT64_MAX);
    sample->cpu = (uint32_t)field(body, attr->cpu_at, 0);
}

/* Returns the room for its tail. */
static inline void *queue_sample(struct perf_round *round, const struct perf_attr *attr,
                                 uint16_t misc, const char *body, size_t tail)
{
    struct perf_sample *sample = hl_perf_round_add(round, head_of(attr, misc, body, tail));
    fill_sample(sample, attr, body);
    return sample + 1;
}

/* In a recording of one event without tails, thousands of samples in a row have one size and are in
 * order. Takes those off `rest`, with no other check on each. */
static void queue_alike(struct perf_round *round, struct perf_attr attr, size_t size,
                        struct hl_str *rest)
{
    const uint64_t misc_bits = (uint64_t)UINT16_MAX << 32,
                   alike = (uint64_t)size << 48 | RECORD_SAMPLE;
    const size_t held = perf_queued_size(sizeof(struct perf_sample));
    HL_RESERVE(&round->bytes, round->bytes.count + rest->length / size * held);
    const char *from = rest->at, *end = from + rest->length / size * size;
    char *to = round->bytes.at + round->bytes.count;
    uint64_t last_time = round->last_time;
    for (; from < end; from += size, to += held) {
        uint64_t header = field(from, 0, 0);
        const char *body = from + RECORD_HEADER_SIZE;
        struct perf_queued head = head_of(&attr, (uint16_t)(header >> 32), body, 0),
                           *queued = (void *)to;
        if ((header & ~misc_bits) != alike || head.time < last_time)
            break;
        last_time = head.time;
        *queued = head;
        fill_sample((void *)(queued + 1), &attr, body);
    }
    round->last_time = last_time;
    round->bytes.count = (size_t)(to - round->bytes.at);
    take_bytes(rest, (size_t)(from - rest->at));
}

static bool queue_with_tail(struct perf_round *round, const struct perf_attr *attr, uint16_t misc,
                            struct hl_str body)
{
    struct hl_str rest = hl_str_from(body, attr->fixed_size);
    struct perf_sample_tail tail;
    if (!hl_perf_sample_tail(attr, rest, &tail))
        return false;
    /* Only a sample of the largest size, with fewer than four fixed fields, loses any. */
    size_t length = HL_MIN(tail.end, UINT16_MAX - sizeof(struct perf_sample));
    memcpy(queue_sample(round, attr, misc, body.at, length), rest.at, length);
    return true;
}

static inline void take_sample(struct perf_recording *recording, struct perf_round *round,
                               uint16_t misc, struct hl_str body)
{
    const struct perf_attr *attr = hl_perf_attr_of(&recording->attrs, body, true);
    if (!attr || body.length < attr->fixed_size)
        recording->unreadable++;
    else if (attr->has_tail)
        recording->unreadable += !queue_with_tail(round, attr, misc, body);
    else
        queue_sample(round, attr, misc, body.at, 0);
}

__attribute__((flatten)) size_t hl_perf_take_samples(struct perf_recording *recording,
                                                     struct perf_round *round, struct hl_str bytes)
{
    struct hl_str rest = bytes;
    struct perf_record record;
    const struct perf_attr *only = recording->attrs.all.count == 1 ? recording->attrs.all.at : NULL;
    while (u32_at(rest, 0) == RECORD_SAMPLE && take_record(&rest, &record) == FRAMED) {
        take_sample(recording, round, record.misc, record.body);
        if (only && !only->has_tail && record.body.length >= only->fixed_size)
            queue_alike(round, *only, RECORD_HEADER_SIZE + record.body.length, &rest);
    }
    return bytes.length - rest.length;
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

void hl_perf_take(struct perf_recording *recording, struct perf_round *round,
                  const struct perf_record *record)
{
    switch (record->type) {
    case RECORD_SAMPLE:
        take_sample(recording, round, record->misc, record->body);
        break;
    case RECORD_MMAP:
    case RECORD_MMAP2:
    case RECORD_COMM:
    case RECORD_FORK:
    case RECORD_EXIT:
        hl_perf_round_copy(round, record, hl_perf_time_of(recording, record));
        break;
    case RECORD_LOST:
        recording->lost_records += u64_at(record->body, WORD);
        break;
    case RECORD_LOST_SAMPLES:
        if (record->misc & MISC_LOST_TO_FILTER)
            recording->filtered += u64_at(record->body, 0);
        else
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
}
