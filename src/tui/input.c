#include "tui/input.h"

#include "tui/throttle.h"

#include <errno.h>

/* A terminal sends a key's bytes together, and SSH keeps them so. */
enum { ESCAPE_DELAY_MS = 25 };

/* Beyond the codes that ncurses gives to a terminal's own extra keys. */
enum { ANSWER_CODE = KEY_MAX + 1000 };

/* The keys that ncurses has a code for. Emulators often send other bytes than their $TERM says, so
 * the usual ones are listed too, without their Esc. */
static const struct {
    int code;
    hl_key key;
    const char *usual[4];
} named_keys[] = {
    { KEY_UP, HL_KEY_UP, { "[A", "OA" } },
    { KEY_DOWN, HL_KEY_DOWN, { "[B", "OB" } },
    { KEY_RIGHT, HL_KEY_RIGHT, { "[C", "OC" } },
    { KEY_LEFT, HL_KEY_LEFT, { "[D", "OD" } },
    { KEY_PPAGE, HL_KEY_PAGE_UP, { "[5~" } },
    { KEY_NPAGE, HL_KEY_PAGE_DOWN, { "[6~" } },
    { KEY_HOME, HL_KEY_HOME, { "[H", "OH", "[1~", "[7~" } },
    { KEY_END, HL_KEY_END, { "[F", "OF", "[4~", "[8~" } },
    { KEY_BTAB, HL_KEY_SHIFT_TAB, { "[Z" } },
    { KEY_ENTER, HL_KEY_ENTER, { "OM" } },
    { KEY_BACKSPACE, HL_KEY_BACKSPACE, { NULL } },
    { KEY_SUSPEND, HL_CONTROL('Z'), { NULL } }, /* TERM=linux gives ^Z a name. */
    { KEY_F(1), HL_KEY_F1, { "OP", "[11~" } },
    { KEY_F(2), HL_KEY_F1 + 1, { "OQ", "[12~" } },
    { KEY_F(3), HL_KEY_F1 + 2, { "OR", "[13~" } },
    { KEY_F(4), HL_KEY_F1 + 3, { "OS", "[14~" } },
    { KEY_F(5), HL_KEY_F1 + 4, { "[15~" } },
    { KEY_F(6), HL_KEY_F1 + 5, { "[17~" } },
    { KEY_F(7), HL_KEY_F1 + 6, { "[18~" } },
    { KEY_F(8), HL_KEY_F1 + 7, { "[19~" } },
    { KEY_F(9), HL_KEY_F1 + 8, { "[20~" } },
    { KEY_F(10), HL_KEY_F1 + 9, { "[21~" } },
    { KEY_F(11), HL_KEY_F1 + 10, { "[23~" } },
    { KEY_F(12), HL_KEY_F12, { "[24~" } },
};

static void define_usual_keys(void)
{
    for (size_t i = 0; i < HL_COUNT_OF(named_keys); i++) {
        for (size_t j = 0; j < HL_COUNT_OF(named_keys[i].usual) && named_keys[i].usual[j]; j++) {
            char bytes[8];
            snprintf(bytes, sizeof bytes, "\033%s", named_keys[i].usual[j]);
            define_key(bytes, named_keys[i].code);
        }
    }
}

WINDOW *hl_input_start(bool mouse)
{
    /* Reading from a pad, unlike any other window, never draws. */
    WINDOW *window = newpad(1, 1);
    if (!window)
        hl_fatal("out of memory");
    keypad(window, true);
    nodelay(window, true);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    define_usual_keys();
    define_key(HL_STATUS_ANSWER, ANSWER_CODE);
    if (mouse) {
        mouseinterval(0);
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    }
    return window;
}

static struct hl_input key_input(hl_key key)
{
    return (struct hl_input){ HL_INPUT_KEY, .key = key };
}

/* A press and its release can come as one key, with the release first. */
static struct hl_input mouse_input(void)
{
    for (MEVENT event; getmouse(&event) == OK;) {
        if (event.bstate & BUTTON1_PRESSED)
            return (struct hl_input){ HL_INPUT_CLICK, .line = event.y };
        if (event.bstate & BUTTON4_PRESSED)
            return (struct hl_input){ .kind = HL_INPUT_WHEEL_UP };
        if (event.bstate & BUTTON5_PRESSED)
            return (struct hl_input){ .kind = HL_INPUT_WHEEL_DOWN };
    }
    return (struct hl_input){ .kind = HL_INPUT_OTHER };
}

static struct hl_input named_input(int code)
{
    for (size_t i = 0; i < HL_COUNT_OF(named_keys); i++) {
        if (named_keys[i].code == code)
            return key_input(named_keys[i].key);
    }
    if (code == ANSWER_CODE)
        return (struct hl_input){ .kind = HL_INPUT_ANSWER };
    return code == KEY_MOUSE ? mouse_input() : (struct hl_input){ .kind = HL_INPUT_OTHER };
}

/* After an Esc, takes the rest of a sequence that ncurses does not know, such as Control-Right on
 * a VT100. Its bytes must not act as keys. */
static bool skip_sequence(WINDOW *window)
{
    int byte = wgetch(window);
    if (byte != '[' && byte != 'O') {
        if (byte != ERR)
            ungetch(byte);
        return false;
    }
    do
        byte = wgetch(window);
    while (byte >= ' ' && byte < '@');
    return true;
}

struct hl_input hl_input_next(WINDOW *window)
{
    wint_t code;
    errno = 0;
    int status = wget_wch(window, &code);
    if (status == ERR)
        return (struct hl_input){ .kind = errno == EIO ? HL_INPUT_LOST : HL_INPUT_NONE };
    if (status == KEY_CODE_YES)
        return named_input((int)code);
    if (!code || (code == HL_KEY_ESCAPE && skip_sequence(window)))
        return (struct hl_input){ .kind = HL_INPUT_OTHER };
    return key_input(code == '\n' ? HL_KEY_ENTER : code == '\b' ? HL_KEY_BACKSPACE : code);
}
