#include "read/maqao/columns.h"

enum { LONGEST_TITLE = 512 };

/* Far above any true figure, and low enough for all sums to be finite. */
static const double largest_figure = 1e15;

/* What a title tells of the figures of loops. */
enum era { ANY_ERA, OWN_ONLY, WITH_INNER };

/* A title is a stem, then perhaps the name of a run, then perhaps a unit. */
struct stem {
    const char *text; /* only its letters count */
    enum hl_page_role role;
    enum hl_metric metric;
    char unit; /* '%', 's' or 0 */
    enum era era;
};

#define PROFILED "Application Profiled Time"

static const struct stem stems[] = {
    { "Name", .role = HL_COLUMN_NAME },
    { "Function Name", .role = HL_COLUMN_NAME },
    { "Module", .role = HL_COLUMN_MODULE },
    { "Categories", .role = HL_COLUMN_CATEGORIES },
    { "Compilation Options", .role = HL_COLUMN_OPTIONS },
    { "Source Info", .role = HL_COLUMN_SOURCE },
    { "Level", .role = HL_COLUMN_LEVEL },
    { "ASM Fct ID", .role = HL_COLUMN_FUNCTION_BLOCK },
    { "ASM Loop ID", .role = HL_COLUMN_LOOP_BLOCK },
    { "Loop ID", .role = HL_COLUMN_LOOP_ID },

    { "Coverage", HL_COLUMN_FIGURE, HL_COVERAGE, '%', ANY_ERA },
    { "Cov", HL_COLUMN_FIGURE, HL_COVERAGE, '%', ANY_ERA },
    { "Inclusive Coverage", HL_COLUMN_FIGURE, HL_COVERAGE, '%', WITH_INNER },
    { "Exclusive Coverage", HL_COLUMN_FIGURE, HL_SELF_COVERAGE, '%', WITH_INNER },
    { "Coverage Excluding Loops", HL_COLUMN_FIGURE, HL_SELF_COVERAGE, '%', WITH_INNER },

    { "Time", HL_COLUMN_FIGURE, HL_TIME, 's', OWN_ONLY },
    { "Time", HL_COLUMN_FIGURE, HL_COVERAGE, '%', OWN_ONLY },
    { "Time Average", HL_COLUMN_FIGURE, HL_TIME, 's', OWN_ONLY },
    { "Time Average", HL_COLUMN_FIGURE, HL_COVERAGE, '%', OWN_ONLY },
    { "Time w.r.t. Wall Time", HL_COLUMN_FIGURE, HL_TIME, 's', OWN_ONLY },
    { "Time w.r.t. " PROFILED, HL_COLUMN_FIGURE, HL_TIME, 's', OWN_ONLY },
    { "Inclusive Time w.r.t. Wall Time", HL_COLUMN_FIGURE, HL_TIME, 's', WITH_INNER },
    { "Inclusive Time w.r.t. " PROFILED, HL_COLUMN_FIGURE, HL_TIME, 's', WITH_INNER },
    { "Inc Time w.r.t. Wall Time", HL_COLUMN_FIGURE, HL_TIME, 's', WITH_INNER },
    { "Inc Time w.r.t. " PROFILED, HL_COLUMN_FIGURE, HL_TIME, 's', WITH_INNER },
    { "Exclusive Time w.r.t. Wall Time", HL_COLUMN_FIGURE, HL_SELF_TIME, 's', WITH_INNER },
    { "Exclusive Time w.r.t. " PROFILED, HL_COLUMN_FIGURE, HL_SELF_TIME, 's', WITH_INNER },

    { "Max Time Over Threads", HL_COLUMN_FIGURE, HL_MAX_TIME, 's', OWN_ONLY },
    { "Max Inclusive Time Over Threads", HL_COLUMN_FIGURE, HL_MAX_TIME, 's', WITH_INNER },
    { "Max Inc. Time Over Threads", HL_COLUMN_FIGURE, HL_MAX_TIME, 's', WITH_INNER },
    { "Time Max(s) [TID]", HL_COLUMN_FIGURE, HL_MAX_TIME, 's', ANY_ERA },
    { "Max Thread Time / Walltime", HL_COLUMN_FIGURE, HL_MAX_TIME_PCT, '%', WITH_INNER },
    { "Max Thread Time / " PROFILED, HL_COLUMN_FIGURE, HL_MAX_TIME_PCT, '%', WITH_INNER },
    /* For a function this one is a sum over threads, whatever its title says. */
    { "Max Exclusive Time Over Threads", .role = HL_COLUMN_UNUSED, .unit = 's', .era = WITH_INNER },
    { "Time Min(s) [TID]", .role = HL_COLUMN_UNUSED },
    { "Time Min (node)", .role = HL_COLUMN_UNUSED },
    { "Time Max (node)", .role = HL_COLUMN_UNUSED },
    { "CPI ratio", .role = HL_COLUMN_UNUSED },

    { "Nb Threads", HL_COLUMN_FIGURE, HL_THREADS, 0, ANY_ERA },
    { "Deviation (coverage)", HL_COLUMN_FIGURE, HL_COVERAGE_DEV, '%', ANY_ERA },
    { "Deviation (cov)", HL_COLUMN_FIGURE, HL_COVERAGE_DEV, '%', ANY_ERA },
    { "Deviation (walltime)", HL_COLUMN_FIGURE, HL_TIME_DEV, 's', ANY_ERA },
    { "Deviation (time)", HL_COLUMN_FIGURE, HL_TIME_DEV, 's', ANY_ERA },
    { "Deviation (tps)", HL_COLUMN_FIGURE, HL_TIME_DEV, 's', ANY_ERA },
    { "GFLOP/s", HL_COLUMN_FIGURE, HL_GFLOPS, 0, ANY_ERA },
    { "Vect. Ratio", HL_COLUMN_FIGURE, HL_VECTOR_RATIO, '%', ANY_ERA },
    { "Vectorization Ratio", HL_COLUMN_FIGURE, HL_VECTOR_RATIO, '%', ANY_ERA },
    { "Vector Length Use", HL_COLUMN_FIGURE, HL_VECTOR_EFFICIENCY, '%', ANY_ERA },
    { "Run Count", HL_COLUMN_FIGURE, HL_RUN_COUNT, 0, ANY_ERA },
    { "Efficiency", .role = HL_COLUMN_SCALING },
    { "Potential Speed-Up", .role = HL_COLUMN_SCALING, .unit = '%' },
};

