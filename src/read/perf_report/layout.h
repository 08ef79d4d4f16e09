/* The columns of a listing: read from its titles and ruler, or guessed from a row. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_LAYOUT_H
#define HOTLOOP_SRC_READ_PERF_REPORT_LAYOUT_H

#include "hotloop/base/str.h"

enum {
    HL_PERF_MOST_COLUMNS = 128,
    HL_PERF_MOST_SERIES = 32 /* events in a group, or files in a diff */
};

enum hl_perf_column_kind {
    /* Figures, with one value for each event of a group. */
    HL_PERF_SELF,
    HL_PERF_CHILDREN,
    HL_PERF_OTHER_SHARE,
    HL_PERF_SAMPLES,
    HL_PERF_PERIOD,
    /* Figures of `perf diff`, which can be blank. */
    HL_PERF_BASELINE,
    HL_PERF_DELTA,
    HL_PERF_RATIO, /* or another comparison from which a file's shares do not follow */
    /* Keys. */
    HL_PERF_COMMAND,
    HL_PERF_THREAD,
    HL_PERF_MODULE,
    HL_PERF_SYMBOL,
    HL_PERF_BARE_SYMBOL, /* without a mark */
    HL_PERF_LINE,
    HL_PERF_OTHER_KEY, /* sets rows apart, and is not read */
    HL_PERF_REMARK     /* says more about a row, and is not read */
};

struct hl_perf_column {
    enum hl_perf_column_kind kind;
    unsigned level;    /* of a key in a hierarchy; else 0 */
    unsigned file;     /* of a figure in a diff; else 0 */
    size_t start, end; /* in bytes, if there is a ruler */
};

/* All zeros is "not known yet". */
struct hl_perf_layout {
    struct hl_perf_column columns[HL_PERF_MOST_COLUMNS];
    size_t count;
    unsigned kinds;  /* a bit for each kind of column */
    unsigned levels; /* more than 1 in a hierarchy */
    unsigned files;  /* that a diff compares; 0 in other listings */
    char separator;  /* of `perf report -t`, or 0 */
    bool has_ruler;
    bool squeezed; /* a paste has made each run of spaces one space */
    bool guessed;
};

static inline bool hl_perf_layout_has(const struct hl_perf_layout *layout,
                                      enum hl_perf_column_kind kind)
{
    return layout->kinds >> kind & 1;
}

static inline bool hl_perf_is_key(enum hl_perf_column_kind kind)
{
    return kind >= HL_PERF_COMMAND;
}

/* Returns false if there is no room. */
bool hl_perf_add_column(struct hl_perf_layout *layout, enum hl_perf_column_kind kind);

/* Returns false if the line is not perf's titles. Otherwise `unread` lists, for a note, the titles
 * of the columns that hotloop has no use for. */
bool hl_perf_read_titles(struct hl_str line, struct hl_perf_layout *layout, struct hl_buf *unread);

/* Returns false if the line is no ruler. One that does not fit the titles is not used. */
bool hl_perf_read_ruler(struct hl_str line, struct hl_perf_layout *layout);

enum hl_perf_guess { HL_PERF_NOT_A_ROW, HL_PERF_GUESSED, HL_PERF_TOO_MANY_SHARES };

/* For a listing without titles, of `events` events. Two shares are taken as Children and Self. */
enum hl_perf_guess hl_perf_guess_layout(struct hl_str row, size_t events,
                                        struct hl_perf_layout *layout);

/* Appends the titles that perf would give the columns, for a note. */
void hl_perf_describe_layout(const struct hl_perf_layout *layout, struct hl_buf *out);

#endif
