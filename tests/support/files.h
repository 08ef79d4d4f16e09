/* Scratch files and child processes, for tests and benchmarks. */
#ifndef HOTLOOP_TESTS_SUPPORT_FILES_H
#define HOTLOOP_TESTS_SUPPORT_FILES_H

#include "hotloop/base/str.h"

/* A directory that goes, with all it holds, at scratch_free, unless KEEP_SCRATCH is set in the
 * environment. All zeros is "not made yet". */
struct scratch {
    const char *directory;
    struct hl_arena texts; /* holds every string that these functions return */
};

/* The path of a file in the directory; "" gives the directory itself. */
const char *scratch_path(struct scratch *scratch, const char *name);
/* Writes a file, and the directories above it. Returns its path. */
const char *scratch_write(struct scratch *scratch, const char *name, struct hl_str content);
/* The content of any file, NUL-terminated; empty if there is no such file. */
struct hl_str scratch_read(struct scratch *scratch, const char *path);
void scratch_free(struct scratch *scratch);

struct outcome {
    int status; /* as the shell gives it: 128 + N for signal N */
    const char *out, *err;
    double seconds, cpu_seconds, peak_bytes;
};

/* Runs a shell command, with no standard input. */
HL_PRINTF(2, 3) struct outcome run_shell(struct scratch *scratch, const char *format, ...);

#endif
