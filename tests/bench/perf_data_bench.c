/* Times hotloop and `perf report` to their first screens, on recordings that it makes once and
 * keeps in the build directory. */
#include "support/bench.h"
#include "support/recordings.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>

#define RATE "-F 25000 "

struct workload {
    const char *name, *title;
    const char *command; /* perf's last arguments */
    const char *sign;    /* is on both tools' first screens, and on nothing before them */
    const char *speed_goal, *memory_goal;
};

enum { FLAT, DEEP, COMPILER, SMALL, IN_LIBC, IN_KERNEL, TENTH };

static const struct workload workloads[] = {
    [FLAT] = { "flat", "a million flat samples", FLAT_WORKLOAD, "relax_grid", "20x", "5x" },
    [DEEP] = { "deep", "300,000 deep stacks", RATE "-g --user-callchains ./solver deep 12",
               "relax_leaf", "80x", "5x" },
    [COMPILER] = { "compiler", "a compiler", RATE "g++ -O2 -g -c heavy.cpp", "cc1plus", "15x",
                   "5x" },
    [SMALL] = { "small", "20,000 samples", RATE "./solver flat 0.8", "relax_grid", "3x", "" },
    [IN_LIBC] = { "libc", "a short run in the C library", RATE "./solver search 0.5", "memchr",
                  "6x", "" },
    [IN_KERNEL] = { "kernel", "a short run in the kernel",
                    RATE "dd if=/dev/zero of=/dev/null bs=64 count=1000000", "read_zero", "6x",
                    "" },
    [TENTH] = { "tenth", "100,000 flat samples", RATE "./solver flat 4", "relax_grid", "", "" },
};

#define DUMPS "--call-graph dwarf --user-callchains "

static const struct workload with_dumps[] = {
    { "dumps", "50,000 stack dumps", DUMPS "-F 10000 ./solver flat 5", "relax_grid", "10x",
      "under 80 MB" },
    { "compiler-dumps", "a compiler's stack dumps", DUMPS "-F 5000 g++ -O2 -g -c heavy.cpp",
      "cc1plus", "20x", "under 80 MB" },
};
static const struct workload few_dumps = { .name = "few-dumps",
                                           .command = DUMPS "-F 10000 ./solver flat 0.5" };

static const char heavy_source[] =
    "#include <future>\\n#include <iostream>\\n#include <map>\\n#include <regex>\\n"
    "template <class Char> bool has(const Char *text) {\\n"
    "  std::map<std::basic_string<Char>, std::basic_regex<Char>> known{{text, {}}};\\n"
    "  return std::async([&] { return std::regex_search(text, known[text].assign(text)); }).get();"
    "}\\nint main() { std::cout << has(\"a\") << has(L\"a\"); }\\n";

static bool record_workloads(struct scratch *scratch)
{
    bool ok = run_shell(scratch, "mkdir -p " RECORDINGS " && printf '%s' >" RECORDINGS "/heavy.cpp",
                        heavy_source)
                  .status == 0;
    for (size_t i = 0; ok && i < HL_COUNT_OF(workloads); i++)
        ok = record_once(scratch, workloads[i].name, workloads[i].command);
    return ok;
}

static struct cost best_in_batch(struct scratch *scratch, const char *command,
                                 const struct workload *workload)
{
    struct cost best = { NAN, NAN };
    for (int i = 0; i < MOST_TRIES && !(best.seconds > 1); i++) {
        struct outcome outcome =
            run_shell(scratch, "exec %s " RECORDINGS "/%s.data", command, workload->name);
        if (outcome.status == 0 && !(outcome.seconds > best.seconds))
            best = (struct cost){ outcome.seconds, outcome.peak_bytes };
    }
    return best;
}

static struct cost complete_tree(struct scratch *scratch, const struct workload *workload)
{
    return best_in_batch(scratch, HOTLOOP " report", workload);
}

/* `option` is a further one for perf, or NULL. Without -q, perf waits for a key if samples were
 * lost. */
