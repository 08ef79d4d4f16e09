#include "read/maqao/sheet.h"

#include <inttypes.h>

size_t hl_page_filled(const struct hl_page_row *row)
{
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += row->cells[i].length > 0;
    return filled;
}

bool hl_page_has_gap(const struct hl_page_row *row)
{
    for (size_t i = 1; i < row->count; i++) {
        if (row->cells[i].length && !row->cells[i - 1].length)
            return true;
    }
    return false;
}

struct hl_profile *hl_page_begin_profile(struct hl_builder *builder, hl_name label)
{
    struct hl_profile *profile = hl_builder_begin(builder, hl_name_str(builder->names, label));
    hl_find_event(profile, HL_STR(""));
    profile->time_by_share = true;
    return profile;
}

bool hl_sheet_name_runs(struct hl_sheet *sheet, const struct hl_page_row *header,
                        const hl_page_labels *labels)
{
    const struct hl_names *names = sheet->builder->names;
    if (labels->count > HL_PAGE_MOST_RUNS)
        return hl_sheet_fail(sheet, header, "more than %d runs", HL_PAGE_MOST_RUNS);
    for (size_t run = 0; run < labels->count; run++) {
        hl_name label = labels->at[run];
        if (run == sheet->runs.count)
            HL_PUSH(&sheet->runs, hl_page_begin_profile(sheet->builder, label));
        struct hl_profile *profile = sheet->runs.at[run];
        if (!profile->label)
            profile->label = label;
        if (label &&
            !hl_str_is_nocase(hl_name_str(names, label), hl_name_text(names, profile->label)))
            return hl_sheet_fail(
                sheet, header, "run %zu is \"%s\" here but \"%s\" above; keep one page to a file",
                run + 1, hl_name_text(names, label), hl_name_text(names, profile->label));
    }
    return true;
}

static inline struct hl_str without_percent(struct hl_str cell)
{
    return hl_str_ends(cell, "%") ? hl_str_trim(hl_str_slice(cell, 0, cell.length - 1)) : cell;
}

static bool is_absent(struct hl_str cell)
{
    return !cell.length || hl_str_is_nocase(cell, "NA") || hl_str_is_nocase(cell, "N/A") ||
           hl_str_is(cell, "-") || hl_str_is_nocase(cell, "nan") || hl_str_is_nocase(cell, "-nan");
}

bool hl_sheet_figure(struct hl_sheet *sheet, const struct hl_page_row *row, struct hl_str cell,
                     double *value)
{
    struct hl_figure figure;
    enum hl_figure_status status =
        hl_parse_figure(&sheet->notation, without_percent(cell), &figure);
    *value = status == HL_FIGURE_OK ? figure.value : HL_UNKNOWN;
    if (status == HL_FIGURE_AMBIGUOUS)
        return hl_sheet_fail(sheet, row,
                             "the comma in \"%.*s\" could mark decimals or thousands; save the "
                             "page with decimal points",
                             HL_STR_ARG(cell));
    return status == HL_FIGURE_OK || is_absent(cell);
}

bool hl_page_is_figure(struct hl_str cell)
{
    struct hl_notation usual = { '.' };
    struct hl_figure figure;
    return cell.length && (hl_is_digit(cell.at[0]) || cell.at[0] == '-' || cell.at[0] == '.') &&
           hl_parse_figure(&usual, without_percent(cell), &figure) == HL_FIGURE_OK;
}

bool hl_page_has_figure(const struct hl_page_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (hl_page_is_figure(row->cells[i]))
            return true;
    }
    return false;
}

HL_PRINTF(2, 0) static hl_name worded(struct hl_sheet *sheet, const char *format, va_list arguments)
{
    struct hl_buf text = { 0 };
    hl_buf_vprintf(&text, format, arguments);
    hl_name name = hl_intern(sheet->builder->names, hl_buf_str(&text));
    hl_buf_free(&text);
    return name;
}

static bool fail_at(struct hl_sheet *sheet, uint64_t line, hl_name cause)
{
    if (!sheet->failed)
        hl_fail(sheet->err, "%s:%" PRIu64 ": %s", sheet->path, line,
                hl_name_text(sheet->builder->names, cause));
    sheet->failed = true;
    return false;
}

bool hl_sheet_fail(struct hl_sheet *sheet, const struct hl_page_row *row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hl_name cause = worded(sheet, format, arguments);
    va_end(arguments);
    return fail_at(sheet, row->line, cause);
}

bool hl_sheet_leave_out(struct hl_sheet *sheet, const struct hl_page_row *row, const char *format,
                        ...)
{
    if (sheet->rows_left_out++)
        return false;
    va_list arguments;
    va_start(arguments, format);
    sheet->why_left_out = worded(sheet, format, arguments);
    va_end(arguments);
    sheet->first_left_out = row->line;
    return false;
}

bool hl_sheet_finish(struct hl_sheet *sheet)
{
    if (sheet->failed)
        return false;
    if (!sheet->runs.count)
        return hl_fail(sheet->err,
                       "%s: this MAQAO page has no table of functions or loops; open "
                       "fcts_and_loops.html or the report's folder",
                       sheet->path);
    if (!sheet->rows_left_out)
        return true;
    bool any_sound = false;
    for (size_t run = 0; run < sheet->runs.count; run++)
        any_sound |= sheet->runs.at[run]->nodes.count > 0;
    if (!any_sound)
        return fail_at(sheet, sheet->first_left_out, sheet->why_left_out);
    hl_add_note(sheet->runs.at[0], "%zu %s left out. Line %" PRIu64 ": %s.", sheet->rows_left_out,
                sheet->rows_left_out == 1 ? "row is" : "rows are", sheet->first_left_out,
                hl_name_text(sheet->builder->names, sheet->why_left_out));
    return true;
}
