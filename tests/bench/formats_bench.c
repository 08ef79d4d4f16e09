/* Loading the other profilers' text, against `wc -l` and callgrind_annotate. */
#include "support/bench.h"
#include "support/files.h"
#include "support/random.h"

#include <stdio.h>

enum { TRIES = 3, MB = 1000000, SIZE = 60 * MB, FUNCTIONS = 2000, STACKS = 5000 };

/* Each writes the next few lines of a file. */
typedef void writer(FILE *file, struct random *random);

/* A stack is known by its number. Stacks share their outer calls, as a program's do. */
static unsigned depth_of(unsigned stack)
{
    return 6 + stack % 12;
}

static unsigned function_at(unsigned stack, unsigned level)
{
    return (unsigned)(hl_hash(level, level < 12 ? stack >> (12 - level) : stack) % FUNCTIONS);
}

static void write_script(FILE *file, struct random *random)
{
    unsigned stack = random_below(random, STACKS);
    fprintf(file, "ocean %5u %12.6f:     250000 cpu-clock:u: \n", 700 + stack % 4,
            100 + 60e-6 * (double)random->drawn);
    for (unsigned level = depth_of(stack); level-- > 0;) {
        unsigned function = function_at(stack, level), offset = stack % 8 * 4;
        fprintf(file, "\t%16x ocean::grid<%u>::sweep+0x%x (/opt/ocean/bin/ocean)\n",
                256 * function + offset, function, offset);
    }
    fputc('\n', file);
}

static void write_folded(FILE *file, struct random *random)
{
    unsigned stack = random_below(random, STACKS);
    for (unsigned level = 0; level < depth_of(stack); level++)
        fprintf(file, "%socean::grid<%u>::sweep", level ? ";" : "", function_at(stack, level));
    fprintf(file, " %u\n", 1 + stack % 100);
}

/* As with --dump-instr=yes and --cache-sim=yes: a line for each instruction, none twice. */
static void write_callgrind(FILE *file, struct random *random)
{
    unsigned function = (unsigned)random->seed++;
    if (!function)
        fputs("positions: instr line\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\n", file);
    fprintf(file, "fl=(%u) grid%u.cpp\nfn=(%u) ocean::grid<%u>::sweep()\n0x%x 10 1\n", function,
            function, function, function, 4096 * function);
    for (unsigned i = 0; i < 400; i++) {
        unsigned count = 1 + random_below(random, 100000);
        fprintf(file, "+4 %s %u", i % 6 ? "*" : "+1", count);
        fprintf(file, i % 3 ? "\n" : " %u 0 0 %u\n", count, count / 16);
        if (i % 100 == 0 && function)
            fprintf(file, "cfi=(%u)\ncfn=(%u)\ncalls=3 0x10 10\n* * 900 80\n", function / 2,
                    function / 2);
    }
}

static void write_gprof(FILE *file, struct random *random)
{
    unsigned row = (unsigned)++random->seed;
    fprintf(file, "  0.01 %9.2f     0.01 %8u     0.00     0.00  ocean::grid<%u>::sweep(int)\n",
            row / 100.0, row, row);
}

static void write_vtune(FILE *file, struct random *random)
{
    if (!random->drawn)
        fputs("Function,CPU Time,CPU Time:Spin Time,Module,Function (Full),Source File\n", file);
    unsigned function = random_below(random, FUNCTIONS);
    fprintf(file, "grid<%u>::sweep,0.012345,0.0,ocean,\"grid<%u>::sweep(int, int)\",grid.cpp\n",
            function, function);
}

static const char *write_file(struct scratch *scratch, writer *write, long size)
{
    const char *path = scratch_path(scratch, "profile");
    FILE *file = fopen(path, "we");
    if (!file)
        hl_fatal("cannot write a scratch file");
    for (struct random random = { 0 }; ftell(file) < size;)
        write(file, &random);
    fclose(file);
    return path;
}

static struct outcome open_file(struct scratch *scratch, const char *path)
{
    return run_shell(scratch, HOTLOOP " report --limit 20 %s", path);
}

static void measure_speed(struct scratch *scratch, const char *what, writer *write)
{
    const char *path = write_file(scratch, write, SIZE);
    double seconds = bench_best(TRIES, bench_load_and_free, (void *)path);
    double counting = run_shell(scratch, "wc -l %s", path).seconds;
    bench_line(what, "250 MB/s, or 4x wc -l", "%.0f MB/s, %.0fx wc -l", SIZE / seconds / MB,
               seconds / counting);
}

static void measure_memory(struct scratch *scratch, const char *what, writer *write)
{
    double small = open_file(scratch, write_file(scratch, write, SIZE / 4)).peak_bytes;
    double large = open_file(scratch, write_file(scratch, write, SIZE)).peak_bytes;
    bench_line(what, "follows the stacks", "%.0f MB, then %.0f MB", small / MB, large / MB);
}

/* Half of each run's functions are its own. */
static double memory_for_callers(struct scratch *scratch, int runs)
{
    static const char writing[] =
        "BEGIN { for (r = 0; r < runs; r++) { file = to \"/run\" r; for (f = 0; f < 1000; f++)"
        " print \"main;g\" f % 20 \";f\" f \"_\" f % 2 * r, 1 + f >file; close(file) } }";
    return run_shell(scratch,
                     "S='%s'; awk -v to=\"$S\" -v runs=%d '%s' && exec " HOTLOOP
                     " report --callers main --depth 2 --format csv \"$S\"/run* >/dev/null",
                     scratch_path(scratch, ""), runs, writing)
        .peak_bytes;
}

static void measure_unlike_runs(struct scratch *scratch)
{
    double few = memory_for_callers(scratch, 100), many = memory_for_callers(scratch, 400);
    bench_line("calls of 100 and of 400 unlike runs", "4x the memory", "%.0f MB, then %.0f MB",
               few / MB, many / MB);
}

static void race_callgrind_annotate(struct scratch *scratch)
{
    const char *path = write_file(scratch, write_callgrind, SIZE / 10);
    struct outcome theirs = run_shell(scratch, "callgrind_annotate --auto=no %s", path);
    if (theirs.status != 0)
        bench_line("open 6 MB of callgrind", "20x", "skipped: callgrind_annotate did not run");
    else
        bench_line("open 6 MB of callgrind", "20x", "%.0fx sooner than callgrind_annotate",
                   theirs.seconds / open_file(scratch, path).seconds);
}

int main(void)
{
    struct scratch scratch = { 0 };
    bench_title("Other profilers' text, 60 MB of each");
    /* First, while this process is small: its children start with its size. */
    measure_memory(&scratch, "perf script, 4x the samples", write_script);
    measure_memory(&scratch, "folded stacks, 4x the lines", write_folded);
    measure_unlike_runs(&scratch);
    measure_speed(&scratch, "load perf script", write_script);
    measure_speed(&scratch, "load folded stacks", write_folded);
    measure_speed(&scratch, "load callgrind", write_callgrind);
    measure_speed(&scratch, "load gprof", write_gprof);
    measure_speed(&scratch, "load VTune", write_vtune);
    race_callgrind_annotate(&scratch);
    scratch_free(&scratch);
    return 0;
}
