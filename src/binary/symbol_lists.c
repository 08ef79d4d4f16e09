#include "binary/symbol_lists.h"

#include "hotloop/base/number.h"
#include "hotloop/base/table.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static FILE *open_list(const char *path)
{
    int descriptor = hl_open_regular(path, NULL);
    return descriptor < 0 ? NULL : fdopen(descriptor, "r");
}

/* Returns false at the end, and at a line that is longer than a name may be. */
static bool next_line(struct hl_list_text *text, struct hl_str *line)
{
    enum { BLOCK = 64 << 10 };
    size_t end;
    while ((end = hl_str_find_byte(text->rest, '\n')) == HL_NOT_FOUND && !feof(text->file)) {
        size_t kept = text->rest.length;
        if (kept >= HL_LONGEST_NAME || ferror(text->file))
            return false;
        if (kept)
            memmove(text->room.at, text->rest.at, kept);
        HL_RESERVE(&text->room, kept + BLOCK);
        size_t got =
            fread(text->room.at + kept, 1, HL_MIN(BLOCK, HL_LONGEST_NAME - kept), text->file);
        text->rest = (struct hl_str){ text->room.at, kept + got };
    }
    *line = hl_str_slice(text->rest, 0, end);
    text->rest = hl_str_from(text->rest, line->length + 1);
    return line->length || end != HL_NOT_FOUND;
}

static void close_text(struct hl_list_text *text)
{
    if (text->file)
        fclose(text->file);
    HL_VEC_FREE(&text->room);
    *text = (struct hl_list_text){ 0 };
}

static bool take_hex(struct hl_str *rest, uint64_t *value)
{
    struct hl_str word;
    return hl_str_next_word(rest, &word) && hl_parse_hex(word, value);
}

/* Anyone can write to the temporary directory, and process ids come round again. */
static FILE *open_jit_map(const struct hl_search *search, struct hl_str path)
{
    struct hl_buf where = { 0 };
    FILE *list = NULL;
    if (search->symfs[0]) {
        hl_buf_printf(&where, "%s/%.*s", search->symfs, HL_STR_ARG(path));
        list = open_list(where.at);
    }
    struct stat status;
    hl_buf_cut(&where, 0);
    hl_buf_add(&where, path);
    if (!list && search->same_host && stat(where.at, &status) == 0 &&
        (status.st_uid == geteuid() || status.st_uid == 0 || geteuid() == 0))
        list = open_list(where.at);
    hl_buf_free(&where);
    return list;
}

bool hl_read_jit_map(struct hl_symbols *symbols, const struct hl_search *search, struct hl_str path,
                     enum hl_shortfall *cause)
{
    FILE *list = open_jit_map(search, path);
    *cause = list ? HL_JIT_MAP_DAMAGED : HL_JIT_MAP_MISSING;
    if (!list)
        return false;
    struct hl_list_text text = { .file = list };
    struct hl_map starts = { 0 };
    for (struct hl_str rest; next_line(&text, &rest);) {
        uint64_t start, size;
        if (!take_hex(&rest, &start) || !take_hex(&rest, &size) || start + size <= start)
            continue;
        rest = hl_str_trim(rest);
        uint32_t *index = hl_map_slot(&starts, start);
        if (*index == HL_NONE) {
            *index = (uint32_t)symbols->all.count;
            HL_PUSH(&symbols->all, (struct hl_symbol){ .start = start });
        }
        /* Code that is compiled again to the same place is listed again. */
        symbols->all.at[*index].end = start + size;
        symbols->all.at[*index].name =
            rest.length ? hl_arena_copy(&symbols->names, rest.at, rest.length) : NULL;
    }
    hl_map_free(&starts);
    bool is_whole = feof(list);
    close_text(&text);
    hl_symbols_settle(symbols);
    return is_whole;
}

static bool is_running(struct hl_str build_id)
{
    char notes[4096];
    FILE *file = open_list("/sys/kernel/notes");
    if (!file)
        return false;
    struct hl_buf running = { 0 };
    hl_notes_build_id(&running, (struct hl_str){ notes, fread(notes, 1, sizeof notes, file) }, 4);
    bool same = hl_same_build_id(hl_buf_str(&running), build_id);
    hl_buf_free(&running);
    fclose(file);
    return same;
}

static int64_t booted_at(void)
{
    struct timespec up = { 0 };
    clock_gettime(CLOCK_BOOTTIME, &up);
    return time(NULL) - up.tv_sec;
}

FILE *hl_kernel_open_copy(struct hl_kernel *kernel)
{
    struct hl_buf path = { 0 };
    hl_cache_path(&path, kernel->build_id, "kallsyms");
    FILE *list = kernel->anchor_was && kernel->build_id.length ? open_list(path.at) : NULL;
    kernel->same_build = kernel->is_copy = list != NULL;
    hl_buf_free(&path);
    return list;
}

