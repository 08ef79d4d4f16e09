#include "hotloop/model/metric.h"

static const struct hl_metric_info metrics[HL_METRICS] = {
    [HL_COVERAGE] = { "coverage", "coverage %", "cov%",
                      "Percent of the run's cost, with inner loops and without callees.",
                      HL_UNIT_PERCENT, .adds = true, .has_spread = true, .twin = HL_SELF_COVERAGE },
    [HL_SELF_COVERAGE] = { "self_coverage", "own coverage %", "own%",
                           "Coverage without inner loops.", HL_UNIT_PERCENT, .adds = true,
                           .has_spread = true, .twin = HL_COVERAGE },
    [HL_TOTAL_COVERAGE] = { "total_coverage", "with callees %", "total%",
                            "Coverage with callees, where the input has stacks or states it.",
                            HL_UNIT_PERCENT, .twin = HL_TOTAL_COVERAGE },
    [HL_TIME] = { "time", "time (s)", "time s", "The row's part of the run's profiled time.",
                  HL_UNIT_SECONDS, .adds = true, .has_spread = true, .twin = HL_SELF_TIME },
    [HL_SELF_TIME] = { "self_time", "own time (s)", "own s", "Time without inner loops.",
                       HL_UNIT_SECONDS, .adds = true, .has_spread = true, .twin = HL_TIME },
    [HL_CPU_TIME] = { "cpu_time", "CPU time (s)", "cpu s", "Seconds summed over threads.",
                      HL_UNIT_SECONDS, .adds = true, .has_spread = true, .twin = HL_CPU_TIME },
    [HL_MAX_TIME] = { "max_time", "slowest thread (s)", "max s", "Seconds of the slowest thread.",
                      HL_UNIT_SECONDS, .has_spread = true, .twin = HL_MAX_TIME },
    [HL_MAX_TIME_PCT] = { "max_time_pct", "slowest thread %", "max%",
                          "The slowest thread's time as percent of the run's.", HL_UNIT_PERCENT,
                          .twin = HL_MAX_TIME_PCT },
    [HL_THREADS] = { "threads", "threads", "thr", "Threads that ran the row.", HL_UNIT_WHOLE,
                     .more_is_better = true, .twin = HL_THREADS },
    [HL_COVERAGE_DEV] = { "coverage_dev", "coverage deviation", "dev%",
                          "Standard deviation of coverage over threads.", HL_UNIT_PERCENT,
                          .twin = HL_COVERAGE_DEV },
    [HL_TIME_DEV] = { "time_dev", "time deviation (s)", "dev s",
                      "Standard deviation of time over threads.", HL_UNIT_SECONDS,
                      .twin = HL_TIME_DEV },
    [HL_MIN_RANK_TIME] = { "min_rank_time", "least rank (s)", "rk min",
                           "CPU seconds of the rank that spends least in the row.", HL_UNIT_SECONDS,
                           .twin = HL_MIN_RANK_TIME },
    [HL_MEAN_RANK_TIME] = { "mean_rank_time", "mean rank (s)", "rk mean",
                            "CPU seconds as a mean over all ranks.", HL_UNIT_SECONDS, .adds = true,
                            .twin = HL_MEAN_RANK_TIME },
    [HL_MAX_RANK_TIME] = { "max_rank_time", "slowest rank (s)", "rk max",
                           "CPU seconds of the rank that spends most in the row.", HL_UNIT_SECONDS,
                           .twin = HL_MAX_RANK_TIME },
    [HL_SAMPLES] = { "samples", "samples", "samples", "Samples that fell in the row.",
                     HL_UNIT_WHOLE, .adds = true, .twin = HL_SAMPLES },
    [HL_COUNT] = { "count", "count", "count", "Cost in the event's own unit.", HL_UNIT_WHOLE,
                   .adds = true, .has_spread = true, .twin = HL_SELF_COUNT },
    [HL_SELF_COUNT] = { "self_count", "own count", "own", "Count without inner loops.",
                        HL_UNIT_WHOLE, .adds = true, .has_spread = true, .twin = HL_COUNT },
    [HL_GFLOPS] = { "gflops", "GFLOP/s", "GFLOP/s",
                    "Billions of floating-point operations a second.", HL_UNIT_RATE,
                    .more_is_better = true, .twin = HL_GFLOPS },
    [HL_VECTOR_RATIO] = { "vector_ratio", "vectorised %", "vec%",
                          "Percent of a loop's arithmetic that is packed.", HL_UNIT_PERCENT,
                          .more_is_better = true, .of_the_code = true, .twin = HL_VECTOR_RATIO },
    [HL_VECTOR_EFFICIENCY] = { "vector_efficiency", "vector length %", "vlen%",
                               "Percent of the CPU's vector length that a loop uses.",
                               HL_UNIT_PERCENT, .more_is_better = true, .of_the_code = true,
                               .twin = HL_VECTOR_EFFICIENCY },
    [HL_VECTOR_BITS] = { "vector_bits", "vector bits", "bits",
                         "Width of a loop's widest packed arithmetic.", HL_UNIT_WHOLE,
                         .more_is_better = true, .of_the_code = true, .twin = HL_VECTOR_BITS },
    [HL_SPEEDUP] = { "speedup", "speed-up", "speed-up",
                     "In a scaling study, the first run's time over this run's.", HL_UNIT_FACTOR,
                     .more_is_better = true, .twin = HL_SPEEDUP },
    [HL_EFFICIENCY] = { "efficiency", "efficiency %", "eff%",
                        "Speed-up as percent of the growth in threads.", HL_UNIT_PERCENT,
                        .more_is_better = true, .twin = HL_EFFICIENCY },
    [HL_RUN_COUNT] = { "run_count", "seen in repeats", "seen", "Repeats that hold the row.",
                       HL_UNIT_WHOLE, .more_is_better = true, .twin = HL_RUN_COUNT },
};

const struct hl_metric_info *hl_metric_info(enum hl_metric metric)
{
    return &metrics[metric];
}

bool hl_measure_adds(hl_measure measure)
{
    enum hl_stat stat = hl_measure_stat(measure);
    return metrics[hl_measure_metric(measure)].adds && (stat == HL_PLAIN || stat == HL_STAT_AVG);
}

const char *hl_stat_name(enum hl_stat stat)
{
    static const char *const names[HL_STATS] = { "", "min", "avg", "med", "max" };
    return names[stat];
}

void hl_measure_id(struct hl_buf *out, hl_measure measure)
{
    enum hl_stat stat = hl_measure_stat(measure);
    hl_buf_printf(out, "%s%s%s", metrics[hl_measure_metric(measure)].id,
                  stat == HL_PLAIN ? "" : "_", hl_stat_name(stat));
}

bool hl_measure_parse(struct hl_str id, hl_measure *measure)
{
    for (hl_measure candidate = 0; candidate < HL_MEASURES; candidate++) {
        const struct hl_metric_info *info = &metrics[hl_measure_metric(candidate)];
        enum hl_stat stat = hl_measure_stat(candidate);
        struct hl_str rest = id;
        if (hl_str_eat(&rest, info->id) &&
            (stat == HL_PLAIN || (info->has_spread && hl_str_eat(&rest, "_"))) &&
            hl_str_is(rest, hl_stat_name(stat))) {
            *measure = candidate;
            return true;
        }
    }
    return false;
}
