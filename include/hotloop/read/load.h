/* From an input's path to profiles, whatever its format. */
#ifndef HOTLOOP_READ_LOAD_H
#define HOTLOOP_READ_LOAD_H

#include "hotloop/model/study.h"

/* All zeros is the default. What the fields point to must outlive the study. */
struct hl_load_options {
    const char *symfs;        /* a directory to look for binaries under, or NULL */
    hl_text_list remarks;     /* files and directories of compilers' records */
    struct hl_spares *spares; /* see binary/namer.h; may be NULL */
    bool needs_all_names;     /* at once, so that work on them may as well begin while reading */
    const char *only_input;   /* its path, if no other input will want the spares; else NULL */
    /* Called now and then while a file is read, on one thread at a time. `size` is 0 if unknown. */
    void (*progress)(void *context, const char *path, uint64_t done, uint64_t size);
    void *progress_context;
};

struct hl_input_path {
    const char *path;
    const char *run; /* the label of a run of repeats, or NULL. Its repeats share the pointer */
};

/* Reads the inputs on a few threads, and adds their runs in order. It stops at the first that is
 * refused, having added those before it. */
bool hl_load_inputs(struct hl_study *study, const struct hl_input_path *inputs, size_t count,
                    const struct hl_load_options *options, struct hl_error *err);

/* Adds the runs of a file, a directory or "-". On failure it adds none. */
bool hl_load(struct hl_study *study, const char *path, const struct hl_load_options *options,
             struct hl_error *err);

/* These are also the titles of the directories that hold such files. */
#define HL_CUBE_PROFILE "Cube profile"
#define HL_TAU_PROFILE "TAU profile"

/* Reads the input of one of the study's profiles again, with all its names. The result is the
 * caller's, and can take that profile's place. NULL unless the input gives one profile. */
struct hl_profile *hl_load_again(struct hl_study *study, const struct hl_profile *old,
                                 const struct hl_load_options *options, struct hl_error *err);

/* What a file or directory holds, told from its start alone; NULL if it is no profile. */
const char *hl_describe_input(const char *path);

#endif
