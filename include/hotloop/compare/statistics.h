/* Welch's test, Holm's correction and outliers, on plain numbers. */
#ifndef HOTLOOP_COMPARE_STATISTICS_H
#define HOTLOOP_COMPARE_STATISTICS_H

#include "hotloop/base/number.h"

/* The chance of a false verdict that the tests allow. */
#define HL_ALPHA 0.05

struct hl_moments {
    double count, mean;
    double variance; /* of the values, over count - 1; unknown for fewer than two */
};

struct hl_moments hl_moments_of(const double *values, size_t count);

/* The chance that Student's t lies further from 0 than `t`, on either side. */
double hl_student_tails(double t, double freedom);
/* Its inverse: the t beyond which the two tails hold `chance`. */
double hl_student_critical(double chance, double freedom);

/* Of the difference of two means, b - a. All but `difference` need two values a side. */
struct hl_welch {
    double difference, standard_error, freedom, p;
};

struct hl_welch hl_welch_test(struct hl_moments a, struct hl_moments b);
/* Half the width of the interval that misses the true difference with that chance. */
double hl_welch_margin(struct hl_welch test, double chance);

/* The level at which Holm's procedure stops: it rejects just the p-values at or below it. Reorders
 * them. */
double hl_holm_level(double *p_values, size_t count, double alpha);

/* Values outside these bounds are outliers. */
struct hl_bounds {
    double low, high;
};

/* An outlier's modified z-score passes 3.5: it is judged by the median deviation, so that outliers
 * do not hide each other. It is also more than `least_part` of the median away. There is at least
 * one value. */
struct hl_bounds hl_usual_bounds(const double *values, size_t count, double least_part);

/* The same among repeats, where it takes 5%. Fewer than four have no outlier. */
struct hl_bounds hl_outlier_bounds(const double *values, size_t count);

/* The end of a wide interval can lie past the loss of everything, which no run can: that is -100.
 */
double hl_percent_change(double change, double base);

#endif
