/* The text of `perf script`: a line for each sample, and below it the frames of its call graph. */
#include "hotloop/model/clock.h"
#include "read/events.h"
#include "read/lines.h"
#include "read/perf_report/preamble.h"
#include "read/perf_script/chain.h"
#include "read/perf_script/line.h"
#include "read/program.h"
#include "read/reader.h"

enum { MOST_EVENTS = 256, MOST_OTHER_LINES = 12 };

static bool is_whole_frame(struct hl_str line)
{
    struct hl_script_frame frame;
    return hl_script_parse_frame(line, &frame) && hl_str_trim(line).length > 1 &&
           (frame.function.length || hl_str_has(line, "[unknown]"));
}

/* A thread's name can start with # too. perf's own comments have a space there, and no time. */
static bool is_comment(struct hl_str line, bool samples_are_bare)
{
    struct hl_script_sample sample;
    struct hl_str text = hl_str_trim(line);
    if (!hl_str_eat(&text, "#"))
        return false;
    bool is_sample = hl_script_parse_sample(line, &sample);
    if (!text.length || hl_is_space(text.at[0]))
        return !is_sample || !sample.has_time || sample.tid == HL_NONE;
    return !is_sample && !samples_are_bare;
}

/* Logs have times too, so a sample counts only with a frame. It must come near the top: a title or
 * perf's warnings can be above it, but not a whole document. */
static bool has_full_samples(const struct hl_source *source)
{
    struct hl_str head = hl_head_lines(source), line;
    bool after_sample = false;
    for (size_t others = 0; others <= MOST_OTHER_LINES && hl_next_line(&head, &line);) {
        struct hl_str text = hl_str_trim(line);
        struct hl_script_sample sample;
        if (!text.length || is_comment(line, false))
            continue;
        if (hl_script_parse_sample(line, &sample) &&
            (sample.has_time || hl_known(sample.period) ||
             hl_event_kind_of(sample.event) != HL_EVENT_OTHER)) {
            if (is_whole_frame(sample.rest) && (sample.has_time || hl_str_ends(text, ")")))
                return true;
            after_sample = true;
        } else if (after_sample && is_whole_frame(line)) {
            return true;
        } else {
            after_sample = false;
            others++;
        }
    }
    return false;
}

/* Output with neither time nor event. A frame can have a sample's line above it and a source line
 * below. Returns the number of the line where the samples start, since nothing else tells them from
 * a title; 0 for other text. */
static uint64_t find_bare_samples(const struct hl_source *source)
{
    enum { LINES_PER_FRAME = 3 };
    struct hl_str head = hl_head_lines(source), line;
    size_t lines = 0, frames = 0;
    uint64_t first = 0;
    for (uint64_t number = 1; hl_next_line(&head, &line); number++) {
        size_t start = hl_script_find_frame(line);
        lines += hl_str_trim(line).length && !is_comment(line, true);
        frames += start != HL_NOT_FOUND && is_whole_frame(hl_str_from(line, start));
        if (frames && !first)
            first = number > 1 && hl_str_starts(line, "\t") ? number - 1 : number;
    }
    return frames > 1 && LINES_PER_FRAME * frames >= lines ? first : 0;
}

static bool probe(const struct hl_source *source)
{
    return has_full_samples(source) || find_bare_samples(source);
}

struct script {
    struct hl_source *source;
    struct hl_profile *profile;
    struct hl_clock *clock;
    struct hl_perf_preamble preamble;
    struct hl_script_chain chain;
    struct hl_strays strays;
    bool ended_in_module;    /* the last line that was not blank */
    uint64_t bare_from;      /* the first line of samples that have neither time nor event, or 0 */
    hl_event_id event;       /* of the sample being gathered; HL_NONE between samples */
    struct hl_sample sample; /* the latest */
    bool follows_blank;      /* the line in hand */
    uint64_t samples, late_samples;
    bool jumps_back; /* by more than any reordering of samples explains */
};

static void end_sample(struct script *script)
{
    if (script->event == HL_NONE)
        return;
    struct hl_call_path path = hl_script_take_path(&script->chain);
    script->sample.site = path.leaf;
    script->sample.callers = path.callers;
    script->profile->events.at[script->event].has_stacks |= path.callers != HL_NONE;
    script->sample.event = script->event;
    hl_clock_add(script->clock, &script->sample);
    script->event = HL_NONE;
}

