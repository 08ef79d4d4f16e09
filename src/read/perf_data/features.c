#include "read/perf_data/features.h"

#include <inttypes.h>

static uint32_t take_u32(struct hl_str *rest)
{
    return u32_at(take_bytes(rest, sizeof(uint32_t)), 0);
}

static struct hl_str take_string(struct hl_str *rest)
{
    uint32_t length = take_u32(rest);
    return text_at(take_bytes(rest, length), 0);
}

static void take_build_ids(struct perf_recording *recording, struct hl_str body)
{
    struct perf_record entry;
    while (take_record(&body, &entry) == FRAMED)
        hl_perf_list_build_id(&recording->files, &entry);
}

static void take_arguments(struct perf_recording *recording, struct hl_str body)
{
    recording->arguments.count = 0;
    for (uint32_t count = take_u32(&body); count && body.length; count--)
        HL_PUSH(&recording->arguments, hl_intern(recording->profile->names, take_string(&body)));
}

/* An event is known by its first id, or by its place if it has none. */
static void take_event_names(struct perf_recording *recording, struct hl_str body)
{
    struct perf_attrs *attrs = &recording->attrs;
    uint32_t count = take_u32(&body), attr_size = take_u32(&body);
    for (uint32_t place = 0; place < count && body.length; place++) {
        take_bytes(&body, attr_size);
        uint32_t id_count = take_u32(&body);
        struct hl_str name = take_string(&body);
        struct hl_str ids = take_bytes(&body, (size_t)id_count * WORD);
        uint32_t attr = id_count ? hl_map_get(&attrs->by_id, u64_at(ids, 0)) : place;
        if (attr < attrs->all.count)
            attrs->all.at[attr].name = hl_intern(recording->profile->names, name);
    }
}

void hl_perf_take_feature(struct perf_recording *recording, uint64_t feature, struct hl_str body)
{
    struct hl_profile *profile = recording->profile;
    struct hl_str rest = body, text = take_string(&rest); /* of those that are one string */
    switch (feature) {
    case FEATURE_BUILD_IDS:
        take_build_ids(recording, body);
        break;
    case FEATURE_HOST:
        hl_set_fact(profile, HL_FACT_HOST, text);
        break;
    case FEATURE_KERNEL:
        recording->kernel_release = hl_intern(profile->names, text);
        hl_set_fact(profile, "kernel", text);
        break;
    case FEATURE_VERSION:
        hl_set_factf(profile, HL_FACT_PROFILER, "perf %.*s", HL_STR_ARG(text));
        break;
    case FEATURE_ARCHITECTURE:
        hl_set_fact(profile, "architecture", text);
        break;
    case FEATURE_CPU_COUNT: /* those that there are, then those that are online */
        hl_set_factf(profile, "logical CPUs", "%" PRIu32, u32_at(body, sizeof(uint32_t)));
        break;
    case FEATURE_CPU:
        hl_set_fact(profile, HL_FACT_CPU, text);
        break;
    case FEATURE_CPU_MODEL:
        profile->vector_set = hl_vector_set_of_model(
            text, hl_name_str(profile->names, hl_profile_fact(profile, HL_FACT_CPU)));
        break;
    case FEATURE_MEMORY: /* in KiB */
        hl_set_factf(profile, "memory", "%.1f GiB", (double)u64_at(body, 0) / (1 << 20));
        break;
    case FEATURE_ARGUMENTS:
        take_arguments(recording, body);
        break;
    case FEATURE_EVENTS:
        take_event_names(recording, body);
        break;
    case FEATURE_NUMA:
        hl_set_factf(profile, "NUMA nodes", "%" PRIu32, u32_at(body, 0));
        break;
    case FEATURE_SAMPLE_TIMES: /* of the first and the last, or zeros */
        hl_clock_foresee(recording->clock, sound_time(u64_at(body, WORD)));
        break;
    default:
        break;
    }
}
