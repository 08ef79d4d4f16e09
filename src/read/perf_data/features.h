/* What perf notes beside the records: the machine, the command, names of events and build ids. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_FEATURES_H
#define HOTLOOP_SRC_READ_PERF_DATA_FEATURES_H

#include "read/perf_data/recording.h"

enum perf_feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_KERNEL = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU = 8,
    FEATURE_CPU_MODEL = 9,
    FEATURE_MEMORY = 10,
    FEATURE_ARGUMENTS = 11,
    FEATURE_EVENTS = 12,
    FEATURE_NUMA = 14,
    FEATURE_SAMPLE_TIMES = 21,
    LAST_FEATURE_READ = FEATURE_SAMPLE_TIMES,
    FEATURE_DIRECTORY = 24
};

/* Takes what it can from a body that is short or long, and ignores features that it does not know.
 */
void hl_perf_take_feature(struct perf_recording *recording, uint64_t feature, struct hl_str body);

#endif