struct title {
    const struct stem *stem; /* NULL if it is unknown */
    enum hl_stat stat;
    struct hl_str run;
    char unit;
};

static bool is_word_byte(char c)
{
    return hl_is_letter(c) || hl_is_digit(c);
}

/* How many bytes of the text spell the stem, or 0. Spacing, punctuation and case do not count. */
static size_t spelling_of(const char *stem, struct hl_str text)
{
    size_t at = 0;
    for (; *stem; stem++) {
        if (!hl_is_letter(*stem))
            continue;
        while (at < text.length && !is_word_byte(text.at[at]))
            at++;
        if (at == text.length || hl_lower(text.at[at++]) != hl_lower(*stem))
            return 0;
    }
    while (at < text.length && (text.at[at] == ')' || text.at[at] == ']'))
        at++;
    return at == text.length || hl_is_space(text.at[at]) ? at : 0;
}

static char eat_unit(struct hl_str *text)
{
    char unit = 0;
    if (hl_str_eat_end(text, "(%)") || hl_str_eat_end(text, "%"))
        unit = '%';
    else if (hl_str_eat_end(text, "(s)") || hl_str_eat_end(text, "(S)"))
        unit = 's';
    *text = hl_str_trim(*text);
    return unit;
}

/* Turns "min (Coverage)" into "Coverage)". */
static enum hl_stat eat_stat(struct hl_str *text)
{
    struct hl_str word, rest;
    if (!hl_str_split(*text, '(', &word, &rest))
        return HL_PLAIN;
    for (enum hl_stat stat = HL_STAT_MIN; stat < HL_STATS; stat++) {
        if (hl_str_is_nocase(hl_str_trim(word), hl_stat_name(stat))) {
            *text = rest;
            return stat;
        }
    }
    return HL_PLAIN;
}

static struct title parse_title(struct hl_str text)
{
    struct title title = { 0 };
    if (text.length > LONGEST_TITLE)
        return title;
    while (hl_str_eat(&text, "*") && hl_str_eat_end(&text, "*")) /* Markdown's bold */
        continue;
    title.unit = eat_unit(&text);
    title.stat = eat_stat(&text);
    struct hl_str run_before; /* as in "(run_1) Efficiency" */
    if (hl_str_starts(text, "("))
        hl_str_split_last(text, ')', &run_before, &text);

