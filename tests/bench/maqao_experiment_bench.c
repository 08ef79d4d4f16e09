/* How long a MAQAO experiment takes to open, against reading the files that it needs. */
#include "support/bench.h"
#include "support/files.h"
#include "support/random.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { RUNS = 64, THREADS = 256, FUNCTIONS = 100, NESTS = 20, TRIES = 7 };

#define FIGURES(kind)                                                                           \
    kind "time_p;" kind "time_s;" kind "time_s_min;" kind "time_s_avg;" kind "time_s_max;" kind \
         "cov_deviation;" kind "time_deviation;"

struct maker {
    struct scratch scratch;
    struct hl_buf text;
    struct random random;
};

/* Writes the text to a file, and starts a new text. */
HL_PRINTF(2, 3) static void save(struct maker *maker, const char *format, ...)
{
    struct hl_buf name = { 0 };
    HL_BUF_ADD_FORMATTED(&name, format);
    scratch_write(&maker->scratch, name.at, hl_buf_str(&maker->text));
    hl_buf_cut(&maker->text, 0);
    hl_buf_free(&name);
}

/* With 14 digits, as MAQAO writes them. */
static void add_numbers(struct maker *maker, int count, double about)
{
    for (int i = 0; i < count; i++)
        hl_buf_printf(&maker->text, "%.14g;", about * random_between(&maker->random, 0.99, 1.01));
}

static void make_functions(struct maker *maker, int run)
{
    hl_buf_puts(&maker->text, "function_id;module;function_name;source_info;" FIGURES("inc_")
                                  FIGURES("exc_") "nb_threads;cats;label_name;flops;\n");
    for (int i = 0; i < FUNCTIONS; i++) {
        hl_buf_printf(&maker->text, "%d;heat;grid::step_%d(double*, int);heat.cpp:%d-%d;", i, i,
                      i * 50 + 1, i * 50 + 40);
        add_numbers(maker, 14, 100.0 / FUNCTIONS);
        hl_buf_printf(&maker->text, "%d;\"100,0,0,0,0,0,0,0,0,0\";_ZN4grid7step_%02dEPdi;;\n",
                      THREADS, i);
    }
    save(maker, "shared/lprof_npsu_run_%d/lprof_functions.csv", run);
}

static void make_loops(struct maker *maker, int run)
{
    hl_buf_puts(&maker->text, "loop_id;module;function_name;function_id;source_info;level;" FIGURES(
                                  "inc_") FIGURES("exc_") "nb_threads;flops;\n");
    for (int i = 0; i < 2 * NESTS; i++) {
        hl_buf_printf(&maker->text, "%d;heat;grid::step_%d(double*, int);%d;heat.cpp:%d-%d;%s;", i,
                      i / 2, i / 2, i * 25 + 2, i * 25 + 9, i % 2 ? "Innermost" : "Outermost");
        add_numbers(maker, 14, 40.0 / FUNCTIONS);
        hl_buf_printf(&maker->text, "%d;;\n", THREADS);
    }
    save(maker, "shared/lprof_npsu_run_%d/lprof_loops.csv", run);
    hl_buf_puts(&maker->text, "ID;Module;Vectorization Ratio (%);Vectorization Efficiency (%)\n");
    for (int i = 0; i < 2 * NESTS; i++)
        hl_buf_printf(&maker->text, "Loop %d;heat;50.00;25.00\n", i);
    save(maker, "shared/run_%d/expert_loops.csv", run);
}

/* Opening reads no thread's table, so these are empty: only their number could slow it. */
static void make_threads(struct maker *maker, int run)
{
    hl_buf_puts(&maker->text, "Node;Process;Thread;#max_time_on_cpu_s;Time (s);Math (%);"
                              "#Elapsed Time;String (%);Others (%);System (%);Memory (%);OMP (%);"
                              "Binary (%);Nb Cycle Events;IO (%);MPI (%);Pthread (%);\n");
    for (int i = -1; i < THREADS; i++) {
        if (i < 0)
            hl_buf_puts(&maker->text, "_ALL;_ALL;_ALL;");
        else
            hl_buf_printf(&maker->text, "node01;5000;%d;", 5000 + i);
        add_numbers(maker, 11, 100);
        hl_buf_puts(&maker->text, "0;0;0;\n");
    }
    save(maker, "shared/lprof_npsu_run_%d/lprof_categorization.csv", run);
    const char *empty = scratch_write(&maker->scratch, "empty", HL_STR(""));
    for (int i = 0; i < THREADS; i++) {
        hl_buf_printf(&maker->text, "shared/lprof_npsu_run_%d/lprof_functions_node01_5000_%d.csv",
                      run, 5000 + i);
        if (link(empty, scratch_path(&maker->scratch, maker->text.at)) != 0)
            hl_fatal("cannot make a thread's table");
        hl_buf_cut(&maker->text, 0);
    }
}

