#include "read/perf_report/paste.h"

#include "read/lines.h"
#include "read/perf_report/words.h"

static bool is_plain(struct hl_str line)
{
    uint64_t bits = 0, word;
    size_t at = 0;
    for (; at + sizeof word <= line.length; at += sizeof word) {
        memcpy(&word, line.at + at, sizeof word);
        bits |= word;
    }
    for (; at < line.length; at++)
        bits |= (unsigned char)line.at[at];
    return !(bits & 0x8080808080808080U) && hl_str_find_byte(line, '\033') == HL_NOT_FOUND;
}

static bool eat_scroll_bar(struct hl_str *text)
{
    static const char *const parts[] = { "▒", "◆", "░", "█", "▮", "♦", "↑", "↓", "│" };
    for (size_t i = 0; i < HL_COUNT_OF(parts); i++) {
        if (hl_str_eat(text, parts[i]))
            return true;
    }
    return false;
}

static struct hl_str without_decoration(struct hl_str line, struct hl_buf *out)
{
    hl_buf_cut(out, 0);
    while (line.length) {
        size_t plain = 0;
        while (plain < line.length && line.at[plain] != '\033' &&
               (unsigned char)line.at[plain] < 0x80)
            plain++;
        if (!plain && eat_scroll_bar(&line)) {
            hl_buf_puts(out, "  ");
        } else if (!plain && hl_str_eat(&line, "\u00a0")) {
            hl_buf_puts(out, " ");
        } else if (plain || !hl_eat_escape_sequence(&line)) {
            hl_buf_add(out, hl_str_slice(line, 0, HL_MAX(plain, 1)));
            line = hl_str_from(line, HL_MAX(plain, 1));
        }
    }
    return hl_buf_str(out);
}

/* A spreadsheet pads short lines with separators. */
static bool is_padding(char c)
{
    return hl_is_space(c) || c == ',' || c == ';';
}

static struct hl_str without_padding(struct hl_str line)
{
    /* perf pads every symbol to the longest, so padding can be most of a file. */
    while (hl_str_ends(line, "        "))
        line.length -= strlen("        ");
    while (line.length && is_padding(line.at[line.length - 1]))
        line.length--;
    return line;
}

struct hl_str hl_perf_clean_line(struct hl_str line, struct hl_buf *scratch)
{
    line = without_padding(line);
    if (!is_plain(line))
        line = without_padding(without_decoration(line, scratch));
    while (hl_str_starts(line, ">") || hl_str_starts(line, " >"))
        line = hl_str_from(line, 1);
    return line;
}

size_t hl_perf_screen_width(struct hl_str line)
{
    line = without_padding(line);
    return hl_str_eat_end(&line, "▒") || hl_str_eat_end(&line, "◆") ? line.length + 1 : 0;
}

/* The offset of the first word from `from` up to `to` that is a share. */
static size_t find_share(struct hl_str text, size_t from, size_t to)
{
    struct hl_str rest = hl_str_slice(text, from, to), word;
    while (hl_str_next_word(&rest, &word)) {
        size_t at = (size_t)(word.at - text.at);
        double share;
        if (hl_perf_take_share(&word, &share))
            return at;
    }
    return HL_NOT_FOUND;
}

static size_t end_of_first_line(struct hl_str text)
{
    size_t mark = hl_perf_find_mark(text);
    if (mark == HL_NOT_FOUND)
        return HL_NOT_FOUND;
    struct hl_str start = hl_str_skip_space(text), before_mark = hl_str_slice(text, 0, mark);
    if (hl_str_starts(start, "Samples:")) {
        return HL_MIN(hl_str_find(before_mark, HL_STR(" Overhead ")),
                      hl_str_find(before_mark, HL_STR(" Children ")));
    }
    if (hl_str_starts(start, "Overhead ") || hl_str_starts(start, "Children "))
        return find_share(text, 0, mark);
    size_t next = hl_perf_find_mark(hl_str_from(text, mark + 1));
    return next == HL_NOT_FOUND ? HL_NOT_FOUND : find_share(text, mark, mark + 1 + next);
}

bool hl_perf_next_unjoined(struct hl_str *rest, struct hl_str *line)
{
    if (!rest->length)
        return false;
    size_t end = end_of_first_line(*rest);
    *line = without_padding(hl_str_slice(*rest, 0, end));
    *rest = hl_str_from(*rest, end);
    return true;
}