    size_t longest = 0;
    for (const struct stem *stem = stems; stem < stems + HL_COUNT_OF(stems); stem++) {
        size_t length = !title.unit || title.unit == stem->unit ? spelling_of(stem->text, text) : 0;
        if (length > longest) {
            longest = length;
            title.stem = stem;
        }
    }
    title.run = hl_str_trim(hl_str_from(text, longest));
    return title;
}

static bool is_per_run(enum hl_page_role role)
{
    return role == HL_COLUMN_FIGURE || role == HL_COLUMN_CATEGORIES || role == HL_COLUMN_UNUSED;
}

bool hl_page_is_header(const struct hl_page_row *row, enum hl_page_role role)
{
    if (hl_page_has_figure(row))
        return false;
    bool roles[HL_COLUMN_ROLES] = { false }, has_coverage = false, has_time = false;
    for (size_t i = 0; i < row->count && i < HL_PAGE_MOST_COLUMNS; i++) {
        struct title title = parse_title(row->cells[i]);
        if (title.stem && title.stem->role == HL_COLUMN_FIGURE && title.unit) {
            has_coverage |=
                title.stem->metric == HL_COVERAGE || title.stem->metric == HL_SELF_COVERAGE;
            has_time |= title.stem->metric == HL_TIME || title.stem->metric == HL_SELF_TIME;
        } else if (title.stem && !title.run.length) {
            roles[title.stem->role] = true;
        }
    }
    /* A name and a time alone could head any table. */
    return roles[role] &&
           (has_coverage || (has_time && (role != HL_COLUMN_NAME || roles[HL_COLUMN_MODULE])));
}

/* A column that we do not know can start like one that we do. "Coverage by Callees run_0" gives
 * itself away: its supposed run has the name of another in it, and fewer columns. */
static bool is_true_run(const struct hl_map *columns_by_label, const struct hl_names *names,
                        hl_name label)
{
    uint32_t columns = hl_map_get(columns_by_label, label);
    HL_EACH (const struct hl_map_entry, other, &columns_by_label->entries) {
        if (other->value > columns &&
            (!other->key ||
             hl_str_has(hl_name_str(names, label), hl_name_text(names, (hl_name)other->key))))
            return false;
    }
    return true;
}

static uint32_t count_one(struct hl_map *counts, uint64_t key)
{
    uint32_t *count = hl_map_slot(counts, key);
    *count = *count == HL_NONE ? 1 : *count + 1;
    return *count;
}

/* Runs can share a label: the second column of a kind with that label is the second run's. */
struct run_finder {
    struct hl_map columns_by_label, seen, runs;
};

static uint32_t find_run(struct hl_page_layout *layout, struct run_finder *finder,
                         struct title title, hl_name label)
{
    uint32_t kind = (uint32_t)(title.stem - stems) * HL_STATS + title.stat;
    uint32_t *run =
        hl_map_slot(&finder->runs, hl_pair(label, count_one(&finder->seen, hl_pair(label, kind))));
    if (*run == HL_NONE) {
        *run = (uint32_t)layout->runs.count;
        HL_PUSH(&layout->runs, label);
    }
    return *run;
}

static struct hl_page_column column_of(struct hl_page_layout *layout, struct run_finder *finder,
                                       struct hl_names *names, struct hl_str text)
{
    struct title title = parse_title(text);
    struct hl_page_column column = { .title = hl_intern(names, text) };
    if (!title.stem || (title.stat && !hl_metric_info(title.stem->metric)->has_spread))
        return column;
    hl_name label = hl_intern(names, title.run);
    if (is_per_run(title.stem->role) ? !is_true_run(&finder->columns_by_label, names, label)
                                     : label)
        return column;
    column.role = title.stem->role;
    column.measure = hl_measure_of(title.stem->metric, title.stat);
    if (is_per_run(column.role))
        column.run = find_run(layout, finder, title, label);
    return column;
}

static void index_roles(struct hl_page_layout *layout)
{
    for (size_t role = 0; role < HL_COLUMN_ROLES; role++)
        layout->first[role] = HL_NOT_FOUND;
    for (size_t i = layout->columns.count; i-- > 0;)
        layout->first[layout->columns.at[i].role] = i;
}