static enum hl_pace pace_of(const struct hl_script_sample *sample)
{
    enum hl_event_kind kind = hl_event_kind_of(sample->event);
    if (kind == HL_EVENT_OTHER)
        return HL_PACE_NONE;
    if (!hl_known(sample->period))
        return HL_PACE_STEADY;
    return kind == HL_EVENT_CLOCK ? HL_PACE_NANOSECONDS : HL_PACE_CYCLES;
}

static hl_event_id event_of(struct script *script, const struct hl_script_sample *sample)
{
    struct hl_profile *profile = script->profile;
    size_t known = profile->events.count;
    hl_event_id event = hl_find_event(profile, sample->event);
    if (event == known) {
        hl_clock_set_pace(script->clock, event, pace_of(sample));
        if (!hl_known(sample->period))
            profile->events.at[event].unit = hl_intern(profile->names, HL_STR("samples"));
    }
    return event;
}

static hl_thread_id thread_of(struct hl_profile *profile, const struct hl_script_sample *sample)
{
    struct hl_thread thread = { .pid = sample->pid,
                                .tid = sample->tid,
                                .rank = HL_NONE,
                                .command = hl_intern(profile->names, sample->command) };
    return thread.command || thread.tid != HL_NONE ? hl_find_thread(profile, thread) : HL_NONE;
}

static void begin_sample(struct script *script, const struct hl_script_sample *sample)
{
    static const uint64_t second = 1000000000;
    end_sample(script);
    /* --show-mmap-events and the like print records that are not samples. */
    if (hl_str_starts(sample->event, "PERF_RECORD_") ||
        hl_str_starts(hl_str_trim(sample->rest), "PERF_RECORD_"))
        return;
    /* To the clock 0 is "unknown", but --reltime starts there. */
    uint64_t time = sample->has_time ? sample->time + 1 : 0;
    script->samples++;
    script->late_samples += time < script->sample.time;
    script->jumps_back |= time + second < script->sample.time;
    script->event = event_of(script, sample);
    script->sample = (struct hl_sample){ .time = time,
                                         .count = hl_known_or(sample->period, 1),
                                         .thread = thread_of(script->profile, sample) };
    /* A tracepoint's text is free, and ever new. */
    struct hl_str rest = sample->rest, word;
    uint64_t address;
    script->chain.is_provisional = hl_str_next_word(&rest, &word) && hl_parse_hex(word, &address) &&
                                   hl_script_add_frame(&script->chain, sample->rest);
}

static bool take_frame(struct script *script, struct hl_str line)
{
    return script->event != HL_NONE && hl_script_add_frame(&script->chain, line);
}

/* With call graphs, a blank line ends a sample, and the next line has all the fields of the next
 * but for its frames. Without, each line with a frame is a sample. */
static bool take_bare_line(struct script *script, struct hl_str line)
{
    struct hl_script_sample sample;
    bool is_indented = hl_str_starts(line, "\t");
    if (script->event != HL_NONE && !is_indented && hl_script_find_frame(line) == HL_NOT_FOUND)
        return false;
    hl_script_parse_bare_sample(is_indented ? HL_STR("") : line, &sample);
    if (!is_indented || script->event == HL_NONE)
        begin_sample(script, &sample);
    return !is_indented;
}

static bool take_sample(struct script *script, struct hl_str line)
{
    struct hl_script_sample sample;
    if (script->bare_from)
        return hl_source_line(script->source) < script->bare_from || take_bare_line(script, line);
    if (!hl_script_parse_sample(line, &sample))
        return false;
    begin_sample(script, &sample);
    return true;
}

/* A sample's instruction is on a line of its own below a call graph. */
static bool is_instruction(struct hl_str text)
{
    return hl_str_starts(text, "ilen: ") || hl_str_starts(text, "insn: ");
}

/* perf indents a frame, or a sample without a stack, and ends it with its module in parentheses.
 * A pasted prompt is not indented, and a source line has a colon and its number. */
