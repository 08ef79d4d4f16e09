/* What `hotloop record` leaves behind. */
#include "cli/record/scripts.h"
#include "hotloop/model/code.h"
#include "hotloop/pack/job.h"

#include <signal.h>

static void a_pack_has_names_stacks_and_code_after_the_binary_is_gone(void **state)
{
    struct fixture *fixture = *state;
    need_perf(fixture);
    scratch_write(&fixture->scratch, "app.c",
                  HL_STR("void crunch(void) { for (volatile int i = 0; i < 1e8; i++) {} }\n"
                         "int main(void) { crunch(); }\n"));
    struct outcome outcome = run_script(
        fixture, "cc -g app.c -o app && $H record -o a/b -g -F 1500 -- ./app fast && rm app");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(files_in(fixture, "a tmp .debug"), "a/b/.job a/b/rank-0.hlp ");

    struct hl_profile *profile = given_result(fixture, "a/b/rank-0.hlp");
    hl_node_id crunch = function_named(profile, "crunch");
    assert_true(figure_of(profile, crunch, HL_COVERAGE) > 50);
    assert_true(figure_of(profile, function_named(profile, "main"), HL_TOTAL_COVERAGE) > 50);
    assert_non_null(code_of(profile, crunch));
    assert_true(profile->modules.at[profile->nodes.at[crunch].module].build_id);
    assert_string_equal(fact_of(profile, HL_FACT_COMMAND), "./app fast");
    assert_contains(fact_of(profile, "sampling"), "1500 Hz");
}

static void scratch_space_is_private(void **state)
{
    need_perf(*state);
    assert_string_equal(
        run_script(*state, "umask 0; $H record -o out -- sh -c 'stat -c %a tmp/*'").out, "700\n");
}

static void repeats_open_as_one_run(void **state)
{
    struct fixture *fixture = *state;
    need_perf(fixture);
    assert_string_equal(
        run_script(fixture, "$H record -o out --repeat 3 -- sh -c '$SPIN; echo ran'").out,
        "ran\nran\nran\n");
    given_result(fixture, "out");
    assert_int_equal(fixture->study.runs.count, 1);
    assert_int_equal(fixture->study.runs.at[0].profile_count, 3);
}

static void a_repeat_that_fails_is_the_last_and_is_set_aside(void **state)
{
    need_perf(*state);
    struct outcome outcome =
        run_script(*state, "$H record -o out --repeat 5 -- sh -c '$SPIN; mkdir once || exit 9'");
    assert_int_equal(outcome.status, 9);
    assert_contains(outcome.err, "stopping after repeat 2 of 5");
    assert_string_equal(files_in(*state, "out"),
                        "out/.job out/incomplete/repeat-2.rank-0.hlp out/repeat-1.rank-0.hlp ");
}

static void a_second_job_leaves_the_first_alone(void **state)
{
    need_perf(*state);
    struct outcome outcome =
        run_script(*state, "$H record -o out -- $SPIN; cp out/rank-0.hlp first\n"
                           "$H record -o out/ --repeat 2 -- $SPIN; cmp first out/rank-0.hlp");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "out/ is taken, so these results go to out.2");
    assert_string_equal(files_in(*state, "out out.2"),
                        "out.2/.job out.2/repeat-1.rank-0.hlp out.2/repeat-2.rank-0.hlp "
                        "out/.job out/rank-0.hlp ");
}

static void ranks_of_two_jobs_at_once_are_never_mixed(void **state)
{
    need_perf(*state);
    run_script(*state, "for job in 1 2; do for rank in 0 1 2; do\n"
                       "  SLURM_JOB_ID=$job SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 "
                       "SLURM_PROCID=$rank $H record -o out -- $SPIN $job &\n"
                       "done; done; wait");
    const char *one = fact_of(given_result(*state, "out/rank-0.hlp"), HL_FACT_COMMAND);
    const char *other = fact_of(given_result(*state, "out.2/rank-0.hlp"), HL_FACT_COMMAND);
    assert_string_not_equal(one, other);
    assert_string_equal(fact_of(given_result(*state, "out/rank-1.hlp"), HL_FACT_COMMAND), one);
    assert_string_equal(fact_of(given_result(*state, "out/rank-2.hlp"), HL_FACT_COMMAND), one);
    assert_string_equal(fact_of(given_result(*state, "out.2/rank-1.hlp"), HL_FACT_COMMAND), other);
    assert_string_equal(fact_of(given_result(*state, "out.2/rank-2.hlp"), HL_FACT_COMMAND), other);
}

