#include "report/values.h"

#include "hotloop/base/text.h"
#include "report/record.h"

void hl_csv_text(struct hl_buf *line, struct hl_str raw, struct hl_buf *scratch)
{
    hl_buf_cut(scratch, 0);
    /* A spreadsheet would run a cell that starts like a formula. */
    struct hl_str trimmed = hl_str_trim(raw);
    if (trimmed.length && trimmed.at[0] && strchr("=+-@", trimmed.at[0]))
        hl_buf_puts(scratch, "'");
    hl_text_clean(scratch, raw, false);

    struct hl_str rest = hl_buf_str(scratch), piece;
    const char *quote = strpbrk(rest.at, ",;\"") ? "\"" : "";
    hl_buf_printf(line, ",%s", quote);
    while (hl_str_next_field(&rest, '"', &piece)) {
        hl_buf_add(line, piece);
        hl_buf_puts(line, rest.at ? "\"\"" : quote);
    }
}

void hl_csv_number(struct hl_buf *line, double value)
{
    if (!isfinite(value))
        hl_buf_puts(line, ",");
    else if (hl_is_whole(value))
        hl_buf_printf(line, ",%lld", (long long)value);
    else
        hl_buf_printf(line, ",%.15g", value);
}

json_t *hl_json_text(struct hl_str raw, struct hl_buf *scratch)
{
    hl_buf_cut(scratch, 0);
    hl_text_clean(scratch, raw, false);
    return json_stringn_nocheck(hl_buf_str(scratch).at, scratch->length);
}

void hl_json_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value) != 0)
        hl_fatal("out of memory");
}

void hl_json_set_number(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        hl_json_set(object, key,
                    hl_is_whole(value) ? json_integer((json_int_t)value) : json_real(value));
}
