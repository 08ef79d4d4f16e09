/* Every reader, key and command, on inputs that are large in one way at a time. It gives CPU time,
 * and how that grows from a usual input to one ten times its size. */
#include "support/bench.h"
#include "support/explorer.h"
#include "support/imaginary.h"
#include "support/packs.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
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
    /* In place of a format: saves a run of the shape, whose root is "main", and returns its path.
     */
    const char *(*save)(struct fixture *fixture, struct shape shape, uint32_t run);
};

static const char *save_text(struct fixture *fixture, uint32_t run, struct hl_buf *text)
{
    const char *path =
        scratch_write(&fixture->scratch, hl_arena_printf(&fixture->scratch.texts, "run%u", run),
                      hl_buf_str(text));
    hl_buf_free(text);
    return path;
}

/* Half of each run's functions are its own. */
static const char *save_unlike_run(struct fixture *fixture, struct shape shape, uint32_t run)
{
    struct hl_buf text = { 0 };
    for (uint32_t i = 0; i < shape.functions; i++)
        hl_buf_printf(&text, "main;g%u;f%u_%u %u\n", i % 20, i, i % 2 * run, 1 + i);
    return save_text(fixture, run, &text);
}

/* The second run calls the helpers that the first has inlined, two deep. */
static const char *save_inlining_run(struct fixture *fixture, struct shape shape, uint32_t run)
{
    const char *place = run ? "/opt/app" : "inlined";
    struct hl_buf text = { 0 };
    for (uint32_t i = 0; i < shape.functions; i++) {
        uint32_t address = 0x10000 + 64 * i;
        hl_buf_printf(
            &text,
            "app 7 %u.%03u: %u cpu-clock:\n"
            "\t%x dot%u (%s)\n\t%x mix%u (%s)\n\t%x f%u (/opt/app)\n\t1000 main (/opt/app)\n\n",
            1 + i / 1000, i % 1000, 1000 * (1 + i % 97), address + 8 * run, i / 9, place,
            address + 4 * run, i / 3, place, address, i);
    }
    return save_text(fixture, run, &text);
}

/* A rank for each thread, which waits in MPI, and is to be saved again. */
static const char *save_running_job(struct fixture *fixture, struct shape shape, uint32_t run)
{
    struct hl_arena *texts = &fixture->scratch.texts;
    struct hl_buf lines = { 0 };
    (void)run;
    for (uint32_t rank = 0; rank < shape.threads; rank++) {
        hl_buf_cut(&lines, 0);
        for (uint32_t i = 0; i < shape.functions; i++)
            hl_buf_printf(&lines, "main;f%u%s %u tid=%u at=%u\n", i,
                          i % 4 ? "" : ";MPI_Wait@libmpi.so;progress@libmpi.so", 1 + (rank + i) % 7,
                          1 + rank, i % 16);
        pack_of_samples(
            fixture, hl_arena_printf(texts, "job/rank-%u.hlp", rank),
            hl_arena_printf(texts, "job=7;rank=%u;ranks=%u;saved_ago=0", rank, shape.threads),
            lines.at);
    }
    hl_buf_free(&lines);
    return scratch_path(&fixture->scratch, "job");
}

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
    { "GPU kernels", "30,000", "Chrome trace", SHAPE(1, 4, 0),
      .grown = { .functions = 30000, .stacks = 30000 }, .runs = 2 },
    { "live ranks", "1,000", .shape = SHAPE(100, 1, 0), .grown = { .threads = 1000 }, .runs = 1,
      .save = save_running_job },
    { "inlining", "30,000", .grown = { .functions = 30000 }, .runs = 2, .save = save_inlining_run },
    { "unlike runs", "400", .shape = SHAPE(200, 1, 0), .grown_runs = 400, .save = save_unlike_run },
    { "MAQAO loops", "5,000", "MAQAO experiment", SHAPE(1, 1, 2),
      .grown = { .functions = 5000, .stacks = 5000 }, .runs = 1 },
};

enum { FIRST_SCREEN, WORK };

