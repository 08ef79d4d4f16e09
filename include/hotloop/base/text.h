/* Users' bytes as text that is safe to print, and its width on a terminal. */
#ifndef HOTLOOP_BASE_TEXT_H
#define HOTLOOP_BASE_TEXT_H

#include "hotloop/base/str.h"

/* Takes one character off UTF-8 text that is not empty. Bytes that are not UTF-8, control
 * characters and those that reorder text come out as '?'. */
uint32_t hl_text_next(struct hl_str *text);

/* Appends the text as hl_text_next reads it. With `ascii`, all that is not ASCII becomes '?'. */
void hl_text_clean(struct hl_buf *out, struct hl_str text, bool ascii);

/* Columns that the cleaned text takes in the current locale. */
int hl_text_width(struct hl_str text);
/* The longest start or end of the text that fits in `width` columns. */
struct hl_str hl_text_head(struct hl_str text, int width);
struct hl_str hl_text_tail(struct hl_str text, int width);

/* Takes a line of at most `width` columns off `rest`, breaking at a space where there is one. */
bool hl_text_next_wrapped(struct hl_str *rest, int width, struct hl_str *line);

/* Finds the valid word closest to a mistyped one: start with { .wanted = ... }, offer each valid
 * word, and read `best`, which stays NULL if none is close. */
struct hl_nearest {
    struct hl_str wanted;
    const char *best;
    size_t distance;
};

void hl_nearest_offer(struct hl_nearest *nearest, const char *word);

#endif
