#include "tui/terminfo.h"

#include "hotloop/base/str.h"

#include <libgen.h>
#include <term.h>
#include <unistd.h>

static const char fallback_name[] = "hotloop";

/* ECMA-48 with eight colours, and the private modes that all emulators took from DEC and xterm.
 * The keys are those that input.c knows by itself. */
static const struct {
    const char *name, *value;
} fallback_strings[] = {
    { "cr", "\r" },
    { "ind", "\n" },
    { "ri", "\033M" },
    { "clear", "\033[H\033[2J" },
    { "el", "\033[K" },
    { "ed", "\033[J" },
    { "cup", "\033[%i%p1%d;%p2%dH" },
    { "cuf", "\033[%p1%dC" },
    { "csr", "\033[%i%p1%d;%p2%dr" },
    { "civis", "\033[?25l" },
    { "cnorm", "\033[?25h" },
    { "smcup", "\033[?1049h" },
    { "rmcup", "\033[?1049l" },
    { "smam", "\033[?7h" },
    { "rmam", "\033[?7l" },
    { "sgr0", "\033[m" },
    { "bold", "\033[1m" },
    { "dim", "\033[2m" },
    { "smul", "\033[4m" },
    { "rev", "\033[7m" },
    { "setaf", "\033[3%p1%dm" },
    { "setab", "\033[4%p1%dm" },
    { "op", "\033[39;49m" },
    { "u7", "\033[6n" },
    { "kmous", "\033[M" },
};

static int fallback_flag(const char *name)
{
    return strcmp(name, "am") == 0 || strcmp(name, "xenl") == 0 || strcmp(name, "msgr") == 0;
}

static int fallback_number(const char *name)
{
    return strcmp(name, "colors") == 0 ? 8 : strcmp(name, "pairs") == 0 ? 64 : -1;
}

/* Adds the capability to the table of strings, and returns its offset there; -1 if it is absent. */
static int add_fallback_string(struct hl_buf *table, const char *name)
{
    int offset = (int)table->length;
    for (size_t i = 0; i < HL_COUNT_OF(fallback_strings); i++) {
        const char *value = fallback_strings[i].value;
        if (strcmp(name, fallback_strings[i].name) == 0) {
            hl_buf_add(table, (struct hl_str){ value, strlen(value) + 1 });
            return offset;
        }
    }
    return -1;
}

static void put_bytes(struct hl_buf *hex, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hl_buf_printf(hex, "%02X", (unsigned char)bytes[i]);
}

static void put_short(struct hl_buf *hex, int value)
{
    put_bytes(hex, (char[]){ (char)value, (char)((unsigned)value >> 8) }, 2);
}

/* The compiled form of term(5), in the "hex:" spelling that ncurses takes in $TERMINFO. */
static void compile_fallback(struct hl_buf *hex)
{
    /* How many of ncurses's lists of names it takes to reach the last that we set. The names and
     * flags come to an even size, so the numbers after them need no padding. */
    enum { MAGIC = 0432, FLAGS = 16, NUMBERS = 15, STRINGS = 361 };
    _Static_assert((sizeof fallback_name + FLAGS) % 2 == 0, "the numbers are aligned");

    struct hl_buf table = { 0 };
    int offsets[STRINGS];
    for (size_t i = 0; i < STRINGS; i++)
        offsets[i] = add_fallback_string(&table, strnames[i]);

    const int header[] = {
        MAGIC, sizeof fallback_name, FLAGS, NUMBERS, STRINGS, (int)table.length
    };
    hl_buf_puts(hex, "hex:");
    for (size_t i = 0; i < HL_COUNT_OF(header); i++)
        put_short(hex, header[i]);
    put_bytes(hex, fallback_name, sizeof fallback_name);
    for (size_t i = 0; i < FLAGS; i++)
        put_bytes(hex, &(char){ (char)fallback_flag(boolnames[i]) }, 1);
    for (size_t i = 0; i < NUMBERS; i++)
        put_short(hex, fallback_number(numnames[i]));
    for (size_t i = 0; i < STRINGS; i++)
        put_short(hex, offsets[i]);
    put_bytes(hex, table.at, table.length);
    hl_buf_free(&table);
}

static SCREEN *start_with_fallback(FILE *keyboard)
{
    const char *users = getenv("TERMINFO");
    struct hl_buf saved = { 0 }, entry = { 0 };
    if (users)
        hl_buf_puts(&saved, users);
    compile_fallback(&entry);

    setenv("TERMINFO", entry.at, true);
    SCREEN *screen = newterm(fallback_name, stdout, keyboard);
    if (saved.length)
        setenv("TERMINFO", saved.at, true);
    else
        unsetenv("TERMINFO");
    hl_buf_free(&saved);
    hl_buf_free(&entry);
    return screen;
}

/* An ncurses from conda-forge cannot read the system's database, and its own goes with the
 * checkout. So `make install` puts a copy beside the libraries. */
static void add_installed_database(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return;
    const char *users = getenv("TERMINFO_DIRS");
    struct hl_buf list = { 0 };
    hl_buf_printf(&list, "%s:%s/../lib/hotloop/terminfo", users ? users : "", dirname(program));
    setenv("TERMINFO_DIRS", list.at, true);
    hl_buf_free(&list);
    free(program);
}

SCREEN *hl_terminfo_start(FILE *keyboard)
{
    static bool started;
    if (!started)
        add_installed_database();
    started = true;
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return start_with_fallback(keyboard);
    del_curterm(cur_term);
    return newterm(NULL, stdout, keyboard);
}

const char *hl_terminfo_string(const char *name)
{
    const char *value = tigetstr(name);
    return (intptr_t)value == -1 ? NULL : value;
}
