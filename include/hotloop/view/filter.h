/* Which functions show. A filter only hides rows: it changes no figure. */
#ifndef HOTLOOP_VIEW_FILTER_H
#define HOTLOOP_VIEW_FILTER_H

#include "hotloop/view/options.h"

#include <regex.h>

/* The choice among modules, or among categories. */
struct hl_choice {
    hl_text_list wanted, hidden; /* globs; borrowed */
    struct hl_map verdicts;      /* by name: of the globs, or of the user since */
    bool touched;                /* by the user */
};

struct hl_filter {
    struct hl_choice modules, categories;
    regex_t pattern;
    const char *match;  /* the text of `pattern`; NULL without one */
    struct hl_buf text; /* that names must hold, in any case */
    double least;       /* % coverage in some run */

    bool *shown; /* for each function; NULL while all show */
    /* For people, a GPU run lists the host's functions, which have no cost, only where the filter
     * picks functions; and the one that the cursor was sent to. */
    bool hides_hosts;
    hl_row_id sought;
};

bool hl_filter_init(struct hl_filter *filter, const struct hl_view_options *options,
                    struct hl_error *err);
/* Leaves a filter that shows everything. */
void hl_filter_clear(struct hl_filter *filter);
bool hl_filter_is_set(const struct hl_filter *filter);

/* Call after any change of the filter or the tree. */
void hl_filter_apply(struct hl_filter *filter, const struct hl_tree *tree, bool is_compact);
bool hl_filter_shows(struct hl_filter *filter, const struct hl_groups *groups, struct hl_item item);

/* For a group of a grouping by module or by category. */
bool hl_filter_is_ticked(struct hl_filter *filter, const struct hl_groups *groups, uint32_t group);
void hl_filter_tick(struct hl_filter *filter, const struct hl_groups *groups, uint32_t group,
                    bool ticked);

/* Appends what is in force, in a few words. */
void hl_filter_describe(const struct hl_filter *filter, struct hl_buf *out);

#endif
