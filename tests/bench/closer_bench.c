/* Opening the screens of threads, call paths and time, against building the first screen. */
#include "hotloop/app/app.h"
#include "support/bench.h"
#include "support/random.h"
#include "support/samples.h"

enum { TRIES = 5, SLICES = 64 };

struct visit {
    struct hl_study study;
    struct hl_view_options options;
    struct hl_keymap keymap;
    struct hl_canvas canvas;
    struct hl_app *app;
    hl_key key;
};

static void draw(struct visit *visit)
{
    hl_canvas_clear(&visit->canvas);
    hl_app_draw(visit->app, &visit->canvas);
}

static void start(void *context)
{
    struct visit *visit = context;
    struct hl_error err;
    hl_app_free(visit->app);
    visit->app = hl_app_new(&visit->study, &visit->options, &visit->keymap, &err);
    if (!visit->app)
        hl_fatal(err.text);
    draw(visit);
}

static void open_and_close(void *context)
{
    struct visit *visit = context;
    hl_app_key(visit->app, visit->key);
    draw(visit);
    hl_app_do(visit->app, HL_DO_CLOSE);
}

static void measure(const struct hl_buf *samples)
{
    static const struct {
        hl_key key;
        const char *screen;
    } screens[] = { { 'T', "threads" },
                    { 'c', "callers and callees" },
                    { 'F', "flame graph" },
                    { 'z', "timeline" } };
    struct visit visit = { .canvas = { .width = 200, .height = 50 } };
    hl_keymap_init(&visit.keymap);
    given_samples(&visit.study, samples->at);
    double first = bench_best(TRIES, start, &visit);
    for (size_t i = 0; i < HL_COUNT_OF(screens); i++) {
        visit.key = screens[i].key;
        double seconds = bench_best(TRIES, open_and_close, &visit);
        bench_line(screens[i].screen, "20 ms", "%.1f ms, %.2fx building the tree", 1e3 * seconds,
                   seconds / first);
    }
    hl_app_free(visit.app);
    hl_canvas_free(&visit.canvas);
    hl_study_free(&visit.study);
}

static void write_wide_job(struct hl_buf *samples, unsigned threads, unsigned costs_each)
{
    for (unsigned thread = 0; thread < threads; thread++) {
        for (unsigned i = 0; i < costs_each; i++)
            hl_buf_printf(samples, "main;f%u %u tid=%u rank=%u host=n%u at=%u\n", i,
                          1 + (thread + i) % 13, thread, thread / 4, thread / 128, i % SLICES);
    }
}

/* Paths that part early and so share few frames, which all end in one function. */
static void write_deep_stacks(struct hl_buf *samples, unsigned paths, unsigned depth)
{
    struct random random = { .seed = 1 };
    for (unsigned path = 0; path < paths; path++) {
        for (unsigned level = 0; level < depth; level++)
            hl_buf_printf(samples, "f%u;", random_below(&random, 4) + 4 * (level % 50));
        hl_buf_printf(samples, "leaf 1 tid=%u at=%u\n", path % 4, path % SLICES);
    }
}

int main(void)
{
    struct hl_buf samples = { 0 };
    bench_title("A screen over the tree: 10,000 threads with 100 costs each");
    write_wide_job(&samples, 10000, 100);
    measure(&samples);
    hl_buf_cut(&samples, 0);
    bench_title("A screen over the tree: 4,000 distinct stacks, 100 deep");
    write_deep_stacks(&samples, 4000, 100);
    measure(&samples);
    hl_buf_free(&samples);
    return 0;
}
