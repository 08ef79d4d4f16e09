#include "hotloop/model/symbol.h"

#include "model/demanglers.h"

#include <setjmp.h>
#include <stdatomic.h>

/* Of the Itanium C++ ABI; its header is for C++ only. The second hands its text over in pieces, so
 * that it can be stopped. Only GCC's static library has it. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);
__attribute__((weak)) int __gcclibcxx_demangle_callback(const char *mangled,
                                                        void (*take)(const char *text,
                                                                     size_t length, void *context),
                                                        void *context);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The demangler recurses, and its stack use grows with the name. */
enum { LONGEST_MANGLED = 16 << 10 };

struct demangling {
    struct hl_buf *out;
    jmp_buf too_long;
};

/* Back references can double a name with every few bytes. The demangler keeps all its state on the
 * stack, so jumping out of it loses nothing. */
static void take_piece(const char *text, size_t length, void *context)
{
    struct demangling *demangling = context;
    hl_buf_add(demangling->out, (struct hl_str){ text, length });
    if (demangling->out->length > HL_LONGEST_NAME)
        longjmp(demangling->too_long, 1);
}

static bool demangle_in_pieces(struct hl_buf *out, const char *symbol)
{
    struct demangling demangling = { .out = out };
    if (setjmp(demangling.too_long))
        return false;
    return __gcclibcxx_demangle_callback(symbol, take_piece, &demangling) == 0;
}

static bool demangle_whole(struct hl_buf *out, const char *symbol)
{
    int status;
    char *text = __cxa_demangle(symbol, NULL, NULL, &status);
    hl_buf_puts(out, text);
    free(text);
    return status == 0 && out->length <= HL_LONGEST_NAME;
}

static bool demangle(struct hl_buf *out, struct hl_str symbol)
{
    char terminated[LONGEST_MANGLED + 1];
    memcpy(terminated, symbol.at, symbol.length);
    terminated[symbol.length] = '\0';
    hl_buf_cut(out, 0);
    return __gcclibcxx_demangle_callback ? demangle_in_pieces(out, terminated)
                                         : demangle_whole(out, terminated);
}

static bool read_cxx(struct hl_buf *out, struct hl_str symbol)
{
    /* The demangler knows neither "@plt" nor every compiler's suffixes. */
    size_t end = hl_str_find_byte(symbol, '@');
    if (!demangle(out, hl_str_slice(symbol, 0, end))) {
        end = hl_str_find_byte(symbol, '.');
        if (end == HL_NOT_FOUND || !demangle(out, hl_str_slice(symbol, 0, end)))
            return false;
        hl_buf_printf(out, " [clone %.*s]", HL_STR_ARG(hl_str_from(symbol, end)));
        return true;
    }
    hl_buf_add(out, hl_str_from(symbol, end));
    return true;
}

static size_t digits_at_end(struct hl_str text)
{
    size_t count = 0;
    while (count < text.length && hl_is_digit(text.at[text.length - 1 - count]))
        count++;
    return count;
}

/* Takes a mark and the number after it off the end. */
static inline bool eat_numbered(struct hl_str *text, const char *mark)
{
    size_t digits = digits_at_end(*text);
    text->length -= digits;
    return digits && hl_str_eat_end(text, mark);
}

/* NVHPC writes __nv_HOST_F1L12_3, by file, line and count. Returns HOST, or "". */
static struct hl_str host_in_nvhpc_region(struct hl_str symbol)
{
    bool is_region = hl_str_eat(&symbol, "__nv_") && eat_numbered(&symbol, "_") &&
                     eat_numbered(&symbol, "L") && eat_numbered(&symbol, "_F");
    return is_region ? symbol : HL_STR("");
}

bool hl_respell_region(struct hl_buf *out, struct hl_str symbol)
{
    struct hl_str host = host_in_nvhpc_region(symbol);
    if (host.length) {
        hl_buf_printf(out, "%.*s.__nv.%.*s", HL_STR_ARG(host),
                      HL_STR_ARG(hl_str_from(symbol, strlen("__nv__") + host.length)));
        return true;
    }
    host = symbol;
    if (!eat_numbered(&host, "_cray$mt$p"))
        return false;
    hl_buf_printf(out, "%.*s.cray$mt.%.*s", HL_STR_ARG(host),
                  HL_STR_ARG(hl_str_from(symbol, host.length + strlen("_cray$mt$"))));
    return true;
}

static bool read_any(struct hl_buf *out, struct hl_str symbol)
{
    if (symbol.length > LONGEST_MANGLED)
        return false;
    if (hl_demangle_rust(out, symbol))
        return true;
    hl_buf_cut(out, 0);
    return hl_str_starts(symbol, "_Z") ? read_cxx(out, symbol) : hl_demangle_fortran(out, symbol);
}

