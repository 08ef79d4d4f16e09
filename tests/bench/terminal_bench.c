/* What the screen costs on a slow link, and when nobody types. */
#include "support/bench.h"
#include "support/files.h"
#include "support/pty.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { ROWS = 400, QUIET_MS = 60, HELD_KEYS = 200, STARTS = 15 };

struct launch {
    const char *path, *theme;
};

static int run_hotloop(void *context)
{
    const struct launch *launch = context;
    return execl(HOTLOOP, HOTLOOP, "--theme", launch->theme, launch->path, (char *)NULL);
}

static void start(struct pty *pty, struct launch launch)
{
    pty_start(pty, "xterm-256color", run_hotloop, &launch);
    if (!pty_await(pty, "help"))
        hl_fatal("hotloop showed no screen");
}

static const char *write_long_page(struct scratch *scratch)
{
    struct hl_buf page = { 0 };
    hl_buf_puts(&page, "Name\tModule\tCoverage (%)\tTime w.r.t. Wall Time (s)\tNb Threads\n");
    for (unsigned row = 1; row <= ROWS; row++)
        hl_buf_printf(&page, "kernel_%x\ta.out\t%.2f\t%.2f\t%u\n", row * 2654435761U, 15.0 / row,
                      150.0 / row, 1 + row % 16);
    const char *path = scratch_write(scratch, "long.txt", hl_buf_str(&page));
    hl_buf_free(&page);
    return path;
}

static size_t bytes_for(struct pty *pty, const char *keys)
{
    pty_receive(pty, QUIET_MS);
    pty_send(pty, keys);
    return pty_receive(pty, QUIET_MS);
}

static size_t bytes_per_row(struct pty *pty, const char *key)
{
    enum { PRESSES = 6 };
    size_t bytes = 0;
    for (int i = 0; i < PRESSES; i++)
        bytes += bytes_for(pty, key);
    return bytes / PRESSES;
}

/* `prelude` brings the cursor to where each Down does what is to be measured. */
static void measure_rows(const char *what, struct launch launch, const char *prelude)
{
    struct pty pty;
    start(&pty, launch);
    bytes_for(&pty, prelude);
    size_t with_pane = bytes_per_row(&pty, "j");
    pty_free(&pty);

    start(&pty, launch);
    bytes_for(&pty, "p");
    bytes_for(&pty, prelude);
    bench_line(what, "about 200, plus the pane", "%4zu bytes, %4zu with the pane",
               bytes_per_row(&pty, "j"), with_pane);
    pty_free(&pty);
}

static void measure_held_key(struct launch launch)
{
    struct pty pty;
    struct hl_buf keys = { 0 };
    hl_buf_repeat(&keys, "j", HELD_KEYS);
    start(&pty, launch);
    double held = (double)bytes_for(&pty, keys.at), whole = (double)bytes_for(&pty, "\f");
    bench_line("200 keys that arrive together", "at most 1", "%.1f whole screens of %.0f bytes",
               held / whole, whole);
    hl_buf_free(&keys);
    pty_free(&pty);
}

static double cpu_seconds_of(pid_t process)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        hl_fatal("cannot read the child's clock");
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void measure_idling(struct launch launch)
{
    struct pty pty;
    start(&pty, launch);
    pty_receive(&pty, 300);
    double before = cpu_seconds_of(pty.child);
    size_t bytes = pty_receive(&pty, 2000);
    bench_line("idle for 2 s", "nothing", "%zu bytes, %.0f µs of CPU", bytes,
               (cpu_seconds_of(pty.child) - before) * 1e6);
    pty_free(&pty);
}

static void reach_first_screen(void *context)
{
    struct pty pty;
    start(&pty, *(struct launch *)context);
    pty_free(&pty);
}

int main(void)
{
    struct scratch scratch = { 0 };
    struct launch six_runs = { "testdata/pages/compare.txt", "default" };
    struct launch one_run = { write_long_page(&scratch), "default" };

    bench_title("The terminal, at 80x24 with TERM=xterm-256color");
    measure_rows("move a row, one run", one_run, "");
    measure_rows("scroll a row, one run", one_run, "jjjjjjjjjjjjjjjjjjjjjjjjjjjjjj");
    measure_rows("move a row, six runs", six_runs, "");
    measure_rows("the same in the dark theme", (struct launch){ six_runs.path, "dark" }, "");
    measure_held_key(one_run);
    measure_idling(six_runs);
    bench_line("start to the first screen, and exit", "", "%.1f ms",
               bench_best(STARTS, reach_first_screen, &six_runs) * 1e3);
    scratch_free(&scratch);
    return 0;
}
