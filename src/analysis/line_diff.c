/* Heckel's method, which takes linear time: a line that each text has just once pairs with itself,
 * and pairs spread from there over equal neighbours. */
#include "analysis/line_diff.h"

/* Lines are counted from 1. Line 0 and the one after the last stand for the text's two ends. */
struct side {
    uint32_t count;
    hl_name *texts;
    uint32_t *counterparts;
};

static struct side side_of(const struct hl_source_file *source, struct hl_names *texts)
{
    uint32_t count = (uint32_t)source->starts.count;
    struct side side = { count, HL_NEW(hl_name, count + 2), HL_NEW(uint32_t, count + 2) };
    for (uint32_t line = 1; line <= count; line++)
        side.texts[line] = hl_intern(texts, hl_str_trim(hl_source_file_line(source, line)));
    return side;
}

/* For each text, the one line that has it; 0 if none does, and HL_NONE if several do. */
static uint32_t *only_lines(const struct side *side, size_t text_count)
{
    uint32_t *only = HL_NEW(uint32_t, text_count);
    for (uint32_t line = 1; line <= side->count; line++)
        only[side->texts[line]] = only[side->texts[line]] ? HL_NONE : line;
    return only;
}

static void pair_if_equal(struct side *from, uint32_t line, struct side *to, uint32_t other)
{
    if (other == 0 || other > to->count || from->counterparts[line] || to->counterparts[other] ||
        from->texts[line] != to->texts[other])
        return;
    from->counterparts[line] = other;
    to->counterparts[other] = line;
}

static void pair_unique_lines(struct side *from, struct side *to, size_t text_count)
{
    uint32_t *only_from = only_lines(from, text_count), *only_to = only_lines(to, text_count);
    for (uint32_t line = 1; line <= from->count; line++) {
        if (only_from[from->texts[line]] == line)
            pair_if_equal(from, line, to, only_to[from->texts[line]]);
    }
    free(only_from);
    free(only_to);
}

static void spread_pairs(struct side *from, struct side *to)
{
    const uint32_t *paired = from->counterparts;
    for (uint32_t line = 1; line <= from->count; line++) {
        if (line == 1 || paired[line - 1])
            pair_if_equal(from, line, to, paired[line - 1] + 1);
    }
    for (uint32_t line = from->count; line >= 1; line--) {
        if (line == from->count || paired[line + 1])
            pair_if_equal(from, line, to, line == from->count ? to->count : paired[line + 1] - 1);
    }
}

uint32_t *hl_pair_lines(const struct hl_source_file *from, const struct hl_source_file *to)
{
    struct hl_names texts = { 0 };
    struct side left = side_of(from, &texts), right = side_of(to, &texts);
    pair_unique_lines(&left, &right, hl_names_count(&texts));
    spread_pairs(&left, &right);
    hl_names_free(&texts);
    free(left.texts);
    free(right.texts);
    free(right.counterparts);
    return left.counterparts;
}
