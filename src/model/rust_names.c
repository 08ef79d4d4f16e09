/* Rust's symbols, after "Symbol Mangling" in the rustc book. libiberty could read them, but
 * conda-forge does not have it. */
#include "model/demanglers.h"

#include "hotloop/base/names.h"
#include "hotloop/base/number.h"

#include <inttypes.h>

/* Back references can double a name with every few bytes. */
enum { DEEPEST = 200, MOST_STEPS = 1 << 16 };

/* After a failure the parser is at the end, so every loop stops. */
struct parser {
    struct hl_str text; /* what follows "_R" */
    size_t at;
    struct hl_buf *out;
    unsigned depth, steps;
    uint64_t lifetimes; /* those bound by the `for<>` around this place */
    bool muted, failed;
};

static void fail(struct parser *p)
{
    p->failed = true;
    p->at = p->text.length;
}

static char next(struct parser *p)
{
    if (p->at < p->text.length)
        return p->text.at[p->at++];
    fail(p);
    return '\0';
}

static bool eat(struct parser *p, char tag)
{
    bool found = p->at < p->text.length && p->text.at[p->at] == tag;
    p->at += found;
    return found;
}

HL_PRINTF(2, 3) static void say(struct parser *p, const char *format, ...)
{
    if (!p->muted && !p->failed)
        HL_BUF_ADD_FORMATTED(p->out, format);
    if (p->out->length > HL_LONGEST_NAME)
        fail(p);
}

static uint64_t base_62(struct parser *p)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    uint64_t value = 0;
    if (eat(p, '_'))
        return 0;
    while (!p->failed && !eat(p, '_')) {
        size_t digit = hl_str_find_byte(hl_str_of(digits), next(p));
        if (digit == HL_NOT_FOUND)
            fail(p);
        value = value * 62 + digit;
    }
    return value + 1;
}

/* 0 without the tag. */
static uint64_t tagged_number(struct parser *p, char tag)
{
    return eat(p, tag) ? base_62(p) + 1 : 0;
}

/* A length, and that many bytes. Only v0 may have an underscore between them. */
static struct hl_str counted_bytes(struct parser *p, bool is_v0)
{
    size_t length = 0, start = p->at;
    if (!eat(p, '0')) {
        while (p->at < p->text.length && hl_is_digit(p->text.at[p->at]) && length < p->text.length)
            length = length * 10 + (size_t)(next(p) - '0');
    }
    bool has_length = p->at > start;
    if (is_v0)
        eat(p, '_');
    if (!has_length || length > p->text.length - p->at) {
        fail(p);
        return HL_STR("");
    }
    p->at += length;
    return hl_str_slice(p->text, p->at - length, p->at);
}

/* Says nothing, not even `before`, if the identifier is empty. */
static void identifier(struct parser *p, const char *before)
{
    bool is_encoded = eat(p, 'u');
    struct hl_str bytes = counted_bytes(p, true);
    if (bytes.length)
        say(p, is_encoded ? "%spunycode{%.*s}" : "%s%.*s", before, HL_STR_ARG(bytes));
}

typedef void rule(struct parser *p, char tag);

/* Applies a rule to what comes next or, if that is a back reference, to what it refers to. */
static void parse(struct parser *p, rule *apply)
{
    size_t start = p->at;
    char tag = next(p);
    if (++p->depth > DEEPEST || ++p->steps > MOST_STEPS || p->failed) {
        fail(p);
    } else if (tag != 'B') {
        apply(p, tag);
    } else {
        uint64_t target = base_62(p);
        size_t resume = p->at;
        if (target >= start)
            fail(p);
        if (!p->failed && !p->muted) {
            p->at = (size_t)target;
            parse(p, apply);
            p->at = p->failed ? p->text.length : resume;
        }
    }
    p->depth--;
}

/* Up to the "E" that ends it. Returns the number of items. */
static size_t list(struct parser *p, rule *apply, const char *separator)
{
    size_t count = 0;
    while (!p->failed && !eat(p, 'E')) {
        say(p, "%s", count++ ? separator : "");
        parse(p, apply);
    }
    return count;
}

static rule value_path, type_path, type, generic_argument;

static void skip_path(struct parser *p)
{
    bool was_muted = p->muted;
    p->muted = true;
    parse(p, type_path);
    p->muted = was_muted;
}

static void nested_path(struct parser *p, rule *outer)
{
    char space = next(p);
    parse(p, outer);
    uint64_t number = tagged_number(p, 's');
    if (space == hl_lower(space)) {
        identifier(p, "::");
        return;
    }
    const char letter[] = { space, '\0' };
    say(p, "::{%s", space == 'C' ? "closure" : space == 'S' ? "shim" : letter);
    identifier(p, ":");
    say(p, "#%" PRIu64 "}", number);
}

