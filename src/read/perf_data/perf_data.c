/* perf.data: a file, a saved pipe, or the directory that `perf record --threads` writes. */
#include "hotloop/base/stopwatch.h"
#include "hotloop/binary/namer.h"
#include "read/perf_data/features.h"
#include "read/perf_data/feed.h"
#include "read/perf_data/finish.h"
#include "read/perf_data/header.h"
#include "read/reader.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct reading {
    struct perf_recording recording;
    struct perf_header header;
    struct perf_feed feed;
};

static bool probe(const struct hl_source *source)
{
    if (!hl_source_is_directory(source))
        return hl_perf_has_magic(hl_source_head(source));
    struct hl_error ignored;
    struct hl_source *data = hl_source_open_in(source, "data", &ignored);
    bool found = data && hl_perf_has_magic(hl_source_head(data));
    hl_source_close(data);
    return found;
}

static void add_part(struct reading *reading, struct hl_source *source, uint64_t end)
{
    HL_PUSH(&reading->feed.parts,
            (struct perf_part){ .records = { .source = source, .end = end } });
}

/* They are numbered from 0 without a gap. */
static bool open_other_parts(struct reading *reading, const struct hl_source *directory,
                             struct hl_error *err)
{
    struct hl_buf path = { 0 };
    bool ok = true;
    for (size_t number = 0; ok; number++) {
        hl_buf_cut(&path, 0);
        hl_buf_printf(&path, "%s/data.%zu", hl_source_path(directory), number);
        if (access(path.at, F_OK) != 0)
            break;
        struct hl_source *part =
            hl_source_open_in(directory, hl_str_base_name(hl_buf_str(&path)).at, err);
        ok = part != NULL;
        if (ok)
            add_part(reading, part, UINT64_MAX);
    }
    hl_buf_free(&path);
    return ok;
}

static void note_ending(struct reading *reading, const struct perf_records *records)
{
    struct hl_profile *profile = reading->recording.profile;
    uint64_t offset = hl_source_offset(records->source);
    const char *name = reading->feed.parts.count > 1
                           ? hl_str_base_name(hl_str_of(hl_source_path(records->source))).at
                           : "The recording";
    if (records->ending == ENDING_IN_TEXT)
        hl_add_note(profile,
                    "%s has text from byte %" PRIu64 " on, such as perf's messages. "
                    "Only the samples before it are shown.",
                    name, offset);
    else if (records->ending == ENDING_DAMAGED)
        hl_add_note(profile,
                    "%s is damaged at byte %" PRIu64 ". Only the samples before it are shown.",
                    name, offset);
    else if (records->ending == ENDING_CUT && !reading->header.unfinished)
        hl_add_note(profile,
                    "%s is cut short at byte %" PRIu64 ". Only the samples before it are shown.",
                    name, offset);
    reading->recording.incomplete |= records->ending >= ENDING_CUT;
}

/* Unix time, or 0. A recording has no date but its file's. One that comes through a pipe is known
 * to be new if its times are those of this machine's clock. */
static int64_t date_of_end(const struct hl_source *source, const struct perf_recording *recording)
{
    enum { SECONDS_OF_DELAY = 10 };
    struct stat status;
    bool found = strcmp(hl_source_path(source), "standard input") == 0
                     ? fstat(STDIN_FILENO, &status) == 0
                     : stat(hl_source_path(source), &status) == 0;
    if (found && S_ISREG(status.st_mode))
        return status.st_mtime;
    double age = hl_seconds_now() - (double)recording->order.newest / 1e9;
    return fabs(age) < SECONDS_OF_DELAY ? time(NULL) - (int64_t)fmax(age, 0) : 0;
}

static struct perf_dates dates_of(const struct hl_source *source,
                                  const struct perf_recording *recording)
{
    int64_t end = date_of_end(source, recording), start = end - (int64_t)recording->duration;
    return (struct perf_dates){ HL_MAX(start, 0), end, recording->order.newest };
}

/* It is the start that counts: a program that was rebuilt while a long job ran is another one. */
static struct hl_origin origin_of(const struct hl_source *source,
                                  const struct perf_recording *recording, int64_t start)
{
    return (struct hl_origin){ .symfs = hl_source_options(source)->symfs,
                               .remarks = hl_source_options(source)->remarks,
                               .spares = hl_source_options(source)->spares,
                               .recorded_at = start,
                               .kernel_symbol = recording->files.kernel_symbol,
                               .kernel_at = recording->files.kernel_at,
                               .kernel_release = recording->kernel_release };
}

/* Stacks are unwound as they are read, from binaries that the end of the recording tells more of.
 * Returns whether that end was within reach, and sound. */
static bool look_ahead(struct reading *reading, struct hl_source *first)
{
    struct perf_recording *recording = &reading->recording;
    bool has_features = hl_source_plain_file(first) >= 0 &&
                        reading->header.data_end != UINT64_MAX &&
                        hl_perf_read_features(first, recording, &reading->header);
    recording->files.origin = origin_of(first, recording, INT64_MAX);
    return has_features;
}

static void feed_rest(void *feed)
{
    hl_perf_feed(feed, UINT64_MAX);
}

