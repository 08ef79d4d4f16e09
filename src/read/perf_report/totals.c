#include "read/perf_report/totals.h"

/* perf prints shares with two decimals. */
static const double half_digit = 0.005;
/* A rest that is not worth a mention, in %. */
static const double trifle = 0.05;

/* Whether the rows' shares are those of their periods in `sum`, so that no period is missing. */
static bool periods_make_whole(const struct hl_perf_listing *listing, size_t series, double sum)
{
    bool any = false;
    for (size_t row = 0; sum > 0 && row < listing->keys.count; row++) {
        const struct hl_perf_values *values = hl_perf_listing_values(listing, row, series);
        /* A share in a diff is the sum of two rounded figures. */
        if (fabs(100 * values->period / sum - values->self) > 2 * half_digit)
            return false;
        any |= values->self > 0;
    }
    return any;
}

bool hl_perf_diff_is_skewed(const struct hl_perf_listing *listing)
{
    if (!hl_perf_layout_has(&listing->layout, HL_PERF_DELTA))
        return false;
    struct hl_perf_totals baseline = hl_perf_totals_of(listing, 0);
    if (baseline.listed < 100 - baseline.rounding)
        return false;
    for (size_t file = 1; file < listing->layout.files; file++) {
        double deltas = 0; /* unknown unless both files have every row */
        for (size_t row = 0; row < listing->keys.count; row++)
            deltas += hl_perf_listing_values(listing, row, file)->self -
                      hl_perf_listing_values(listing, row, 0)->self;
        if (fabs(deltas) > trifle + half_digit * (double)listing->keys.count)
            return true;
    }
    return false;
}

struct hl_perf_totals hl_perf_totals_of(const struct hl_perf_listing *listing, size_t series)
{
    struct hl_perf_totals totals = { .count = HL_UNKNOWN, .samples = HL_UNKNOWN };
    double samples = 0, periods = 0;
    for (size_t row = 0; row < listing->keys.count; row++) {
        const struct hl_perf_values *values = hl_perf_listing_values(listing, row, series);
        totals.listed += hl_known_or(values->self, 0);
        totals.rounding += values->self > 0 ? half_digit : 0;
        samples += values->samples;
        periods += hl_known_or(values->period, 0);
    }
    /* The heading of a group adds up the counts of unlike events. */
    if (hl_perf_listing_series(listing) == 1) {
        totals.count = listing->count > 0 ? listing->count : HL_UNKNOWN;
        totals.samples = listing->samples_are_exact ? listing->samples : HL_UNKNOWN;
    }
    if (!hl_known(totals.count) && periods_make_whole(listing, series, periods))
        totals.count = periods;
    totals.by_period = periods > 0 && hl_known(totals.count);

    if (totals.by_period) {
        totals.listed = 100 * periods / totals.count;
        totals.adds_up = periods >= totals.count;
        totals.has_every_row = totals.adds_up;
    } else if (hl_known(samples) && hl_known(totals.samples)) {
        totals.adds_up = totals.has_every_row = samples >= totals.samples;
    } else {
        double rest = 100 - totals.listed;
        totals.adds_up = rest <= totals.rounding && (listing->has_footer || rest <= trifle);
        totals.has_every_row = totals.adds_up && listing->has_footer;
    }
    if (totals.has_every_row && !hl_known(totals.samples))
        totals.samples = samples;
    return totals;
}
