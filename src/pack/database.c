#include "pack/database.h"

#include "hotloop/base/number.h"

#include <endian.h>

/* Places in SQLite's header. */
enum {
    PAGE_SIZE_AT = 16,
    READ_VERSION_AT = 19,
    CHANGE_COUNTER_AT = 24,
    PAGE_COUNT_AT = 28,
    SCHEMA_COOKIE_AT = 40,
    USER_VERSION_AT = 60,
    APPLICATION_ID_AT = 68,
    VALID_FOR_CHANGE_AT = 92,
    HEADER_SIZE = 100
};
enum { WRITE_AHEAD_LOG = 2 };

enum { LONGEST_STATEMENT = 64 << 10, LARGEST_SPARE = 1 << 20 };

struct pack_database {
    sqlite3 *connection;
    struct hl_str bytes; /* that it reads */
    uint32_t version;
    uint64_t roots[PACK_TABLES];               /* the first page of each, from 1 */
    sqlite3_stmt *list, *selects[PACK_TABLES]; /* each is prepared when it is first needed */
    pack_row_taker *take;                      /* during a scan */
    void *context;

    /* One that is to serve again reads a copy, which the next pack overwrites. */
    struct hl_pack_spares *spares; /* else NULL */
    char *copy;
    size_t capacity;
    uint32_t changes;
    struct hl_buf schema; /* the rows of sqlite_master */
};

/* SQLite counts its memory under one lock, which threads would queue for. That can be turned off
 * only before its first use. */
__attribute__((constructor)) static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_initialize();
}

static uint32_t header_field(struct hl_str head, size_t at)
{
    uint32_t field;
    memcpy(&field, head.at + at, sizeof field);
    return be32toh(field);
}

bool hl_is_pack(struct hl_str head)
{
    return head.length >= HEADER_SIZE && hl_str_starts(head, "SQLite format 3") &&
           header_field(head, APPLICATION_ID_AT) == PACK_APPLICATION_ID;
}

static bool check_header(struct hl_str bytes, const char *name, struct hl_error *err)
{
    if (!hl_is_pack(bytes))
        return hl_fail(err, "%s: not a pack", name);
    uint32_t version = header_field(bytes, USER_VERSION_AT);
    if (version > PACK_VERSION)
        return hl_fail(err,
                       "%s: this pack has version %u, and this hotloop reads up to version %d; "
                       "open it with a newer hotloop",
                       name, version, PACK_VERSION);
    if (version == 0)
        return hl_fail(err, "%s: damaged pack: it has no version", name);
    return bytes.at[READ_VERSION_AT] != WRITE_AHEAD_LOG ||
           hl_fail(err,
                   "%s: this pack was given a write-ahead log; undo that with "
                   "`PRAGMA journal_mode = DELETE`",
                   name);
}

void hl_distrust_database(sqlite3 *database, int longest_statement, int longest_value)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, longest_statement);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, longest_value);
}

/* ---- Rows ---- */

/* An SQL aggregate function, whose arguments are a row. SQLite hands rows over this way much sooner
 * than by stepping through a result. */
static void take_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct pack_database *database = sqlite3_user_data(context);
    if (!database->take(database->context, values))
        sqlite3_result_error_code(context, SQLITE_CORRUPT);
}

static void end_rows(sqlite3_context *context)
{
    (void)context;
}

static int prepare_select(struct pack_database *database, enum pack_table_id table)
{
    const struct pack_table *info = hl_pack_table(table);
    struct hl_buf sql = { 0 };
    hl_buf_puts(&sql, info->has_id ? "SELECT take_row(id, " : "SELECT take_row(");
    hl_buf_puts(&sql, hl_pack_is_by_profile(table) ? "profile, " : "");
    for (size_t i = 0; i < info->column_count; i++) {
        if (PACK_IS_IN(&info->columns[i], database->version))
            hl_buf_printf(&sql, "%s, ", info->columns[i].name);
    }
    hl_buf_cut(&sql, sql.length - strlen(", "));
    hl_buf_printf(&sql, ") FROM %s NOT INDEXED", info->name);
    int status =
        sqlite3_prepare_v2(database->connection, sql.at, -1, &database->selects[table], NULL);
    hl_buf_free(&sql);
    return status;
}

static uint64_t page_size_of(struct hl_str bytes)
{
    uint64_t stated = header_field(bytes, PAGE_SIZE_AT) >> 16;
    return stated == 1 ? 1 << 16 : stated;
}

