/* Loading the text of `perf report --stdio`, against just taking its lines. */
#include "read/source.h"
#include "support/bench.h"
#include "support/files.h"

enum { TRIES = 3, ROWS = 1000000 };

static const char *write_listing(struct scratch *scratch, unsigned rows, unsigned graph_lines)
{
    static const char *const modules[] = { "ocean", "libm.so.6", "libmpi.so.40" };
    struct hl_buf text = { 0 };
    hl_buf_puts(&text, "# Samples: 9M of event 'cycles'\n"
                       "# Event count (approx.): 90000000000\n"
                       "# Children      Self  Command  Shared Object  Symbol\n"
                       "# ........  ........  .......  .............  ..........\n");
    for (unsigned row = 0; row < rows; row++) {
        double share = row < 1000 ? 0.05 : 0;
        hl_buf_printf(&text, "  %7.2f%%  %7.2f%%  ocean    %-13s  [.] ocean::grid<%u>::sweep\n",
                      2 * share, share, modules[row % HL_COUNT_OF(modules)], row);
        hl_buf_repeat(&text, "            |          |--0.01%--ocean::solver::step\n",
                      (int)graph_lines);
    }
    const char *path = scratch_write(scratch, "report.txt", hl_buf_str(&text));
    hl_buf_free(&text);
    return path;
}

static void take_lines(void *path)
{
    struct hl_error err;
    struct hl_source *source = hl_source_open(path, NULL, &err);
    if (!source)
        hl_fatal(err.text);
    for (struct hl_str line; hl_source_next_line(source, &line);) {
    }
    hl_source_close(source);
}

static double measure(const char *what, const char *goal, unsigned rows, unsigned graph_lines)
{
    struct scratch scratch = { 0 };
    void *path = (void *)write_listing(&scratch, rows, graph_lines);
    double seconds = bench_best(TRIES, bench_load_and_free, path);
    bench_line(what, goal, "%.0f ms, %.0fx taking its lines", 1e3 * seconds,
               seconds / bench_best(TRIES, take_lines, path));
    scratch_free(&scratch);
    return seconds;
}

int main(void)
{
    bench_title("perf report as text");
    double small = measure("load 100,000 rows", "", ROWS / 10, 0);
    double large = measure("load 1,000,000 rows", "under 1 s", ROWS, 0);
    bench_line("ten times the rows", "linear", "%.1fx the time", large / small);
    measure("load 10,000 rows with 1,000,000 graph lines", "", ROWS / 100, 100);
    return 0;
}
