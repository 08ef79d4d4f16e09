#include "pack/row_reader.h"

#include <stdio.h>

/* One table, while it is being read. */
struct cursor {
    struct hl_pack *pack;
    enum pack_table_id table;
    sqlite3_stmt *select;
    uint32_t rows;          /* read before this one */
    struct pack_part *part; /* that the row belongs to, or NULL */
    const char *column;     /* the one at fault, or NULL */
};

bool hl_pack_fail(const struct hl_pack *pack, struct hl_error *err, const char *format, ...)
{
    char cause[sizeof err->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return hl_fail(err, "%s: damaged pack: %s", pack->name, cause);
}

/* Each of these returns what is wrong, or NULL. */

static const char *read_null(enum pack_type type, void *field)
{
    if (type == PACK_TEXT || type == PACK_NAME || type == PACK_NONZERO)
        *(uint32_t *)field = 0;
    else if (type == PACK_ANY_ROW || type == PACK_NUMBER)
        *(uint32_t *)field = HL_NONE;
    else if (type == PACK_ANY_REAL)
        *(double *)field = HL_UNKNOWN;
    else
        return "it is empty";
    return NULL;
}

static const char *read_bytes(struct hl_pack *pack, enum pack_type type, sqlite3_value *value,
                              void *field)
{
    struct hl_str bytes = { .at = sqlite3_value_blob(value) };
    bytes.length = (size_t)sqlite3_value_bytes(value);
    if (bytes.length > pack->bytes_left)
        return "there is more text than the file can hold";
    pack->bytes_left -= bytes.length;
    if (type == PACK_TEXT)
        *(hl_name *)field = hl_intern(pack->builder->names, bytes);
    else if (type == PACK_WORD || type == PACK_BYTES)
        *(struct hl_str *)field = bytes;
    else
        return "expected a number";
    return NULL;
}

/* Within the limit, no sum or square of figures overflows. */
static const char *read_real(enum pack_type type, double value, void *field)
{
    const double largest = 1e100;
    if (type != PACK_REAL && type != PACK_ANY_REAL)
        return "expected no fraction";
    *(double *)field = value;
    return fabs(value) <= largest ? NULL : "it is out of range";
}

static const char *read_integer(const struct cursor *cursor, const struct pack_column *column,
                                int64_t value, void *field)
{
    uint64_t index = (uint64_t)value - 1;
    switch (column->type) {
    case PACK_ROW:
    case PACK_ANY_ROW:
        index -= cursor->part->earlier[column->target];
        *(uint32_t *)field = (uint32_t)index;
        return index < cursor->part->count[column->target]
                   ? NULL
                   : "it refers to no earlier row of this profile";
    case PACK_NAME:
        if (index >= cursor->pack->names.count)
            return "there is no such name";
        *(hl_name *)field = cursor->pack->names.at[index];
        return NULL;
    case PACK_NUMBER:
    case PACK_NONZERO:
    case PACK_INTEGER:
        *(uint32_t *)field = (uint32_t)value;
        return (uint64_t)value <= UINT32_MAX ? NULL : "it is out of range";
    case PACK_WIDE:
        *(int64_t *)field = value;
        return NULL;
    case PACK_FLAG:
        *(uint8_t *)field |= value ? column->mask : 0;
        return NULL;
    case PACK_REAL:
    case PACK_ANY_REAL:
        return read_real(column->type, (double)value, field);
    default:
        return "expected text";
    }
}

static const char *read_value(const struct cursor *cursor, const struct pack_column *column,
                              sqlite3_value *value, void *field)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return read_integer(cursor, column, sqlite3_value_int64(value), field);
    case SQLITE_FLOAT:
        return read_real(column->type, sqlite3_value_double(value), field);
    case SQLITE_NULL:
        return read_null(column->type, field);
    default:
        return read_bytes(cursor->pack, column->type, value, field);
    }
}

static bool enter_part(struct cursor *cursor, int64_t profile)
{
    if ((uint64_t)profile - 1 >= cursor->pack->parts.count)
        return false;
    struct pack_part *part = &cursor->pack->parts.at[profile - 1];
    if (part != cursor->part && part->count[cursor->table])
        return false;
    if (part != cursor->part)
        part->earlier[cursor->table] = cursor->rows;
    cursor->part = part;
    return true;
}

static const char *read_row(struct cursor *cursor, union pack_row *row)
{
    const struct pack_table *info = hl_pack_table(cursor->table);
    int at = 0;
    if (!cursor->pack->rows_left--)
        return "there are more rows than the file can hold";
    if (info->has_id && sqlite3_column_int64(cursor->select, at++) != cursor->rows + 1)
        return "its id is out of sequence";
    if (hl_pack_is_by_profile(cursor->table) &&
        !enter_part(cursor, sqlite3_column_int64(cursor->select, at++)))
        return "it is not among the rows of a profile";
    memset(row, 0, sizeof *row);
    for (size_t i = 0; i < info->column_count; i++) {
        const struct pack_column *column = &info->columns[i];
        const char *problem = read_value(cursor, column, sqlite3_column_value(cursor->select, at++),
                                         (char *)row + column->offset);
        if (problem) {
            cursor->column = column->name;
            return problem;
        }
    }
    return NULL;
}

static const char *read_rows(struct cursor *cursor, pack_taker *take)
{
    int status;
    while ((status = sqlite3_step(cursor->select)) == SQLITE_ROW) {
        union pack_row row;
        const char *problem = read_row(cursor, &row);
        if (!problem)
            problem = take(cursor->pack, cursor->part ? cursor->part->profile : NULL, &row);
        if (problem)
            return problem;
        cursor->rows++;
        if (cursor->part)
            cursor->part->count[cursor->table]++;
    }
    return status == SQLITE_DONE ? NULL : sqlite3_errstr(status);
}

bool hl_pack_read_table(struct hl_pack *pack, enum pack_table_id table, pack_taker *take,
                        struct hl_error *err)
{
    const char *name = hl_pack_table(table)->name;
    struct cursor cursor = { .pack = pack, .table = table };
    char sql[64];
    snprintf(sql, sizeof sql, "SELECT * FROM %s NOT INDEXED", name);
    int status = sqlite3_prepare_v2(pack->database, sql, -1, &cursor.select, NULL);
    const char *problem = status == SQLITE_OK ? read_rows(&cursor, take) : sqlite3_errstr(status);
    sqlite3_finalize(cursor.select);
    return !problem ||
           hl_pack_fail(pack, err, "table %s, row %u%s%s: %s", name, cursor.rows + 1,
                        cursor.column ? ", " : "", cursor.column ? cursor.column : "", problem);
}
