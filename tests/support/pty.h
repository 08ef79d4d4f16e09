/* A child on a bare pseudo-terminal, for tests and benchmarks that look at the bytes it sends. */
#ifndef HOTLOOP_TESTS_SUPPORT_PTY_H
#define HOTLOOP_TESTS_SUPPORT_PTY_H

#include "hotloop/base/str.h"

#include <sys/types.h>

struct pty {
    int fd; /* the emulator's end; -1 once closed */
    pid_t child;
    struct hl_buf received;
};

/* Calls `run` in a child whose terminal is a new one of 80x24, with that TERM and a UTF-8 locale.
 * What it returns is the child's status. */
void pty_start(struct pty *pty, const char *term, int (*run)(void *context), void *context);

void pty_send(struct pty *pty, const char *bytes);

/* Receives until nothing has come for `quiet_ms`, and returns how many bytes came. */
size_t pty_receive(struct pty *pty, int quiet_ms);

/* Receives until `received` holds the text. False if the child ends, or falls silent for long. */
bool pty_await(struct pty *pty, const char *text);

/* Closes the emulator's end, as a dropped connection does. */
void pty_hang_up(struct pty *pty);

/* Receives until the child ends, and returns its status as the shell gives it. A child that falls
 * silent for long instead is killed. */
int pty_finish(struct pty *pty);

/* Kills the child, if it is still there. */
void pty_free(struct pty *pty);

#endif
