#include "cli/record/launch.h"
#include "support/check.h"

/* In an environment of these NAME=VALUE words alone. */
static struct hl_launch launched_with(const char *variables)
{
    char *words = strdup(variables), *rest = words;
    clearenv();
    for (char *word; (word = strsep(&rest, " ")) && word[0];)
        putenv(word);
    struct hl_launch launch = hl_find_launch();
    clearenv();
    free(words);
    return launch;
}

#define assert_rank(variables, want_rank, want_ranks)       \
    do {                                                    \
        struct hl_launch launch = launched_with(variables); \
        assert_int_equal(launch.rank, want_rank);           \
        assert_int_equal(launch.ranks, want_ranks);         \
    } while (0)

static bool are_one_job(const char *one, const char *other)
{
    struct hl_launch first = launched_with(one), second = launched_with(other);
    return strcmp(first.job, second.job) == 0;
}

#define STEP "SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 "
#define MPIRUN "OMPI_COMM_WORLD_SIZE=8 PMIX_NAMESPACE=1234 "

static void each_launcher_gives_rank_and_size(void **state)
{
    (void)state;
    assert_rank("", 0, 1);
    assert_rank(STEP "SLURM_PROCID=3", 3, 4);
    assert_rank(MPIRUN "OMPI_COMM_WORLD_RANK=5", 5, 8);
    assert_rank("PMI_RANK=2 PMI_SIZE=6", 2, 6);
    assert_rank("PMIX_RANK=2 PMIX_NAMESPACE=prterun-node-9@1", 2, 0);
    assert_rank(STEP "SLURM_PROCID=2 PMIX_RANK=2 PMIX_NAMESPACE=slurm.pmix.77.0", 2, 4);
}

static void under_mpirun_slurms_rank_is_only_that_of_a_daemon(void **state)
{
    (void)state;
    assert_rank(STEP "SLURM_PROCID=1 " MPIRUN "OMPI_COMM_WORLD_RANK=5", 5, 8);
    assert_rank(STEP "SLURM_PROCID=1 PMIX_RANK=2 PMIX_NAMESPACE=prterun-node-9@1", 2, 0);
    assert_true(are_one_job("SLURM_JOB_ID=77 " MPIRUN "OMPI_COMM_WORLD_RANK=0",
                            STEP "SLURM_PROCID=1 " MPIRUN "OMPI_COMM_WORLD_RANK=5"));
}

static void a_batch_script_or_the_shell_of_salloc_is_no_rank(void **state)
{
    (void)state;
    assert_rank("SLURM_JOB_ID=77 SLURM_PROCID=0 SLURM_NTASKS=4", 0, 1);
    assert_rank("SLURM_PROCID=0 SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=4", 0, 1);
}

static void nonsense_is_not_taken_for_a_rank_or_a_size(void **state)
{
    (void)state;
    assert_rank("PMI_RANK=-1 PMI_SIZE=6", 0, 1);
    assert_rank("PMI_RANK=6 PMI_SIZE=6", 6, 0);
}

static void steps_and_restarts_are_jobs_of_their_own(void **state)
{
    (void)state;
    assert_true(are_one_job(STEP "SLURM_PROCID=0", STEP "SLURM_PROCID=1"));
    assert_false(are_one_job(STEP "SLURM_PROCID=0", STEP "SLURM_PROCID=1 SLURM_STEP_ID=1"));
    assert_false(are_one_job(STEP "SLURM_PROCID=0", STEP "SLURM_PROCID=1 SLURM_RESTART_COUNT=1"));
}

static void two_lone_commands_in_one_step_are_two_jobs(void **state)
{
    (void)state;
    const char *shell = STEP "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1";
    assert_false(are_one_job(shell, shell));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launcher_gives_rank_and_size),
        cmocka_unit_test(under_mpirun_slurms_rank_is_only_that_of_a_daemon),
        cmocka_unit_test(a_batch_script_or_the_shell_of_salloc_is_no_rank),
        cmocka_unit_test(nonsense_is_not_taken_for_a_rank_or_a_size),
        cmocka_unit_test(steps_and_restarts_are_jobs_of_their_own),
        cmocka_unit_test(two_lone_commands_in_one_step_are_two_jobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
