/* How runs were made: their arguments and threads, and how they scale with those. */
#ifndef HOTLOOP_COMPARE_SETUPS_H
#define HOTLOOP_COMPARE_SETUPS_H

#include "hotloop/compare/tree.h"

struct hl_setup {
    bool is_known, knows_threads; /* all of it, or just these, has been worked out */
    /* Those that the work was given to: with idle ranks, and without MPI's own. Or unknown. */
    double threads;
    bool has_arguments;      /* the input tells them; there may be none */
    struct hl_str arguments; /* the program's own, without a launcher's */
};

/* Of one profile. It is worked out on first use. */
struct hl_setup hl_setup_of(const struct hl_tree *tree, uint32_t profile);
double hl_threads_of_setup(const struct hl_tree *tree, uint32_t profile);

static inline double hl_run_threads(const struct hl_tree *tree, uint32_t run)
{
    return hl_threads_of_setup(tree, tree->study->runs.at[run].first_profile);
}

/* A thread or two more among many is no other setup. */
static inline bool hl_is_clearly_more(double threads, double than)
{
    return threads >= 1.25 * than;
}

static inline bool hl_threads_differ(double one, double other)
{
    return hl_is_clearly_more(one, other) || hl_is_clearly_more(other, one);
}

/* Whether both profiles tell their arguments, and those differ in more than each one's number of
 * threads, as "-t 4" and "-t 8" do. */
bool hl_arguments_differ(const struct hl_tree *tree, uint32_t profile, uint32_t other);

#endif
