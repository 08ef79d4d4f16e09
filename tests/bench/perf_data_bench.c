/* Times hotloop and `perf report` to their first screens, on recordings that it makes once and
 * keeps in the build directory. */
#include "support/bench.h"
#include "support/files.h"

#include <math.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOME HOTLOOP "-recordings"
#define RECORD "perf record -q -e cpu-clock -F 25000"

enum { PATIENCE = 120 /* seconds */, MOST_TRIES = 5 };

struct workload {
    const char *name, *title;
    const char *command; /* perf's last arguments */
    const char *sign;    /* is on both tools' first screens, and on nothing before them */
    const char *speed_goal, *memory_goal;
};

enum { FLAT, DEEP, COMPILER, SMALL, TENTH };

static const struct workload workloads[] = {
    [FLAT] = { "flat", "a million flat samples", "./solver flat 40", "relax_grid", "10x", "3x" },
    [DEEP] = { "deep", "300,000 deep stacks", "-g ./solver deep 12", "relax_leaf", "30x", "3x" },
    [COMPILER] = { "compiler", "a compiler", "g++ -O2 -g -c heavy.cpp", "cc1plus", "6x", "3x" },
    [SMALL] = { "small", "20,000 samples", "./solver flat 0.8", "relax_grid", "3x", "" },
    [TENTH] = { "tenth", "100,000 flat samples", "./solver flat 4", "relax_grid", "", "" },
};

static const char heavy_source[] =
    "#include <future>\\n#include <iostream>\\n#include <map>\\n#include <regex>\\n"
    "template <class Char> bool has(const Char *text) {\\n"
    "  std::map<std::basic_string<Char>, std::basic_regex<Char>> known{{text, {}}};\\n"
    "  return std::async([&] { return std::regex_search(text, known[text].assign(text)); }).get();"
    "}\\nint main() { std::cout << has(\"a\") << has(L\"a\"); }\\n";

struct cost {
    double seconds, peak_bytes;
};

static bool succeeded(struct outcome outcome)
{
    if (outcome.status != 0)
        printf("  skipped, since nothing can be recorded here: %s\n", outcome.err);
    return outcome.status == 0;
}

static bool record_workloads(struct scratch *scratch)
{
    bool ok = succeeded(run_shell(scratch,
                                  "test -e " HOME "/solver || { mkdir -p " HOME " && "
                                  "printf '%s' >" HOME "/heavy.cpp && "
                                  "cc -O2 -g -fno-omit-frame-pointer -pthread -o " HOME "/solver "
                                  "tests/bench/workloads/solver.c -lm; }",
                                  heavy_source));
    for (size_t i = 0; ok && i < HL_COUNT_OF(workloads); i++) {
        const struct workload *workload = &workloads[i];
        ok = succeeded(run_shell(scratch,
                                 "cd " HOME " && { test -e %s.data || "
                                 "{ " RECORD " -o new.data %s && mv new.data %s.data; }; }",
                                 workload->name, workload->command, workload->name));
    }
    return ok;
}

static bool wait_for_text(int terminal, const char *text)
{
    struct hl_buf shown = { 0 };
    struct pollfd readable = { .fd = terminal, .events = POLLIN };
    char block[4096];
    ssize_t got;
    bool found = false;
    while (!found && poll(&readable, 1, PATIENCE * 1000) > 0 &&
           (got = read(terminal, block, sizeof block)) > 0) {
        hl_buf_add(&shown, (struct hl_str){ block, (size_t)got });
        found = hl_str_has(hl_buf_str(&shown), text);
    }
    hl_buf_free(&shown);
    return found;
}

static double peak_bytes_of(struct scratch *scratch, pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)process);
    const char *line = strstr(scratch_read(scratch, path).at, "VmHWM:");
    return line ? strtod(line + strlen("VmHWM:"), NULL) * 1024 : NAN;
}