/* Half of a pack's tables have no rows, and a query takes longer to prepare than a small one to
 * read. Such a table is one leaf, without free blocks or cells. */
static bool is_empty(const struct pack_database *database, enum pack_table_id table)
{
    uint64_t start = (database->roots[table] - 1) * page_size_of(database->bytes);
    return hl_str_equal(hl_str_slice(hl_str_from(database->bytes, start), 0, 5),
                        HL_STR("\x0d\0\0\0\0"));
}

int hl_pack_database_scan(struct pack_database *database, enum pack_table_id table,
                          pack_row_taker *take, void *context)
{
    if (is_empty(database, table))
        return SQLITE_OK;
    int status = database->selects[table] ? SQLITE_OK : prepare_select(database, table);
    if (status != SQLITE_OK)
        return status;
    database->take = take;
    database->context = context;
    sqlite3_step(database->selects[table]);
    return sqlite3_reset(database->selects[table]);
}

uint32_t hl_pack_database_version(const struct pack_database *database)
{
    return database->version;
}

/* ---- The schema ---- */

/* SQLite parses the whole schema before the first query. This stops it on one that is too long. */
static int give_up(void *context)
{
    (void)context;
    return 1;
}

/* Appends the name, statement and first page of each table, view and index, with a NUL after each.
 * Returns SQLITE_DONE, or the failure. */
static int list_schema(struct pack_database *database, struct hl_buf *out)
{
    enum { MOST_STEPS = 10000, FIELDS = 3 };
    int status = SQLITE_OK;
    sqlite3_progress_handler(database->connection, MOST_STEPS, give_up, NULL);
    if (!database->list)
        status = sqlite3_prepare_v2(database->connection,
                                    "SELECT name, sql, rootpage FROM sqlite_master", -1,
                                    &database->list, NULL);
    while (database->list && (status = sqlite3_step(database->list)) == SQLITE_ROW) {
        for (int field = 0; field < FIELDS; field++) {
            hl_buf_add(out, hl_str_of((const char *)sqlite3_column_text(database->list, field)));
            hl_buf_add(out, HL_STR("\0"));
        }
    }
    sqlite3_reset(database->list);
    sqlite3_progress_handler(database->connection, 0, NULL, NULL);
    return status;
}

/* Those that are altered stay without. */
static void find_roots(struct pack_database *database)
{
    struct hl_str rest = hl_buf_str(&database->schema), name, sql, page;
    struct hl_buf definition = { 0 };
    while (hl_str_next_field(&rest, '\0', &name) && hl_str_next_field(&rest, '\0', &sql) &&
           hl_str_next_field(&rest, '\0', &page)) {
        enum pack_table_id table = 0;
        while (table < PACK_TABLES && strcmp(name.at, hl_pack_table(table)->name) != 0)
            table++;
        if (table == PACK_TABLES)
            continue;
        hl_buf_cut(&definition, 0);
        hl_pack_definition(&definition, table, database->version);
        if (!hl_str_equal(sql, hl_buf_str(&definition)) ||
            !hl_parse_uint(page, &database->roots[table]))
            database->roots[table] = 0;
    }
    hl_buf_free(&definition);
}

/* Users may add tables, views and indexes of their own. */
static bool check_tables(struct pack_database *database, const char *name, struct hl_error *err)
{
    int status = list_schema(database, &database->schema);
    if (status == SQLITE_INTERRUPT)
        return hl_fail(err, "%s: damaged pack: it has too many tables and views", name);
    if (status != SQLITE_DONE)
        return hl_fail(err, "%s: damaged pack: it is cut short or overwritten (%s)", name,
                       sqlite3_errstr(status));
    find_roots(database);
    for (enum pack_table_id table = 0; table < PACK_TABLES; table++) {
        if (PACK_IS_IN(hl_pack_table(table), database->version) && !database->roots[table])
            return hl_fail(err, "%s: damaged pack: table %s is missing or altered", name,
                           hl_pack_table(table)->name);
    }
    return true;
}

/* ---- Opening ---- */

static void free_database(struct pack_database *database)
{
    for (enum pack_table_id table = 0; table < PACK_TABLES; table++)
        sqlite3_finalize(database->selects[table]);
    sqlite3_finalize(database->list);
    sqlite3_close(database->connection);
    hl_buf_free(&database->schema);
    free(database->copy);
    free(database);
}

