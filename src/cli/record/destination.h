/* The directory for a job's results.
 *
 * Results are never replaced, and a job must not fail for that either. So if DIR has another job's,
 * this one's go to DIR.2, or DIR.3, and so on. Ranks cannot talk to each other: the first to come
 * writes the job into the file DIR/.job, which only one can create, and the others read it. */
#ifndef HOTLOOP_SRC_CLI_RECORD_DESTINATION_H
#define HOTLOOP_SRC_CLI_RECORD_DESTINATION_H

#include "cli/record/launch.h"
#include "hotloop/base/str.h"

/* Makes a directory, with those above it, and sees that we may write there. */
bool hl_make_directory(const char *path, struct hl_error *err);

/* Puts the directory for this rank's files into the empty `chosen`, and says so if it is not the
 * one wanted. */
bool hl_claim_directory(struct hl_buf *chosen, const char *wanted, const struct hl_launch *launch,
                        struct hl_error *err);

#endif
