#include "cli/record/take.h"

#include "cli/commands.h"
#include "cli/record/destination.h"
#include "cli/record/packing.h"
#include "cli/record/process.h"
#include "hotloop/base/stopwatch.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Seconds. After SIGTERM, mpirun allows one before SIGKILL, and packing must have begun by then. A
 * large process takes far longer to give its memory back, and perf can end before it has. */
static const double check_interval = 1, term_grace = 0.2, exit_grace = 10;

struct take {
    struct hl_recorder *recorder;
    pid_t command; /* 0 once it has ended */
    int status;    /* from then on */
    struct hl_perf perf;
};

/* Returns whether it has put the recording somewhere safe. */
typedef bool footage_work(const struct hl_footage *footage);

/* The child waits until it is released. SIGKILL cannot be passed on, so it dies when we do. */
static pid_t start_held(const struct hl_recorder *recorder, int *gate)
{
    pid_t parent = getpid(), child = hl_fork_with_socket(gate);
    if (child != 0)
        return child;
    char ignored;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (read(*gate, &ignored, 1) < 0 || getppid() != parent)
        _exit(HL_CANNOT_RUN_STATUS);
    hl_signals_restore(&recorder->signals);
    int status = hl_exec(recorder->command);
    send(*gate, "!", 1, MSG_NOSIGNAL);
    _exit(status);
}

/* Returns whether the command could be started. */
static bool release(int gate)
{
    char failure;
    shutdown(gate, SHUT_WR);
    bool has_started = read(gate, &failure, 1) <= 0;
    close(gate);
    return has_started;
}

static void attend(struct take *take, double seconds)
{
    hl_signals_relay(&take->recorder->signals, take->command, seconds);
    hl_reap(&take->command, &take->status);
    hl_reap(&take->perf.pid, &take->perf.status);
}

static void give_command_time(struct take *take, double seconds)
{
    double deadline = hl_seconds_now() + seconds;
    for (; take->command && seconds > 0; seconds = deadline - hl_seconds_now())
        attend(take, seconds);
}

/* Returns when the command has ended, or with the reason why the recording must end before it. */
static const char *watch(struct take *take)
{
    while (take->command) {
        if (take->recorder->signals.got_term) {
            give_command_time(take, term_grace);
            return "SIGTERM came, as at a time limit";
        }
        if (!take->perf.pid) {
            give_command_time(take, take->perf.status == 0 ? exit_grace : term_grace);
            return "perf stopped";
        }
        if (hl_perf_is_crowding(&take->perf))
            return "the scratch disk was filling up. Lower -F, or set TMPDIR to a larger disk";
        attend(take, check_interval);
    }
    return NULL;
}

/* It leaves our process group, so as to finish even if mpirun's SIGKILL ends us meanwhile. */
static _Noreturn void become_worker(struct take *take, footage_work *work,
                                    const struct hl_footage *footage)
{
    setsid();
    if (!work(footage))
        _exit(HL_EXIT_ERROR);
    hl_perf_discard(&take->perf);
    hl_perf_free(&take->perf);
    _exit(HL_EXIT_OK);
}

/* In a child, so that neither a crash nor a long wait there comes between us and the command. */
static bool run_apart(struct take *take, footage_work *work, const struct hl_footage *footage)
{
    pid_t worker = fork();
    if (worker == 0)
        become_worker(take, work, footage);
    int status = 0;
    while (worker > 0 && !hl_reap(&worker, &status))
        attend(take, check_interval);
    return worker == 0 && status == 0;
}

/* Returns false if the recording is still in scratch space. */
static bool deliver(struct take *take, struct hl_footage footage)
{
    struct hl_recorder *recorder = take->recorder;
    struct hl_error err;
    if (!recorder->directory.length &&
        !hl_claim_directory(&recorder->directory, recorder->output, &recorder->launch, &err)) {
        hl_rank_complain(&recorder->launch, "no pack: %s", err.text);
        return false;
    }
    footage.directory = recorder->directory.at;
    return run_apart(take, hl_pack_footage, &footage) ||
           run_apart(take, hl_rescue_footage, &footage);
}

static void record(struct take *take, uint32_t repeat)
{
    const struct hl_recorder *recorder = take->recorder;
    const char *reason = watch(take);
    struct hl_footage footage = { .path = take->perf.data.at,
                                  .launch = &recorder->launch,
                                  .repeat = repeat,
                                  .command = recorder->command,
                                  .status = take->status,
                                  .cut_because = take->command ? reason : NULL };
    struct hl_error err;
    hl_perf_stop(&take->perf);
    if (!hl_perf_ended_well(&take->perf, &err))
        footage.cut_because = err.text;
    if (footage.cut_because)
        hl_rank_complain(&recorder->launch, "the recording ends early: %s.", footage.cut_because);
    if (!deliver(take, footage))
        hl_rank_complain(&recorder->launch, "the raw recording is kept as %s", footage.path);
}

int hl_record_take(struct hl_recorder *recorder, uint32_t repeat)
{
    int gate;
    struct take take = { .recorder = recorder, .command = start_held(recorder, &gate) };
    if (take.command < 0) {
        hl_rank_complain(&recorder->launch,
                         "cannot start a process: %s. Running the command once, "
                         "unrecorded.",
                         strerror(errno));
        hl_signals_free(&recorder->signals);
        hl_signals_restore(&recorder->signals);
        _exit(hl_exec(recorder->command));
    }
    struct hl_error err;
    bool is_attached = hl_perf_attach(&take.perf, take.command, &recorder->sampling,
                                      &recorder->signals.ending, &err);
    if (!is_attached)
        hl_rank_complain(&recorder->launch, "%s. Running the command unrecorded.", err.text);
    if (release(gate) && is_attached)
        record(&take, repeat);
    else if (is_attached)
        hl_perf_discard(&take.perf);
    hl_perf_free(&take.perf);
    while (take.command)
        attend(&take, check_interval);
    return take.status;
}