/* After those two, either keys, of which the slowest counts, or a command. */
static const struct task {
    const char *what, *keys, *command;
    bool may_refuse; /* an input that lacks what it needs. Keys then stop at the first */
} tasks[] = {
    [FIRST_SCREEN] = { .what = "first screen" },
    [WORK] = { .what = "then, unseen" },
    { "move", .keys = "j k PgDn PgUp ^D ^U G g p j ^L" },
    { "fold", .keys = "g e Enter Enter Right Left H C" },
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
    { "threads", .keys = "T j G > t Enter", .may_refuse = true },
    { "calls", .keys = "c j Enter j e", .may_refuse = true },
    { "flame graph", .keys = "F j Right Enter", .may_refuse = true },
    { "timeline", .keys = "z Right Space Right Enter", .may_refuse = true },
    { "inlined, MPI", .keys = "X X X W W" },
    { "calls, search", .keys = "c / 9 9 Enter n N I E F t t", .may_refuse = true },
    { "source, closer", .keys = "H w q a a a n / f Enter t" },
    { "narrow, widen", .keys = "T Enter z Right Enter Esc Esc", .may_refuse = true },
    { "save", .keys = "P Enter" },
    { "reload", .keys = "R" },
    { "report", .command = "report" },
    { "report, Markdown", .command = "report --format markdown" },
    { "report, CSV", .command = "report --format csv" },
    { "report, JSON", .command = "report --format json" },
    { "report, folded", .command = "report --format folded", .may_refuse = true },
    { "report, split", .command = "report --inlined split" },
    { "callers", .command = "report --callers $F --depth 3", .may_refuse = true },
    { "callers, CSV", .command = "report --callers $F --depth 3 --format csv", .may_refuse = true },
    { "by thread", .command = "report --by thread", .may_refuse = true },
    { "annotate", .command = "annotate $F", .may_refuse = true },
    { "check", .command = "check --slower-than 5", .may_refuse = true },
    { "summary", .command = "summary" },
    { "pack", .command = "pack -o $S/pack-$$" },
};

enum { SUBJECTS = HL_COUNT_OF(subjects), SUBJECTS_IN_A_TABLE = 8, TASKS = HL_COUNT_OF(tasks) };

struct trial {
    struct explorer *explorer;
    HL_VEC(const char *) paths;
    bool as_repeats;
    const char *function; /* one that is on many stacks */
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
    struct fixture *fixture = &trial->explorer->fixture;
    struct shape shape = shape_at(subject, size);
    for (uint32_t run = 0; run < scaled(subject->runs, subject->grown_runs, size); run++)
        HL_PUSH(&trial->paths,
                subject->save ? subject->save(fixture, shape, run)
                              : imaginary_input(&fixture->scratch, subject->format, shape, run));
    struct imaginary first;
    imagine(&first, (struct shape)SHAPE(1, 1, 0), 0);
    trial->function =
        hl_arena_printf(&fixture->scratch.texts, "%s",
                        subject->save ? "main" : strrchr(first.functions[0].name, ':') + 1);
    imaginary_free(&first);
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

static double time_work(struct explorer *explorer)
{
    double start = cpu_seconds_now();
    while (hl_app_work(explorer->app, NULL))
        continue;
    return cpu_seconds_now() - start;
}

/* Unknown if the first key is refused: the others would act on the tree instead. */
static double time_slowest_key(struct explorer *explorer, const struct task *task)
{
    double slowest = 0;
    bool must_open = task->may_refuse;
    for (struct hl_str rest = hl_str_of(task->keys), word; hl_str_next_word(&rest, &word);) {
        const char *key = hl_arena_copy(&explorer->fixture.scratch.texts, word.at, word.length);
        double start = cpu_seconds_now();
        const char *screen = after_keys(explorer, key);
        slowest = fmax(slowest, cpu_seconds_now() - start);
        if (must_open && hl_str_starts(hl_str_of(screen), "hotloop "))
            return HL_UNKNOWN;
        must_open = false;
    }
    return slowest;
}

/* Takes the page faults that follow a fork, which the real program does not have: those of sharing
 * its memory with the parent, and those of the code that draws. */
static void settle_after_fork(struct explorer *explorer)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char line[PATH_MAX], access[5];
    for (char *start, *end; maps && fgets(line, sizeof line, maps);) {
        if (sscanf(line, "%p-%p %4s", (void **)&start, (void **)&end, access) != 3 ||
            strcmp(access, "rw-p") != 0)
            continue;
        size_t pages = (size_t)(end - start) / page;
        unsigned char *is_there = HL_NEW(unsigned char, pages);
        mincore(start, pages * page, is_there);
        for (size_t i = 0; i < pages; i++) {
            volatile char *byte = start + i * page;
            if (is_there[i] & 1)
                *byte = *byte;
        }
        free(is_there);
    }
    if (maps)
        fclose(maps);
    screen_of(explorer);
}

