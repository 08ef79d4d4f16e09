/* Errors that the front ends print. */
#ifndef HOTLOOP_BASE_ERROR_H
#define HOTLOOP_BASE_ERROR_H

#include <stdbool.h>

#define HL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* One line, as "FILE:PLACE: cause". It may hold users' bytes: clean it before printing. */
struct hl_error {
    char text[2048];
};

/* Sets the text and returns false, so that `return hl_fail(...)` reads well. */
HL_PRINTF(2, 3) bool hl_fail(struct hl_error *err, const char *format, ...);

/* Ends the program with status 2, for what no caller can recover from. */
_Noreturn void hl_fatal(const char *cause);

/* Names what hl_fatal must do before it prints: give the terminal back. NULL clears it. */
void hl_before_fatal(void (*restore)(void));

#endif
