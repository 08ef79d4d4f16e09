#include "support/terminal.h"
#include "hotloop/base/stopwatch.h"

#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const double patience = 20; /* seconds; only a failing test waits this long */

int terminal_setup(void **state)
{
    *state = HL_NEW(struct terminal, 1);
    return 0;
}

int terminal_teardown(void **state)
{
    struct terminal *term = *state;
    hang_up(term);
    scratch_free(&term->scratch);
    free(term);
    return 0;
}

/* Nothing of the caller's environment gets in but its PATH and what steers the sanitizers. */
HL_PRINTF(2, 3) static const char *tmux(struct terminal *term, const char *format, ...)
{
    struct hl_buf words = { 0 };
    HL_BUF_ADD_FORMATTED(&words, format);
    struct outcome outcome = run_shell(
        &term->scratch,
        "home='%s'; exec env -i HOME=\"$home\" PATH=\"$home/.bin:$PATH\" LANG=C.UTF-8 "
        "SHELL=/bin/sh LSAN_OPTIONS=\"$LSAN_OPTIONS\" "
        "ASAN_OPTIONS=\"$ASAN_OPTIONS\" tmux -u -f \"$home/.tmux.conf\" -S \"$home/.tmux\" %s",
        scratch_path(&term->scratch, ""), words.at);
    if (outcome.status != 0)
        print_error("tmux %s: %s\n", words.at, outcome.err);
    hl_buf_free(&words);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void write_script(struct terminal *term, const char *name, struct hl_buf *text)
{
    const char *path = scratch_write(&term->scratch, name, hl_buf_str(text));
    hl_buf_free(text);
    assert_int_equal(chmod(path, 0700), 0);
}

/* The `hotloop` of the PATH notes its process, and becomes the real one. */
static void write_launcher(struct terminal *term)
{
    char *program = realpath(HOTLOOP, NULL);
    assert_non_null(program);
    struct hl_buf script = { 0 };
    hl_buf_printf(&script, "#!/bin/sh\necho $$ > '%s'\nexec '%s' \"$@\"\n",
                  scratch_path(&term->scratch, ".pid"), program);
    free(program);
    write_script(term, ".bin/hotloop", &script);
}

/* As tmux takes a size. */
static const char *size_options(struct terminal *term, const char *size)
{
    struct hl_str width, height;
    char options[32];
    assert_true(hl_str_split(hl_str_of(size), 'x', &width, &height));
    snprintf(options, sizeof options, "-x %.*s -y %.*s", HL_STR_ARG(width), HL_STR_ARG(height));
    return hl_arena_copy(&term->scratch.texts, options, strlen(options));
}

struct terminal *start_shell(void *state, const char *size, const char *format, ...)
{
    struct terminal *term = state;
    hang_up(term);
    write_launcher(term);
    scratch_write(&term->scratch, ".tmux.conf", HL_STR("set -g status off\n"));

    /* The trap keeps the shell alive when ^C ends its job. */
    struct hl_buf script = { 0 };
    hl_buf_puts(&script, "#!/bin/sh\nset -m\ntrap : INT\nulimit -c 0\n"
                         "export TERM=xterm-256color\n");
    HL_BUF_ADD_FORMATTED(&script, format);
    hl_buf_puts(&script, "\necho \"[status $?]\"\nexec cat\n");
    write_script(term, ".start", &script);

    tmux(term, "new-session -d %s 'exec ~/.start'", size_options(term, size));
    term->started = true;
    return term;
}

struct terminal *start_hotloop(void *state, const char *arguments, const char *size)
{
    struct terminal *term = start_shell(state, size, "hotloop %s", arguments);
    expect_fact(term, "#{alternate_on} #{cursor_flag}", "1 0");
    expect_line(term, ".");
    return term;
}

void press_keys(struct terminal *term, const char *const *keys)
{
    char words[4096] = "";
    for (size_t length = 0; *keys; keys++) {
        length += (size_t)snprintf(words + length, sizeof words - length, " '%s'", *keys);
        assert_true(length < sizeof words);
    }
    tmux(term, "send-keys --%s", words);
}

void type_text(struct terminal *term, const char *text)
{
    tmux(term, "load-buffer '%s' \\; paste-buffer -r",
         scratch_write(&term->scratch, ".typed", hl_str_of(text)));
}

void resize_terminal(struct terminal *term, const char *size)
{
    tmux(term, "resize-window %s", size_options(term, size));
}

void hang_up(struct terminal *term)
{
    if (!term->started)
        return;
    term->started = false;
    tmux(term, "kill-server");
    unlink(scratch_path(&term->scratch, ".tmux")); /* The next server must not meet this one. */
}

const char *screen_text(struct terminal *term)
{
    return tmux(term, "capture-pane -p");
}

const char *styled_text(struct terminal *term)
{
    return tmux(term, "capture-pane -p -e");
}

const char *terminal_fact(struct terminal *term, const char *format)
{
    struct hl_str fact = hl_str_trim(hl_str_of(tmux(term, "display-message -p '%s'", format)));
    return hl_arena_copy(&term->scratch.texts, fact.at, fact.length);
}

pid_t hotloop_pid(struct terminal *term)
{
    uint64_t pid = 0;
    struct hl_str text = scratch_read(&term->scratch, scratch_path(&term->scratch, ".pid"));
    assert_true(hl_parse_uint(hl_str_trim(text), &pid) && pid > 1);
    return (pid_t)pid;
}

bool eventually(bool (*holds)(void *context), void *context)
{
    double deadline = hl_seconds_now() + patience;
    for (useconds_t pause = 2000; !holds(context); pause = HL_MIN(pause * 2, 100000U)) {
        if (hl_seconds_now() > deadline)
            return false;
        usleep(pause);
    }
    return true;
}

struct expectation {
    struct terminal *term;
    const char *text;
    const char *format; /* of a fact */
};

static bool has_part(void *context)
{
    const struct expectation *expected = context;
    return strstr(screen_text(expected->term), expected->text) != NULL;
}

static bool lacks_part(void *context)
{
    return !has_part(context);
}

/* Matches bytes, since tests run in the C locale. */
static bool has_line(void *context)
{
    const struct expectation *expected = context;
    const char *screen = screen_text(expected->term);
    regex_t pattern;
    assert_int_equal(regcomp(&pattern, expected->text, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    bool matches = regexec(&pattern, screen, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

static bool has_fact(void *context)
{
    const struct expectation *expected = context;
    return strcmp(terminal_fact(expected->term, expected->format), expected->text) == 0;
}

static void await(bool (*holds)(void *context), struct expectation expected, const char *what,
                  const char *file, int line)
{
    if (eventually(holds, &expected))
        return;
    fprintf(stderr, "Expected %s:\n%s\nThe screen is:\n%s", what, expected.text,
            screen_text(expected.term));
    _fail(file, line);
}

void check_screen(struct terminal *term, const char *part, bool wanted, const char *file, int line)
{
    await(wanted ? has_part : lacks_part, (struct expectation){ term, .text = part },
          wanted ? "to see" : "not to see", file, line);
}

void check_line(struct terminal *term, const char *pattern, const char *file, int line)
{
    await(has_line, (struct expectation){ term, .text = pattern }, "a line like", file, line);
}

void check_fact(struct terminal *term, const char *format, const char *want, const char *file,
                int line)
{
    await(has_fact, (struct expectation){ term, want, format }, format, file, line);
}
