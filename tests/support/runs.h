/* Runs written down in a few lines, for the tests of comparisons and findings. */
#ifndef HOTLOOP_TESTS_SUPPORT_RUNS_H
#define HOTLOOP_TESTS_SUPPORT_RUNS_H

#include "hotloop/compare/groups.h"
#include "support/fixture.h"

/* A fixture whose study is lined up on first need. */
struct runs {
    struct fixture fixture;
    struct hl_tree tree;
    struct hl_groups groups;
};

int runs_setup(void **state);
int runs_teardown(void **state);
/* A test whose *state is a fresh struct runs. */
#define RUNS_TEST(name) cmocka_unit_test_setup_teardown(name, runs_setup, runs_teardown)

/* Adds an input of one run, labelled A, B, C… Each line is a function, or a loop, indented by one
 * space for each level:
 *
 *     NAME | MODULE | FILE:LINE-LAST | SECONDS [KEY=VALUE...]
 *
 * Any field but the last can be empty, and loops leave out the module. The keys are `id`,
 * `pairing`, `options` and the ids of metrics. The run lasts as long as its functions together. */
HL_PRINTF(2, 3) struct hl_profile *given_run(struct runs *runs, const char *format, ...);

/* Makes the last `count` runs the repeats of one. */
void given_repeats(struct runs *runs, uint32_t count, const char *label);

/* Call it after changing a profile. */
void forget_tree(struct runs *runs);

const struct hl_groups *grouped(struct runs *runs, enum hl_grouping grouping);

/* The first group, or else row, of the groups made last whose name holds the text. */
struct hl_item item_named(struct runs *runs, const char *text);

/* The whole tree, as lines of "NAME SECONDS SECONDS…" with "-" where a row is absent. */
const char *table_of(struct runs *runs, enum hl_grouping grouping);

/* hl_row_why of item_named. */
const char *why_of(struct runs *runs, const char *text);

#endif
