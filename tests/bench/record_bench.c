/* How much `hotloop record` slows a program. The program times itself, since starting perf and
 * packing take the same moment however long it runs; they are given apart. */
#include "hotloop/base/number.h"
#include "hotloop/base/stopwatch.h"
#include "support/bench.h"
#include "support/files.h"

#include <stdio.h>

enum { ROUNDS = 11, STEPS = 150 * 1000 * 1000 };

static int work(void)
{
    double start = hl_seconds_now();
    volatile double value = 1;
    for (int step = 0; step < STEPS; step++)
        value = value * 0.5 + 1;
    printf("%.6f", hl_seconds_now() - start);
    return 0;
}

struct timing {
    double inside, outside; /* seconds of the work, and of all else */
};

static struct timing run(struct scratch *scratch, const char *self, const char *options)
{
    struct outcome outcome = options ? run_shell(scratch, HOTLOOP " record -o %s %s -- %s work",
                                                 scratch_path(scratch, "out"), options, self)
                                     : run_shell(scratch, "%s work", self);
    double inside;
    if (!hl_parse_number(hl_str_of(outcome.out), &inside) || strstr(outcome.err, "unrecorded"))
        return (struct timing){ HL_UNKNOWN, HL_UNKNOWN };
    return (struct timing){ inside, outcome.seconds - inside };
}

int main(int argc, char **argv)
{
    static const char *const options[] = { NULL, "", "-g", "-F 4000" };
    enum { PLAIN, DEFAULT, STACKS, FAST, WAYS };
    if (argc > 1)
        return work();

    /* The ways take turns, and each keeps its least disturbed time. */
    struct scratch scratch = { 0 };
    struct timing best[WAYS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < WAYS; way++) {
            struct timing timing = run(&scratch, argv[0], options[way]);
            best[way].inside = round ? fmin(best[way].inside, timing.inside) : timing.inside;
            best[way].outside = round ? fmin(best[way].outside, timing.outside) : timing.outside;
        }
    }
    scratch_free(&scratch);

    bench_title("hotloop record");
    if (!hl_known(best[DEFAULT].inside)) {
        bench_line("recording", "", "skipped: perf cannot record here");
        return 0;
    }
    double percent = best[PLAIN].inside / 100;
    bench_line("slowdown at the default rate", "under 3%", "%+.1f%%",
               best[DEFAULT].inside / percent - 100);
    bench_line("with call stacks", "under 3%", "%+.1f%%", best[STACKS].inside / percent - 100);
    bench_line("at 4,000 Hz", "", "%+.1f%%", best[FAST].inside / percent - 100);
    bench_line("starting perf and packing", "", "%.0f ms", 1e3 * best[DEFAULT].outside);
    return 0;
}