static void compare_first_screens(struct scratch *scratch, const struct workload *workload,
                                  const char *option)
{
    char path[256];
    snprintf(path, sizeof path, RECORDINGS "/%s.data", workload->name);
    struct cost ours =
        best_first_screen(scratch, (const char *[]){ HOTLOOP, path, NULL }, workload->sign);
    struct cost perfs = best_first_screen(
        scratch, (const char *[]){ "perf", "report", "-q", "-i", path, option, NULL },
        workload->sign);
    struct cost complete = complete_tree(scratch, workload);
    bench_race(workload->title, workload->speed_goal, ours.seconds, perfs.seconds);
    bench_line("  peak memory by then", workload->memory_goal,
               "%6.1fx less: %.1f MB against %.0f MB", perfs.peak_bytes / ours.peak_bytes,
               ours.peak_bytes / 1e6, perfs.peak_bytes / 1e6);
    bench_line("  the complete tree, in batch", "", "%.1f ms and %.1f MB", complete.seconds * 1e3,
               complete.peak_bytes / 1e6);
}

static void compare_growth(struct scratch *scratch, const struct workload *tenth,
                           const struct workload *whole)
{
    double few = complete_tree(scratch, tenth).peak_bytes;
    double many = complete_tree(scratch, whole).peak_bytes;
    bench_line("memory for ten times the samples", "1x", "%6.2fx: %.1f MB against %.1f MB",
               many / few, many / 1e6, few / 1e6);
}

/* perf takes minutes over this, so it is stopped once it has taken longer than the goal asks. */
static void compare_source_lines(struct scratch *scratch, const struct workload *workload)
{
    enum { ENOUGH_TIMES = 120, TIMED_OUT = 124 };
    double ours = complete_tree(scratch, workload).seconds;
    struct outcome perfs = run_shell(
        scratch, "timeout %.1f perf report --stdio --sort srcline -i " RECORDINGS "/%s.data",
        ENOUGH_TIMES * ours, workload->name);
    bool stopped = perfs.status == TIMED_OUT;
    bench_race("lines and loops against --sort srcline",
               stopped ? "100x; perf was stopped" : "100x", ours,
               stopped || perfs.status == 0 ? perfs.seconds : NAN);
}

/* The program inherits the cores that the benchmark may use. */
static void compare_with_one_core(struct scratch *scratch, const struct workload *workload)
{
    const char *path = hl_arena_printf(&scratch->texts, RECORDINGS "/%s.data", workload->name);
    const char *eight[] = { HOTLOOP, path, path, path, path, path, path, path, path, NULL };
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof all, &all) != 0 || sched_setaffinity(0, sizeof one, &one) != 0)
        return;
    double alone = best_first_screen(scratch, eight, workload->sign).seconds;
    sched_setaffinity(0, sizeof all, &all);
    double together = best_first_screen(scratch, eight, workload->sign).seconds;
    bench_line("eight recordings, against one core", "0.65x", "%6.2fx: %.0f ms against %.0f ms",
               together / alone, together * 1e3, alone * 1e3);
}

static void compare_with_samply(struct scratch *scratch, const struct workload *workload)
{
    static const char title[] = "  that against samply import";
    if (run_shell(scratch, "command -v samply").status != 0) {
        bench_line(title, "2x", "samply is not on the PATH");
        return;
    }
    bench_race(
        title, "2x", complete_tree(scratch, workload).seconds,
        best_in_batch(scratch, "samply import --save-only -o " RECORDINGS "/samply.json", workload)
            .seconds);
}

/* These recordings take 400 MB each, so they are not kept. */
static void compare_unwinding(struct scratch *scratch)
{
    bench_title("perf.data with stack dumps: against perf report --no-inline");
    for (size_t i = 0; i < HL_COUNT_OF(with_dumps); i++) {
        const struct workload *workload = &with_dumps[i];
        if (!record_once(scratch, workload->name, workload->command))
            break;
        compare_first_screens(scratch, workload, "--no-inline");
        compare_with_samply(scratch, workload);
        if (i == 0 && record_once(scratch, few_dumps.name, few_dumps.command))
            compare_growth(scratch, &few_dumps, workload);
        run_shell(scratch, "rm -f " RECORDINGS "/*dumps.data " RECORDINGS "/samply.json");
    }
}

int main(void)
{
    struct scratch scratch = { 0 };
    use_recordings_as_home();
    bench_title("perf.data: to the first screen, against perf report");
    if (record_workloads(&scratch)) {
        for (int i = FLAT; i <= IN_KERNEL; i++)
            compare_first_screens(&scratch, &workloads[i], NULL);
        compare_growth(&scratch, &workloads[TENTH], &workloads[FLAT]);
        compare_with_one_core(&scratch, &workloads[FLAT]);
        compare_source_lines(&scratch, &workloads[FLAT]);
        compare_unwinding(&scratch);
    }
    scratch_free(&scratch);
    return 0;
}
