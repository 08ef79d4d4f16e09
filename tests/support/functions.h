/* Short ways for the tests of readers to look at a function by its name. */
#ifndef HOTLOOP_TESTS_SUPPORT_FUNCTIONS_H
#define HOTLOOP_TESTS_SUPPORT_FUNCTIONS_H

#include "support/fixture.h"

#define assert_figure(profile, function, measure, want)                                         \
    assert_near(figure_of((profile), function_named((profile), (function)), (measure)), (want), \
                1e-6)

const char *module_of(const struct hl_profile *profile, const char *function);

/* The default event's count at that line of a file. */
double count_at_line(const struct hl_profile *profile, const char *file, uint32_t line);

/* The default event's edges between two functions, added up. */
struct hl_edge edge_between(const struct hl_profile *profile, const char *caller,
                            const char *callee);

#endif
