#include "hotloop/read/load.h"

#include "hotloop/base/mishaps.h"
#include "hotloop/model/limits.h"
#include "read/reader.h"

/* Moves the default off an event without cost. Returns false if no event has any. */
static bool settle_default_event(struct hl_profile *profile)
{
    for (size_t i = 0; i < profile->events.count; i++) {
        hl_event_id event = (hl_event_id)((profile->default_event + i) % profile->events.count);
        if (hl_event_has_cost(&profile->events.at[event])) {
            profile->default_event = event;
            return true;
        }
    }
    return false;
}

bool hl_read_source(struct hl_source *source, struct hl_builder *builder, struct hl_error *err)
{
    size_t first = builder->profiles.count;
    hl_name first_name = (hl_name)hl_names_count(builder->names);
    const char *path = hl_source_path(source);
    const struct hl_reader *reader = hl_find_reader(source, err);
    if (!reader || !reader->read(source, builder, err) || !hl_source_finish(source, err) ||
        !hl_check_names(builder->names, first_name, path, err))
        return false;

    bool has_cost = false;
    for (size_t i = first; i < builder->profiles.count; i++) {
        struct hl_profile *profile = builder->profiles.at[i];
        if (!hl_check_limits(profile, path, err))
            return false;
        has_cost |= settle_default_event(profile);
        profile->path = hl_intern(builder->names, hl_str_of(path));
        if (!profile->format)
            profile->format = reader->name;
        if (hl_source_was_cut(source)) {
            hl_add_note(profile, "The file is cut short: this is only its start.");
            hl_set_fact(profile, HL_FACT_PARTIAL, HL_STR("the file is cut short"));
        }
    }
    return has_cost || hl_fail(err, "%s: this %s holds no cost: no time, samples or counts", path,
                               reader->title);
}

bool hl_load(struct hl_study *study, const char *path, const struct hl_load_options *options,
             struct hl_error *err)
{
    struct hl_source *source = hl_source_open(path, options, err);
    if (!source)
        return false;
    struct hl_builder builder = { .names = &study->names };
    bool ok = hl_read_source(source, &builder, err);
    hl_check_memory();
    if (ok && study->profiles.count + builder.profiles.count > HL_MOST_PROFILES)
        ok = hl_fail(err, "%s: with this there are more runs and repeats than the limit of %d",
                     hl_source_path(source), HL_MOST_PROFILES);
    if (ok)
        hl_study_add(study, &builder);
    hl_builder_free(&builder);
    hl_source_close(source);
    return ok;
}

const char *hl_describe_input(const char *path)
{
    struct hl_error ignored;
    struct hl_source *source = hl_source_open(path, NULL, &ignored);
    if (!source)
        return NULL;
    const struct hl_reader *reader = hl_find_reader(source, &ignored);
    hl_source_close(source);
    return reader ? reader->title : NULL;
}
