#include "read/lines.h"

#include <inttypes.h>

struct hl_str hl_head_lines(const struct hl_source *source)
{
    struct hl_str head = hl_source_head(source);
    size_t nul = hl_str_find_byte(head, '\0');
    if (head.length < HL_HEAD_SIZE && nul == HL_NOT_FOUND)
        return head;
    head = hl_str_slice(head, 0, nul);
    while (head.length && head.at[head.length - 1] != '\n' && head.at[head.length - 1] != '\r')
        head.length--;
    return head;
}

bool hl_has_quoted_lines(struct hl_str text)
{
    return hl_str_has(text, "\\n\"");
}

bool hl_parse_id(struct hl_str text, uint32_t *id)
{
    uint64_t value;
    if (!hl_parse_uint(hl_str_trim(text), &value) || value >= HL_NONE)
        return false;
    *id = (uint32_t)value;
    return true;
}

void hl_add_stray(struct hl_strays *strays, const struct hl_source *source)
{
    if (!strays->count++)
        strays->first = hl_source_line(source);
}

void hl_note_strays(const struct hl_strays *strays, struct hl_profile *profile,
                    const char *expected)
{
    if (strays->count == 1)
        hl_add_note(profile, "Line %" PRIu64 " is left out of the shares: it is not %s.",
                    strays->first, expected);
    else if (strays->count)
        hl_add_note(profile,
                    "%" PRIu64 " lines are left out of the shares, from line %" PRIu64
                    " on: each is not %s.",
                    strays->count, strays->first, expected);
}

bool hl_eat_escape_sequence(struct hl_str *text)
{
    if (!hl_str_eat(text, "\033["))
        return false;
    size_t last = 0;
    while (last < text->length && text->at[last] < '@')
        last++;
    *text = hl_str_from(*text, last + 1);
    return true;
}

struct hl_str hl_without_colours(struct hl_str line, struct hl_buf *scratch)
{
    if (hl_str_find_byte(line, '\033') == HL_NOT_FOUND)
        return line;
    hl_buf_cut(scratch, 0);
    while (line.length) {
        if (hl_eat_escape_sequence(&line))
            continue;
        size_t plain = HL_MAX(hl_str_find_byte(line, '\033'), 1);
        hl_buf_add(scratch, hl_str_slice(line, 0, plain));
        line = hl_str_from(line, plain);
    }
    return hl_buf_str(scratch);
}

bool hl_is_header_file(struct hl_str file)
{
    static const char *const extensions[] = { "h", "hh", "hpp", "hxx", "tcc", "inl", "ipp", "inc" };
    struct hl_str stem, extension;
    if (!hl_str_split_last(hl_str_base_name(file), '.', &stem, &extension))
        return true; /* as <vector> is */
    for (size_t i = 0; i < HL_COUNT_OF(extensions); i++) {
        if (hl_str_is_nocase(extension, extensions[i]))
            return true;
    }
    return false;
}
