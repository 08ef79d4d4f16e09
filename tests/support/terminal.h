/* Drives the real binary in a real terminal: a private tmux server that runs a shell with job
 * control, with a fixed size, locale, TERM and HOME. Each expect_ polls until what it wants is so,
 * and else fails the test and prints the screen. */
#ifndef HOTLOOP_TESTS_SUPPORT_TERMINAL_H
#define HOTLOOP_TESTS_SUPPORT_TERMINAL_H

#include "support/check.h"
#include "support/files.h"

#include <sys/types.h>

struct terminal {
    struct scratch scratch; /* its directory is $HOME */
    bool started;
};

int terminal_setup(void **state);
int terminal_teardown(void **state);
/* A test whose *state is a fresh struct terminal. */
#define TERMINAL_TEST(name) cmocka_unit_test_setup_teardown(name, terminal_setup, terminal_teardown)

/* Runs a shell command in the checkout's root, with `hotloop` in its PATH. `size` is as "80x24".
 * When the command ends or stops, the shell prints "[status N]". */
HL_PRINTF(3, 4)
struct terminal *start_shell(void *state, const char *size, const char *format, ...);

/* Runs `hotloop ARGUMENTS`, and waits for its first screen. */
struct terminal *start_hotloop(void *state, const char *arguments, const char *size);

/* Keys as tmux names them: "j", "Enter", "Escape", "Down", "NPage", "BTab", "C-z". */
#define press(term, ...) press_keys((term), (const char *const[]){ __VA_ARGS__, NULL })
void press_keys(struct terminal *term, const char *const *keys);
/* Sends the bytes as they are. */
void type_text(struct terminal *term, const char *text);

void resize_terminal(struct terminal *term, const char *size);
/* Closes the terminal, as a dropped connection does. */
void hang_up(struct terminal *term);

/* The screen now, without spaces at the ends of lines; and with the escapes that style it. */
const char *screen_text(struct terminal *term);
const char *styled_text(struct terminal *term);
/* What tmux makes of a format such as "#{alternate_on}". */
const char *terminal_fact(struct terminal *term, const char *format);
/* The process of the hotloop last started. */
pid_t hotloop_pid(struct terminal *term);

void check_screen(struct terminal *term, const char *part, bool wanted, const char *file, int line);
void check_line(struct terminal *term, const char *pattern, const char *file, int line);
void check_fact(struct terminal *term, const char *format, const char *want, const char *file,
                int line);

/* That a text, of one line or several, is on the screen, or is not. */
#define expect_screen(term, part) check_screen((term), (part), true, __FILE__, __LINE__)
#define expect_gone(term, part) check_screen((term), (part), false, __FILE__, __LINE__)
/* That some line matches an extended regular expression. The cursor's line starts with ">". */
#define expect_line(term, pattern) check_line((term), (pattern), __FILE__, __LINE__)
#define expect_fact(term, format, want) check_fact((term), (format), (want), __FILE__, __LINE__)

/* Calls `holds` until it does, or until long after it should have. Returns its last answer. */
bool eventually(bool (*holds)(void *context), void *context);

#endif
