#include "hotloop/model/metric.h"

const struct hl_metric_info hl_metric_infos[HL_METRICS] = {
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
    [HL_BLOCKED_TIME] = { "blocked_time", "blocked time (s)", "blocked s",
                          "Seconds asleep or waiting for I/O, summed over threads, without "
                          "callees.",
                          HL_UNIT_SECONDS, .adds = true, .twin = HL_BLOCKED_TIME,
                          .event = HL_EVENT_BLOCKED, .absent_is_zero = true },
    [HL_GPU_TIME] = { "gpu_time", "GPU time (s)", "gpu s", "Seconds on devices, as a plain sum.",
                      HL_UNIT_SECONDS, .adds = true, .has_spread = true, .twin = HL_GPU_TIME,
                      .event = HL_EVENT_GPU, .absent_is_zero = true },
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
    [HL_CALLS] = { "calls", "calls", "calls",
                   "Calls, visits or launches, where the input counts them.", HL_UNIT_WHOLE,
                   .adds = true, .twin = HL_CALLS, .event = HL_EVENT_CALLS },
    [HL_BYTES] = { "bytes", "bytes", "bytes", "Bytes that a GPU copied or filled.", HL_UNIT_WHOLE,
                   .adds = true, .twin = HL_BYTES, .event = HL_EVENT_GPU_BYTES },
    [HL_COMPUTE_THROUGHPUT] = { "compute_throughput", "compute throughput %", "sm%",
                                "Percent of a GPU's peak of computing that a kernel reaches.",
                                HL_UNIT_PERCENT, .more_is_better = true, .of_the_code = true,
                                .twin = HL_COMPUTE_THROUGHPUT },
    [HL_MEMORY_THROUGHPUT] = { "memory_throughput", "memory throughput %", "mem%",
                               "Percent of a GPU's peak of memory traffic that a kernel reaches.",
                               HL_UNIT_PERCENT, .more_is_better = true, .of_the_code = true,
                               .twin = HL_MEMORY_THROUGHPUT },
    [HL_OCCUPANCY] = { "occupancy", "occupancy %", "occ%",
                       "Percent of a GPU's places for warps that a kernel kept filled.",
                       HL_UNIT_PERCENT, .more_is_better = true, .of_the_code = true,
                       .twin = HL_OCCUPANCY },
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

bool hl_measure_adds(const struct hl_metrics *metrics, hl_measure measure)
{
    enum hl_stat stat = hl_measure_stat(measure);
    return hl_measure_info(metrics, measure)->adds && (stat == HL_PLAIN || stat == HL_STAT_AVG);
}

const char *hl_stat_name(enum hl_stat stat)
{
    static const char *const names[HL_STATS] = { "", "min", "avg", "med", "max" };
    return names[stat];
}

void hl_measure_id(struct hl_buf *out, const struct hl_metrics *metrics, hl_measure measure)
{
    enum hl_stat stat = hl_measure_stat(measure);
    hl_buf_printf(out, "%s%s%s", hl_measure_info(metrics, measure)->id, stat == HL_PLAIN ? "" : "_",
                  hl_stat_name(stat));
}

static struct hl_probe probe_for(const struct hl_metrics *metrics, struct hl_str id)
{
    return hl_index_probe(&metrics->index, hl_hash_bytes(id.at, id.length));
}

static bool find_further(const struct hl_metrics *metrics, struct hl_str id, hl_measure *measure)
{
    struct hl_probe probe = probe_for(metrics, id);
    for (uint32_t row; hl_index_next(&metrics->index, &probe, &row);) {
        if (hl_str_is(id, metrics->further.at[row]->id)) {
            *measure = HL_MEASURES + row;
            return true;
        }
    }
    return false;
}

bool hl_measure_parse(const struct hl_metrics *metrics, struct hl_str id, hl_measure *measure)
{
    for (enum hl_metric metric = 0; id.length && metric < HL_METRICS; metric++) {
        const struct hl_metric_info *info = &hl_metric_infos[metric];
        struct hl_str rest = id;
        if (id.at[0] != info->id[0] || !hl_str_eat(&rest, info->id))
            continue;
        bool has_stat = info->has_spread && hl_str_eat(&rest, "_");
        for (enum hl_stat stat = has_stat; stat < (has_stat ? HL_STATS : 1); stat++) {
            if (hl_str_is(rest, hl_stat_name(stat))) {
                *measure = hl_measure_of(metric, stat);
                return true;
            }
        }
    }
    return metrics && find_further(metrics, id, measure);
}

hl_measure hl_metrics_add(struct hl_metrics *metrics, struct hl_metric_info info)
{
    struct hl_metric_info *row = HL_ARENA_NEW(&metrics->arena, struct hl_metric_info, 1);
    hl_index_add(&metrics->index, probe_for(metrics, hl_str_of(info.id)),
                 (uint32_t)metrics->further.count);
    *row = info;
    row->twin = hl_measure_end(metrics);
    HL_PUSH(&metrics->further, row);
    return row->twin;
}

hl_measure hl_metrics_count_of(struct hl_metrics *metrics, struct hl_str event)
{
    for (enum hl_metric metric = 0; metric < HL_METRICS; metric++) {
        const struct hl_metric_info *info = &hl_metric_infos[metric];
        if (info->event && info->unit == HL_UNIT_WHOLE && hl_str_is(event, info->event))
            return metric;
    }
    struct hl_buf text = { 0 };
    hl_measure measure;
    hl_buf_printf(&text, "count@%.*s", HL_STR_ARG(event));
    if (!find_further(metrics, hl_buf_str(&text), &measure)) {
        const char *id = hl_buf_keep(&text, &metrics->arena), *name = id + strlen("count@");
        measure = hl_metrics_add(
            metrics, (struct hl_metric_info){
                         id, name, name, "The row's count of this event, with inner loops.",
                         HL_UNIT_WHOLE, .adds = true, .event = name, .absent_is_zero = true });
    }
    hl_buf_free(&text);
    return measure;
}

void hl_metrics_free(struct hl_metrics *metrics)
{
    HL_VEC_FREE(&metrics->further);
    hl_index_free(&metrics->index);
    hl_arena_free(&metrics->arena);
}