static bool looks_unfinished(struct script *script, struct hl_str text, bool is_indented)
{
    struct hl_str file, number;
    bool follows_a_module = script->ended_in_module;
    uint64_t unused;
    script->ended_in_module = text.length ? hl_str_ends(text, ")") : follows_a_module;
    return follows_a_module && !script->ended_in_module && is_indented &&
           !(hl_str_split_last(text, ':', &file, &number) && hl_parse_uint(number, &unused));
}

static void take_line(struct script *script, struct hl_str line)
{
    struct hl_str text = hl_str_trim(line);
    if (looks_unfinished(script, text, text.at != line.at) && hl_source_breaks_off(script->source))
        return;
    bool follows_blank = script->follows_blank;
    script->follows_blank = !text.length;
    /* perf starts frames with a tab. A paste can have lost it. */
    if (hl_str_starts(line, "\t") && take_frame(script, line))
        return;
    if (!text.length || is_instruction(text)) {
        if (script->bare_from && !script->chain.is_provisional)
            end_sample(script);
    } else if (text.at[0] == '#' && is_comment(line, script->bare_from)) {
        hl_perf_preamble_read(&script->preamble, script->profile->names,
                              hl_str_trim(hl_str_from(text, 1)));
    } else if (!take_sample(script, line) && !take_frame(script, line) &&
               !hl_script_add_source_line(&script->chain, line) && script->samples) {
        hl_add_stray(&script->strays, script->source);
        /* That was a sample's line, and the frames below it are no callers of the sample above. */
        if (follows_blank && script->chain.links.count)
            end_sample(script);
    }
}

/* Times of --deltatime, or of several recordings in one file, do not tell how long anything ran. */
static void finish_clock(struct script *script)
{
    enum { SAMPLES_PER_LATE_ONE = 10 };
    struct hl_profile *profile = script->profile;
    bool is_disordered =
        script->jumps_back || script->late_samples > 1 + script->samples / SAMPLES_PER_LATE_ONE;
    for (hl_event_id event = 0; is_disordered && event < profile->events.count; event++)
        hl_clock_set_pace(script->clock, event, HL_PACE_NONE);
    hl_clock_finish(script->clock);
    if (is_disordered) {
        profile->clock_start = profile->wall_time = profile->slice_time = HL_UNKNOWN;
        hl_add_note(profile, "The samples are not in order of time, so they give no seconds.");
    }
}

static void describe_run(struct script *script)
{
    struct hl_profile *profile = script->profile;
    double *samples = HL_NEW(double, profile->events.count);
    for (size_t event = 0; event < profile->events.count; event++)
        samples[event] = profile->events.at[event].total.samples;
    hl_choose_default_event(profile, samples);
    free(samples);
    hl_set_idle_time(profile);
    hl_choose_program(profile);
    hl_perf_preamble_apply(&script->preamble, profile);
    hl_count_threads(profile);
    hl_note_strays(&script->strays, profile, "a sample or a frame");
    /* A paste can end in a prompt and the like. */
    double strays = (double)script->strays.count - MOST_OTHER_LINES;
    hl_weigh_losses(profile, strays, (double)hl_source_line(script->source));
}

static bool read_script(struct hl_source *source, struct hl_builder *builder, struct hl_error *err)
{
    struct hl_profile *profile = hl_builder_begin(builder, HL_STR(""));
    struct script script = { .source = source,
                             .profile = profile,
                             .clock = hl_clock_new(profile),
                             .chain.profile = profile,
                             .bare_from = has_full_samples(source) ? 0 : find_bare_samples(source),
                             .event = HL_NONE };
    struct hl_buf scratch = { 0 };
    struct hl_str line;
    while (profile->events.count <= MOST_EVENTS && hl_source_next_line(source, &line))
        take_line(&script, hl_without_colours(line, &scratch));
    hl_buf_free(&scratch);
    end_sample(&script);
    finish_clock(&script);
    hl_script_chain_free(&script.chain);
    if (profile->events.count > MOST_EVENTS)
        return hl_source_fail(source, err, "more events than the limit of %d", MOST_EVENTS);
    if (profile->events.count)
        describe_run(&script);
    return true;
}

const struct hl_reader hl_perf_script_reader = {
    .name = "perf-script", .title = "perf script output", .probe = probe, .read = read_script
};
