#include "hotloop/base/error.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Global, as the terminal is: a failed allocation has no context to find it through. */
static void (*before_fatal)(void);

bool hl_fail(struct hl_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    return false;
}

void hl_before_fatal(void (*restore)(void))
{
    before_fatal = restore;
}

_Noreturn void hl_fatal(const char *cause)
{
    if (before_fatal)
        before_fatal();
    fprintf(stderr, "hotloop: %s\n", cause);
    _Exit(2);
}

static void on_bus_error(int number)
{
    static const char message[] =
        "hotloop: a binary changed, or its disk failed, while it was being read; try again\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)number, (void)written;
    _Exit(2);
}

void hl_catch_file_signals(void)
{
    sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
    sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error }, NULL);
}
