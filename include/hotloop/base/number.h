/* Numbers in text, read the same in every locale. */
#ifndef HOTLOOP_BASE_NUMBER_H
#define HOTLOOP_BASE_NUMBER_H

#include "hotloop/base/str.h"

#include <math.h>

/* An unknown figure. It spreads through arithmetic, and every comparison with it is false. */
#define HL_UNKNOWN ((double)NAN)

static inline bool hl_known(double value)
{
    return !isnan(value);
}

static inline double hl_known_or(double value, double otherwise)
{
    return hl_known(value) ? value : otherwise;
}

/* Each takes the whole text, and fails on anything else or on overflow. Hex may start with 0x. */
bool hl_parse_uint(struct hl_str text, uint64_t *value);
bool hl_parse_hex(struct hl_str text, uint64_t *value);
bool hl_parse_int(struct hl_str text, int64_t *value);
/* As programs write them: a sign, a decimal point, an exponent. Always finite. */
bool hl_parse_number(struct hl_str text, double *value);

/* What a file has shown of its way of writing numbers; all zeros is "nothing yet". */
struct hl_notation {
    char decimal_mark;
};

struct hl_figure {
    double value;
    double rounding; /* half a unit of the last digit written */
};

enum hl_figure_status { HL_FIGURE_OK, HL_FIGURE_NOT_A_NUMBER, HL_FIGURE_AMBIGUOUS };

/* As people and spreadsheets write them: also a decimal comma, and thousands set apart by the
 * other mark, a space or an apostrophe. "1,234" is settled by the file's earlier numbers, through
 * `notation`; before any it is ambiguous. "1.234" is a fraction unless commas were seen to be. */
enum hl_figure_status hl_parse_figure(struct hl_notation *notation, struct hl_str text,
                                      struct hl_figure *figure);

/* Takes the decimal digits off the start of `text` and appends them to `sum`, which wraps around
 * beyond HL_SAFE_DIGITS of them. Returns how many there were. */
enum { HL_SAFE_DIGITS = 19 };
static inline size_t hl_take_digits(struct hl_str *text, uint64_t *sum)
{
    uint64_t value = *sum;
    size_t count = 0;
    for (unsigned digit;
         count < text->length && (digit = (unsigned char)text->at[count] - (unsigned)'0') <= 9;
         count++)
        value = value * 10 + digit;
    *sum = value;
    *text = hl_str_from(*text, count);
    return count;
}

#endif
