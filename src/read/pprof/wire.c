#include "read/pprof/wire.h"

enum wire_type { VARINT = 0, FIXED_64 = 1, LENGTH = 2, FIXED_32 = 5 };

static bool take_integer(struct hl_str *rest, uint64_t *value)
{
    enum { LONGEST = 10 };
    *value = 0;
    for (size_t i = 0; i < HL_MIN(rest->length, LONGEST); i++) {
        *value |= (uint64_t)(rest->at[i] & 0x7f) << (7 * i);
        if (!(rest->at[i] & 0x80)) {
            *rest = hl_str_from(*rest, i + 1);
            return true;
        }
    }
    return false;
}

bool hl_wire_take_field(struct hl_str *rest, struct hl_wire_field *field)
{
    struct hl_str after = *rest;
    uint64_t tag, length = 0;
    if (!take_integer(&after, &tag))
        return false;
    *field = (struct hl_wire_field){ .number = tag >> 3, .has_bytes = (tag & 7) == LENGTH };
    switch (tag & 7) {
    case VARINT:
    case LENGTH:
        if (!take_integer(&after, field->has_bytes ? &length : &field->value))
            return false;
        break;
    case FIXED_64: /* No field that is read has a fixed size. */
    case FIXED_32:
        length = (tag & 7) == FIXED_64 ? 8 : 4;
        break;
    default:
        return false;
    }
    if (!field->number || length > after.length)
        return false;
    field->bytes = hl_str_slice(after, 0, length);
    *rest = hl_str_from(after, length);
    return true;
}

bool hl_wire_read_integers(struct hl_str message, uint64_t *values, size_t count)
{
    memset(values, 0, count * sizeof *values);
    for (struct hl_wire_field field; hl_wire_take_field(&message, &field);) {
        if (field.number < count)
            values[field.number] = field.value;
    }
    return !message.length;
}

bool hl_wire_append(hl_wire_list *list, const struct hl_wire_field *field)
{
    if (!field->has_bytes) {
        HL_PUSH(list, field->value);
        return true;
    }
    struct hl_str packed = field->bytes;
    for (uint64_t value; take_integer(&packed, &value);)
        HL_PUSH(list, value);
    return !packed.length;
}
