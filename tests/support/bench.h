/* What benchmarks share: their lines, their timing, and loading an input. */
#ifndef HOTLOOP_TESTS_SUPPORT_BENCH_H
#define HOTLOOP_TESTS_SUPPORT_BENCH_H

#include "hotloop/base/error.h"
#include "hotloop/model/study.h"

HL_PRINTF(1, 2) void bench_title(const char *format, ...);

/* What was measured, the goal (or ""), and the result. */
HL_PRINTF(3, 4) void bench_line(const char *what, const char *goal, const char *format, ...);

/* The shortest of several timings of `work`, in seconds: the one least disturbed by other load. */
double bench_best(int tries, void (*work)(void *context), void *context);

/* Ends the program if the input is refused. */
void bench_load(struct hl_study *study, const char *path);
/* Work for bench_best: loads the input at a path, and frees it. */
void bench_load_and_free(void *path);

#endif