/* From starting the program in a pseudo-terminal until `sign` comes out of it. */
static struct cost first_screen(struct scratch *scratch, const char *const *arguments,
                                const char *sign)
{
    struct winsize size = { .ws_row = 50, .ws_col = 160 };
    int terminal;
    double start = seconds_now();
    pid_t child = forkpty(&terminal, NULL, NULL, &size);
    if (child < 0)
        hl_fatal("cannot open a pseudo-terminal");
    if (child == 0) {
        execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    struct cost cost = { wait_for_text(terminal, sign) ? seconds_now() - start : NAN,
                         peak_bytes_of(scratch, child) };
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    close(terminal);
    return cost;
}

/* The quickest try is the least disturbed. What takes seconds needs no second one. */
static struct cost best_first_screen(struct scratch *scratch, const char *const *arguments,
                                     const char *sign)
{
    struct cost best = first_screen(scratch, arguments, sign);
    for (int i = 1; i < MOST_TRIES && best.seconds < 2; i++) {
        struct cost cost = first_screen(scratch, arguments, sign);
        if (cost.seconds < best.seconds)
            best = cost;
    }
    return best;
}

static struct cost complete_tree(struct scratch *scratch, const struct workload *workload)
{
    struct cost best = { NAN, NAN };
    for (int i = 0; i < MOST_TRIES && !(best.seconds > 0.5); i++) {
        struct outcome outcome =
            run_shell(scratch, "exec " HOTLOOP " report " HOME "/%s.data", workload->name);
        if (outcome.status == 0 && !(outcome.seconds > best.seconds))
            best = (struct cost){ outcome.seconds, outcome.peak_bytes };
    }
    return best;
}

static void compare_time(const char *what, const char *goal, double ours, double perfs)
{
    bench_line(what, goal, "%6.1fx sooner: %.1f ms against %.0f ms", perfs / ours, ours * 1e3,
               perfs * 1e3);
}

static void compare_first_screens(struct scratch *scratch, const struct workload *workload)
{
    char path[256];
    snprintf(path, sizeof path, HOME "/%s.data", workload->name);
    struct cost ours =
        best_first_screen(scratch, (const char *[]){ HOTLOOP, path, NULL }, workload->sign);
    struct cost perfs = best_first_screen(
        scratch, (const char *[]){ "perf", "report", "-i", path, NULL }, workload->sign);
    struct cost complete = complete_tree(scratch, workload);
    compare_time(workload->title, workload->speed_goal, ours.seconds, perfs.seconds);
    bench_line("  peak memory by then", workload->memory_goal,
               "%6.1fx less: %.1f MB against %.0f MB", perfs.peak_bytes / ours.peak_bytes,
               ours.peak_bytes / 1e6, perfs.peak_bytes / 1e6);
    bench_line("  the complete tree, in batch", "", "%.1f ms and %.1f MB", complete.seconds * 1e3,
               complete.peak_bytes / 1e6);
}

static void compare_growth(struct scratch *scratch)
{
    double few = complete_tree(scratch, &workloads[TENTH]).peak_bytes;
    double many = complete_tree(scratch, &workloads[FLAT]).peak_bytes;
    bench_line("memory for ten times the samples", "1x", "%6.2fx: %.1f MB against %.1f MB",
               many / few, many / 1e6, few / 1e6);
}

/* perf takes minutes over this, so it is stopped once it has taken longer than the goal asks. */
static void compare_source_lines(struct scratch *scratch, const struct workload *workload)
{
    enum { ENOUGH_TIMES = 120, TIMED_OUT = 124 };
    double ours = complete_tree(scratch, workload).seconds;
    struct outcome perfs =
        run_shell(scratch, "timeout %.1f perf report --stdio --sort srcline -i " HOME "/%s.data",
                  ENOUGH_TIMES * ours, workload->name);
    bool stopped = perfs.status == TIMED_OUT;
    compare_time("lines and loops against --sort srcline",
                 stopped ? "100x; perf was stopped" : "100x", ours,
                 stopped || perfs.status == 0 ? perfs.seconds : NAN);
}

int main(void)
{
    struct scratch scratch = { 0 };
    /* Neither tool reads the user's settings, and perf's cache of binaries stays in the build. */
    char *here = getcwd(NULL, 0);
    struct hl_buf home = { 0 };
    hl_buf_printf(&home, "%s/" HOME, HOME[0] == '/' ? "" : here);
    setenv("HOME", home.at, 1);
    setenv("TERM", "xterm-256color", 1);
    unsetenv("DEBUGINFOD_URLS");

    bench_title("perf.data: to the first screen, against perf report");
    if (record_workloads(&scratch)) {
        for (int i = FLAT; i <= SMALL; i++)
            compare_first_screens(&scratch, &workloads[i]);
        compare_growth(&scratch);
        compare_source_lines(&scratch, &workloads[FLAT]);
    }
    hl_buf_free(&home);
    free(here);
    scratch_free(&scratch);
    return 0;
}