static void a_directory_with_logs_is_free_but_not_one_with_recordings(void **state)
{
    need_perf(*state);
    run_script(*state, "mkdir a b; touch a/slurm-1.out b/perf.data\n"
                       "$H record -o a -- $SPIN; $H record -o b -- $SPIN");
    assert_string_equal(files_in(*state, "a b b.2"),
                        "a/.job a/rank-0.hlp a/slurm-1.out b.2/.job b.2/rank-0.hlp b/perf.data ");
}

static void sigterm_ends_the_command_and_leaves_a_pack(void **state)
{
    need_perf(*state);
    struct outcome outcome =
        run_script(*state, "$H record -o out -- sh -c '$SPIN; touch ready; exec sleep 100' &\n"
                           "await ready; kill $!; wait $!");
    assert_int_equal(outcome.status, 128 + SIGTERM);
    assert_string_equal(files_in(*state, "out tmp"), "out/.job out/rank-0.hlp ");
}

/* It might go on until SIGKILL, after which there would be no pack. */
static void the_pack_does_not_wait_for_a_command_that_outlasts_sigterm(void **state)
{
    need_perf(*state);
    struct outcome outcome = run_script(
        *state, "$H record -o out -- sh -c 'trap \"\" TERM; $SPIN; touch ready\n"
                "  until [ -e go ]; do sleep 0.02; done; exit 5' &\n"
                "await ready; kill $!; await out/rank-0.hlp && echo packed; touch go; wait $!");
    assert_int_equal(outcome.status, 5);
    assert_string_equal(outcome.out, "packed\n");
    struct hl_profile *profile = given_result(*state, "out/rank-0.hlp");
    assert_contains(notes_of(*state, profile), "Only the start of the run was recorded: SIGTERM");
    assert_unknown(profile->wall_time);
}

static void a_recording_that_cannot_be_packed_is_kept_with_the_results(void **state)
{
    given_perf(*state, "while [ $1 != -o ]; do shift; done; echo rubbish >$2; exec cat");
    struct outcome outcome = run_script(*state, "$H record -o out -- true && cat out/unpacked/*");
    assert_string_equal(outcome.out, "rubbish\n");
    assert_contains(outcome.err, "the raw recording is kept as out/unpacked/rank-0.data");
    assert_string_equal(files_in(*state, "tmp"), "");
}

static void without_a_place_for_results_the_recording_stays_in_scratch(void **state)
{
    need_perf(*state);
    struct outcome outcome = run_script(
        *state, "$H record -o /proc/out -- sh -c '$SPIN; echo ran' && mv tmp/*/perf.data kept");
    assert_string_equal(outcome.out, "ran\n");
    assert_contains(outcome.err, "/perf.data\n");
    assert_true(total_of(given_result(*state, "kept")).samples > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_pack_has_names_stacks_and_code_after_the_binary_is_gone),
        FIXTURE_TEST(scratch_space_is_private),
        FIXTURE_TEST(repeats_open_as_one_run),
        FIXTURE_TEST(a_repeat_that_fails_is_the_last_and_is_set_aside),
        FIXTURE_TEST(a_second_job_leaves_the_first_alone),
        FIXTURE_TEST(ranks_of_two_jobs_at_once_are_never_mixed),
        FIXTURE_TEST(a_directory_with_logs_is_free_but_not_one_with_recordings),
        FIXTURE_TEST(sigterm_ends_the_command_and_leaves_a_pack),
        FIXTURE_TEST(the_pack_does_not_wait_for_a_command_that_outlasts_sigterm),
        FIXTURE_TEST(a_recording_that_cannot_be_packed_is_kept_with_the_results),
        FIXTURE_TEST(without_a_place_for_results_the_recording_stays_in_scratch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
