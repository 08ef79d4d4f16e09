#include "read/maqao_experiment/files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void hl_xp_note_damage(struct hl_profile *profile, const struct hl_error *err)
{
    hl_add_note(profile, "Left out: %s.", err->text);
}

struct hl_source *hl_xp_open_path(const char *path, struct hl_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        hl_fail(err, "%s: %s", path, strerror(errno));
    else if (!S_ISREG(status.st_mode))
        hl_fail(err, "%s: not a regular file", path);
    else
        return hl_source_open(path, NULL, err);
    return NULL;
}

struct hl_source *hl_xp_open(struct hl_profile *profile, struct hl_xp_file file)
{
    struct hl_source *source = NULL;
    bool missing = true;
    if (file.folder) {
        struct hl_error err;
        struct hl_buf path = { 0 };
        hl_buf_printf(&path, "%s/%s", file.folder, file.name);
        source = hl_xp_open_path(path.at, &err);
        missing = !source && access(path.at, F_OK) != 0 && errno != EACCES;
        if (!source && !missing)
            hl_xp_note_damage(profile, &err);
        hl_buf_free(&path);
    }
    if (missing && file.loss)
        hl_add_note(profile, "No %s, so %s.", file.name, file.loss);
    return source;
}

bool hl_xp_open_table(struct hl_xp_table *table, struct hl_profile *profile, struct hl_xp_file file,
                      const char *column)
{
    struct hl_source *source = hl_xp_open(profile, file);
    struct hl_error err;
    if (!source)
        return false;
    if (hl_xp_table_start(table, source, column, &err))
        return true;
    hl_xp_note_damage(profile, &err);
    hl_xp_table_free(table);
    hl_source_close(source);
    return false;
}

void hl_xp_close_table(struct hl_xp_table *table, struct hl_profile *profile)
{
    struct hl_error err;
    if (!hl_source_finish(table->source, &err))
        hl_xp_note_damage(profile, &err);
    hl_source_close(table->source);
    hl_xp_table_free(table);
}
