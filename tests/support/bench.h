/* The lines that benchmarks print. */
#ifndef HOTLOOP_TESTS_SUPPORT_BENCH_H
#define HOTLOOP_TESTS_SUPPORT_BENCH_H

#include "hotloop/base/error.h"

HL_PRINTF(1, 2) void bench_title(const char *format, ...);

/* What was measured, the goal (or ""), and the result. */
HL_PRINTF(3, 4) void bench_line(const char *what, const char *goal, const char *format, ...);

/* The shortest of several timings of `work`, in seconds: the one least disturbed by other load. */
double bench_best(int tries, void (*work)(void *context), void *context);

#endif
