/* Every reader, key and command, on inputs that are large in one way at a time. It gives CPU time,
 * and how that grows from a usual input to one ten times its size. */
#include "support/bench.h"
#include "support/explorer.h"
#include "support/imaginary.h"

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Hundredths of the largest input. */
enum size { SMALL = 1, USUAL = 10, LARGE = 100 };

/* An input of a usual shape, but for what `grown` gives: the largest of each thing that grows. */
struct subject {
    const char *title, *amount, *format;
    struct shape shape, grown;
    uint32_t runs, grown_runs;
    bool as_repeats; /* of two runs */
};

#define SHAPE(count, frames, loops)                                                              \
    {                                                                                            \
        .functions = (count), .modules = 20, .threads = 8, .stacks = (count), .depth = (frames), \
        .nesting = (loops)                                                                       \
    }

static const struct subject subjects[] = {
    { "functions", "100,000", "perf script", SHAPE(1, 4, 0),
      .grown = { .functions = 100000, .stacks = 100000 }, .runs = 1 },
    { "name bytes", "10,000", "perf script", SHAPE(1000, 3, 0), .grown = { .name_length = 10000 },
      .runs = 2 },
    { "runs", "200", "MAQAO text", SHAPE(500, 1, 2), .grown_runs = 200 },
    { "repeats", "200", "pprof", SHAPE(1000, 3, 0), .grown_runs = 200, .as_repeats = true },
    { "loop depth", "50", "MAQAO text", SHAPE(2000, 1, 0), .grown = { .nesting = 50 }, .runs = 2 },
    { "stack depth", "1,000", "perf script", SHAPE(500, 1, 0), .grown = { .depth = 1000 },
      .runs = 1 },
    { "threads", "10,000", "perf script", SHAPE(999, 3, 0),
      .grown = { .threads = 10000, .stacks = 100000 }, .runs = 1 },
    { "libraries", "2,000", "perf script", SHAPE(1, 3, 0),
      .grown = { .modules = 2000, .functions = 28000, .stacks = 28000 }, .runs = 2 },
};

/* Either keys, of which the slowest counts, or a command, or with neither the first screen. */
static const struct task {
    const char *what, *keys, *command;
} tasks[] = {
    { .what = "first screen" },
    { "move", .keys = "j k PgDn PgUp ^D ^U G g p j ^L" },
    { "fold", .keys = "Enter Enter Right Left e H C" },
    { "unfold all", .keys = "E PgDn G C" },
    { "search", .keys = "/ r e l Enter n N / z z Enter" },
    { "filter", .keys = "\\ r e l Enter Esc d d L 1 Enter" },
    { "checklist", .keys = "f j Space Enter" },
    { "sort", .keys = "> I < < < <" },
    { "group", .keys = "t t t t t t t" },
    { "metric", .keys = "m m m M x o" },
    { "compare", .keys = "Tab Shift-Tab 2 b D j D j" },
    { "findings, info", .keys = "s j q i G q w q h q" },
    { "source", .keys = "H a j" },
    { "threads", .keys = "T j G > t Enter" },
    { "calls", .keys = "c j Enter j e" },
    { "flame graph", .keys = "F j Right Enter" },
    { "timeline", .keys = "z Right Space Right Enter" },
    { "report", .command = "report" },
    { "report, Markdown", .command = "report --format markdown" },
    { "report, CSV", .command = "report --format csv" },
    { "report, JSON", .command = "report --format json" },
    { "summary", .command = "summary" },
    { "pack", .command = "pack -o $S/pack-$$" },
};

enum { SUBJECTS = HL_COUNT_OF(subjects), TASKS = HL_COUNT_OF(tasks) };

struct trial {
    struct explorer *explorer;
    HL_VEC(const char *) paths;
    bool as_repeats;
};

