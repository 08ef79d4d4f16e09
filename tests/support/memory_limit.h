/* For tests that limit the memory of a process. */
#ifndef HOTLOOP_TESTS_SUPPORT_MEMORY_LIMIT_H
#define HOTLOOP_TESTS_SUPPORT_MEMORY_LIMIT_H

#include <stdbool.h>
#include <stddef.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): AddressSanitizer's own name */
__attribute__((weak)) void __asan_init(void);

/* AddressSanitizer reserves terabytes of addresses, so nothing runs under `ulimit -v` with it. */
static inline bool can_limit_memory(void)
{
    return __asan_init == NULL;
}

#endif