/* Only a long recording is worth more threads. Its start shows which modules will need names. */
static void read_records(struct reading *reading, const struct hl_source *source, bool names_ahead)
{
    enum { LEAST = 1 << 20, PARTS = 32 };
    struct perf_recording *recording = &reading->recording;
    uint64_t end = reading->header.data_end;
    reading->feed.is_long = end >= 2 * LEAST && end != UINT64_MAX;
    if (names_ahead || !reading->feed.is_long)
        hl_perf_feed(&reading->feed, names_ahead ? HL_MAX(end / PARTS, LEAST) : LEAST);
    if (reading->feed.has_ended)
        return;
    HL_VEC(struct hl_module) modules = { 0 };
    HL_EACH (const struct perf_mapped_file, file, &recording->files.all) {
        if (names_ahead && file->module != HL_NONE)
            HL_PUSH(&modules, hl_perf_module_so_far(&recording->files, file));
    }
    struct hl_origin origin = origin_of(source, recording, date_of_end(source, recording));
    hl_read_ahead(recording->profile, &origin, modules.at, modules.count, feed_rest,
                  &reading->feed);
    HL_VEC_FREE(&modules);
}

static bool read_all(struct reading *reading, struct hl_source *input, struct hl_source *first,
                     struct hl_error *err)
{
    struct perf_recording *recording = &reading->recording;
    if (!hl_perf_read_header(first, recording, &reading->header, err))
        return false;
    add_part(reading, first, reading->header.data_end);
    if (input != first && !open_other_parts(reading, input, err))
        return false;
    if (reading->header.features >> FEATURE_DIRECTORY & 1 && reading->feed.parts.count == 1)
        return hl_fail(err,
                       "%s: the samples are in data.0, data.1 and so on: give the directory "
                       "that holds them all",
                       hl_source_path(first));

    bool has_features = look_ahead(reading, first);
    read_records(reading, first,
                 has_features && reading->feed.parts.count == 1 &&
                     hl_source_options(first)->needs_all_names);
    HL_EACH (const struct perf_part, part, &reading->feed.parts) {
        if (!hl_source_finish(part->records.source, err))
            return false;
        note_ending(reading, &part->records);
    }
    recording->incomplete |= reading->header.unfinished || hl_source_was_cut(first);
    if (recording->incomplete)
        hl_mark_partial(recording->profile, "the recording has no end");
    if (reading->header.unfinished)
        hl_add_note(recording->profile, "perf did not finish this recording, as when a job's time "
                                        "limit kills it. What it had not yet written is lost.");
    if (!has_features && !hl_perf_read_features(first, recording, &reading->header) &&
        !recording->incomplete)
        hl_add_note(recording->profile,
                    "The end of the recording is cut short or damaged. It has "
                    "all its samples, but may lack build ids and details of the machine.");
    return true;
}

/* Says why, where more is known than that there are none. */
static bool check_for_samples(const struct reading *reading, const struct hl_source *input,
                              struct hl_error *err)
{
    const struct perf_recording *recording = &reading->recording;
    const struct hl_profile *profile = recording->profile;
    if (profile->events.count)
        return true;
    const char *why = "The program may have ended before the first one.";
    if (recording->has_trace)
        why = "It holds a processor trace: make samples of that with `perf inject --itrace`.";
    else if (recording->unreadable)
        why = "Its records are damaged.";
    else if (profile->notes.count)
        why = hl_name_text(profile->names, profile->notes.at[0]);
    return hl_fail(err, "%s: this recording has no samples. %s", hl_source_path(input), why);
}

static bool read_perf_data(struct hl_source *input, struct hl_builder *builder,
                           struct hl_error *err)
{
    struct hl_source *first =
        hl_source_is_directory(input) ? hl_source_open_in(input, "data", err) : input;
    if (!first)
        return false;
    struct hl_profile *profile = hl_builder_begin(builder, HL_STR(""));
    struct reading reading = { .feed.recording = &reading.recording };
    hl_perf_recording_start(&reading.recording, profile);
    hl_set_fact(profile, HL_FACT_PROFILER, HL_STR("perf"));
    bool ok = read_all(&reading, input, first, err);
    hl_perf_finish(&reading.recording);
    ok = ok && check_for_samples(&reading, input, err);

    struct perf_dates dates = dates_of(first, &reading.recording);
    hl_perf_date_modules(&reading.recording.files, dates);
    struct hl_origin origin = origin_of(first, &reading.recording, dates.start);
    const char *only = hl_source_options(input)->only_input;
    origin.is_alone = only && strcmp(only, hl_source_path(input)) == 0;
    if (ok) {
        hl_perf_cut_unsound_stacks(&reading.recording, &origin);
        hl_perf_tell_of_stacks(&reading.recording);
    }
    HL_EACH (struct perf_part, part, &reading.feed.parts) {
        hl_perf_records_free(&part->records);
        if (part->records.source != first)
            hl_source_close(part->records.source);
    }
    if (first != input)
        hl_source_close(first);
    HL_VEC_FREE(&reading.feed.parts);
    hl_perf_recording_free(&reading.recording);
    if (ok)
        hl_name_sites(profile, &origin);
    return ok;
}

const struct hl_reader hl_perf_data_reader = { .name = "perf-data",
                                               .title = "perf recording",
                                               .directory_sign = "perf's file \"data\"",
                                               .probe = probe,
                                               .read = read_perf_data };
