#include "support/bench.h"

#include "hotloop/read/load.h"
#include "support/files.h"

#include <math.h>
#include <stdio.h>

void bench_title(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    putchar('\n');
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    fflush(stdout);
}

void bench_line(const char *what, const char *goal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("  %-38s ", what);
    vprintf(format, arguments);
    printf("%s%s%s\n", *goal ? "  (goal: " : "", goal, *goal ? ")" : "");
    va_end(arguments);
    fflush(stdout);
}

double bench_best(int tries, void (*work)(void *context), void *context)
{
    double best = INFINITY;
    for (int i = 0; i < tries; i++) {
        double start = seconds_now();
        work(context);
        best = fmin(best, seconds_now() - start);
    }
    return best;
}

void bench_load(struct hl_study *study, const char *path)
{
    struct hl_error err;
    if (!hl_load(study, path, NULL, &err))
        hl_fatal(err.text);
}

void bench_load_and_free(void *path)
{
    struct hl_study study = { 0 };
    bench_load(&study, path);
    hl_study_free(&study);
}
