/* Child processes. A status is as waitpid gives it. */
#ifndef HOTLOOP_SRC_CLI_RECORD_PROCESS_H
#define HOTLOOP_SRC_CLI_RECORD_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/wait.h>

/* As shells have them. To the last, add the signal's number. */
enum { HL_CANNOT_RUN_STATUS = 126, HL_NOT_FOUND_STATUS = 127, HL_SIGNAL_STATUS = 128 };

/* As fork, and gives each side its end of a socket that closes on exec; -1 on failure. */
pid_t hl_fork_with_socket(int *socket);

/* Returns the status. */
int hl_await_end(pid_t child);
/* Never waits. If the child has ended, sets `*child` to 0 and returns true, this once. */
bool hl_reap(pid_t *child, int *status);

/* Replaces this process. If that fails, says why and returns the status to exit with. */
int hl_exec(const char *const *words);

#endif