/* Every scheme leaves one of these marks, and a search asks about a million names without any. */
static bool may_be_mangled(struct hl_str name)
{
    return name.at[0] == '_' || hl_str_ends(name, "_") || strpbrk(name.at, "$.@") ||
           (name.length > HL_RUST_HASH_LENGTH && name.at[name.length - HL_RUST_HASH_LENGTH] == ':');
}

static hl_name work_out_readable(struct hl_names *names, hl_name symbol)
{
    if (!may_be_mangled(hl_name_str(names, symbol)))
        return symbol;
    struct hl_buf respelled = { 0 }, readable = { 0 };
    if (hl_name_str(names, symbol).length < LONGEST_MANGLED &&
        hl_respell_region(&respelled, hl_name_str(names, symbol)))
        symbol = hl_intern(names, hl_buf_str(&respelled));
    if (read_any(&readable, hl_name_str(names, symbol)))
        symbol = hl_intern(names, hl_buf_str(&readable));
    hl_buf_free(&respelled);
    hl_buf_free(&readable);
    return symbol;
}

/* Two threads may both work it out, to the same result. */
static hl_name cached(struct hl_names *names, _Atomic hl_name *cache, hl_name symbol,
                      hl_name (*work)(struct hl_names *names, hl_name symbol))
{
    hl_name known = *cache;
    if (known == HL_NONE) {
        known = work(names, symbol);
        atomic_store_explicit(cache, known, memory_order_release);
    }
    return known;
}

hl_name hl_readable_name(struct hl_names *names, hl_name symbol)
{
    return symbol
               ? cached(names, &hl_name_entry(names, symbol)->readable, symbol, work_out_readable)
               : 0;
}

static hl_name work_out_scope(struct hl_names *names, hl_name symbol)
{
    struct hl_str readable = hl_name_str(names, hl_readable_name(names, symbol));
    return hl_str_has(readable, "::") ? hl_intern(names, hl_split_name(readable).scope) : 0;
}

hl_name hl_scope_name(struct hl_names *names, hl_name symbol)
{
    return symbol ? cached(names, &hl_name_entry(names, symbol)->scope, symbol, work_out_scope) : 0;
}

static struct hl_str take_suffix(struct hl_str *name)
{
    static const char *const added[] = { ".constprop", ".isra",     ".part",       ".cold",
                                         ".lto_priv",  ".llvm.",    "._omp_fn.",   ".omp_outlined",
                                         ".extracted", ".DIR.OMP.", ".localalias", "..omp_par",
                                         ".__nv.",     ".cray$mt." };
    struct hl_str whole = *name;
    size_t at = hl_str_find(whole, HL_STR(" [clone "));
    if (at != HL_NOT_FOUND && hl_str_ends(whole, "]")) {
        name->length = at;
        return hl_str_slice(whole, at + strlen(" [clone "), whole.length - 1);
    }
    at = hl_str_ends(whole, "@plt") ? whole.length - strlen("@plt") : HL_NOT_FOUND;
    bool has_dot = hl_str_find_byte(whole, '.') != HL_NOT_FOUND;
    for (size_t i = 0; has_dot && i < HL_COUNT_OF(added); i++) {
        size_t found = hl_str_find(whole, hl_str_of(added[i]));
        size_t next = found + strlen(added[i]);
        /* ".part" is also how Python's "numpy.partition" starts. */
        if (found < at &&
            (whole.at[next - 1] == '.' || next == whole.length || whole.at[next] == '.'))
            at = found;
    }
    if (at == HL_NOT_FOUND || at == 0)
        return HL_STR("");
    name->length = at;
    return hl_str_from(whole, at);
}

/* If an operator's name starts at `at`, its end; else `at`. Its signs are not brackets. */
static size_t past_operator(struct hl_str name, size_t at)
{
    struct hl_str rest = hl_str_from(name, at);
    if (!hl_str_eat(&rest, "operator") || (at && hl_is_word_character(name.at[at - 1])) ||
        (rest.length && hl_is_word_character(rest.at[0])))
        return at;
    if (!hl_str_eat(&rest, "()")) {
        bool in_words = hl_str_starts(rest, " ");
        while (hl_str_eat(&rest, "<"))
            continue;
        while (rest.length && rest.at[0] != '(' &&
               (in_words || (rest.at[0] != ' ' && rest.at[0] != '<')))
            rest = hl_str_from(rest, 1);
        if (hl_str_starts(rest, " <"))
            rest = hl_str_from(rest, 1);
    }
    return name.length - rest.length;
}