/* <Type> or <Type as Trait>. Where the impl stands is left out. */
static void impl_path(struct parser *p, char tag)
{
    if (tag != 'Y') {
        tagged_number(p, 's');
        skip_path(p);
    }
    say(p, "<");
    parse(p, type);
    if (tag != 'M') {
        say(p, " as ");
        parse(p, type_path);
    }
    say(p, ">");
}

static void path(struct parser *p, char tag, rule *self)
{
    if (tag == 'C') {
        tagged_number(p, 's');
        identifier(p, "");
    } else if (tag == 'N') {
        nested_path(p, self);
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        impl_path(p, tag);
    } else if (tag == 'I') {
        parse(p, self);
        say(p, self == value_path ? "::<" : "<");
        list(p, generic_argument, ", ");
        say(p, ">");
    } else {
        fail(p);
    }
}

static void value_path(struct parser *p, char tag)
{
    path(p, tag, value_path);
}

static void type_path(struct parser *p, char tag)
{
    path(p, tag, type_path);
}

/* Stable Rust has only integers, bool and char here. */
static void constant(struct parser *p, char tag)
{
    if (tag == 'p') {
        say(p, "_");
        return;
    }
    const char *sign = eat(p, 'n') ? "-" : "";
    struct hl_str digits, rest;
    uint64_t value;
    if (!hl_str_split(hl_str_from(p->text, p->at), '_', &digits, &rest) ||
        hl_str_find_byte(HL_STR("abchijlmnostxy"), tag) == HL_NOT_FOUND) {
        fail(p);
        return;
    }
    p->at += digits.length + 1;
    if (!hl_parse_hex(digits, &value))
        say(p, "%s0x%.*s", sign, HL_STR_ARG(digits));
    else if (tag == 'b')
        say(p, value ? "true" : "false");
    else if (tag == 'c' && value >= ' ' && value <= '~')
        say(p, "'%c'", (char)value);
    else
        say(p, tag == 'c' ? "%s'\\u{%" PRIx64 "}'" : "%s%" PRIu64, sign, value);
}

/* Index 1 is the one bound last, and 0 is one that was erased. */
static void lifetime(struct parser *p, uint64_t index)
{
    uint64_t number = p->lifetimes - index;
    if (index > p->lifetimes && !p->muted)
        fail(p);
    else if (!index)
        say(p, "'_");
    else if (number < 26)
        say(p, "'%c", (char)('a' + number));
    else
        say(p, "'_%" PRIu64, number);
}

static void binder(struct parser *p)
{
    uint64_t count = tagged_number(p, 'G');
    if (count > DEEPEST)
        fail(p);
    for (uint64_t i = 0; i < count && !p->failed; i++) {
        say(p, i ? ", " : "for<");
        p->lifetimes++;
        lifetime(p, 1);
    }
    say(p, "%s", count ? "> " : "");
}

static void generic_argument(struct parser *p, char tag)
{
    if (tag == 'L')
        lifetime(p, base_62(p));
    else if (tag == 'K')
        parse(p, constant);
    else
        type(p, tag);
}

static void function_type(struct parser *p)
{
    binder(p);
    say(p, "%s", eat(p, 'U') ? "unsafe " : "");
    if (eat(p, 'K')) {
        struct hl_str abi = eat(p, 'C') ? HL_STR("C") : counted_bytes(p, true);
        say(p, "extern \"");
        for (size_t i = 0; i < abi.length; i++)
            say(p, "%c", abi.at[i] == '_' ? '-' : abi.at[i]);
        say(p, "\" ");
    }
    say(p, "fn(");
    list(p, type, ", ");
    say(p, ")");
    if (!eat(p, 'u')) {
        say(p, " -> ");
        parse(p, type);
    }
}

/* Each trait's associated types join its generic arguments: Fn<(u8,), Output = bool>. */
static void dyn_traits(struct parser *p)
{
    say(p, "dyn ");
    binder(p);
    for (size_t count = 0; !p->failed && !eat(p, 'E'); count++) {
        say(p, "%s", count ? " + " : "");
        parse(p, type_path);
        while (eat(p, 'p')) {
            bool has_arguments = !p->muted && hl_str_ends(hl_buf_str(p->out), ">");
            hl_buf_cut(p->out, p->out->length - has_arguments);
            identifier(p, has_arguments ? ", " : "<");
            say(p, " = ");
            parse(p, type);
            say(p, ">");
        }
    }
}

/* Says the lifetime that comes next between two texts, unless it is absent or erased. */
static void named_lifetime(struct parser *p, const char *before, const char *after)
{
    uint64_t index = eat(p, 'L') ? base_62(p) : 0;
    if (!index)
        return;
    say(p, "%s", before);
    lifetime(p, index);
    say(p, "%s", after);
}

static const char *basic_type(char tag)
{
    static const char *const names[26] = { "i8",   "bool",  "char",  "f64", "str", "f32", NULL,
                                           "u8",   "isize", "usize", NULL,  "i32", "u32", "i128",
                                           "u128", "_",     NULL,    NULL,  "i16", "u16", "()",
                                           "...",  NULL,    "i64",   "u64", "!" };
    return tag >= 'a' && tag <= 'z' ? names[tag - 'a'] : NULL;
}

