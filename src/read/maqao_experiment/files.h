/* The files that a run can do without. */
#ifndef HOTLOOP_SRC_READ_MAQAO_EXPERIMENT_FILES_H
#define HOTLOOP_SRC_READ_MAQAO_EXPERIMENT_FILES_H

#include "hotloop/model/builder.h"
#include "read/maqao_experiment/table.h"

struct hl_xp_file {
    const char *folder; /* NULL if there is none */
    const char *name;
    /* Ends the note "No NAME, so ...". NULL if another file can stand in, or if it is no loss. */
    const char *loss;
};

/* Opens only a regular file: a FIFO that nobody writes to would hang. */
struct hl_source *hl_xp_open_path(const char *path, struct hl_error *err);

/* Returns NULL, and leaves a note, if the file is missing or cannot be read. */
struct hl_source *hl_xp_open(struct hl_profile *profile, struct hl_xp_file file);

/* The same for a table with that column. Close the table only if this succeeds. */
bool hl_xp_open_table(struct hl_xp_table *table, struct hl_profile *profile, struct hl_xp_file file,
                      const char *column);
/* Leaves a note if the reading broke off. */
void hl_xp_close_table(struct hl_xp_table *table, struct hl_profile *profile);

/* Notes a failure that costs the run only part of its figures. */
void hl_xp_note_damage(struct hl_profile *profile, const struct hl_error *err);

#endif
