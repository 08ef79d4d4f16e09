/* Measuring how long things take. */
#ifndef HOTLOOP_BASE_STOPWATCH_H
#define HOTLOOP_BASE_STOPWATCH_H

#include <time.h>

/* Seconds on a clock that only rises. */
static inline double hl_seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
