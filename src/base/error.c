#include "hotloop/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
