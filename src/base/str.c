#include "hotloop/base/str.h"

#include <stdio.h>

int hl_str_compare(struct hl_str a, struct hl_str b)
{
    size_t shared = HL_MIN(a.length, b.length);
    int order = shared ? memcmp(a.at, b.at, shared) : 0;
    return order ? order : HL_ORDER(a.length, b.length);
}

static size_t offset_of(struct hl_str text, const char *found)
{
    return found ? (size_t)(found - text.at) : HL_NOT_FOUND;
}

static bool same_letters(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (hl_lower(a[i]) != hl_lower(b[i]))
            return false;
    }
    return true;
}

typedef unsigned char block __attribute__((vector_size(16)));

/* Whether any of so many blocks of places starts and ends as the needle does, but for `ignored`. */
static inline bool has_likely_place(const char *at, size_t blocks, struct hl_str needle,
                                    unsigned char ignored)
{
    unsigned char first = needle.at[0], last = needle.at[needle.length - 1];
    block firsts, lasts, fits = { 0 };
    uint64_t halves[2];
#pragma GCC unroll 4
    for (size_t i = 0; i < blocks; i++, at += sizeof(block)) {
        memcpy(&firsts, at, sizeof firsts);
        memcpy(&lasts, at + needle.length - 1, sizeof lasts);
        fits |= (block)((((firsts ^ first) | (lasts ^ last)) | ignored) == ignored);
    }
    memcpy(halves, &fits, sizeof halves);
    return halves[0] | halves[1];
}

static inline size_t find_by_ends(struct hl_str text, struct hl_str needle, bool any_case)
{
    /* The two cases of a letter differ in this bit alone. */
    unsigned char ignored = any_case ? 0x20 : 0;
    if (!needle.length || needle.length > text.length)
        return needle.length ? HL_NOT_FOUND : 0;
    size_t places = text.length - needle.length + 1;
    for (size_t start = 0; start < places; start += sizeof(block)) {
        enum { STRIDE = 4 }; /* blocks */
        while (start % (STRIDE * sizeof(block)) == 0 && places - start > STRIDE * sizeof(block) &&
               !has_likely_place(text.at + start, STRIDE, needle, ignored))
            start += STRIDE * sizeof(block);
        /* The last block overlaps the one before it. */
        if (places >= sizeof(block) &&
            !has_likely_place(text.at + HL_MIN(start, places - sizeof(block)), 1, needle, ignored))
            continue;
        for (size_t i = start; i < HL_MIN(start + sizeof(block), places); i++) {
            if ((text.at[i] | ignored) == (needle.at[0] | ignored) &&
                (any_case ? same_letters(text.at + i, needle.at, needle.length)
                          : memcmp(text.at + i, needle.at, needle.length) == 0))
                return i;
        }
    }
    return HL_NOT_FOUND;
}

/* memmem() takes longer to start than a short line takes to search, but is never quadratic. */
size_t hl_str_find(struct hl_str text, struct hl_str needle)
{
    enum { LONGEST_SHORT_NEEDLE = 32 };
    if (needle.length <= LONGEST_SHORT_NEEDLE)
        return find_by_ends(text, needle, false);
    return offset_of(text,
                     text.length ? memmem(text.at, text.length, needle.at, needle.length) : NULL);
}

size_t hl_str_find_last(struct hl_str text, char byte)
{
    return offset_of(text, text.length ? memrchr(text.at, byte, text.length) : NULL);
}

bool hl_str_has(struct hl_str text, const char *needle)
{
    return hl_str_find(text, hl_str_of(needle)) != HL_NOT_FOUND;
}

size_t hl_str_find_nocase(struct hl_str text, struct hl_str needle)
{
    return find_by_ends(text, needle, true);
}

bool hl_str_starts_nocase(struct hl_str text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && same_letters(text.at, prefix, length);
}

bool hl_str_has_nocase(struct hl_str text, const char *needle)
{
    return hl_str_find_nocase(text, hl_str_of(needle)) != HL_NOT_FOUND;
}

static bool split_at(struct hl_str text, size_t at, struct hl_str *before, struct hl_str *after)
{
    if (at == HL_NOT_FOUND)
        return false;
    *before = hl_str_slice(text, 0, at);
    *after = hl_str_from(text, at + 1);
    return true;
}

bool hl_str_split(struct hl_str text, char separator, struct hl_str *before, struct hl_str *after)
{
    return split_at(text, hl_str_find_byte(text, separator), before, after);
}

bool hl_str_split_last(struct hl_str text, char separator, struct hl_str *before,
                       struct hl_str *after)
{
    return split_at(text, hl_str_find_last(text, separator), before, after);
}

bool hl_str_next_field(struct hl_str *rest, char separator, struct hl_str *field)
{
    if (!rest->at)
        return false;
    if (!hl_str_split(*rest, separator, field, rest)) {
        *field = *rest;
        *rest = (struct hl_str){ 0 };
    }
    return true;
}

struct hl_str hl_str_base_name(struct hl_str path)
{
    size_t start = path.length;
    while (start && path.at[start - 1] != '/' && path.at[start - 1] != '\\')
        start--;
    return hl_str_from(path, start);
}

static char *make_room(struct hl_buf *buf, size_t more)
{
    buf->at = hl_vec_fit(buf->at, &buf->capacity, buf->length + more + 1, 1);
    return buf->at + buf->length;
}

void hl_buf_add(struct hl_buf *buf, struct hl_str text)
{
    char *end = make_room(buf, text.length);
    if (text.length)
        memcpy(end, text.at, text.length);
    end[text.length] = '\0';
    buf->length += text.length;
}

void hl_buf_puts(struct hl_buf *buf, const char *text)
{
    hl_buf_add(buf, hl_str_of(text));
}

void hl_buf_repeat(struct hl_buf *buf, const char *text, int times)
{
    struct hl_str piece = hl_str_of(text);
    for (int i = 0; i < times; i++)
        hl_buf_add(buf, piece);
}

void hl_buf_vprintf(struct hl_buf *buf, const char *format, va_list arguments)
{
    enum { USUAL_LENGTH = 63 };
    va_list again;
    va_copy(again, arguments);
    char *end = make_room(buf, USUAL_LENGTH);
    size_t room = buf->capacity - buf->length;
    int written = vsnprintf(end, room, format, arguments);
    size_t length = written > 0 ? (size_t)written : 0;
    if (length >= room)
        vsnprintf(make_room(buf, length), length + 1, format, again);
    va_end(again);
    buf->length += length;
    buf->at[buf->length] = '\0';
}

void hl_buf_printf(struct hl_buf *buf, const char *format, ...)
{
    HL_BUF_ADD_FORMATTED(buf, format);
}

void hl_buf_cut(struct hl_buf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->at[length] = '\0';
    }
}

void hl_buf_free(struct hl_buf *buf)
{
    free(buf->at);
    *buf = (struct hl_buf){ 0 };
}

char *hl_buf_keep(struct hl_buf *buf, struct hl_arena *arena)
{
    char *kept = hl_arena_copy(arena, buf->at, buf->length);
    hl_buf_free(buf);
    return kept;
}

char *hl_arena_printf(struct hl_arena *arena, const char *format, ...)
{
    struct hl_buf text = { 0 };
    HL_BUF_ADD_FORMATTED(&text, format);
    return hl_buf_keep(&text, arena);
}

void hl_buf_add_hex(struct hl_buf *buf, struct hl_str bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        hl_buf_printf(buf, "%02x", (uint8_t)bytes.at[i]);
}