static double cpu_seconds_now(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static uint32_t scaled(uint32_t usual, uint32_t largest, enum size size)
{
    return largest ? HL_MAX(largest * size / LARGE, 1) : usual;
}

static struct shape shape_at(const struct subject *subject, enum size size)
{
    struct shape usual = subject->shape, grown = subject->grown;
    return (struct shape){ .functions = scaled(usual.functions, grown.functions, size),
                           .modules = scaled(usual.modules, grown.modules, size),
                           .threads = scaled(usual.threads, grown.threads, size),
                           .stacks = scaled(usual.stacks, grown.stacks, size),
                           .depth = scaled(usual.depth, grown.depth, size),
                           .nesting = scaled(usual.nesting, grown.nesting, size),
                           .name_length = scaled(usual.name_length, grown.name_length, size) };
}

static void start_trial(struct trial *trial, const struct subject *subject, enum size size)
{
    void *state;
    if (explorer_setup(&state) != 0)
        hl_fatal("there is no UTF-8 locale");
    *trial = (struct trial){ .explorer = state, .as_repeats = subject->as_repeats };
    for (uint32_t run = 0; run < scaled(subject->runs, subject->grown_runs, size); run++)
        HL_PUSH(&trial->paths, imaginary_input(&trial->explorer->fixture.scratch, subject->format,
                                               shape_at(subject, size), run));
}

static void end_trial(struct trial *trial)
{
    explorer_teardown(&(void *){ trial->explorer });
    HL_VEC_FREE(&trial->paths);
}

static double time_first_screen(struct trial *trial)
{
    struct fixture *fixture = &trial->explorer->fixture;
    size_t half = trial->paths.count / 2;
    double start = cpu_seconds_now();
    for (size_t i = 0; i < trial->paths.count; i++) {
        bool ends_run = trial->as_repeats && (i + 1) % half == 0;
        if (!hl_load(&fixture->study, trial->paths.at[i], NULL, &fixture->err) ||
            (ends_run &&
             !hl_study_join_repeats(&fixture->study, (uint32_t)(i / half),
                                    hl_str_of(i < half ? "old" : "new"), &fixture->err)))
            hl_fatal(fixture->err.text);
    }
    explore(trial->explorer, 120, 40);
    return cpu_seconds_now() - start;
}

static double time_slowest_key(struct explorer *explorer, const char *keys)
{
    double slowest = 0;
    for (struct hl_str rest = hl_str_of(keys), word; hl_str_next_word(&rest, &word);) {
        const char *key = hl_arena_copy(&explorer->fixture.scratch.texts, word.at, word.length);
        double start = cpu_seconds_now();
        after_keys(explorer, key);
        slowest = fmax(slowest, cpu_seconds_now() - start);
    }
    return slowest;
}

/* In a child, so that each task starts from the first screen with nothing worked out yet. */
static double time_keys(struct trial *trial, const char *keys)
{
    int ends[2];
    double seconds;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        hl_fatal("cannot fork");
    if (child == 0) {
        seconds = time_slowest_key(trial->explorer, keys);
        _exit(write(ends[1], &seconds, sizeof seconds) != sizeof seconds);
    }
    close(ends[1]);
    if (read(ends[0], &seconds, sizeof seconds) != sizeof seconds)
        hl_fatal("the explorer died");
    close(ends[0]);
    waitpid(child, NULL, 0);
    return seconds;
}

static double time_command(struct trial *trial, const char *command)
{
    struct scratch *scratch = &trial->explorer->fixture.scratch;
    struct hl_buf inputs = { 0 };
    for (size_t i = 0; i < trial->paths.count; i++) {
        if (trial->as_repeats && i % (trial->paths.count / 2) == 0)
            hl_buf_puts(&inputs, i ? " --run new" : " --run old");
        hl_buf_printf(&inputs, " '%s'", trial->paths.at[i]);
    }
    struct outcome outcome = run_shell(scratch, "S='%s'; exec " HOTLOOP " %s%s >/dev/null",
                                       scratch_path(scratch, ""), command, inputs.at);
    if (outcome.status != 0)
        hl_fatal(outcome.err);
    hl_buf_free(&inputs);
    return outcome.cpu_seconds;
}

/* Commands go first, while this process is small and so quick to fork. */
static void time_tasks(const struct subject *subject, enum size size, double seconds[TASKS])
{
    struct trial trial;
    start_trial(&trial, subject, size);
    for (size_t i = 0; i < TASKS; i++) {
        if (tasks[i].command)
            seconds[i] = time_command(&trial, tasks[i].command);
    }
    for (size_t i = 0; i < TASKS; i++) {
        if (!tasks[i].command)
            seconds[i] =
                tasks[i].keys ? time_keys(&trial, tasks[i].keys) : time_first_screen(&trial);
    }
    end_trial(&trial);
}

static void print_milliseconds(double seconds)
{
    printf("%7.*f", seconds < 0.01, 1e3 * seconds);
}

static void print_growth(double usual, double large)
{
    print_milliseconds(large);
    printf("%4.0fx", large / usual);
}

static void measure_tasks(void)
{
    double small[TASKS], usual[SUBJECTS][TASKS], large[SUBJECTS][TASKS];
    time_tasks(&subjects[0], SMALL, small);
    for (size_t i = 0; i < SUBJECTS; i++) {
        time_tasks(&subjects[i], USUAL, usual[i]);
        time_tasks(&subjects[i], LARGE, large[i]);
    }
    printf("  %-16s%7s", "", "small");
    for (size_t i = 0; i < SUBJECTS; i++)
        printf("%12s", subjects[i].amount);
    printf("\n  %-16s%7s", "", "");
    for (size_t i = 0; i < SUBJECTS; i++)
        printf("%12s", subjects[i].title);
    for (size_t task = 0; task < TASKS; task++) {
        printf("\n  %-16s", tasks[task].what);
        print_milliseconds(small[task]);
        for (size_t i = 0; i < SUBJECTS; i++)
            print_growth(usual[i][task], large[i][task]);
    }
    putchar('\n');
}

static double time_reader(const struct subject *subject, enum size size)
{
    struct trial trial;
    start_trial(&trial, subject, size);
    double seconds = time_first_screen(&trial);
    end_trial(&trial);
    return seconds;
}

static void measure_readers(void)
{
    struct subject subject = { .shape = SHAPE(1, 4, 1),
                               .grown = { .functions = 30000, .stacks = 30000 },
                               .runs = 1 };
    printf("  %-16s%7s%7s%7s\n", "functions", "300", "3,000", "30,000");
    for (size_t i = 0; i < IMAGINARY_FORMATS; i++) {
        subject.format = imaginary_formats[i].name;
        double small = time_reader(&subject, SMALL), usual = time_reader(&subject, USUAL);
        printf("  %-16s", subject.format);
        print_milliseconds(small);
        print_milliseconds(usual);
        print_growth(usual, time_reader(&subject, LARGE));
        putchar('\n');
    }
}

int main(void)
{
    bench_title("Every reader: ms of CPU to the first screen, and growth over the last step");
    measure_readers();
    bench_title("Every action: ms of CPU, and growth from an input a tenth as large (goal: 10x)");
    measure_tasks();
    return 0;
}
