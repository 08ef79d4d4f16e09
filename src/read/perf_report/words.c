#include "read/perf_report/words.h"

#include "read/lines.h"

bool hl_perf_is_comment(struct hl_str line, struct hl_str *text)
{
    line = hl_str_skip_space(line);
    bool is_comment = hl_str_eat(&line, "#");
    *text = hl_str_skip_space(line);
    return is_comment;
}

struct hl_str hl_perf_take_cell(struct hl_str *rest)
{
    struct hl_str text = hl_str_skip_space(*rest);
    size_t end = 0;
    while (end < text.length && !(text.at[end] <= ' ' && hl_perf_at_gap(hl_str_from(text, end))))
        end++;
    *rest = hl_str_from(text, end);
    return hl_str_trim(hl_str_slice(text, 0, end));
}

bool hl_perf_take_share(struct hl_str *rest, double *percent)
{
    struct hl_str text = hl_str_skip_space(*rest);
    bool negative = hl_str_starts(text, "-");
    if (negative || hl_str_starts(text, "+"))
        text = hl_str_from(text, 1);
    size_t end = 0;
    char mark = '.';
    for (; end < text.length; end++) {
        if (text.at[end] == ',')
            mark = ',';
        else if (text.at[end] != '.' && !hl_is_digit(text.at[end]))
            break;
    }
    struct hl_str after = hl_str_from(text, end);
    if (hl_str_starts(after, " %"))
        after = hl_str_from(after, 1);
    if (!hl_str_starts(after, "%"))
        return false;
    after = hl_str_from(after, 1);
    /* A share has no thousands, so its one mark is the decimal mark. */
    struct hl_notation notation = { mark };
    struct hl_figure figure;
    if ((after.length && !hl_is_space(after.at[0])) ||
        hl_parse_figure(&notation, hl_str_slice(text, 0, end), &figure) != HL_FIGURE_OK)
        return false;
    *percent = negative ? -figure.value : figure.value;
    *rest = after;
    return true;
}

bool hl_perf_at_sign(struct hl_str text)
{
    text = hl_str_skip_space(text);
    return text.length > 1 && (text.at[0] == '+' || text.at[0] == '-') && hl_is_digit(text.at[1]);
}

struct hl_str hl_perf_skip_fold(struct hl_str line)
{
    line = hl_str_skip_space(line);
    if (line.length > 1 && (line.at[0] == '+' || line.at[0] == '-') && hl_is_space(line.at[1]))
        return hl_str_skip_space(hl_str_from(line, 1));
    return line;
}

static bool is_mark_at(struct hl_str text, size_t at)
{
    size_t end = at + HL_PERF_MARK_LENGTH;
    /* User, kernel, guest kernel, guest user, hypervisor. */
    return end <= text.length && text.at[at + 2] == ']' && text.at[at + 1] &&
           strchr(".kguH", text.at[at + 1]) && (end == text.length || text.at[end] == ' ') &&
           (at == 0 || !hl_is_letter(text.at[at - 1]));
}

size_t hl_perf_find_mark(struct hl_str text)
{
    for (size_t at = 0;; at++) {
        size_t found = hl_str_find_byte(hl_str_from(text, at), '[');
        if (found == HL_NOT_FOUND)
            return HL_NOT_FOUND;
        at += found;
        if (is_mark_at(text, at))
            return at;
    }
}

size_t hl_perf_find_symbol_cell(struct hl_str text)
{
    size_t mark = hl_perf_find_mark(text);
    if (mark == HL_NOT_FOUND || mark < 3 || text.at[mark - 3] != ' ' || text.at[mark - 2] == ' ')
        return mark;
    struct hl_str before, address = hl_str_trim(hl_str_slice(text, 0, mark - 2));
    hl_str_split_last(address, ' ', &before, &address);
    return hl_str_starts(address, "0x") ? (size_t)(address.at - text.at) : mark;
}

bool hl_perf_parse_thread(struct hl_str cell, uint32_t *tid, struct hl_str *command)
{
    struct hl_str number;
    if (hl_str_split(cell, ':', &number, command) && hl_str_is(number, "-1")) {
        *tid = HL_NONE;
        return true;
    }
    return (hl_str_split(cell, ':', &number, command) && hl_parse_id(number, tid)) ||
           (hl_str_split_last(cell, ':', command, &number) && hl_parse_id(number, tid));
}

bool hl_perf_parse_line(struct hl_str cell, struct hl_str *file, uint32_t *line)
{
    struct hl_str name, number;
    /* A remark can follow: "grid.c:40 (discriminator 2)". */
    cell = hl_str_slice(cell, 0, hl_str_find(cell, HL_STR(" (")));
    if (!hl_str_split_last(cell, ':', &name, &number) || !name.length || hl_str_is(name, "??") ||
        !hl_parse_id(number, line) || *line == 0)
        return false;
    *file = name;
    return true;
}