static void make_experiment(struct maker *maker)
{
    for (int run = 0; run < RUNS; run++) {
        make_functions(maker, run);
        make_loops(maker, run);
        make_threads(maker, run);
        hl_buf_puts(&maker->text, "time;profiled_time;\n101;100;\n");
        save(maker, "shared/run_%d/expert_run.csv", run);
        hl_buf_puts(&maker->text, "metric;value;\nmaqao_version;2.21.1;\nhostname;node01;\n");
        save(maker, "shared/run_%d/local_vars.csv", run);
        hl_buf_printf(&maker->text,
                      "{\n  \"run_command\" : \"<executable>\",\n"
                      "  \"base_run_name\": \"size_%d\"\n}\n",
                      run);
        save(maker, "shared/run_%d/config.json", run);
    }
    for (int i = 0; i < NESTS; i++) {
        hl_buf_printf(&maker->text, "{\"__fct\": {\"loops\": {\"_%d\": {\"_%d\": {}}}}}\n", 2 * i,
                      2 * i + 1);
        save(maker, "static_data/hierarchy/fct_heat_%d.json", i);
    }
}

struct subject {
    const char *path;
    HL_VEC(const char *) files; /* those that opening it reads */
    struct hl_arena texts;
    size_t bytes;
};

static void open_experiment(void *context)
{
    const struct subject *subject = context;
    struct hl_study study = { 0 };
    bench_load(&study, subject->path);
    hl_study_free(&study);
}

/* Asks the kernel which files are opened, so that the comparison cannot flatter. */
static void find_needed_files(struct subject *subject, struct scratch *scratch)
{
    int watcher = inotify_init1(IN_NONBLOCK);
    HL_VEC(struct hl_str) folders = { 0 };
    struct hl_map by_watch = { 0 };
    struct hl_str listing = hl_str_of(run_shell(scratch, "find '%s' -type d", subject->path).out);
    for (struct hl_str folder; hl_str_next_field(&listing, '\n', &folder) && folder.length;) {
        int watch = inotify_add_watch(
            watcher, hl_arena_copy(&subject->texts, folder.at, folder.length), IN_OPEN);
        if (watch < 0)
            hl_fatal("cannot watch the experiment's folders");
        *hl_map_slot(&by_watch, watch) = (uint32_t)folders.count;
        HL_PUSH(&folders, folder);
    }
    open_experiment(subject);

    _Alignas(struct inotify_event) char events[1 << 16];
    struct hl_buf path = { 0 };
    for (ssize_t size; (size = read(watcher, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            uint32_t folder = hl_map_get(&by_watch, event->wd);
            if (event->mask != IN_OPEN || folder >= folders.count)
                continue;
            hl_buf_cut(&path, 0);
            hl_buf_printf(&path, "%.*s/%s", HL_STR_ARG(folders.at[folder]), event->name);
            HL_PUSH(&subject->files, hl_arena_copy(&subject->texts, path.at, path.length));
        }
    }
    close(watcher);
    hl_buf_free(&path);
    hl_map_free(&by_watch);
    HL_VEC_FREE(&folders);
}

static void read_files(void *context)
{
    struct subject *subject = context;
    char block[1 << 16];
    subject->bytes = 0;
    HL_EACH (const char *, path, &subject->files) {
        int fd = open(*path, O_RDONLY);
        if (fd < 0)
            hl_fatal("cannot read a file of the experiment");
        for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
            subject->bytes += got;
        close(fd);
    }
}

/* The same, with nothing of them in memory: as a user finds them after a job on other nodes. */
static double from_disk(struct subject *subject, void (*work)(void *context))
{
    double best = HL_UNKNOWN;
    for (int i = 0; i < TRIES; i++) {
        HL_EACH (const char *, path, &subject->files) {
            int fd = open(*path, O_RDONLY);
            if (fd < 0)
                continue;
            fdatasync(fd);
            posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
            close(fd);
        }
        best = fmin(best, bench_best(1, work, subject));
    }
    return best;
}

static void report(const char *what, double opening, double reading)
{
    bench_line(what, "at most 5x", "%.1fx the reading (%.1f ms, %.1f ms)", opening / reading,
               1000 * opening, 1000 * reading);
}

static void measure(const char *title, const char *path, struct scratch *scratch)
{
    struct subject subject = { .path = path };
    find_needed_files(&subject, scratch);
    double reading = bench_best(TRIES, read_files, &subject);
    bench_title("MAQAO experiment, %s: %zu files, %.1f MB", title, subject.files.count,
                (double)subject.bytes / 1e6);
    report("open, files in memory", bench_best(TRIES, open_experiment, &subject), reading);
    reading = from_disk(&subject, read_files);
    report("open, files on disk", from_disk(&subject, open_experiment), reading);
    HL_VEC_FREE(&subject.files);
    hl_arena_free(&subject.texts);
}

int main(void)
{
    struct maker maker = { .random = { .seed = 1 } };
    make_experiment(&maker);
    measure("64 runs of 256 threads", scratch_path(&maker.scratch, ""), &maker.scratch);
    const char *real = getenv("HOTLOOP_BENCH_EXPERIMENT");
    if (real)
        measure("from HOTLOOP_BENCH_EXPERIMENT", real, &maker.scratch);
    hl_buf_free(&maker.text);
    scratch_free(&maker.scratch);
    return 0;
}
