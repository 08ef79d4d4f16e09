#include "read/perf_data/finish.h"

#include "read/events.h"
#include "read/perf_data/replay.h"

#include <inttypes.h>

/* Parts of the samples. With more than the first missing, the user is told outright. With more than
 * the second, time without samples is not known to be idle. */
static const double notable_loss = 0.001, serious_loss = 0.01;

/* The same event can be asked for twice. */
static hl_name distinct_name(struct hl_names *names, struct hl_map *uses, hl_name name)
{
    uint32_t *count = hl_map_slot(uses, name);
    *count = *count == HL_NONE ? 1 : *count + 1;
    return *count == 1 ? name : hl_internf(names, "%s#%" PRIu32, hl_name_text(names, name), *count);
}

static void name_events(struct perf_recording *recording)
{
    struct hl_profile *profile = recording->profile;
    for (hl_event_id event = 0; event < profile->events.count; event++) {
        const struct perf_attr *attr = &recording->attrs.all.at[event];
        hl_name name = attr->name ? attr->name : hl_perf_usual_name(attr, profile->names);
        profile->events.at[event].name = name;
        if (hl_perf_is_cpu_specific(attr) &&
            hl_event_kind_of(hl_name_str(profile->names, name)) != HL_EVENT_CYCLES)
            hl_clock_set_pace(recording->clock, event, HL_PACE_NONE);
    }
}

static void doubt_cycles_that_took_turns(struct perf_recording *recording)
{
    for (hl_event_id event = 0; event < recording->attrs.all.count; event++) {
        if (hl_perf_likely_pace(&recording->attrs.all.at[event]) != HL_PACE_NANOSECONDS)
            hl_clock_set_pace(recording->clock, event, HL_PACE_NONE);
    }
    hl_add_note(recording->profile,
                "So many events may have taken turns on the CPU's counters. Their shares hold, but "
                "their counts can be too low, and cycles give no seconds.");
}

/* Afterwards the attributes still go with the events, one to one. */
static void keep_sampled_events(struct perf_recording *recording)
{
    struct hl_profile *profile = recording->profile;
    struct hl_map uses = { 0 };
    double *samples = HL_NEW(double, profile->events.count);
    size_t kept = 0;
    for (size_t i = 0; i < profile->events.count; i++) {
        struct hl_event event = profile->events.at[i];
        if (!event.costs.count)
            continue;
        event.name = distinct_name(profile->names, &uses, event.name);
        samples[kept] = event.total.samples;
        recording->attrs.all.at[kept] = recording->attrs.all.at[i];
        profile->events.at[kept++] = event;
    }
    profile->events.count = recording->attrs.all.count = kept;
    hl_choose_default_event(profile, samples);
    hl_map_free(&uses);
    free(samples);
}

/* Where the recorded command starts among perf's arguments; their count if that is not known. The
 * kernel keeps only the start of a program's name. */
static size_t start_of_command(const struct perf_recording *recording)
{
    const struct hl_names *names = recording->profile->names;
    const char *program = hl_name_text(names, recording->first_program);
    for (size_t i = 2; i < recording->arguments.count; i++) {
        struct hl_str before = hl_name_str(names, recording->arguments.at[i - 1]);
        struct hl_str argument = hl_name_str(names, recording->arguments.at[i]);
        bool is_output = hl_str_is(before, "-o") || hl_str_is(before, "--output") ||
                         hl_str_starts(argument, "-");
        if (hl_str_is(before, "--") ||
            (*program && !is_output && hl_str_starts(hl_str_base_name(argument), program)))
            return i;
    }
    return recording->arguments.count;
}

static void state_arguments(const struct perf_recording *recording, const char *key, size_t from,
                            size_t to)
{
    struct hl_buf line = { 0 };
    for (size_t i = from; i < to; i++)
        hl_buf_printf(&line, "%s ",
                      hl_name_text(recording->profile->names, recording->arguments.at[i]));
    hl_set_fact(recording->profile, key, hl_buf_str(&line));
    hl_buf_free(&line);
}

static void state_sampling(struct hl_profile *profile, const struct perf_attr *attr)
{
    const char *scope = hl_perf_leaves_out_kernel(attr) ? ", in user code only" : "";
    double seconds_per_count = profile->events.at[profile->default_event].seconds_per_count;
    if (attr->frequency)
        hl_set_factf(profile, "sampling", "%" PRIu64 " Hz%s", attr->frequency, scope);
    else if (attr->period)
        hl_set_factf(profile, "sampling", "every %" PRIu64 "%s", attr->period, scope);
    if (hl_perf_likely_pace(attr) == HL_PACE_CYCLES && seconds_per_count > 0)
        hl_set_factf(profile, "CPU time", "from cycles, at a measured %.2f GHz",
                     1e-9 / seconds_per_count);
}

