// Planted loops. Tests find a line by the word in its comment.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define APART __attribute__((noinline))

namespace heat {

struct grid {
    int side;
    std::vector<double> cells;

    APART double total() const // @total
    {
        double sum = 0;
        for (double cell : cells) // @total_loop
            sum = sum * 0.9 + cell;
        return sum;
    }

    APART void relax()
    {
        double *to = cells.data();
        int n = side;
#pragma omp parallel for                               // @relax
        for (int row = 0; row < n; row++) {            // @relax_outer
            for (int column = 1; column < n; column++) // @relax_inner
                to[row * n + column] = to[row * n + column - 1] * 0.5 + 1;
        }
    }
};

} // namespace heat

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? std::atoi(argv[1]) : 1000, side = argc > 2 ? std::atoi(argv[2]) : 64;
    heat::grid grid{ side, std::vector<double>(side * side, 1.0) };
    double sum = 0;
    for (int round = 0; round < rounds; round++) {
        grid.relax();
        sum += grid.total();
    }
    std::printf("%g\n", sum);
}
