/* One table of perf's, for an event or a group. It is gathered whole before it enters a profile,
 * since what its rows mean depends on whether any are missing. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_LISTING_H
#define HOTLOOP_SRC_READ_PERF_REPORT_LISTING_H

#include "hotloop/base/names.h"
#include "read/perf_report/heading.h"
#include "read/perf_report/row.h"

/* Whose cost a row is. Names are 0 where the listing does not say. */
struct hl_perf_key {
    hl_name command, module, symbol, file;
    uint32_t line, tid;
};

struct hl_perf_listing {
    struct hl_names *names;
    hl_name events[HL_PERF_MOST_SERIES];
    size_t event_count;
    double samples, count; /* as its heading has them */
    bool samples_are_exact, is_live;
    struct hl_perf_key common; /* what filters have made the same for all rows */
    struct hl_perf_layout layout;
    hl_name unread_titles;
    bool has_footer; /* it goes on to where perf ended it */

    HL_VEC(struct hl_perf_key) keys;      /* of each row */
    HL_VEC(struct hl_perf_values) values; /* of each row in each series */

    /* In a hierarchy, the last row and those above it. */
    struct hl_perf_ancestor {
        struct hl_perf_key key;
        size_t position;
    } path[HL_PERF_MOST_COLUMNS];
    unsigned depth;
    size_t symbol_column; /* of the last row, and likely of the next */
};

/* A listing of one event, of which nothing is known yet. */
struct hl_perf_listing *hl_perf_listing_new(struct hl_names *names);
void hl_perf_listing_free(struct hl_perf_listing *listing);

/* Returns false if the heading names more than HL_PERF_MOST_SERIES events. */
bool hl_perf_listing_set_heading(struct hl_perf_listing *listing,
                                 const struct hl_perf_heading *heading);

/* Adds the line if it is a row. Of a hierarchy only the leaves are kept. */
bool hl_perf_listing_add(struct hl_perf_listing *listing, struct hl_str line);

/* For a first row that does not fit: where no heading names the events, it may be a group's. */
bool hl_perf_listing_add_to_nameless_group(struct hl_perf_listing *listing, struct hl_str line);

static inline size_t hl_perf_listing_series(const struct hl_perf_listing *listing)
{
    return listing->layout.files ? listing->layout.files : listing->event_count;
}

static inline bool hl_perf_listing_has_symbols(const struct hl_perf_listing *listing)
{
    return hl_perf_layout_has(&listing->layout, HL_PERF_SYMBOL) ||
           hl_perf_layout_has(&listing->layout, HL_PERF_BARE_SYMBOL) || listing->common.symbol;
}

static inline struct hl_perf_values *hl_perf_listing_values(const struct hl_perf_listing *listing,
                                                            size_t row, size_t series)
{
    return &listing->values.at[row * hl_perf_listing_series(listing) + series];
}

/* Two shares without titles are guessed to be Children and Self. If the rows show that they are
 * not, they are two events: this keeps the first. */
void hl_perf_listing_settle_guess(struct hl_perf_listing *listing);

/* What one series tells of the whole run, and so which of its figures can be given. */
struct hl_perf_totals {
    double count, samples; /* of the whole run, or unknown */
    double listed;         /* the sum of the rows, in % */
    double rounding;       /* how far that can be from the truth, in percentage points */
    bool by_period;        /* the rows' periods are exact parts of `count` */
    bool adds_up;          /* the rows leave no more than rounding explains */
    bool has_every_row;    /* so that rows can be counted */
};

struct hl_perf_totals hl_perf_totals_of(const struct hl_perf_listing *listing, size_t series);

/* `perf diff -b` drops the rows that a file lacks and scales the baseline back to 100%, but leaves
 * the deltas as they were. It shows in deltas that do not cancel, though no row seems missing. */
bool hl_perf_diff_is_skewed(const struct hl_perf_listing *listing);

#endif
