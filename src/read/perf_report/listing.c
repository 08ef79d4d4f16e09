#include "read/perf_report/listing.h"

#include "hotloop/model/category.h"
#include "read/perf_report/words.h"

/* Columns by which perf indents each level of a hierarchy. */
enum { LEVEL_INDENT = 3 };

struct hl_perf_listing *hl_perf_listing_new(struct hl_names *names)
{
    struct hl_perf_listing *listing = HL_NEW(struct hl_perf_listing, 1);
    listing->names = names;
    listing->event_count = 1;
    listing->samples = listing->count = HL_UNKNOWN;
    listing->common.tid = HL_NONE;
    return listing;
}

void hl_perf_listing_free(struct hl_perf_listing *listing)
{
    if (!listing)
        return;
    HL_VEC_FREE(&listing->keys);
    HL_VEC_FREE(&listing->values);
    free(listing);
}

static void set_name(struct hl_names *names, hl_name *name, struct hl_str text)
{
    if (text.length)
        *name = hl_intern(names, text);
}

bool hl_perf_listing_set_heading(struct hl_perf_listing *listing,
                                 const struct hl_perf_heading *heading)
{
    size_t count = 0;
    for (struct hl_str rest = heading->events, name; hl_perf_next_event(&rest, &name); count++) {
        if (count == HL_PERF_MOST_SERIES)
            return false;
        listing->events[count] = hl_intern(listing->names, name);
    }
    listing->event_count = HL_MAX(count, 1);
    listing->samples = heading->samples;
    listing->samples_are_exact = heading->samples_are_exact;
    listing->count = heading->count;
    listing->is_live = heading->is_live;
    set_name(listing->names, &listing->common.command, heading->command);
    set_name(listing->names, &listing->common.module, heading->module);
    return true;
}

/* `key` has what the row inherits. */
static struct hl_perf_key key_of(struct hl_names *names, const struct hl_perf_row *row,
                                 struct hl_perf_key key)
{
    set_name(names, &key.command, row->command);
    set_name(names, &key.module, row->module);
    set_name(names, &key.symbol, row->symbol);
    set_name(names, &key.file, row->file);
    if (row->file.length)
        key.line = row->line;
    if (row->tid != HL_NONE)
        key.tid = row->tid;
    /* Only the mark tells kernel code that has no object, or one named as a program is, like BPF's.
     */
    if (row->in_kernel) {
        struct hl_str module = hl_str_base_name(hl_name_str(names, key.module));
        if (!hl_is_kernel_module(module))
            key.module = hl_intern(names, HL_STR("[kernel]"));
    }
    return key;
}

static void append(struct hl_perf_listing *listing, struct hl_perf_key key,
                   const struct hl_perf_row *row)
{
    HL_PUSH(&listing->keys, key);
    for (size_t i = 0; i < hl_perf_listing_series(listing); i++)
        HL_PUSH(&listing->values, row->values[i]);
}

/* How far a row is indented. Its first figure is aligned right, or left with a separator. */
static size_t position_of(struct hl_str line, char separator)
{
    struct hl_str rest = hl_perf_skip_fold(line), figure;
    if (!separator)
        hl_str_next_word(&rest, &figure);
    return line.length - rest.length;
}

static bool add_to_hierarchy(struct hl_perf_listing *listing, struct hl_perf_shape shape,
                             struct hl_str line)
{
    size_t position = position_of(line, listing->layout.separator);
    shape.level = listing->depth;
    while (shape.level && listing->path[shape.level - 1].position >= position)
        shape.level--;
    struct hl_perf_row row;
    if (shape.level >= listing->layout.levels || !hl_perf_read_row(shape, line, &row))
        return false;

    struct hl_perf_key inherited = listing->common;
    if (shape.level) {
        struct hl_perf_ancestor *parent = &listing->path[shape.level - 1];
        inherited = parent->key;
        /* The first row of a paste may have lost its indent. */
        if (position > parent->position + LEVEL_INDENT)
            parent->position = position - LEVEL_INDENT;
    }
    if (shape.level && shape.level == listing->depth) {
        /* The last row is no leaf after all. */
        listing->keys.count--;
        listing->values.count -= hl_perf_listing_series(listing);
    }
    struct hl_perf_key key = key_of(listing->names, &row, inherited);
    listing->path[shape.level] = (struct hl_perf_ancestor){ key, position };
    listing->depth = shape.level + 1;
    append(listing, key, &row);
    return true;
}

bool hl_perf_listing_add(struct hl_perf_listing *listing, struct hl_str line)
{
    struct hl_perf_shape shape = { .layout = &listing->layout,
                                   .events = listing->layout.files ? 1 : listing->event_count };
    struct hl_perf_row row;
    if (listing->layout.levels > 1)
        return add_to_hierarchy(listing, shape, line);
    hl_names_expect(listing->names, hl_str_trim(hl_str_from(line, listing->symbol_column)));
    if (!listing->layout.count || !hl_perf_read_row(shape, line, &row))
        return false;
    listing->symbol_column = (uintptr_t)row.symbol.at - (uintptr_t)line.at;
    append(listing, key_of(listing->names, &row, listing->common), &row);
    return true;
}