void hl_page_read_layout(struct hl_page_layout *layout, struct hl_names *names,
                         const struct hl_page_row *header)
{
    size_t count = HL_MIN(header->count, HL_PAGE_MOST_COLUMNS);
    while (count && !header->cells[count - 1].length)
        count--;

    struct run_finder finder = { 0 };
    bool eras[WITH_INNER + 1] = { false };
    for (size_t i = 0; i < count; i++) {
        struct title title = parse_title(header->cells[i]);
        if (title.stem && is_per_run(title.stem->role))
            count_one(&finder.columns_by_label, hl_intern(names, title.run));
        if (title.stem)
            eras[title.stem->era] = true;
    }
    layout->loops_exclude_inner = eras[OWN_ONLY] && !eras[WITH_INNER];

    layout->columns.count = layout->runs.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct hl_page_column column = column_of(layout, &finder, names, header->cells[i]);
        HL_PUSH(&layout->columns, column);
    }
    index_roles(layout);
    hl_map_free(&finder.columns_by_label);
    hl_map_free(&finder.seen);
    hl_map_free(&finder.runs);
}

/* Whether the column is a title over the runs. A title that spanned them may have been saved once,
 * once for each, or once and then blanks. */
static bool spans_runs(const struct hl_page_layout *layout, size_t index)
{
    const struct hl_page_column *column = &layout->columns.at[index];
    return column->title && (is_per_run(column->role) || column->role == HL_COLUMN_UNKNOWN) &&
           (!index || column[-1].title != column->title);
}

/* The labels of the runs, if the row repeats them `times` over; else none. */
static void find_repeated_labels(hl_page_labels *labels, struct hl_names *names,
                                 const struct hl_page_row *row, size_t times)
{
    for (size_t i = 0; i < row->count && i < HL_PAGE_MOST_COLUMNS; i++) {
        struct hl_str cell = row->cells[i];
        if (cell.length && !hl_str_is_nocase(cell, "Name") && !hl_str_is_nocase(cell, "Module"))
            HL_PUSH(labels, hl_intern(names, cell));
    }
    size_t runs = times && labels->count % times == 0 ? labels->count / times : 0;
    for (size_t i = 0; i < labels->count && runs; i++) {
        if (labels->at[i] != labels->at[i % runs] ||
            (times == 1 && hl_page_is_figure(hl_name_str(names, labels->at[i]))))
            runs = 0;
    }
    labels->count = runs;
}

bool hl_page_spread_over_runs(struct hl_page_layout *layout, struct hl_names *names,
                              const struct hl_page_row *row)
{
    size_t titles = 0;
    for (size_t i = 0; i < layout->columns.count; i++)
        titles += spans_runs(layout, i);
    struct hl_page_layout spread = { 0 };
    find_repeated_labels(&spread.runs, names, row, titles);
    if (!spread.runs.count || !layout->runs.count || layout->runs.at[0]) {
        hl_page_layout_free(&spread);
        return false;
    }
    for (size_t i = 0; i < layout->columns.count; i++) {
        struct hl_page_column column = layout->columns.at[i];
        if (spans_runs(layout, i)) {
            for (column.run = 0; column.run < spread.runs.count; column.run++)
                HL_PUSH(&spread.columns, column);
        } else if (!is_per_run(column.role) &&
                   (column.role != HL_COLUMN_UNKNOWN || !spread.columns.count)) {
            HL_PUSH(&spread.columns, column);
        }
    }
    index_roles(&spread);
    hl_page_layout_free(layout);
    *layout = spread;
    return true;
}

bool hl_page_read_figure(struct hl_sheet *sheet, const struct hl_page_row *row,
                         const struct hl_page_column *column, struct hl_str cell, double *figure)
{
    if (hl_sheet_figure(sheet, row, cell, figure) && !(*figure < 0) && !(*figure > largest_figure))
        return true;
    return hl_sheet_leave_out(sheet, row, "\"%.*s\" is no figure for \"%s\"", HL_STR_ARG(cell),
                              hl_name_text(sheet->builder->names, column->title));
}

void hl_page_note_unknown_columns(const struct hl_page_layout *layout, struct hl_profile *profile)
{
    HL_EACH (const struct hl_page_column, column, &layout->columns) {
        if (column->role == HL_COLUMN_UNKNOWN && column->title)
            hl_add_note(profile,
                        "The column \"%s\" is not one that hotloop knows, and is left out.",
                        hl_name_text(profile->names, column->title));
    }
}

void hl_page_layout_free(struct hl_page_layout *layout)
{
    HL_VEC_FREE(&layout->columns);
    HL_VEC_FREE(&layout->runs);
}
