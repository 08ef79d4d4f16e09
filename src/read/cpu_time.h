/* The event of the tools that print seconds of CPU time, so that their runs can be compared. */
#ifndef HOTLOOP_SRC_READ_CPU_TIME_H
#define HOTLOOP_SRC_READ_CPU_TIME_H

#include "hotloop/model/builder.h"

/* Counts are shown whole, so it counts microseconds. Such seconds are summed over threads: they
 * are no part of a run's profiled time. */
static inline hl_event_id hl_find_cpu_time_event(struct hl_profile *profile)
{
    hl_event_id event = hl_find_event(profile, HL_STR("CPU Time"));
    profile->events.at[event].unit = hl_intern(profile->names, HL_STR("microseconds"));
    profile->events.at[event].seconds_per_count = 1e-6;
    return event;
}

#endif
