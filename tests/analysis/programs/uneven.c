/* A program to record: `uneven [SCALE]`. After a serial start-up, one of its four OpenMP threads
 * has four times the work of each other. Then `descend` calls itself through `visit`. */
#include <stdlib.h>

#define OWN_FRAME __attribute__((noinline))

enum { THREADS = 4, HEAVY = 2, DEPTH = 5 };

static volatile double sink;

static OWN_FRAME void crunch(long steps)
{
    volatile double value = 1;
    for (long step = 0; step < steps; step++)
        value = value * 0.5 + 1;
    sink = value;
}

static OWN_FRAME void start_up(long steps)
{
    volatile double value = 2;
    for (long step = 0; step < steps; step++)
        value = value * 0.25 + 3;
    sink = value;
}

static OWN_FRAME void solve(long steps)
{
#pragma omp parallel for schedule(static, 1) num_threads(THREADS)
    for (int part = 0; part < THREADS; part++)
        crunch(part == HEAVY ? 4 * steps : steps);
}

static void descend(int depth, long steps);

static OWN_FRAME void visit(int depth, long steps)
{
    crunch(steps / DEPTH / 2);
    descend(depth, steps);
}

static OWN_FRAME void descend(int depth, long steps)
{
    if (depth > 0)
        (depth % 2 ? visit : descend)(depth - 1, steps);
    crunch(steps / DEPTH / 2);
}

int main(int argc, char **argv)
{
    long scale = argc > 1 ? strtol(argv[1], NULL, 10) : 1, steps = 10L * 1000 * 1000;
    start_up(2 * steps);
    solve(scale * steps);
    descend(DEPTH, steps);
    return 0;
}
