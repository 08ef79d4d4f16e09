/* Looking at what the readers of MAQAO's pages have made. */
#ifndef HOTLOOP_TESTS_READ_MAQAO_PAGES_H
#define HOTLOOP_TESTS_READ_MAQAO_PAGES_H

#include "support/fixture.h"

static inline struct hl_profile *run_of(struct fixture *fixture, size_t run)
{
    assert_true(run < fixture->study.profiles.count);
    return fixture->study.profiles.at[run];
}

static inline const struct hl_node *function_of(const struct hl_profile *profile, const char *name)
{
    return &profile->nodes.at[function_named(profile, name)];
}

static inline const struct hl_node *loop_of(const struct hl_profile *profile, uint32_t number)
{
    return &profile->nodes.at[loop_numbered(profile, number)];
}

#define assert_name(profile, name, want) assert_text(hl_name_str((profile)->names, (name)), (want))
#define assert_function(profile, name, measure, want) \
    assert_near(figure_of((profile), function_named((profile), (name)), (measure)), (want), 1e-9)
#define assert_loop(profile, number, measure, want) \
    assert_near(figure_of((profile), loop_numbered((profile), (number)), (measure)), (want), 1e-9)
#define assert_inside(profile, inner, outer) \
    assert_int_equal(loop_of((profile), (inner))->parent, loop_numbered((profile), (outer)))

#endif
