#include "compare/repeats.h"

#include "hotloop/base/sort.h"

static double statistic(double *values, size_t count, enum hl_stat stat)
{
    if (stat == HL_STAT_MED)
        return hl_median(values, count);
    double least = values[0], most = values[0], sum = 0;
    for (size_t i = 0; i < count; i++) {
        least = HL_MIN(least, values[i]);
        most = HL_MAX(most, values[i]);
        sum += values[i];
    }
    return stat == HL_STAT_MIN ? least : stat == HL_STAT_MAX ? most : sum / (double)count;
}

double hl_over_repeats(const struct hl_run *run, hl_measure measure, hl_figure_source *figure,
                       const void *context)
{
    if (run->profile_count == 1)
        return figure(context, run->first_profile, measure);
    enum hl_metric metric = measure == HL_RUN_COUNT ? HL_COVERAGE : hl_measure_metric(measure);
    double *values = HL_NEW(double, run->profile_count), result = HL_UNKNOWN;
    size_t known = 0;
    for (uint32_t i = 0; i < run->profile_count; i++) {
        double value = figure(context, run->first_profile + i, metric);
        if (hl_known(value))
            values[known++] = value;
    }
    if (known && measure == HL_RUN_COUNT)
        result = (double)known;
    else if (known)
        result = statistic(values, hl_metric_info(metric)->adds ? run->profile_count : known,
                           hl_measure_stat(measure));
    free(values);
    return result;
}