bool hl_perf_listing_add_to_nameless_group(struct hl_perf_listing *listing, struct hl_str line)
{
    if (listing->events[0] || listing->event_count > 1 || listing->layout.files)
        return false;
    while (++listing->event_count <= HL_PERF_MOST_SERIES) {
        if (hl_perf_listing_add(listing, line))
            return true;
    }
    listing->event_count = 1;
    return false;
}

void hl_perf_listing_settle_guess(struct hl_perf_listing *listing)
{
    struct hl_perf_layout *layout = &listing->layout;
    if (!layout->guessed || !hl_perf_layout_has(layout, HL_PERF_CHILDREN))
        return;
    bool plausible = true;
    HL_EACH (const struct hl_perf_values, values, &listing->values)
        plausible &= !(values->self > values->children);
    if (plausible)
        return;
    HL_EACH (struct hl_perf_values, values, &listing->values)
        *values = (struct hl_perf_values){ values->children, HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN };
    layout->columns[0].kind = HL_PERF_SELF;
    for (size_t i = 1; i < layout->count && !hl_perf_is_key(layout->columns[i].kind); i++)
        layout->columns[i].kind = HL_PERF_OTHER_SHARE;
    layout->kinds &= ~(1U << HL_PERF_CHILDREN | 1U << HL_PERF_SAMPLES | 1U << HL_PERF_PERIOD);
}

/* ---- What the rows tell of the whole run ---- */

/* perf prints shares with two decimals. */
static const double half_digit = 0.005;
/* A rest that is not worth a mention, in %. */
static const double trifle = 0.05;

/* Whether the rows' shares are those of their periods in `sum`, so that no period is missing. */
static bool periods_make_whole(const struct hl_perf_listing *listing, size_t series, double sum)
{
    bool any = false;
    for (size_t row = 0; sum > 0 && row < listing->keys.count; row++) {
        const struct hl_perf_values *values = hl_perf_listing_values(listing, row, series);
        /* A share in a diff is the sum of two rounded figures. */
        if (fabs(100 * values->period / sum - values->self) > 2 * half_digit)
            return false;
        any |= values->self > 0;
    }
    return any;
}

bool hl_perf_diff_is_skewed(const struct hl_perf_listing *listing)
{
    if (!hl_perf_layout_has(&listing->layout, HL_PERF_DELTA))
        return false;
    struct hl_perf_totals baseline = hl_perf_totals_of(listing, 0);
    if (baseline.listed < 100 - baseline.rounding)
        return false;
    for (size_t file = 1; file < listing->layout.files; file++) {
        double deltas = 0; /* unknown unless both files have every row */
        for (size_t row = 0; row < listing->keys.count; row++)
            deltas += hl_perf_listing_values(listing, row, file)->self -
                      hl_perf_listing_values(listing, row, 0)->self;
        if (fabs(deltas) > trifle + half_digit * (double)listing->keys.count)
            return true;
    }
    return false;
}

struct hl_perf_totals hl_perf_totals_of(const struct hl_perf_listing *listing, size_t series)
{
    struct hl_perf_totals totals = { .count = HL_UNKNOWN, .samples = HL_UNKNOWN };
    double samples = 0, periods = 0;
    for (size_t row = 0; row < listing->keys.count; row++) {
        const struct hl_perf_values *values = hl_perf_listing_values(listing, row, series);
        totals.listed += hl_known_or(values->self, 0);
        totals.rounding += values->self > 0 ? half_digit : 0;
        samples += values->samples;
        periods += hl_known_or(values->period, 0);
    }
    /* The heading of a group adds up the counts of unlike events. */
    if (hl_perf_listing_series(listing) == 1) {
        totals.count = listing->count > 0 ? listing->count : HL_UNKNOWN;
        totals.samples = listing->samples_are_exact ? listing->samples : HL_UNKNOWN;
    }
    if (!hl_known(totals.count) && periods_make_whole(listing, series, periods))
        totals.count = periods;
    totals.by_period = periods > 0 && hl_known(totals.count);

    if (totals.by_period) {
        totals.listed = 100 * periods / totals.count;
        totals.adds_up = periods >= totals.count;
        totals.has_every_row = totals.adds_up;
    } else if (hl_known(samples) && hl_known(totals.samples)) {
        totals.adds_up = totals.has_every_row = samples >= totals.samples;
    } else {
        double rest = 100 - totals.listed;
        totals.adds_up = rest <= totals.rounding && (listing->has_footer || rest <= trifle);
        totals.has_every_row = totals.adds_up && listing->has_footer;
    }
    if (totals.has_every_row && !hl_known(totals.samples))
        totals.samples = samples;
    return totals;
}