/* In a child, so that each task starts from the first screen, with nothing that other keys worked
 * out. */
static double time_keys(struct trial *trial, const struct task *task)
{
    int ends[2];
    double seconds;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        hl_fatal("cannot fork");
    if (child == 0) {
        if (chdir(scratch_path(&trial->explorer->fixture.scratch, "")) != 0)
            hl_fatal("cannot enter the scratch directory");
        settle_after_fork(trial->explorer);
        seconds = time_slowest_key(trial->explorer, task);
        _exit(write(ends[1], &seconds, sizeof seconds) != sizeof seconds);
    }
    close(ends[1]);
    if (read(ends[0], &seconds, sizeof seconds) != sizeof seconds)
        hl_fatal("the explorer died");
    close(ends[0]);
    waitpid(child, NULL, 0);
    return seconds;
}

/* Unknown if the input is refused. `check` has other statuses for its answers. */
static double time_command(struct trial *trial, const char *command)
{
    struct scratch *scratch = &trial->explorer->fixture.scratch;
    struct hl_buf inputs = { 0 };
    for (size_t i = 0; i < trial->paths.count; i++) {
        if (trial->as_repeats && i % (trial->paths.count / 2) == 0)
            hl_buf_puts(&inputs, i ? " --run new" : " --run old");
        hl_buf_printf(&inputs, " '%s'", trial->paths.at[i]);
    }
    struct outcome outcome =
        run_shell(scratch, "S='%s' F=%s; exec " HOTLOOP " %s%s >/dev/null",
                  scratch_path(scratch, ""), trial->function, command, inputs.at);
    if (outcome.status > 3)
        hl_fatal(outcome.err);
    hl_buf_free(&inputs);
    return outcome.status == 2 ? HL_UNKNOWN : outcome.cpu_seconds;
}

/* Commands go first, while this process is small and so quick to fork. */
static void time_tasks(const struct subject *subject, enum size size, double seconds[TASKS])
{
    struct trial trial;
    start_trial(&trial, subject, size);
    for (size_t i = 0; i < TASKS; i++) {
        if (!tasks[i].command)
            continue;
        seconds[i] = time_command(&trial, tasks[i].command);
        if (!hl_known(seconds[i]) && !tasks[i].may_refuse)
            hl_fatal("a command refused its input");
    }
    seconds[FIRST_SCREEN] = time_first_screen(&trial);
    seconds[WORK] = time_work(trial.explorer);
    for (size_t i = 0; i < TASKS; i++) {
        if (!tasks[i].keys)
            continue;
        seconds[i] = time_keys(&trial, &tasks[i]);
        if (!hl_known(seconds[i]) && hl_str_is(hl_str_of(subject->format), "perf script"))
            hl_fatal("a screen refused an input that has threads, stacks and times");
    }
    end_trial(&trial);
}

static void print_milliseconds(double seconds)
{
    if (hl_known(seconds))
        printf("%7.*f", seconds < 0.01, 1e3 * seconds);
    else
        printf("%7s", "-");
}

static void print_growth(double usual, double large)
{
    print_milliseconds(large);
    if (hl_known(large / usual))
        printf("%4.0fx", large / usual);
    else
        printf("%5s", "");
}

/* Of the subjects from `first` up to `end`, beside the first of them when it is small. */
static void measure_tasks(size_t first, size_t end)
{
    double small[TASKS], usual[SUBJECTS][TASKS], large[SUBJECTS][TASKS];
    time_tasks(&subjects[first], SMALL, small);
    for (size_t i = first; i < end; i++) {
        time_tasks(&subjects[i], USUAL, usual[i]);
        time_tasks(&subjects[i], LARGE, large[i]);
    }
    printf("  %-16s%7s", "", "small");
    for (size_t i = first; i < end; i++)
        printf("%12s", subjects[i].amount);
    printf("\n  %-16s%7s", "", "");
    for (size_t i = first; i < end; i++)
        printf("%12s", subjects[i].title);
    for (size_t task = 0; task < TASKS; task++) {
        printf("\n  %-16s", tasks[task].what);
        print_milliseconds(small[task]);
        for (size_t i = first; i < end; i++)
            print_growth(usual[i][task], large[i][task]);
    }
    puts("\n");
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
    measure_tasks(0, SUBJECTS_IN_A_TABLE);
    measure_tasks(SUBJECTS_IN_A_TABLE, SUBJECTS);
    return 0;
}
