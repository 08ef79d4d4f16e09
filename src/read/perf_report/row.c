#include "read/perf_report/row.h"

#include "read/perf_report/words.h"

/* With a separator, some versions print no percent sign. */
static bool take_share(struct hl_str *cell, bool sign_is_optional, double *share)
{
    struct hl_notation notation = { 0 };
    struct hl_figure figure;
    struct hl_str word;
    if (hl_perf_take_share(cell, share))
        return true;
    if (!sign_is_optional || !hl_str_next_word(cell, &word))
        return false;
    hl_str_eat(&word, "+");
    if (hl_parse_figure(&notation, word, &figure) != HL_FIGURE_OK)
        return false;
    *share = figure.value;
    return true;
}

static bool take_count(struct hl_str *cell, double *count)
{
    struct hl_str word;
    uint64_t whole;
    if (!hl_str_next_word(cell, &word) || !hl_parse_uint(word, &whole))
        return false;
    *count = (double)whole;
    return true;
}

static bool take_value(struct hl_str *cell, enum hl_perf_column_kind kind, bool separated,
                       struct hl_perf_values *values)
{
    double unused;
    switch (kind) {
    case HL_PERF_SELF:
    case HL_PERF_BASELINE:
        return take_share(cell, separated, &values->self) && values->self >= 0;
    case HL_PERF_DELTA:
        return take_share(cell, separated, &values->self);
    case HL_PERF_CHILDREN:
        /* perf has none for the samples that came without a call chain. */
        return hl_str_eat(cell, "N/A") || take_share(cell, separated, &values->children);
    case HL_PERF_SAMPLES:
        return take_count(cell, &values->samples);
    case HL_PERF_PERIOD:
        return take_count(cell, &values->period);
    default:
        return take_share(cell, separated, &unused);
    }
}

static bool read_figure(struct hl_perf_shape shape, const struct hl_perf_column *column,
                        struct hl_str cell, struct hl_perf_row *row)
{
    if (column->kind == HL_PERF_RATIO || (shape.layout->files && !cell.length))
        return true;
    for (size_t i = 0; i < shape.events; i++) {
        if (!take_value(&cell, column->kind, shape.layout->separator,
                        &row->values[column->file + i]))
            return false;
    }
    return !cell.length;
}

/* Old versions print an address without its 0x, and pad it in front. */
static bool is_address(struct hl_str name, bool padded)
{
    enum { LONGER_THAN_A_WORD = 8 };
    uint64_t address;
    return hl_str_starts(name, "0x") ||
           ((padded || hl_is_digit(name.at[0]) || name.length >= LONGER_THAN_A_WORD) &&
            hl_parse_hex(name, &address));
}

static void set_symbol(struct hl_perf_row *row, struct hl_str text)
{
    bool padded = hl_perf_at_gap(text);
    struct hl_str name = hl_str_trim(text);
    if (name.length && !is_address(name, padded) && !hl_str_is(name, "[unknown]"))
        row->symbol = name;
}

static bool read_symbol(struct hl_str cell, struct hl_perf_row *row)
{
    if (hl_perf_find_symbol_cell(cell) != 0)
        return false;
    size_t mark = hl_perf_find_mark(cell);
    row->in_kernel = cell.at[mark + 1] == 'k';
    set_symbol(row, hl_str_from(cell, mark + HL_PERF_MARK_LENGTH));
    return true;
}

/* Not if it has swallowed a symbol or a share, as when the row has other columns than expected. */
static bool can_be_name(struct hl_str cell)
{
    return hl_perf_find_mark(cell) == HL_NOT_FOUND && !hl_str_ends(cell, "%");
}

static bool read_key(enum hl_perf_column_kind kind, struct hl_str cell, struct hl_perf_row *row)
{
    struct hl_str command;
    switch (kind) {
    case HL_PERF_COMMAND:
        row->command = cell;
        return can_be_name(cell);
    case HL_PERF_THREAD:
        if (!hl_perf_parse_thread(cell, &row->tid, &command))
            return false;
        /* That is the thread's last command; a Command column has the one of the moment. */
        if (!row->command.length)
            row->command = hl_str_trim(command);
        return can_be_name(cell);
    case HL_PERF_MODULE:
        row->module = cell;
        return can_be_name(cell);
    case HL_PERF_SYMBOL:
        return read_symbol(cell, row);
    case HL_PERF_BARE_SYMBOL:
        set_symbol(row, cell);
        return true;
    case HL_PERF_LINE:
        hl_perf_parse_line(cell, &row->file, &row->line);
        return true;
    default:
        return true;
    }
}

/* A delta is in percentage points, and is blank where its file lacks the row. Returns false if
 * the row has no figure at all. */
static bool apply_deltas(struct hl_perf_row *row, size_t files)
{
    bool any = hl_known(row->values[0].self);
    for (size_t i = 1; i < files; i++) {
        double *share = &row->values[i].self;
        if (hl_known(*share)) {
            *share = fmax(0, hl_known_or(row->values[0].self, 0) + *share);
            any = true;
        }
    }
    return any;
}

static bool read_cells(struct hl_perf_shape shape, const struct hl_str *cells,
                       struct hl_perf_row *row)
{
    const struct hl_perf_layout *layout = shape.layout;
    row->command = row->module = row->symbol = row->file = HL_STR("");
    row->line = 0;
    row->tid = HL_NONE;
    row->in_kernel = false;
    for (size_t i = 0; i < hl_perf_series_of(shape); i++)
        row->values[i] = (struct hl_perf_values){ HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN };

    bool has_keys = false, any_key = false;
    for (size_t i = 0; i < layout->count; i++) {
        const struct hl_perf_column *column = &layout->columns[i];
        if (!hl_perf_shape_has(shape, i))
            continue;
        bool is_key = hl_perf_is_key(column->kind);
        if (is_key ? !read_key(column->kind, cells[i], row)
                   : !read_figure(shape, column, cells[i], row))
            return false;
        has_keys |= is_key && column->kind < HL_PERF_OTHER_KEY;
        any_key |= is_key && cells[i].length;
    }
    /* A share alone on its line belongs to a flat call graph. */
    if (has_keys && !any_key)
        return false;
    return !layout->files || apply_deltas(row, layout->files) ||
           (hl_perf_layout_has(layout, HL_PERF_RATIO) &&
            hl_perf_layout_has(layout, HL_PERF_SYMBOL));
}

bool hl_perf_read_row(struct hl_perf_shape shape, struct hl_str line, struct hl_perf_row *row)
{
    struct hl_str cells[HL_PERF_MOST_COLUMNS];
    const struct hl_perf_layout *layout = shape.layout;
    if (layout->has_ruler && hl_perf_cut_at_ruler(shape, line, cells) &&
        read_cells(shape, cells, row))
        return true;
    if (layout->separator) {
        hl_perf_cut_at_separator(shape, line, cells);
        if (read_cells(shape, cells, row))
            return true;
        /* A tab is also a gap, and may be no more than that. */
        if (layout->separator != '\t')
            return false;
    }
    return hl_perf_cut_at_gaps(shape, line, cells) && read_cells(shape, cells, row);
}
