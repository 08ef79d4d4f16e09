/* The one table of metrics: their ids, titles, units and how they add up. */
#ifndef HOTLOOP_MODEL_METRIC_H
#define HOTLOOP_MODEL_METRIC_H

#include "hotloop/base/str.h"

enum hl_metric {
    HL_COVERAGE,
    HL_SELF_COVERAGE,
    HL_TOTAL_COVERAGE,
    HL_TIME,
    HL_SELF_TIME,
    HL_CPU_TIME,
    HL_MAX_TIME,
    HL_MAX_TIME_PCT,
    HL_THREADS,
    HL_COVERAGE_DEV,
    HL_TIME_DEV,
    HL_MIN_RANK_TIME,
    HL_MEAN_RANK_TIME,
    HL_MAX_RANK_TIME,
    HL_SAMPLES,
    HL_COUNT,
    HL_SELF_COUNT,
    HL_GFLOPS,
    HL_VECTOR_RATIO,
    HL_VECTOR_EFFICIENCY,
    HL_VECTOR_BITS,
    HL_SPEEDUP,
    HL_EFFICIENCY,
    HL_RUN_COUNT,
    HL_METRICS
};

enum hl_unit { HL_UNIT_PERCENT, HL_UNIT_SECONDS, HL_UNIT_WHOLE, HL_UNIT_RATE, HL_UNIT_FACTOR };

struct hl_metric_info {
    const char *id;      /* in options, JSON and CSV */
    const char *title;   /* on the screen */
    const char *heading; /* above a narrow column */
    const char *meaning; /* in the manual */
    enum hl_unit unit;
    bool adds;           /* a group's figure is the sum of its functions' */
    bool more_is_better; /* otherwise less is */
    bool of_the_code;    /* holds for any choice of threads and time range */
    bool has_spread;     /* has min, avg, med and max over repeats */
    enum hl_metric twin; /* the same without inner loops, or with them; else the metric itself */
};

const struct hl_metric_info *hl_metric_info(enum hl_metric metric);

/* A metric's plain figure, or a statistic of it over repeats. */
enum hl_stat { HL_PLAIN, HL_STAT_MIN, HL_STAT_AVG, HL_STAT_MED, HL_STAT_MAX, HL_STATS };

/* A metric with a statistic. An enum hl_metric is the measure of its plain figure. */
typedef unsigned hl_measure;
enum { HL_MEASURES = HL_METRICS * HL_STATS };

static inline hl_measure hl_measure_of(enum hl_metric metric, enum hl_stat stat)
{
    return (unsigned)stat * HL_METRICS + metric;
}

static inline enum hl_metric hl_measure_metric(hl_measure measure)
{
    return (enum hl_metric)(measure % HL_METRICS);
}

static inline enum hl_stat hl_measure_stat(hl_measure measure)
{
    return (enum hl_stat)(measure / HL_METRICS);
}

/* Whether figures of the measure can be summed over rows. */
bool hl_measure_adds(hl_measure measure);

/* "", "min", "avg", "med" or "max". */
const char *hl_stat_name(enum hl_stat stat);

/* Ids are as "time" and "time_max". */
void hl_measure_id(struct hl_buf *out, hl_measure measure);
bool hl_measure_parse(struct hl_str id, hl_measure *measure);

#endif
