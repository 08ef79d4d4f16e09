/* Protocol Buffers' wire format, as far as pprof uses it. */
#ifndef HOTLOOP_SRC_READ_PPROF_WIRE_H
#define HOTLOOP_SRC_READ_PPROF_WIRE_H

#include "hotloop/base/str.h"

struct hl_wire_field {
    uint64_t number;
    bool has_bytes; /* a text, a message or packed integers; otherwise it has a value */
    uint64_t value;
    struct hl_str bytes;
};

/* Takes one off `rest`. At the end, or if it is malformed or cut, `rest` stays as is. */
bool hl_wire_take_field(struct hl_str *rest, struct hl_wire_field *field);

/* Sets values[N] to the message's integer field N, or to 0. Returns false if it is malformed. */
bool hl_wire_read_integers(struct hl_str message, uint64_t *values, size_t count);

typedef HL_VEC(uint64_t) hl_wire_list;

/* Appends the values of a repeated field, packed or not. Returns false if it is malformed. */
bool hl_wire_append(hl_wire_list *list, const struct hl_wire_field *field);

#endif
