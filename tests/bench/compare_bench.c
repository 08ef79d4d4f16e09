/* Lining up many runs, against loading them; and two recordings, against `perf diff`. */
#include "hotloop/analysis/findings.h"
#include "support/bench.h"
#include "support/files.h"
#include "support/pty.h"
#include "support/random.h"
#include "support/recordings.h"

#include <stdio.h>
#include <unistd.h>

enum { RUNS = 64, FUNCTIONS = 20000, TRIES = 3 };

/* Each run lacks a twentieth of the functions, has some as clones, and calls its program otherwise.
 */
static const char *write_listing(struct scratch *scratch, unsigned run)
{
    struct random random = { .seed = run };
    struct hl_buf text = { 0 }, name = { 0 };
    hl_buf_printf(&name, "build-%u", run);
    hl_buf_puts(&text, "# Samples: 4M of event 'cpu-clock'\n"
                       "# Event count (approx.): 1000000000000\n"
                       "# Overhead  Samples  Shared Object  Symbol\n");
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        unsigned function = (i * 7919 + run * 311) % FUNCTIONS;
        if (random_below(&random, 20) == 0)
            continue;
        unsigned samples = function < 20 ? 40000 : 1 + random_below(&random, 300);
        hl_buf_printf(&text, "%9.2f%%  %7u  %-13s  [.] model::part%u::step_%u%s\n", samples / 4e4,
                      samples, function % 4 ? name.at : "libmesh.so.3", function % 500, function,
                      random_below(&random, 50) ? "" : ".constprop.0");
    }
    const char *path = scratch_write(scratch, name.at, hl_buf_str(&text));
    hl_buf_free(&text);
    hl_buf_free(&name);
    return path;
}

struct trial {
    const char *paths[RUNS];
    struct hl_study study;
    struct hl_tree tree;
    struct hl_groups groups;
};

static void load(void *context)
{
    struct trial *trial = context;
    hl_study_free(&trial->study);
    trial->study = (struct hl_study){ 0 };
    for (size_t run = 0; run < RUNS; run++)
        bench_load(&trial->study, trial->paths[run]);
}

static void line_up(void *context)
{
    struct trial *trial = context;
    hl_groups_free(&trial->groups);
    hl_tree_free(&trial->tree);
    hl_tree_build(&trial->tree, &trial->study, &(struct hl_query){ 0 });
    hl_groups_make(&trial->groups, &trial->tree, HL_BY_SOURCE);
}

static void find(void *context)
{
    struct hl_findings findings;
    hl_findings_make(&findings, &((struct trial *)context)->groups, 0, HL_NONE,
                     &(struct hl_wording){ 0 });
    hl_findings_free(&findings);
}

static void time_many_runs(struct scratch *scratch)
{
    struct trial trial = { 0 };
    for (unsigned run = 0; run < RUNS; run++)
        trial.paths[run] = write_listing(scratch, run);
    double loading = bench_best(TRIES, load, &trial),
           lining_up = bench_best(TRIES, line_up, &trial);
    bench_line("lining them up", "under 1x", "%.0f ms, %.2fx the loading; %zu rows",
               lining_up * 1e3, lining_up / loading, trial.tree.rows.count);
    bench_line("findings", "", "%.1f ms", bench_best(TRIES, find, &trial) * 1e3);
    hl_groups_free(&trial.groups);
    hl_tree_free(&trial.tree);
    hl_study_free(&trial.study);
}

/* Made once, and kept in the build directory. */
static bool record_two_builds(struct scratch *scratch)
{
    struct outcome outcome =
        run_shell(scratch, "mkdir -p " RECORDINGS " && for level in O2 O3; do out=" RECORDINGS
                           "/solver-$level; "
                           "test -e $out.data || { "
                           "cc -$level -g -pthread -o $out tests/bench/workloads/solver.c -lm && "
                           "perf record -q -N -e cpu-clock -F 25000 -o $out.new $out flat 16 && "
                           "mv $out.new $out.data; } || exit; done");
    if (outcome.status != 0)
        printf("  skipped, since nothing can be recorded here: %s\n", outcome.err);
    return outcome.status == 0;
}

static double time_to_compare(struct scratch *scratch, const char *command)
{
    double best = HL_UNKNOWN;
    for (int i = 0; i < TRIES; i++) {
        struct outcome outcome = run_shell(
            scratch, "exec %s " RECORDINGS "/solver-O2.data " RECORDINGS "/solver-O3.data",
            command);
        best = outcome.status == 0 ? fmin(best, outcome.seconds) : best;
    }
    return best;
}

static int browse_both(void *context)
{
    (void)context;
    return execl(HOTLOOP, HOTLOOP, RECORDINGS "/solver-O2.data", RECORDINGS "/solver-O3.data",
                 (char *)NULL);
}

static void reach_first_screen(void *context)
{
    struct pty pty;
    pty_start(&pty, "xterm-256color", browse_both, context);
    if (!pty_await(&pty, "relax_grid"))
        hl_fatal("the comparison did not show");
    pty_free(&pty);
}

int main(void)
{
    struct scratch scratch = { 0 };
    /* This comes first, while the process is small and so quick to fork. */
    bench_title("Two recordings of 400,000 samples, against perf diff");
    unsetenv("DEBUGINFOD_URLS");
    if (record_two_builds(&scratch)) {
        double perfs = time_to_compare(&scratch, "perf diff");
        bench_race("first screen", "5x", bench_best(TRIES, reach_first_screen, NULL), perfs);
        bench_race("the complete tree, in batch", "8x",
                   time_to_compare(&scratch, HOTLOOP " report"), perfs);
    }

    bench_title("%d runs of %d functions", RUNS, FUNCTIONS);
    time_many_runs(&scratch);
    scratch_free(&scratch);
    return 0;
}
