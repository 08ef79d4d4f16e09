/* Planted loops. Tests find a line by the word in its comment. */

/* Declared here so that it compiles for another architecture without that one's headers. */
int atoi(const char *text);
int printf(const char *format, ...);

#define APART __attribute__((noinline))

enum { SIDE = 64, CELLS = SIDE * SIDE };
static double first[CELLS], second[CELLS];

APART void scale(double *restrict to, const double *restrict from, int count) /* @scale */
{
    for (int i = 0; i < count; i++)    /* @scale_loop */
        to[i] = to[i] * 0.5 + from[i]; /* @scale_body */
}

APART double nest(const double *cells, int side) /* @nest */
{
    double sum = 0;
    for (int row = 0; row < side; row++) {                /* @nest_outer */
        for (int column = 0; column < row; column++)      /* @nest_left */
            sum = sum * 0.9 + cells[row * side + column]; /* @nest_left_body */
        for (int column = row; column < side; column++)   /* @nest_right */
            sum = sum * 0.8 - cells[row * side + column];
    }
    return sum;
}

APART unsigned choose(unsigned state, int count) /* @choose */
{
    for (int i = 0; i < count; i++) { /* @choose_loop */
        switch ((state + i) % 7) {
        case 0:
            state = state * 31 + 7;
            break;
        case 1:
            state ^= state >> 3;
            break;
        case 2:
            state = state / 5 + 11;
            break;
        case 3:
            state += state << 2;
            break;
        case 4:
            state = ~state;
            break;
        default:
            state -= 97;
        }
    }
    return state;
}

static inline __attribute__((always_inline)) double fold(const double *cells, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) /* @fold_loop */
        sum = sum * 0.7 + cells[i]; /* @fold_body */
    return sum;
}

APART double fold_rows(const double *cells, int side) /* @fold_rows */
{
    double sum = 0;
    for (int row = 0; row < side; row++)       /* @fold_rows_loop */
        sum += fold(cells + row * side, side); /* @fold_call */
    return sum;
}

static inline __attribute__((always_inline)) void halve(double *cells, int i)
{
    cells[i] = cells[i] / 3 + 1;
}

APART void halve_all(double *cells, int count)
{
#pragma omp parallel for            /* @halve */
    for (int i = 0; i < count; i++) /* @halve_loop */
        halve(cells, i);
}

APART void relax(double *to, const double *from, int side)
{
#pragma omp parallel for                              /* @relax */
    for (int row = 0; row < side; row++) {            /* @relax_outer */
        for (int column = 1; column < side; column++) /* @relax_inner */
            to[row * side + column] = to[row * side + column - 1] * 0.5 + from[column];
    }
}

APART void deal(double *to, const double *from, int side)
{
#pragma omp parallel for schedule(dynamic, 16)        /* @deal */
    for (int row = 0; row < side; row++) {            /* @deal_outer */
        for (int column = 1; column < side; column++) /* @deal_inner */
            to[row * side + column] = to[row * side + column - 1] * 0.25 - from[column];
    }
}

APART void phases(double *to, const double *from, int count)
{
#pragma omp parallel /* @phases */
    {
#pragma omp for nowait                  /* @phases_first */
        for (int i = 0; i < count; i++) /* @phases_first_loop */
            to[i] = to[i] / (from[i] + 3);
#pragma omp for                         /* @phases_second */
        for (int i = 0; i < count; i++) /* @phases_second_loop */
            to[i] = from[i] / (to[i] + 5);
    }
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1000, side = argc > 2 ? atoi(argv[2]) : SIDE;
    double sum = 0;
    for (int i = 0; i < CELLS; i++)
        first[i] = second[i] = 1 + i % 7;
    for (int round = 0; round < rounds; round++) { /* @main_loop */
        for (int again = 0; again < 4; again++)
            scale(first, second, side * side - 1);
        sum += nest(first, side) + fold_rows(first, side) + choose(round, side * side / 4);
        halve_all(first, side * side);
        relax(first, second, side);
        deal(first, second, side);
        phases(first, second, side * side);
    }
    printf("%g\n", sum);
    return 0;
}