/* Returns roughly what part of the samples is missing. */
static double tell_of_losses(const struct perf_recording *recording)
{
    struct hl_profile *profile = recording->profile;
    double lost = (double)HL_MAX(recording->lost_records, recording->lost_samples);
    double throttles = (double)recording->throttles, samples = lost;
    HL_EACH (const struct hl_event, event, &profile->events)
        samples += event->total.samples;
    if (lost > 0)
        hl_set_factf(profile, "lost samples", "%.0f", lost);
    if (lost > notable_loss * samples)
        hl_add_note(
            profile, "%s lost %.0f of %.0f samples (%.1f%%). A lower rate (-F) or %s avoids that.",
            recording->live.read ? "The sampler" : "perf", lost, samples, 100 * lost / samples,
            recording->live.read ? "a higher `ulimit -l`" : "a larger buffer (-m)");
    if (throttles > 0)
        hl_set_factf(profile, "times throttled", "%.0f", throttles);
    if (throttles > notable_loss * samples)
        hl_add_note(profile,
                    "The kernel throttled sampling %.0f time%s, so some of the run went unsampled. "
                    "A lower rate (-F) avoids that.",
                    throttles, throttles == 1 ? "" : "s");
    if (recording->unreadable)
        hl_add_note(profile, "Damaged records that were left out: %" PRIu64 ".",
                    recording->unreadable);
    hl_weigh_losses(profile, lost + (double)recording->unreadable, samples);
    return (lost + throttles + (double)recording->unreadable) / samples;
}

/* `--control` lets another program switch sampling off and on, and `-D 10-20,30-40` does so by the
 * clock. No record marks the pauses. */
static bool could_pause(const struct perf_recording *recording, size_t command)
{
    const struct hl_names *names = recording->profile->names;
    for (size_t i = 1; i < command; i++) {
        struct hl_str before = hl_name_str(names, recording->arguments.at[i - 1]);
        struct hl_str argument = hl_name_str(names, recording->arguments.at[i]);
        bool is_delay = hl_str_is(before, "-D") || hl_str_is(before, "--delay") ||
                        hl_str_starts(argument, "-D") || hl_str_starts(argument, "--delay");
        if (hl_str_starts(argument, "--control") || (is_delay && hl_str_has(argument, ",")))
            return true;
    }
    return false;
}

/* A hybrid CPU splits one event by kind of core, as cpu_core/cycles/ and cpu_atom/cycles/. Returns
 * whether the default event is only one such part. */
static bool note_other_cores(struct hl_profile *profile)
{
    struct hl_str shown =
        hl_name_str(profile->names, profile->events.at[profile->default_event].name);
    struct hl_str shown_cores, shown_event, cores, rest;
    double shown_samples = profile->events.at[profile->default_event].total.samples;
    bool found = false;
    if (!hl_str_split(shown, '/', &shown_cores, &shown_event) || !shown_event.length)
        return false;
    HL_EACH (const struct hl_event, event, &profile->events) {
        struct hl_str name = hl_name_str(profile->names, event->name);
        bool is_twin = hl_str_split(name, '/', &cores, &rest) && hl_str_equal(rest, shown_event) &&
                       !hl_str_equal(cores, shown_cores) &&
                       hl_event_kind_of(cores) == HL_EVENT_OTHER;
        if (is_twin && hl_event_kind_of(name) == HL_EVENT_CYCLES) {
            hl_add_note(profile,
                        "This CPU has unlike cores, whose counts are not added up: %s has %.0f "
                        "samples besides those of %s (see --event).",
                        name.at, event->total.samples, shown.at);
            hl_weigh_losses(profile, event->total.samples, event->total.samples + shown_samples);
            found = true;
        }
    }
    return found;
}

static void describe_run(const struct perf_recording *recording, bool took_turns)
{
    struct hl_profile *profile = recording->profile;
    const struct perf_attr *attr = &recording->attrs.all.at[profile->default_event];
    size_t command = start_of_command(recording);
    state_arguments(recording, HL_FACT_COMMAND, command, recording->arguments.count);
    state_arguments(recording, "recorded with", 0, command);
    hl_count_threads(profile);
    state_sampling(profile, attr);
    if (recording->has_trace)
        hl_add_note(profile, "The processor trace in this recording is not decoded.");

    if (hl_perf_overwrites(attr)) {
        hl_add_note(profile, "With --overwrite, perf keeps only the last samples of each CPU.");
        hl_mark_lacking_costs(profile, "only the last samples were kept");
    }
    if (recording->filtered)
        hl_set_factf(profile, "samples filtered out", "%" PRIu64, recording->filtered);

    double missing = tell_of_losses(recording);
    if (took_turns && hl_perf_likely_pace(attr) != HL_PACE_NANOSECONDS)
        hl_mark_lacking_costs(profile, "the events may have taken turns on the counters");
    bool is_selection =
        hl_perf_overwrites(attr) || recording->filtered || could_pause(recording, command);
    bool has_other_cores = note_other_cores(profile);
    if (missing <= serious_loss && !has_other_cores && !is_selection)
        hl_set_idle_time(profile);
    if (recording->incomplete)
        profile->wall_time = HL_UNKNOWN;
}

void hl_perf_finish(struct perf_recording *recording)
{
    hl_perf_end_rounds(recording);
    for (bool has_more = true; has_more;) {
        has_more = hl_perf_replay_due(recording, &recording->charges, FEW_CHARGES);
        hl_clock_take(recording->clock, &recording->charges);
    }
    name_events(recording);
    bool took_turns = hl_perf_may_take_turns(&recording->attrs);
    if (took_turns)
        doubt_cycles_that_took_turns(recording);
    hl_clock_finish(recording->clock);
    recording->duration = hl_known_or(recording->profile->wall_time, 0);
    keep_sampled_events(recording);
    hl_perf_describe_modules(&recording->files);
    if (recording->profile->events.count)
        describe_run(recording, took_turns);
}