FILE *hl_kernel_open_running(struct hl_kernel *kernel, const struct hl_search *search)
{
    bool has_id = kernel->build_id.length;
    bool same_boot = search->same_host && booted_at() <= search->recorded_at;
    if (!kernel->anchor_was ||
        !(has_id ? is_running(kernel->build_id) : search->same_release && same_boot))
        return NULL;
    FILE *list = open_list("/proc/kallsyms");
    if (list) {
        kernel->same_build = has_id;
        kernel->same_boot = same_boot;
        kernel->is_copy = false;
    }
    return list;
}

bool hl_kernel_list_suffices(const struct hl_kernel *kernel)
{
    const struct hl_kernel_list *list = kernel->list;
    uint64_t moved_by = list->anchor_is - kernel->anchor_was;
    uint64_t size = list->text_end - list->text_start;
    return list->anchor_is && list->text_start && list->text_end &&
           (!kernel->highest || (kernel->lowest + moved_by - list->text_start < size &&
                                 kernel->highest + moved_by - list->text_start < size));
}

/* Most addresses start as the one before them does. */
static bool take_address(struct hl_kernel_list *list, struct hl_str *line, uint64_t *address)
{
    enum { DIGITS = 16, SHARED = sizeof list->last_digits };
    struct hl_str digits;
    if (line->length > DIGITS && line->at[DIGITS] == ' ' &&
        memcmp(line->at, list->last_digits, SHARED) == 0 &&
        hl_parse_hex((struct hl_str){ line->at + SHARED, DIGITS - SHARED }, address)) {
        *address |= list->last_address >> 4 * (DIGITS - SHARED) << 4 * (DIGITS - SHARED);
        *line = hl_str_from(*line, DIGITS + 1);
        return true;
    }
    if (!hl_str_split(*line, ' ', &digits, line) || !hl_parse_hex(digits, address))
        return false;
    if (digits.length == DIGITS) {
        memcpy(list->last_digits, digits.at, SHARED);
        list->last_address = *address;
    }
    return true;
}

/* "ffffffff81000000 T _text", and for a module a tab and its name. The list has no sizes, so data
 * is kept too: it ends the code. */
static void add_kernel_symbol(struct hl_kernel_list *list, struct hl_str anchor, struct hl_str line)
{
    enum { LONGEST = 64 << 10 };
    struct hl_symbol symbol = { .unsized = true };
    if (!take_address(list, &line, &symbol.start) || !symbol.start || line.length < 3)
        return;
    char type = (char)hl_lower(line.at[0]);
    struct hl_str name = hl_str_trim(hl_str_from(line, 2));
    if (name.length && name.at[name.length - 1] == ']')
        hl_str_next_word(&(struct hl_str){ name.at, name.length }, &name);
    if (!name.length || name.at[0] == '$')
        return;
    bool ends_text = hl_str_equal(name, HL_STR("_etext"));
    if (hl_str_equal(name, HL_STR("_text")) ||
        (!list->text_start && hl_str_equal(name, HL_STR("_stext"))))
        list->text_start = symbol.start;
    if (ends_text)
        list->text_end = symbol.start;
    if (!list->anchor_is && hl_str_equal(name, anchor))
        list->anchor_is = symbol.start;
    symbol.end = symbol.start + LONGEST;
    if ((type == 't' || type == 'w') && !ends_text)
        symbol.name = hl_arena_copy(&list->symbols.names, name.at, name.length);
    /* Of several names for one address, perf shows the last. */
    if (symbol.name && list->symbols.all.count && HL_LAST(&list->symbols.all).start == symbol.start)
        list->symbols.all.count--;
    HL_PUSH(&list->symbols.all, symbol);
}

bool hl_kernel_list_read_more(struct hl_kernel_list *list, struct hl_str anchor)
{
    enum { LINES_AT_A_TIME = 20000, USUAL_LINES = 130000 };
    if (!list->text.file)
        return false;
    HL_RESERVE(&list->symbols.all, USUAL_LINES); /* Growing would copy. */
    int count = 0;
    for (struct hl_str line; count < LINES_AT_A_TIME && next_line(&list->text, &line); count++)
        add_kernel_symbol(list, anchor, line);
    /* To users without the right, every address reads as zero. */
    if (count == LINES_AT_A_TIME && list->symbols.all.count)
        return true;
    close_text(&list->text);
    hl_symbols_settle(&list->symbols);
    return false;
}

/* Each boot moves the kernel as a whole, but loads its modules anywhere. */
bool hl_kernel_is_known(const struct hl_kernel *kernel, bool loaded_module)
{
    uint64_t anchor_is = kernel->list->anchor_is;
    return anchor_is && ((kernel->same_boot && anchor_is == kernel->anchor_was) ||
                         (kernel->same_build && !loaded_module));
}

void hl_kernel_list_free(struct hl_kernel_list *list)
{
    close_text(&list->text);
    hl_symbols_free(&list->symbols);
    *list = (struct hl_kernel_list){ 0 };
}
