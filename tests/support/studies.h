/* The inputs on which every invariant must hold. */
#ifndef HOTLOOP_TESTS_SUPPORT_STUDIES_H
#define HOTLOOP_TESTS_SUPPORT_STUDIES_H

#include "hotloop/view/view.h"
#include "support/check.h"

enum { MOST_INPUTS = 4 };

struct inputs {
    const char *paths[MOST_INPUTS];
    size_t count;
    bool in_twos; /* each two are the repeats of one run */
};

/* Tries random runs in every format: alone, side by side, as repeats and in mixed formats. Then
 * tries all of testdata/, alone and in pairs. */
void for_all_inputs(void (*check)(const struct inputs *inputs));

/* Into an empty study. */
void load_inputs(struct hl_study *study, const struct inputs *inputs);

/* Tries the same, as a view under each grouping. */
void for_all_views(void (*check)(struct hl_view *view));

/* Fails the test, naming the inputs, the grouping and the item, which can be HL_ROOT. */
HL_PRINTF(3, 4)
void fail_at(const struct hl_view *view, struct hl_item item, const char *format, ...);

/* Whether they agree but for the order of sums. An unknown agrees only with another. */
static inline bool same_figure(double a, double b)
{
    return hl_known(a) ? fabs(a - b) <= 1e-9 * fabs(a) + 1e-12 : !hl_known(b);
}

#endif
