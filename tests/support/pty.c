#include "support/pty.h"

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 20000, POLL_MS = 2 };

static void move_into(const char *terminal, const char *term)
{
    setsid();
    int fd = open(terminal, O_RDWR | O_CLOEXEC);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        dup2(fd, standard);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    unsetenv("NO_COLOR");
    unsetenv("ESCDELAY");
    setenv("XDG_CONFIG_HOME", "/dev/null", true);
    setenv("TERM", term, true);
    setenv("LC_ALL", "C.UTF-8", true);
    setlocale(LC_CTYPE, "");
}

void pty_start(struct pty *pty, const char *term, int (*run)(void *context), void *context)
{
    *pty = (struct pty){ .fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC) };
    if (pty->fd < 0 || grantpt(pty->fd) != 0 || unlockpt(pty->fd) != 0 ||
        ioctl(pty->fd, TIOCSWINSZ, &(struct winsize){ .ws_row = 24, .ws_col = 80 }) != 0)
        hl_fatal("cannot make a pseudo-terminal");
    const char *name = ptsname(pty->fd);
    fflush(NULL);
    pty->child = fork();
    if (pty->child < 0)
        hl_fatal("cannot fork");
    if (pty->child == 0) {
        move_into(name, term);
        close(pty->fd);
        _exit(run(context));
    }
}

void pty_send(struct pty *pty, const char *bytes)
{
    if (write(pty->fd, bytes, strlen(bytes)) != (ssize_t)strlen(bytes))
        hl_fatal("cannot write to the pseudo-terminal");
}

static bool receive_block(struct pty *pty, int timeout_ms)
{
    char block[BUFSIZ];
    if (poll(&(struct pollfd){ pty->fd, POLLIN, 0 }, 1, timeout_ms) <= 0)
        return false;
    ssize_t count = read(pty->fd, block, sizeof block);
    if (count > 0)
        hl_buf_add(&pty->received, (struct hl_str){ block, (size_t)count });
    return count > 0;
}

size_t pty_receive(struct pty *pty, int quiet_ms)
{
    size_t before = pty->received.length;
    while (receive_block(pty, quiet_ms))
        continue;
    return pty->received.length - before;
}

bool pty_await(struct pty *pty, const char *text)
{
    while (!hl_str_has(hl_buf_str(&pty->received), text)) {
        if (!receive_block(pty, PATIENCE_MS))
            return false;
    }
    return true;
}

void pty_hang_up(struct pty *pty)
{
    if (pty->fd >= 0)
        close(pty->fd);
    pty->fd = -1;
}

int pty_finish(struct pty *pty)
{
    int status = 0;
    if (pty->fd >= 0)
        pty_receive(pty, PATIENCE_MS);
    for (int waited = 0; waitpid(pty->child, &status, WNOHANG) == 0; waited += POLL_MS) {
        if (waited >= PATIENCE_MS)
            kill(pty->child, SIGKILL);
        usleep(POLL_MS * 1000);
    }
    pty->child = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void pty_free(struct pty *pty)
{
    if (pty->child > 0) {
        kill(pty->child, SIGKILL);
        pty_finish(pty);
    }
    pty_hang_up(pty);
    hl_buf_free(&pty->received);
}
