#include "support/files.h"
#include "hotloop/base/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void must(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static char *path_in(struct scratch *scratch, const char *name)
{
    struct hl_buf path = { 0 };
    if (!scratch->directory) {
        const char *above = getenv("TMPDIR");
        hl_buf_printf(&path, "%s/hotloop-XXXXXX", above ? above : "/tmp");
        must(mkdtemp(path.at), path.at);
        scratch->directory = hl_buf_keep(&path, &scratch->texts);
    }
    hl_buf_printf(&path, "%s%s%s", scratch->directory, *name ? "/" : "", name);
    return hl_buf_keep(&path, &scratch->texts);
}

const char *scratch_path(struct scratch *scratch, const char *name)
{
    return path_in(scratch, name);
}

const char *scratch_write(struct scratch *scratch, const char *name, struct hl_str content)
{
    char *path = path_in(scratch, name);
    for (char *at = path + strlen(scratch->directory) + 1; (at = strchr(at, '/')); *at++ = '/') {
        *at = '\0';
        must(mkdir(path, 0777) == 0 || errno == EEXIST, path);
    }
    FILE *file = fopen(path, "w");
    must(file && (!content.length || fwrite(content.at, content.length, 1, file) == 1), path);
    must(fclose(file) == 0, path);
    return path;
}

struct hl_str scratch_read(struct scratch *scratch, const char *path)
{
    struct hl_buf all = { 0 };
    char block[BUFSIZ];
    FILE *file = fopen(path, "r");
    for (size_t got; file && (got = fread(block, 1, sizeof block, file)) > 0;)
        hl_buf_add(&all, (struct hl_str){ block, got });
    if (file)
        fclose(file);
    size_t length = all.length;
    return (struct hl_str){ hl_buf_keep(&all, &scratch->texts), length };
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_free(struct scratch *scratch)
{
    if (scratch->directory && !getenv("KEEP_SCRATCH"))
        nftw(scratch->directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    hl_arena_free(&scratch->texts);
    scratch->directory = NULL;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

struct outcome run_shell(struct scratch *scratch, const char *format, ...)
{
    struct hl_buf command = { 0 };
    HL_BUF_ADD_FORMATTED(&command, format);
    const char *out = path_in(scratch, ".out"), *err = path_in(scratch, ".err");

    double start = hl_seconds_now();
    pid_t child = fork();
    if (child == 0) {
        int writing = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(open(out, writing, 0666), STDOUT_FILENO);
        dup2(open(err, writing, 0666), STDERR_FILENO);
        execl("/bin/sh", "sh", "-c", command.at, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    struct rusage usage = { 0 };
    must(child > 0 && wait4(child, &status, 0, &usage) == child, command.at);
    double seconds = hl_seconds_now() - start;
    hl_buf_free(&command);
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = scratch_read(scratch, out).at,
        .err = scratch_read(scratch, err).at,
        .seconds = seconds,
        .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
        .peak_bytes = (double)usage.ru_maxrss * 1024,
    };
}
