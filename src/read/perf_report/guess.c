/* The columns of a listing that has lost its titles, from perf's usual order and one row. */
#include "hotloop/model/category.h"
#include "read/perf_report/layout.h"
#include "read/perf_report/words.h"

static bool guess_shares(struct hl_perf_layout *layout, size_t columns)
{
    /* Four can be Children and Self of two events, or the overhead of four. */
    if (columns > 3)
        return false;
    if (columns == 2)
        hl_perf_add_column(layout, HL_PERF_CHILDREN);
    hl_perf_add_column(layout, HL_PERF_SELF);
    while (layout->count < columns)
        hl_perf_add_column(layout, HL_PERF_OTHER_SHARE);
    return true;
}

static bool take_count(struct hl_str *rest)
{
    struct hl_str after = *rest, word;
    uint64_t count;
    /* The number of a CPU has leading zeros. */
    if (!hl_str_next_word(&after, &word) || !hl_parse_uint(word, &count) ||
        (word.length > 1 && word.at[0] == '0'))
        return false;
    *rest = after;
    return true;
}

/* One count could be samples or a period, so it is not read. Two are both, in that order. */
static void guess_counts(struct hl_perf_layout *layout, struct hl_str *rest, size_t events)
{
    size_t counts = 0;
    while (take_count(rest))
        counts++;
    if (counts == 2 * events) {
        hl_perf_add_column(layout, HL_PERF_SAMPLES);
        hl_perf_add_column(layout, HL_PERF_PERIOD);
        return;
    }
    for (size_t i = 0; i < counts; i++)
        hl_perf_add_column(layout, HL_PERF_REMARK);
}

static enum hl_perf_column_kind guess_key(const struct hl_perf_layout *layout, struct hl_str cell,
                                          bool is_last)
{
    struct hl_str name;
    uint32_t number;
    uint64_t whole;
    bool after_symbol = hl_perf_layout_has(layout, HL_PERF_SYMBOL);
    bool has_module = hl_perf_layout_has(layout, HL_PERF_MODULE);
    if (hl_is_digit(cell.at[0]) && hl_perf_parse_thread(cell, &number, &name))
        return HL_PERF_THREAD;
    if (hl_str_is(cell, "??:0") || (is_last && hl_perf_parse_line(cell, &name, &number)))
        return HL_PERF_LINE;
    if (hl_parse_uint(cell, &whole))
        return HL_PERF_OTHER_KEY;
    /* What the screen leaves at its edge, and the dashes of an IPC column. */
    if (after_symbol && (cell.length == 1 || has_module))
        return HL_PERF_REMARK;
    if (!has_module && (is_last || !hl_looks_like_program(cell)))
        return HL_PERF_MODULE;
    return hl_perf_layout_has(layout, HL_PERF_COMMAND) ? HL_PERF_OTHER_KEY : HL_PERF_COMMAND;
}

static void guess_keys(struct hl_perf_layout *layout, struct hl_str keys)
{
    for (struct hl_str cell; (cell = hl_perf_take_cell(&keys)).length;)
        hl_perf_add_column(layout, guess_key(layout, cell, !hl_str_skip_space(keys).length));
}

/* Where single spaces are all that is left, the last word before the symbol is the object. */
static void guess_squeezed_keys(struct hl_perf_layout *layout, struct hl_str keys)
{
    struct hl_str command, module;
    if (hl_str_split_last(hl_str_trim(keys), ' ', &command, &module)) {
        bool is_thread = guess_key(layout, command, false) == HL_PERF_THREAD;
        hl_perf_add_column(layout, is_thread ? HL_PERF_THREAD : HL_PERF_COMMAND);
        keys = module;
    }
    guess_keys(layout, keys);
}

/* `--sort pid,comm` repeats the command, which must not pass for an object. */
static bool repeats_command(struct hl_str keys)
{
    struct hl_str command;
    uint32_t tid;
    return hl_perf_parse_thread(hl_perf_take_cell(&keys), &tid, &command) &&
           hl_str_equal(command, hl_str_trim(keys));
}

static void guess_all_keys(struct hl_perf_layout *layout, struct hl_str keys)
{
    size_t symbol = hl_perf_find_symbol_cell(keys);
    if (symbol == HL_NOT_FOUND && repeats_command(keys)) {
        hl_perf_add_column(layout, HL_PERF_THREAD);
        hl_perf_add_column(layout, HL_PERF_COMMAND);
    } else if (layout->squeezed) {
        guess_squeezed_keys(layout, hl_str_slice(keys, 0, symbol));
    } else {
        guess_keys(layout, hl_str_slice(keys, 0, symbol));
    }
    if (symbol == HL_NOT_FOUND)
        return;
    hl_perf_add_column(layout, HL_PERF_SYMBOL);
    keys = hl_str_from(keys, hl_perf_find_mark(keys) + HL_PERF_MARK_LENGTH);
    hl_perf_take_cell(&keys);
    guess_keys(layout, keys);
}

/* Whether a row without a mark starts as perf's do, and so is neither prose nor a line of a call
 * graph: `rest` follows a share with two decimals, and starts with a gap. */
static bool follows_perf_share(struct hl_str row, struct hl_str rest)
{
    struct hl_str share = hl_str_slice(row, 0, row.length - rest.length);
    size_t decimals = strlen(".00%");
    return hl_perf_at_gap(rest) && share.length > decimals &&
           (share.at[share.length - decimals] == '.' || share.at[share.length - decimals] == ',');
}

enum hl_perf_guess hl_perf_guess_layout(struct hl_str row, size_t events,
                                        struct hl_perf_layout *layout)
{
    struct hl_str rest = hl_perf_skip_fold(row);
    size_t shares = 0, deltas = 0;
    for (double share;; shares++) {
        bool is_signed = hl_perf_at_sign(rest);
        if (!hl_perf_take_share(&rest, &share))
            break;
        deltas += is_signed;
    }
    if (!shares || shares % events ||
        (!follows_perf_share(row, rest) && hl_perf_find_mark(rest) == HL_NOT_FOUND))
        return HL_PERF_NOT_A_ROW;

    *layout = (struct hl_perf_layout){ .guessed = true, .squeezed = !hl_perf_at_gap(rest) };
    if (deltas == 1 && shares <= 2) {
        hl_perf_add_column(layout, HL_PERF_BASELINE);
        hl_perf_add_column(layout, HL_PERF_DELTA);
    } else if (deltas || !guess_shares(layout, shares / events)) {
        return HL_PERF_TOO_MANY_SHARES;
    }
    guess_counts(layout, &rest, events);
    guess_all_keys(layout, rest);
    return HL_PERF_GUESSED;
}
