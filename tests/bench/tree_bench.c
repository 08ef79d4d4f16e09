/* A page of a million functions: loading it, moving through it, and rearranging it. */
#include "hotloop/app/app.h"
#include "hotloop/base/stopwatch.h"
#include "hotloop/read/load.h"
#include "support/bench.h"
#include "support/files.h"
#include "support/random.h"

#include <locale.h>
#include <sys/stat.h>

enum { FEW = 1000, SOME = 100000, MANY = 1000000, KEYS = 900 };

/* Rows come in no order, so that nothing is sorted for free. */
static const char *write_page(struct scratch *scratch, unsigned rows)
{
    static const char *const verbs[] = { "assemble", "exchange", "interpolate", "relax", "solve" };
    struct random random = { .seed = rows };
    struct hl_buf name = { 0 };
    hl_buf_printf(&name, "page-%u.txt", rows);
    const char *path = scratch_path(scratch, name.at);
    hl_buf_free(&name);
    FILE *file = fopen(path, "w");
    if (!file)
        hl_fatal("cannot write the page");
    fputs("| Name | Module | Coverage run_0 (%) | Max Time Over Threads run_0 (s) | Time w.r.t. "
          "Wall Time run_0 (s) "
          "| Nb Threads run_0 | Deviation (coverage) run_0 | Deviation (walltime) run_0 | "
          "Categories run_0 |\n",
          file);
    for (unsigned row = 0; row < rows; row++) {
        double coverage = random_between(&random, 0, 190.0 / rows);
        fprintf(file,
                "| ○model::part%u::Block<double>::%s_%u(Field const&, int) | libpart%u.so | %.9f | "
                "%.6f | %.6f | %u | %.2f | %.2f | Others (%%): 100.00 |\n",
                random_below(&random, 500), verbs[random_below(&random, HL_COUNT_OF(verbs))], row,
                random_below(&random, 40), coverage, 40 * coverage, 36 * coverage,
                1 + random_below(&random, 64), random_between(&random, 0, 1),
                random_between(&random, 0, 1));
    }
    fclose(file);
    return path;
}

struct session {
    struct hl_study study;
    struct hl_view_options options;
    struct hl_keymap keymap;
    struct hl_app *app;
    struct hl_canvas canvas;
};

/* Seconds for the keys, with the screen drawn after each. */
static double press(struct session *session, const char *keys)
{
    double start = hl_seconds_now();
    for (; *keys; keys++) {
        hl_app_key(session->app, (hl_key)*keys);
        hl_canvas_clear(&session->canvas);
        hl_app_draw(session->app, &session->canvas);
    }
    return hl_seconds_now() - start;
}

/* Seconds to the first screen. */
static double open_page(struct session *session, const char *path)
{
    struct hl_error err;
    double start = hl_seconds_now();
    *session = (struct session){ .canvas = { .width = 80, .height = 24 } };
    hl_keymap_init(&session->keymap);
    if (hl_load(&session->study, path, NULL, &err))
        session->app = hl_app_new(&session->study, &session->options, &session->keymap, &err);
    if (!session->app)
        hl_fatal(err.text);
    hl_app_draw(session->app, &session->canvas);
    return hl_seconds_now() - start;
}

static void close_page(struct session *session)
{
    hl_canvas_free(&session->canvas);
    hl_app_free(session->app);
    hl_study_free(&session->study);
}

static double cursor_key_seconds(struct session *session)
{
    double best = INFINITY;
    for (int round = 0; round < 5; round++) {
        double sum = 0;
        press(session, "g");
        for (int key = 0; key < KEYS; key++)
            sum += press(session, "j");
        best = fmin(best, sum / KEYS);
    }
    press(session, "g");
    return best;
}

static int compare_doubles(const void *a, const void *b)
{
    return HL_ORDER(*(const double *)a, *(const double *)b);
}

static double qsort_seconds(void)
{
    struct random random = { .seed = 1 };
    double *values = HL_NEW(double, MANY), best = INFINITY;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < MANY; i++)
            values[i] = random_between(&random, 0, 1);
        double start = hl_seconds_now();
        qsort(values, MANY, sizeof *values, compare_doubles);
        best = fmin(best, hl_seconds_now() - start);
    }
    free(values);
    return best;
}

static void time_rearranging(struct session *session)
{
    /* Each row leaves the view as it found it. */
    static const struct {
        const char *what, *before, *timed, *after;
    } actions[] = {
        { "sort by another figure", "", ">", "<" },
        { "sort by name", "", "<", ">" },
        { "group by module", "", "t", "ttt" },
        { "group by category", "t", "t", "tt" },
        { "group by scope", "tt", "t", "t" },
        { "filter by name, first letter", "\\", "r", "\033" },
        { "filter by name, fifth letter", "\\rela", "x", "\033" },
        { "only one module", "", "d", "d" },
        { "search to the end", "/nowhere", "\r", "" },
    };
    double unit = qsort_seconds();
    bench_line("qsort of a million doubles", "", "%.0f ms", 1000 * unit);
    for (size_t i = 0; i < HL_COUNT_OF(actions); i++) {
        double best = INFINITY;
        for (int round = 0; round < 3; round++) {
            press(session, actions[i].before);
            best = fmin(best, press(session, actions[i].timed));
            press(session, actions[i].after);
            press(session, "g");
        }
        bench_line(actions[i].what, "1x", "%.0f ms, %.2fx the qsort", 1000 * best, best / unit);
    }
}

int main(void)
{
    struct scratch scratch = { 0 };
    struct session session;
    setlocale(LC_CTYPE, "C.UTF-8");
    const char *large = write_page(&scratch, MANY);
    struct stat file;
    stat(large, &file);
    bench_title("A MAQAO page of a million functions (%.0f MB)", (double)file.st_size / 1e6);
    /* First, while this process is small: a child's peak starts from its parent's size. */
    struct outcome report = run_shell(&scratch, "exec %s report --limit 20 %s", HOTLOOP, large);

    open_page(&session, write_page(&scratch, FEW));
    double small_key = cursor_key_seconds(&session);
    close_page(&session);
    double tenth = open_page(&session, write_page(&scratch, SOME));
    close_page(&session);
    double whole = open_page(&session, large);

    bench_line("first screen", "under 1 s, linear", "%.2f s, %.1fx the time of a tenth", whole,
               whole / tenth);
    bench_line("report of the top 20", "", "%.2f s", report.seconds);
    bench_line("peak memory", "3x", "%.0f MB, %.2fx the file", report.peak_bytes / 1e6,
               report.peak_bytes / (double)file.st_size);
    double large_key = cursor_key_seconds(&session);
    bench_line("a cursor key", "2x", "%.0f us, %.2fx that on a thousand rows", 1e6 * large_key,
               large_key / small_key);
    time_rearranging(&session);
    close_page(&session);
    scratch_free(&scratch);
    return report.status;
}
