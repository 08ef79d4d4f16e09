/* Interned strings: equal texts have equal numbers, so they compare and hash as integers.
 *
 * Threads may share a table. Which number a text gets then depends on their timing, so never order
 * anything by these numbers or by a hash of them: see hl_compare_names and hl_gather_keyed. */
#ifndef HOTLOOP_BASE_NAMES_H
#define HOTLOOP_BASE_NAMES_H

#include "hotloop/base/error.h"
#include "hotloop/base/str.h"
#include "hotloop/base/table.h"

#include <pthread.h>

/* 0 is the empty string. Numbers are dense, so they can index an array of hl_names_count(). */
typedef uint32_t hl_name;

enum { HL_LONGEST_NAME = 1 << 20 /* bytes; see hl_check_names */ };

struct hl_name_entry {
    struct hl_str text;
    _Atomic hl_name readable, scope; /* for model/symbol.h; HL_NONE until they are worked out */
};

/* All zeros is empty. */
struct hl_names {
    struct hl_name_entry *shelves[32]; /* shelf i has the 2^i names from 2^i on, and never moves */
    struct hl_name_index *_Atomic index; /* is read without the lock */
    char gap[64]; /* keeps it out of the cache line that each new name takes from other cores */
    pthread_mutex_t lock; /* for adding */
    _Atomic hl_name last;
    struct hl_arena bytes;
};

/* Copies the text. */
hl_name hl_intern(struct hl_names *names, struct hl_str text);
HL_PRINTF(2, 3) hl_name hl_internf(struct hl_names *names, const char *format, ...);

/* A hint that the text will soon be interned. Among a million names, waiting for memory takes
 * longer than all else that a reader does with one. */
void hl_names_expect(const struct hl_names *names, struct hl_str text);

/* `name` is not 0. */
static inline struct hl_name_entry *hl_name_entry(const struct hl_names *names, hl_name name)
{
    int shelf = 31 ^ __builtin_clz(name);
    return &names->shelves[shelf][name ^ (1U << shelf)];
}

/* NUL-terminated, and valid as long as `names`. */
static inline struct hl_str hl_name_str(const struct hl_names *names, hl_name name)
{
    return name ? hl_name_entry(names, name)->text : HL_STR("");
}

static inline const char *hl_name_text(const struct hl_names *names, hl_name name)
{
    return hl_name_str(names, name).at;
}

/* Orders two names by their texts. */
static inline int hl_compare_names(const struct hl_names *names, hl_name a, hl_name b)
{
    return a == b ? 0 : hl_str_compare(hl_name_str(names, a), hl_name_str(names, b));
}

/* Another thread may add more at any time. */
static inline size_t hl_names_count(const struct hl_names *names)
{
    return (size_t)names->last + 1;
}

/* Fails if this thread has interned a text past HL_LONGEST_NAME since it last called
 * hl_forget_long_names. `path` starts the message. */
bool hl_check_names(const char *path, struct hl_error *err);
void hl_forget_long_names(void);

void hl_names_free(struct hl_names *names);

#endif
