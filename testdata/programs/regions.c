/* Two OpenMP regions whose directives are 20 lines apart, so that inserting 20 lines above the first
 * puts it just where the second was. -DROUNDS=2 doubles the work of the first one's inner loop. */
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif

enum { CELLS = 512 };

static double cells[CELLS];

int main(int count, char **arguments)
{
    (void)arguments;
    int steps = 40000 * count;
#pragma omp parallel for /* @relax */
    for (int i = 0; i < CELLS; i++) {
        double value = cells[i];
        for (int step = 0; step < ROUNDS * steps; step++) /* @relax-steps */
            value = value * 0.999 + 1;
        cells[i] = value;
    }

    double largest = 0;
    for (int i = 0; i < CELLS; i++) {
        if (cells[i] > largest)
            largest = cells[i];
    }
    if (largest == 0) {
        puts("nothing to damp");
        return 1;
    }
    printf("largest: %g\n", largest);

    /* Each step needs the one before it, so no compiler can leave any out. */
#pragma omp parallel for /* @damp */
    for (int i = 0; i < CELLS; i++) {
        double value = cells[i];
        for (int step = 0; step < steps; step++) /* @damp-steps */
            value = value * 0.998 + largest;
        cells[i] = value;
    }
    printf("first: %g\n", cells[0]);
    return 0;
}
