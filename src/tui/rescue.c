#include "tui/rescue.h"

#include "hotloop/base/error.h"
#include "hotloop/base/memory.h"
#include "tui/terminfo.h"

#include <poll.h>
#include <signal.h>
#include <term.h>
#include <unistd.h>

/* Those that end a process, but for SIGPROF and SIGVTALRM, which belong to profilers. */
static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                                     SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                                     SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS };

enum { PATIENCE_MS = 250, PAST_THE_LAST_LINE = 998 };

/* Global, because a signal handler has no other way to it. */
static struct {
    struct termios modes;
    char farewell[256];
    size_t length;
    struct sigaction earlier[NSIG];
    stack_t earlier_stack;
    char stack[64 << 10]; /* for when the crash is the stack's overflow */
} rescue;

/* Safe in a signal handler, and does not wait long for a link that has stalled. */
static void restore_terminal(void)
{
    struct pollfd output = { STDOUT_FILENO, POLLOUT, 0 };
    tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
    if (poll(&output, 1, PATIENCE_MS) > 0) {
        ssize_t written = write(STDOUT_FILENO, rescue.farewell, rescue.length);
        (void)written;
    }
}

/* The signal is blocked here, so it strikes again, as it would have, on return. */
static void on_fatal_signal(int number)
{
    restore_terminal();
    sigaction(number, &rescue.earlier[number], NULL);
    raise(number);
}

static int add_to_farewell(int byte)
{
    if (rescue.length < sizeof rescue.farewell)
        rescue.farewell[rescue.length++] = (char)byte;
    return byte;
}

static void compose_farewell(bool mouse)
{
    static const char *const capabilities[] = { "sgr0", "op", "el", "cnorm", "rmkx", "rmcup" };
    rescue.length = 0;
    if (mouse)
        tputs("\033[?1000l\033[?1006l", 1, add_to_farewell);
    tputs(tiparm(hl_terminfo_string("cup"), PAST_THE_LAST_LINE, 0), 1, add_to_farewell);
    for (size_t i = 0; i < HL_COUNT_OF(capabilities); i++)
        tputs(hl_terminfo_string(capabilities[i]), 1, add_to_farewell);
}

void hl_rescue_arm(const struct termios *modes, bool mouse)
{
    rescue.modes = *modes;
    compose_farewell(mouse);
    hl_before_fatal(restore_terminal);
    sigaltstack(&(stack_t){ .ss_sp = rescue.stack, .ss_size = sizeof rescue.stack },
                &rescue.earlier_stack);

    struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK };
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < HL_COUNT_OF(fatal_signals); i++) {
        struct sigaction *earlier = &rescue.earlier[fatal_signals[i]];
        sigaction(fatal_signals[i], NULL, earlier);
        if (earlier->sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

void hl_rescue_disarm(void)
{
    for (size_t i = 0; i < HL_COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &rescue.earlier[fatal_signals[i]], NULL);
    sigaltstack(&rescue.earlier_stack, NULL);
    hl_before_fatal(NULL);
}
