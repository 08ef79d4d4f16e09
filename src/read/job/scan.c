#include "read/job/scan.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* A login node is shared. */
enum { MOST_THREADS = 4 };

struct scan {
    const struct hl_source *directory;
    struct hl_source *quiet; /* the same, but its files report no progress */
    const struct hl_directory *files;
    job_file_taker *take;
    void *context;
    struct hl_error *err;
    atomic_size_t next_to_read;
    atomic_bool failed;

    pthread_mutex_t lock; /* over all below, and the taker */
    pthread_cond_t turn;
    size_t next_to_take;
    uint64_t bytes;
};

static void report_progress(struct scan *scan, const struct hl_source *file)
{
    const struct hl_load_options *options = hl_source_options(scan->directory);
    scan->bytes += file ? hl_source_offset(file) : 0;
    if (options->progress)
        options->progress(options->progress_context, hl_source_path(scan->directory), scan->bytes,
                          0);
}

static void take_in_turn(struct scan *scan, struct job_file *file, size_t index)
{
    pthread_mutex_lock(&scan->lock);
    while (scan->next_to_take != index)
        pthread_cond_wait(&scan->turn, &scan->lock);
    scan->failed = scan->failed || !scan->take(scan->context, file, scan->err);
    report_progress(scan, file->part.source);
    scan->next_to_take++;
    pthread_cond_broadcast(&scan->turn);
    pthread_mutex_unlock(&scan->lock);
}

static void *read_files(void *context)
{
    struct scan *scan = context;
    while (!scan->failed) {
        size_t index = scan->next_to_read++;
        if (index >= scan->files->names.count)
            break;
        struct job_file file = { .name = scan->files->names.at[index] };
        if (hl_job_part_open(&file.part, scan->quiet, file.name, &file.err) == JOB_PACK)
            hl_job_part_read(&file.part, &file.names, &file.err);
        take_in_turn(scan, &file, index);
        hl_job_part_close(&file.part);
        hl_names_free(&file.names);
    }
    return NULL;
}

static size_t count_threads(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return MOST_THREADS;
    size_t count = (size_t)CPU_COUNT(&cores);
    return HL_MIN(count, MOST_THREADS);
}

bool hl_job_scan(const struct hl_source *directory, const struct hl_directory *files,
                 job_file_taker *take, void *context, struct hl_error *err)
{
    struct scan scan = { .directory = directory,
                         .quiet = hl_source_open(hl_source_path(directory), NULL, err),
                         .files = files,
                         .take = take,
                         .context = context,
                         .err = err,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .turn = PTHREAD_COND_INITIALIZER };
    if (!scan.quiet)
        return false;
    pthread_t others[MOST_THREADS];
    size_t started = 0, wanted = count_threads();
    while (started + 1 < wanted && pthread_create(&others[started], NULL, read_files, &scan) == 0)
        started++;
    read_files(&scan);
    while (started)
        pthread_join(others[--started], NULL);
    hl_source_close(scan.quiet);
    return !scan.failed;
}
