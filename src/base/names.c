#include "hotloop/base/names.h"

hl_name hl_intern(struct hl_names *names, struct hl_str text)
{
    if (!text.length)
        return 0;
    struct hl_probe probe = hl_index_probe(&names->index, hl_hash_bytes(text.at, text.length));
    hl_name name;
    while (hl_index_next(&names->index, &probe, &name)) {
        if (hl_str_equal(hl_name_str(names, name), text))
            return name;
    }
    text.at = hl_arena_copy(&names->bytes, text.at, text.length);
    HL_PUSH(&names->texts, text);
    name = (hl_name)names->texts.count;
    hl_index_add(&names->index, probe, name);
    return name;
}

void hl_names_expect(const struct hl_names *names, struct hl_str text)
{
    struct hl_probe probe = hl_index_probe(&names->index, hl_hash_bytes(text.at, text.length));
    if (names->index.slots)
        __builtin_prefetch(&names->index.slots[probe.slot]);
}

hl_name hl_internf(struct hl_names *names, const char *format, ...)
{
    struct hl_buf text = { 0 };
    HL_BUF_ADD_FORMATTED(&text, format);
    hl_name name = hl_intern(names, hl_buf_str(&text));
    hl_buf_free(&text);
    return name;
}

void hl_names_free(struct hl_names *names)
{
    hl_arena_free(&names->bytes);
    HL_VEC_FREE(&names->texts);
    HL_VEC_FREE(&names->readable);
    HL_VEC_FREE(&names->scope);
    hl_index_free(&names->index);
}