static void type(struct parser *p, char tag)
{
    uint64_t outer_lifetimes = p->lifetimes;
    if (basic_type(tag)) {
        say(p, "%s", basic_type(tag));
    } else if (tag == 'A' || tag == 'S') {
        say(p, "[");
        parse(p, type);
        if (tag == 'A') {
            say(p, "; ");
            parse(p, constant);
        }
        say(p, "]");
    } else if (tag == 'T') {
        say(p, "(");
        say(p, list(p, type, ", ") == 1 ? ",)" : ")");
    } else if (tag == 'R' || tag == 'Q') {
        say(p, "&");
        named_lifetime(p, "", " ");
        say(p, "%s", tag == 'Q' ? "mut " : "");
        parse(p, type);
    } else if (tag == 'P' || tag == 'O') {
        say(p, tag == 'P' ? "*const " : "*mut ");
        parse(p, type);
    } else if (tag == 'F') {
        function_type(p);
    } else if (tag == 'D') {
        dyn_traits(p);
        p->lifetimes = outer_lifetimes;
        named_lifetime(p, " + ", "");
    } else {
        type_path(p, tag);
    }
    p->lifetimes = outer_lifetimes;
}

/* What LLVM adds to make a local name unique changes with each build, so it goes like the hash. */
static bool add_suffix(struct hl_buf *out, struct hl_str suffix)
{
    if (!hl_str_starts(suffix, ".llvm."))
        hl_buf_add(out, suffix);
    return !suffix.length || suffix.at[0] == '.' || suffix.at[0] == '@';
}

static bool read_v0(struct hl_buf *out, struct hl_str text)
{
    struct parser p = { .text = text, .out = out };
    parse(&p, value_path);
    if (p.at < text.length && hl_is_letter(text.at[p.at]))
        skip_path(&p); /* the crate that instantiated it */
    return !p.failed && out->length && add_suffix(out, hl_str_from(text, p.at));
}

static bool is_hash(struct hl_str word)
{
    uint64_t ignored;
    return word.length == 17 && hl_str_eat(&word, "h") && hl_parse_hex(word, &ignored);
}

/* The character that "$LT$" or "$u20$" at the start of `rest` stands for, taken off; else NUL. */
static char take_escape(struct hl_str *rest)
{
    static const char *const escapes[] = { "@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C" };
    struct hl_str code, after;
    uint64_t value = 0;
    if (rest->at[0] != '$' || !hl_str_split(hl_str_from(*rest, 1), '$', &code, &after))
        return '\0';
    for (size_t i = 0; i < HL_COUNT_OF(escapes); i++)
        value = hl_str_is(code, escapes[i] + 1) ? (uint64_t)escapes[i][0] : value;
    if (!value && !(hl_str_eat(&code, "u") && hl_parse_hex(code, &value)))
        return '\0';
    if (value < ' ' || value > '~')
        return '\0';
    *rest = after;
    return (char)value;
}

static void add_unescaped(struct hl_buf *out, struct hl_str rest)
{
    while (rest.length) {
        bool starts_word = !out->length || out->at[out->length - 1] == ':';
        if (starts_word && hl_str_starts(rest, "_$"))
            rest = hl_str_from(rest, 1);
        char escaped = take_escape(&rest);
        if (escaped) {
            hl_buf_add(out, (struct hl_str){ &escaped, 1 });
        } else if (hl_str_eat(&rest, "..")) {
            hl_buf_puts(out, "::");
        } else {
            hl_buf_add(out, hl_str_slice(rest, 0, 1));
            rest = hl_str_from(rest, 1);
        }
    }
}

/* It looks like a nested C++ name, whose last part is a hash. */
static bool read_legacy(struct hl_buf *out, struct hl_str text)
{
    struct parser p = { .text = text, .out = out };
    while (!p.failed) {
        struct hl_str word = counted_bytes(&p, false);
        if (eat(&p, 'E'))
            return is_hash(word) && out->length && add_suffix(out, hl_str_from(text, p.at));
        hl_buf_puts(out, out->length ? "::" : "");
        add_unescaped(out, word);
    }
    return false;
}

bool hl_demangle_rust(struct hl_buf *out, struct hl_str symbol)
{
    if (hl_str_eat(&symbol, "_R"))
        return read_v0(out, symbol);
    if (hl_str_eat(&symbol, "_ZN"))
        return hl_str_has(symbol, "17h") && read_legacy(out, symbol);
    if (symbol.length <= HL_RUST_HASH_LENGTH)
        return false;
    struct hl_str hash = hl_str_from(symbol, symbol.length - HL_RUST_HASH_LENGTH);
    if (!hl_str_eat(&hash, "::") || !is_hash(hash))
        return false;
    add_unescaped(out, hl_str_slice(symbol, 0, symbol.length - HL_RUST_HASH_LENGTH));
    return true;
}