static bool closes(struct hl_str name, size_t at)
{
    char c = name.at[at];
    return c == ')' || c == ']' || c == '}' || (c == '>' && !(at && name.at[at - 1] == '-'));
}

/* In Rust's sum::<f64>, the colons only introduce the arguments. */
static bool ends_scope(struct hl_str name, size_t at)
{
    return at + 2 < name.length && name.at[at + 1] == ':' && name.at[at + 2] != '<';
}

/* A method of Rust's <Grid> or <Grid as Norm> belongs to Grid. */
static struct hl_str without_impl(struct hl_str scope)
{
    size_t end = HL_NOT_FOUND;
    int depth = 0;
    for (size_t i = 0; i < scope.length && scope.at[0] == '<'; i++) {
        depth += scope.at[i] == '<' ? 1 : -(scope.at[i] == '>' && closes(scope, i));
        if (!depth)
            return i + 1 == scope.length ? hl_str_slice(scope, 1, HL_MIN(end, i)) : scope;
        if (depth == 1 && hl_str_starts(hl_str_from(scope, i), " as "))
            end = i;
    }
    return scope;
}

struct hl_name_parts hl_split_name(struct hl_str readable)
{
    enum { ANYWHERE = 1, OUTSIDE = 2 }; /* of brackets, in which most of a long name lies */
    static const uint8_t is_mark[256] = {
        ['o'] = ANYWHERE, ['('] = ANYWHERE, [')'] = ANYWHERE, ['<'] = ANYWHERE,
        ['>'] = ANYWHERE, ['['] = ANYWHERE, [']'] = ANYWHERE, ['{'] = ANYWHERE,
        ['}'] = ANYWHERE, [':'] = OUTSIDE,  [' '] = OUTSIDE
    };
    struct hl_name_parts parts = { .suffix = take_suffix(&readable) };
    size_t start = 0, base = 0, arguments = readable.length;
    int depth = 0;
    for (size_t i = 0; i < readable.length; i++) {
        char c = readable.at[i];
        if (!(is_mark[(unsigned char)c] & (depth ? ANYWHERE : ~0)))
            continue;
        size_t past = c == 'o' ? past_operator(readable, i) : i;
        if (past > i) {
            i = past - 1;
        } else if (c == '(' || c == '<' || c == '[' || c == '{') {
            /* Go writes pkg.(*type).method, and C++ "(anonymous namespace)". */
            if (!depth++ && c == '(' && i > base && readable.at[i - 1] != '.')
                arguments = HL_MIN(arguments, i);
        } else if (closes(readable, i)) {
            depth -= depth > 0;
        } else if (!depth && c == ':' && ends_scope(readable, i)) {
            base = ++i + 1;
            arguments = readable.length; /* Those were of the function around a lambda. */
        } else if (!depth && c == ' ' && arguments == readable.length) {
            start = base = i + 1;
        }
    }
    /* Without arguments or scope it is not C++, and its spaces are just part of it. */
    if ((arguments == readable.length && base == start) || base == arguments)
        start = base = 0;
    parts.result = hl_str_slice(readable, 0, start ? start - 1 : 0);
    parts.scope = without_impl(hl_str_slice(readable, start, base > start ? base - 2 : start));
    parts.base = hl_str_slice(readable, base, arguments);
    parts.arguments = hl_str_from(readable, arguments);
    return parts;
}

bool hl_name_is_cut(struct hl_str name)
{
    for (size_t at; (at = hl_str_find(name, HL_STR("…"))) != HL_NOT_FOUND;
         name = hl_str_from(name, at + strlen("…"))) {
        if (!at || !strchr("<(", name.at[at - 1]))
            return true;
    }
    return false;
}

bool hl_is_parallel_body(struct hl_str name)
{
    static const char *const suffixes[] = { "._omp_fn.",  ".omp_outlined", "..omp_par",
                                            ".extracted", ".DIR.OMP.",     ".__nv." };
    bool has_dot = hl_str_find_byte(name, '.') != HL_NOT_FOUND;
    for (size_t i = 0; has_dot && i < HL_COUNT_OF(suffixes); i++) {
        if (hl_str_has(name, suffixes[i]))
            return true;
    }
    return host_in_nvhpc_region(name).length ||
           (hl_str_find_byte(name, '$') != HL_NOT_FOUND && hl_str_has(name, "cray$mt")) ||
           (hl_str_has(name, "__par") &&
            (hl_str_has(name, "__par_region") || hl_str_has(name, "__par_loop")));
}
