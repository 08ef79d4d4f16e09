#include "read/perf_report/cells.h"

#include "read/perf_report/words.h"

bool hl_perf_cut_at_ruler(struct hl_perf_shape shape, struct hl_str line, struct hl_str *cells)
{
    const struct hl_perf_layout *layout = shape.layout;
    size_t done = 0;
    for (size_t i = 0; i < layout->count; i++) {
        const struct hl_perf_column *column = &layout->columns[i];
        if (hl_str_skip_space(hl_str_slice(line, done, column->start)).length)
            return false;
        /* A long name runs past the end of the ruler. */
        done = i + 1 < layout->count ? column->end : line.length;
        cells[i] = hl_str_trim(hl_str_slice(line, column->start, done));
    }
    return true;
}

static bool is_share(enum hl_perf_column_kind kind)
{
    return kind == HL_PERF_SELF || kind == HL_PERF_CHILDREN || kind == HL_PERF_OTHER_SHARE ||
           kind == HL_PERF_BASELINE || kind == HL_PERF_DELTA;
}

/* A share has decimals, so the first comma within its digits is a decimal comma. */
static size_t end_of_shares(struct hl_str text, char separator)
{
    bool in_decimals = false;
    for (size_t at = 0; at < text.length; at++) {
        char c = text.at[at];
        if (c == '.' || (c == ',' && !in_decimals && at && hl_is_digit(text.at[at - 1])))
            in_decimals = true;
        else if (c == separator)
            return at;
        else if (!hl_is_digit(c))
            in_decimals = false;
    }
    return HL_NOT_FOUND;
}

static size_t last_column(struct hl_perf_shape shape)
{
    size_t last = shape.layout->count - 1;
    while (last && !hl_perf_shape_has(shape, last))
        last--;
    return last;
}

void hl_perf_cut_at_separator(struct hl_perf_shape shape, struct hl_str line, struct hl_str *cells)
{
    const struct hl_perf_layout *layout = shape.layout;
    size_t last = last_column(shape);
    for (size_t i = 0; i < layout->count; i++) {
        cells[i] = HL_STR("");
        if (!hl_perf_shape_has(shape, i))
            continue;
        size_t end = i == last ? line.length
                     : is_share(layout->columns[i].kind)
                         ? end_of_shares(line, layout->separator)
                         : hl_str_find_byte(line, layout->separator);
        end = HL_MIN(end, line.length);
        cells[i] = hl_str_trim(hl_str_slice(line, 0, end));
        line = hl_str_from(line, end + 1);
    }
}

/* Takes the values of one figure. Those of a diff are told by their signs, as some are blank. */
static bool take_figure(struct hl_str *rest, enum hl_perf_column_kind kind, size_t values)
{
    struct hl_str word;
    double share;
    if (kind == HL_PERF_BASELINE || kind == HL_PERF_DELTA) {
        if (hl_perf_at_sign(*rest) == (kind == HL_PERF_DELTA))
            hl_perf_take_share(rest, &share);
        return true;
    }
    for (size_t i = 0; i < values; i++) {
        if (!(is_share(kind) ? hl_perf_take_share(rest, &share) : hl_str_next_word(rest, &word)))
            return false;
    }
    return true;
}

static struct hl_str without_last_word(struct hl_str text)
{
    while (text.length && !hl_is_space(text.at[text.length - 1]))
        text.length--;
    return hl_str_trim(text);
}

static size_t columns_before_symbol(struct hl_perf_shape shape, size_t column)
{
    size_t count = 0;
    for (size_t i = column + 1; i < shape.layout->count; i++) {
        if (shape.layout->columns[i].kind == HL_PERF_SYMBOL)
            break;
        count += hl_perf_shape_has(shape, i);
    }
    return count;
}

/* Takes a key that is not a symbol. If no gap sets it apart from the `later` keys before the
 * symbol, it is one word; but a command can have spaces, and leaves them a word each. */
static void take_key(struct hl_str *rest, enum hl_perf_column_kind kind, size_t later)
{
    struct hl_str keys = hl_str_trim(hl_str_slice(*rest, 0, hl_perf_find_symbol_cell(*rest)));
    struct hl_str after = keys, cell = hl_perf_take_cell(&after);
    if (later && !after.length) {
        if (kind == HL_PERF_COMMAND || kind == HL_PERF_THREAD) {
            for (size_t i = 0; i < later && without_last_word(cell).length; i++)
                cell = without_last_word(cell);
        } else {
            hl_str_next_word(&keys, &cell);
        }
    }
    if (cell.length)
        *rest = hl_str_from(*rest, (size_t)(cell.at - rest->at) + cell.length);
}

static bool take_symbol(struct hl_str *rest, bool leave_a_word)
{
    size_t mark = hl_perf_find_mark(*rest);
    if (mark == HL_NOT_FOUND)
        return false;
    struct hl_str after = hl_str_from(*rest, mark + HL_PERF_MARK_LENGTH);
    struct hl_str name = hl_perf_take_cell(&after);
    if (leave_a_word && without_last_word(name).length)
        after = hl_str_from(*rest, (size_t)(name.at - rest->at) + without_last_word(name).length);
    *rest = after;
    return true;
}

bool hl_perf_cut_at_gaps(struct hl_perf_shape shape, struct hl_str line, struct hl_str *cells)
{
    const struct hl_perf_layout *layout = shape.layout;
    struct hl_str rest = hl_perf_skip_fold(line);
    /* Only its position tells which file a delta of several belongs to. */
    if (layout->files > 2)
        return false;
    bool has_mark = hl_perf_find_mark(rest) != HL_NOT_FOUND, after_figure = false;
    for (size_t i = 0; i < layout->count; i++) {
        enum hl_perf_column_kind kind = layout->columns[i].kind;
        struct hl_str from = rest;
        cells[i] = HL_STR("");
        if (!hl_perf_shape_has(shape, i))
            continue;
        /* A line of a call graph has one space after its share, and no mark. */
        if (hl_perf_is_key(kind) && after_figure && !has_mark && !layout->squeezed &&
            !hl_perf_at_gap(rest) && kind != HL_PERF_BARE_SYMBOL)
            return false;
        if (kind == HL_PERF_SYMBOL) {
            if (!take_symbol(&rest, layout->squeezed && i < last_column(shape)))
                return false;
        } else if (hl_perf_is_key(kind)) {
            take_key(&rest, kind, columns_before_symbol(shape, i));
        } else if (!take_figure(&rest, kind, shape.events)) {
            return false;
        }
        after_figure = !hl_perf_is_key(kind);
        cells[i] = hl_str_trim(hl_str_slice(from, 0, from.length - rest.length));
    }
    return hl_perf_find_mark(rest) == HL_NOT_FOUND || hl_perf_layout_has(layout, HL_PERF_SYMBOL);
}
