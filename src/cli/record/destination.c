#include "cli/record/destination.h"

#include "hotloop/base/directory.h"
#include "hotloop/pack/job.h"
#include "hotloop/pack/save.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SIBLINGS = 10000 };

enum claim { OURS, TAKEN, UNUSABLE };

bool hl_make_directory(const char *path, struct hl_error *err)
{
    if (mkdir(path, ACCESSPERMS) != 0 && errno == ENOENT) {
        struct hl_buf above = { 0 };
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
            hl_buf_cut(&above, 0);
            hl_buf_add(&above, (struct hl_str){ path, (size_t)(slash - path) });
            mkdir(above.at, ACCESSPERMS);
        }
        hl_buf_free(&above);
    }
    bool exists = mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
    return (exists && access(path, W_OK) == 0) || hl_fail(err, "%s: %s", path, strerror(errno));
}

/* Packs or recordings. Logs and the like do no harm. */
static bool holds_results(const char *path)
{
    struct hl_directory directory = hl_directory_list(path);
    bool found = false;
    for (size_t i = 0; i < directory.names.count && !found; i++) {
        struct hl_str name = hl_str_of(directory.names.at[i]);
        found = hl_str_ends(name, HL_PACK_SUFFIX) || hl_str_ends(name, ".data") ||
                hl_str_starts(name, "perf.data");
    }
    hl_directory_free(&directory);
    return found;
}

/* Two `hotloop record` in one rank's script have the same job. The second finds its name taken. */
static bool holds_rank(const char *directory, uint32_t rank)
{
    struct hl_buf path = { 0 };
    bool found = false;
    for (uint32_t repeat = 0; repeat <= 1; repeat++) {
        hl_buf_cut(&path, 0);
        hl_buf_printf(&path, "%s/", directory);
        hl_rank_file_name(&path, repeat, rank);
        found |= access(path.at, F_OK) == 0;
    }
    hl_buf_free(&path);
    return found;
}

static bool names_job(const char *marker, const struct hl_launch *launch)
{
    char job[sizeof launch->job] = "";
    FILE *file = fopen(marker, "r");
    if (!file)
        return false;
    bool is_same = fgets(job, sizeof job, file) && hl_str_is(hl_str_of(job), launch->job);
    fclose(file);
    return is_same;
}

static enum claim claim(const char *directory, const struct hl_launch *launch, struct hl_error *err)
{
    struct hl_buf marker = { 0 };
    hl_buf_printf(&marker, "%s/.job", directory);
    bool is_vacant = access(marker.at, F_OK) != 0 && errno != ENOTDIR && !holds_results(directory);
    bool is_marked = !is_vacant ||
                     (hl_make_directory(directory, err) &&
                      hl_save_whole(marker.at, hl_str_of(launch->job), false, err)) ||
                     access(marker.at, F_OK) == 0; /* another rank was quicker */
    bool is_ours = names_job(marker.at, launch) && !holds_rank(directory, launch->rank);
    hl_buf_free(&marker);
    return !is_marked ? UNUSABLE : is_ours ? OURS : TAKEN;
}

/* A path that a suffix turns into a sibling's, which "out/" and "." are not. */
static void add_stem(struct hl_buf *out, const char *path)
{
    struct hl_str stem = hl_str_of(path);
    while (stem.length > 1 && hl_str_eat_end(&stem, "/"))
        continue;
    char *real = hl_str_ends(stem, ".") ? realpath(path, NULL) : NULL;
    hl_buf_add(out, real ? hl_str_of(real) : stem);
    free(real);
}

bool hl_claim_directory(struct hl_buf *chosen, const char *wanted, const struct hl_launch *launch,
                        struct hl_error *err)
{
    add_stem(chosen, wanted);
    size_t stem = chosen->length;
    enum claim outcome = claim(chosen->at, launch, err);
    for (int number = 2; outcome == TAKEN && number <= MOST_SIBLINGS; number++) {
        hl_buf_cut(chosen, stem);
        hl_buf_printf(chosen, ".%d", number);
        outcome = claim(chosen->at, launch, err);
    }
    if (outcome == TAKEN)
        hl_fail(err, "%s and all up to %s are taken", wanted, chosen->at);
    if (outcome != OURS)
        hl_buf_cut(chosen, 0);
    else if (chosen->length > stem && launch->rank == 0)
        hl_rank_complain(launch, "%s is taken, so these results go to %s.", wanted, chosen->at);
    return outcome == OURS;
}
