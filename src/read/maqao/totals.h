/* What a page does not state, but its figures imply. */
#ifndef HOTLOOP_SRC_READ_MAQAO_TOTALS_H
#define HOTLOOP_SRC_READ_MAQAO_TOTALS_H

#include "read/maqao/sheet.h"

struct hl_page_nesting {
    bool whole;           /* every loop is listed */
    bool max_time_is_own; /* a loop's slowest thread is timed without its inner loops */
};

/* Gives each row its coverage and time both with and without inner loops, and withdraws those
 * figures of an outer loop that hold only for its own code. */
void hl_page_add_up(struct hl_profile *profile, struct hl_page_nesting nesting);

/* Says that a row's figures are a sum of loops, which may lack some. */
void hl_page_mark_as_least(struct hl_profile *profile, hl_node_id node);

/* Gives each function that has no figures the sum of its loops. Says whether there was any. */
bool hl_page_sum_loops(struct hl_profile *profile);

/* The coverage of a run's functions together, and how far rounding can have moved it. */
struct hl_figure hl_page_listed(const struct hl_profile *profile);

/* Sets the run's time, unless it is set; its threads, repeats and unlisted cost; and flags figures
 * that cannot be true. */
void hl_page_sum_up(struct hl_profile *profile);

#endif
