/* Sampled runs, written down in a few lines or freshly recorded. */
#ifndef HOTLOOP_TESTS_SUPPORT_SAMPLES_H
#define HOTLOOP_TESTS_SUPPORT_SAMPLES_H

#include "hotloop/model/study.h"
#include "support/files.h"

/* Adds a run, labelled A, B, C… Each line is a stack, its seconds and any keys:
 *
 *     main;solve;wait@libgomp.so 2.5 tid=7 rank=0 host=n1 at=3
 *
 * A function without a module is in "app". `at` is the second of the run, and gives it a timeline.
 * The run has stacks if any line has two frames. */
struct hl_profile *given_samples(struct hl_study *study, const char *lines);

/* Builds tests/analysis/programs/uneven.c and records it with stacks. Returns the recording's path.
 * Skips the test where there is no OpenMP, or perf may not record. */
const char *record_uneven(struct scratch *scratch);

#endif
