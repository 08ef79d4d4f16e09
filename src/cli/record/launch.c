#include "cli/record/launch.h"

#include "cli/commands.h"
#include "hotloop/base/number.h"
#include "hotloop/base/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* The names of a launcher's variables. */
struct launcher {
    const char *name;
    const char *rank, *size;
    const char *identity[4]; /* those that tell one launch from another, where they are set */
};

/* Slurm comes last: mpirun starts a daemon on each node with srun, and all the ranks there inherit
 * that daemon's SLURM_PROCID. */
static const struct launcher launchers[] = {
    { "Open MPI",
      "OMPI_COMM_WORLD_RANK",
      "OMPI_COMM_WORLD_SIZE",
      { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_hnp_uri" } },
    { "PMI", "PMI_RANK", "PMI_SIZE", { "PMI_JOBID", "PMI_KVSNAME", "PALS_APID" } },
    { "PMIx", "PMIX_RANK", "PMIX_SIZE", { "PMIX_NAMESPACE" } },
    { "Slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", { "SLURM_STEP_ID" } },
};

/* A job that Slurm requeues keeps its id, and counts its steps from 0 again. */
static const char *const allocation[] = { "SLURM_CLUSTER_NAME", "SLURM_JOB_ID",
                                          "SLURM_RESTART_COUNT" };

static uint32_t number_in(const char *variable)
{
    uint64_t number;
    bool is_valid = hl_parse_uint(hl_str_of(getenv(variable)), &number) && number < INT32_MAX;
    return is_valid ? (uint32_t)number : HL_NONE;
}

/* A batch script and the shell of salloc have a SLURM_PROCID too, but are no numbered step. */
static bool has_launched(const struct launcher *launcher)
{
    return number_in(launcher->rank) != HL_NONE &&
           (strcmp(launcher->name, "Slurm") != 0 || number_in("SLURM_STEP_ID") != HL_NONE);
}

/* PMIx keeps the size out of the environment, but Slurm may be the one that speaks it. */
static uint32_t count_ranks(const struct launcher *launcher, uint32_t rank)
{
    uint32_t ranks = number_in(launcher->size);
    if (ranks == HL_NONE && hl_str_starts(hl_str_of(getenv("PMIX_NAMESPACE")), "slurm."))
        ranks = number_in("SLURM_STEP_NUM_TASKS");
    return ranks != HL_NONE && rank < ranks ? ranks : 0;
}

/* Hashed, since some of them hold network addresses and packs are passed around. */
static uint64_t hash_variables(uint64_t hash, const char *const *variables, size_t count)
{
    for (size_t i = 0; i < count && variables[i]; i++) {
        const char *value = getenv(variables[i]);
        hash = hl_hash(hash, value ? hl_hash_bytes(value, strlen(value)) : 0);
    }
    return hash;
}

/* MPICH's mpiexec leaves nothing in the environment that tells one launch from another. But its
 * proxy on each node, at the other end of PMI_FD, has the address of mpiexec in its command line.
 */
static uint64_t hash_of_mpiexec(void)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (getsockopt((int)number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    struct hl_str rest = { line, fread(line, 1, sizeof line, file) }, word;
    fclose(file);
    while (hl_str_next_field(&rest, '\0', &word)) {
        if (hl_str_is(word, "--control-port") && hl_str_next_field(&rest, '\0', &word))
            return hl_hash_bytes(word.at, word.length);
    }
    return 0;
}

static uint64_t hash_of_this_process(const char *host)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t hash = hl_hash(hl_hash_bytes(host, strlen(host)), (uint64_t)getpid());
    return hl_hash(hl_hash(hash, (uint64_t)now.tv_sec), (uint64_t)now.tv_nsec);
}

static void join(struct hl_launch *launch, const struct launcher *launcher)
{
    launch->rank = number_in(launcher->rank);
    launch->ranks = count_ranks(launcher, launch->rank);
    uint64_t hash = hash_variables(launch->ranks, allocation, HL_COUNT_OF(allocation));
    hash = hash_variables(hash, launcher->identity, HL_COUNT_OF(launcher->identity));
    hash = hl_hash(hash, hash_of_mpiexec());
    snprintf(launch->job, sizeof launch->job, "%016" PRIx64 " (%s)", hash, launcher->name);
}

struct hl_launch hl_find_launch(void)
{
    struct hl_launch launch = { .ranks = 1 };
    gethostname(launch.host, sizeof launch.host - 1);
    for (size_t i = 0; i < HL_COUNT_OF(launchers) && !launch.job[0]; i++) {
        if (has_launched(&launchers[i]))
            join(&launch, &launchers[i]);
    }
    /* A lone rank needs no agreement, and may be one of many commands in `srun --pty bash`. */
    if (launch.ranks == 1)
        snprintf(launch.job, sizeof launch.job, "%016" PRIx64, hash_of_this_process(launch.host));
    return launch;
}

void hl_rank_complain(const struct hl_launch *launch, const char *format, ...)
{
    struct hl_buf text = { 0 };
    if (launch->ranks != 1)
        hl_buf_printf(&text, "rank %" PRIu32 " on %s: ", launch->rank, launch->host);
    HL_BUF_ADD_FORMATTED(&text, format);
    hl_complain("%s", text.at);
    hl_buf_free(&text);
}
