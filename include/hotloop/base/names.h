/* Interned strings: equal texts have equal numbers, so they compare and hash as integers. */
#ifndef HOTLOOP_BASE_NAMES_H
#define HOTLOOP_BASE_NAMES_H

#include "hotloop/base/str.h"
#include "hotloop/base/table.h"

/* 0 is the empty string. Numbers are dense, so they can index an array of hl_names_count(). */
typedef uint32_t hl_name;

/* For each name, another that was worked out from it, or HL_NONE. */
typedef HL_VEC(hl_name) hl_name_cache;

/* All zeros is empty. */
struct hl_names {
    struct hl_arena bytes;
    HL_VEC(struct hl_str) texts; /* of name i + 1 */
    struct hl_index index;
    hl_name_cache readable, scope; /* for model/symbol.h */
};

/* Copies the text. */
hl_name hl_intern(struct hl_names *names, struct hl_str text);
HL_PRINTF(2, 3) hl_name hl_internf(struct hl_names *names, const char *format, ...);

/* A hint that the text will soon be interned. Among a million names, waiting for memory takes
 * longer than all else that a reader does with one. */
void hl_names_expect(const struct hl_names *names, struct hl_str text);

/* NUL-terminated, and valid as long as `names`. */
static inline struct hl_str hl_name_str(const struct hl_names *names, hl_name name)
{
    return name ? names->texts.at[name - 1] : HL_STR("");
}

static inline const char *hl_name_text(const struct hl_names *names, hl_name name)
{
    return hl_name_str(names, name).at;
}

static inline size_t hl_names_count(const struct hl_names *names)
{
    return names->texts.count + 1;
}

void hl_names_free(struct hl_names *names);

#endif
