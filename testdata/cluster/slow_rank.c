/* An MPI program in which rank 2 has four times the work of the others: `slow_rank [STEPS]`. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SLOW_RANK = 2 };

/* By CPU time, so that a busy machine changes nothing. */
static __attribute__((noinline)) double relax(double seconds)
{
    volatile double value = 1;
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    while (clock() < end) {
        for (int i = 0; i < 200000; i++)
            value = value * 0.5 + 1;
    }
    return value;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 5;
    double sum = 0;
    for (long step = 0; step < steps; step++) {
        double mine = relax(rank == SLOW_RANK ? 0.2 : 0.05);
        MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0 && step == 0)
            fprintf(stderr, "under way\n");
    }
    if (rank == 0)
        printf("%d ranks, sum %.0f\n", ranks, sum);
    MPI_Finalize();
    return 0;
}