/* A copy has room to spare, so its header must tell where it ends. */
static bool suits_a_spare(struct hl_str bytes)
{
    return bytes.length <= LARGEST_SPARE &&
           page_size_of(bytes) * header_field(bytes, PAGE_COUNT_AT) == bytes.length;
}

/* A new change counter tells SQLite that the pages it holds are stale, as if another process had
 * written the file. It keeps the parsed schema for as long as the cookie stays. */
static void copy_in(struct pack_database *database, struct hl_str bytes)
{
    uint32_t counter = htobe32(++database->changes);
    memcpy(database->copy, bytes.at, bytes.length);
    memcpy(database->copy + CHANGE_COUNTER_AT, &counter, sizeof counter);
    memcpy(database->copy + VALID_FOR_CHANGE_AT, &counter, sizeof counter);
}

static bool has_like_header(const struct pack_database *database, struct hl_str bytes, size_t from,
                            size_t to)
{
    return memcmp(database->copy + from, bytes.at + from, to - from) == 0;
}

/* Whether the database now has these bytes, and the very schema that it was checked for. */
static bool refill(struct pack_database *database, struct hl_str bytes)
{
    if (bytes.length > database->capacity ||
        !has_like_header(database, bytes, 0, CHANGE_COUNTER_AT) ||
        !has_like_header(database, bytes, SCHEMA_COOKIE_AT, VALID_FOR_CHANGE_AT))
        return false;
    struct hl_buf schema = { 0 };
    copy_in(database, bytes);
    bool is_same = list_schema(database, &schema) == SQLITE_DONE &&
                   hl_str_equal(hl_buf_str(&schema), hl_buf_str(&database->schema));
    hl_buf_free(&schema);
    return is_same;
}

static struct pack_database *reuse_spare(struct hl_pack_spares *spares, struct hl_str bytes)
{
    pthread_mutex_lock(&spares->lock);
    struct pack_database *database = spares->all.count ? spares->all.at[--spares->all.count] : NULL;
    pthread_mutex_unlock(&spares->lock);
    if (!database || refill(database, bytes))
        return database;
    free_database(database);
    return NULL;
}

static int connect_to(struct pack_database *database, struct hl_str bytes)
{
    int status = sqlite3_open_v2(":memory:", &database->connection,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_create_function(database->connection, "take_row", -1,
                                         SQLITE_UTF8 | SQLITE_DIRECTONLY, database, NULL, take_row,
                                         end_rows);
    if (status != SQLITE_OK)
        return status;
    hl_distrust_database(database->connection, LONGEST_STATEMENT,
                         (int)HL_MIN(bytes.length, INT32_MAX));
    sqlite3_int64 size = (sqlite3_int64)bytes.length;
    return sqlite3_deserialize(database->connection, "main", (unsigned char *)bytes.at, size, size,
                               SQLITE_DESERIALIZE_READONLY);
}

struct pack_database *hl_pack_database_open(struct hl_str bytes, const char *name,
                                            struct hl_pack_spares *spares, struct hl_error *err)
{
    if (!check_header(bytes, name, err))
        return NULL;
    spares = suits_a_spare(bytes) ? spares : NULL;
    struct pack_database *database = spares ? reuse_spare(spares, bytes) : NULL;
    if (database)
        return database;
    database = HL_NEW(struct pack_database, 1);
    database->version = header_field(bytes, USER_VERSION_AT);
    database->spares = spares;
    if (spares) {
        database->capacity = 2 * bytes.length;
        database->copy = HL_NEW(char, database->capacity);
        copy_in(database, bytes);
        bytes = (struct hl_str){ database->copy, database->capacity };
    }
    database->bytes = bytes;
    int status = connect_to(database, bytes);
    if (status != SQLITE_OK)
        hl_fail(err, "%s: %s", name, sqlite3_errstr(status));
    else if (check_tables(database, name, err))
        return database;
    free_database(database);
    return NULL;
}

void hl_pack_database_close(struct pack_database *database)
{
    struct hl_pack_spares *spares = database->spares;
    if (!spares) {
        free_database(database);
        return;
    }
    pthread_mutex_lock(&spares->lock);
    HL_PUSH(&spares->all, database);
    pthread_mutex_unlock(&spares->lock);
}

void hl_pack_spares_free(struct hl_pack_spares *spares)
{
    for (size_t i = 0; i < spares->all.count; i++)
        free_database(spares->all.at[i]);
    HL_VEC_FREE(&spares->all);
}
