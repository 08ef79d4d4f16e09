#include "hotloop/base/mishaps.h"

#include "hotloop/base/str.h"

#include <errno.h>
#include <error.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Without a limit, ENOMEM is left over from a first try of malloc's, and its second succeeded. */
static bool was_refused_memory(void)
{
    return errno == ENOMEM && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA));
}

void hl_check_memory(void)
{
    if (was_refused_memory())
        hl_fatal("out of memory");
}

/* Safe in a signal handler. The front end's own handler has given the terminal back by then. */
static _Noreturn void end_with(struct hl_str message)
{
    ssize_t written = write(STDERR_FILENO, message.at, message.length);
    (void)written;
    _Exit(2);
}

static void on_bus_error(int number)
{
    (void)number;
    end_with(HL_STR("hotloop: a binary shrank, or its disk failed, while it was being read\n"));
}

/* In places libdw asserts that it got memory, or just uses it. */
static void on_crash(int number)
{
    if (was_refused_memory())
        end_with(HL_STR("hotloop: out of memory\n"));
    raise(number);
}

/* A sanitizer's handler stays. */
static void catch_crash(int number)
{
    struct sigaction earlier, action = { .sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND };
    if (sigaction(number, NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

void hl_catch_mishaps(void)
{
    sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
    sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error }, NULL);
    catch_crash(SIGSEGV);
    catch_crash(SIGABRT);
    /* Elsewhere libdw exits through error(3), which calls this first. */
    error_print_progname = hl_check_memory;
}
