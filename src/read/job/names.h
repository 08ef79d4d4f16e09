/* The names of a directory's files, and the numbers in them. */
#ifndef HOTLOOP_SRC_READ_JOB_NAMES_H
#define HOTLOOP_SRC_READ_JOB_NAMES_H

#include "hotloop/base/directory.h"

/* In order of their numbers, without hidden files and those that perf has set aside as ".old". */
struct hl_directory hl_job_list(const char *path);

/* The same for texts that differ only in their numbers, as "perf.9.data" and "perf.10.data". */
uint64_t hl_job_shape_of(struct hl_str text);

/* Whether it is a name that `hotloop record` gives. */
bool hl_job_is_rank_file(struct hl_str name);

/* Sets a rank for each of `count` names of one shape: the number in which they all differ. Of
 * several such, one that starts at 0 wins, and then the last. Returns false if there is none. */
bool hl_job_number_ranks(const char *const *names, size_t count, uint32_t *ranks);

#endif
