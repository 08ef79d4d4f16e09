/* `perf record`, attached to a process that we started, so that none of its failures reach that. */
#ifndef HOTLOOP_SRC_CLI_RECORD_PERF_H
#define HOTLOOP_SRC_CLI_RECORD_PERF_H

#include "hotloop/base/str.h"

#include <signal.h>

struct hl_sampling {
    const char *event; /* NULL for the default */
    size_t frequency;  /* in Hz; 0 for the default */
    bool with_stacks;
};

/* All zeros is "not started". */
struct hl_perf {
    pid_t pid;  /* 0 once it has ended */
    int status; /* from then on */
    int socket;
    struct hl_buf directory; /* private scratch space */
    struct hl_buf data, log; /* the paths of its recording and of its messages, in there */
};

/* Returns once perf samples `target`. Gives up if one of the blocked signals `ending` comes, and
 * leaves that pending. The error says how to fix the cause. Free it in either case. */
bool hl_perf_attach(struct hl_perf *perf, pid_t target, const struct hl_sampling *sampling,
                    const sigset_t *ending, struct hl_error *err);

/* Whether the recording is larger than the room left on its disk, which the job may need. */
bool hl_perf_is_crowding(const struct hl_perf *perf);

/* Has perf finish its file, if it still runs, and waits for that. */
void hl_perf_stop(struct hl_perf *perf);

/* Once it has ended: whether that was in good order, and else why not. */
bool hl_perf_ended_well(const struct hl_perf *perf, struct hl_error *err);

/* Stops it, and deletes the recording. */
void hl_perf_discard(struct hl_perf *perf);

/* Removes the scratch space, unless the recording is still in it. */
void hl_perf_free(struct hl_perf *perf);

#endif
