#include "hotloop/model/mpi_calls.h"
#include "support/explorer.h"
#include "support/findings.h"
#include "support/samples.h"

/* Rank 0 works for 9 s, and rank 1 for 3 s. Rank 1 waits for the rest. */
static const char unbalanced[] =
    "main;spmv 8 rank=0 tid=1\n"
    "main;setup 1 rank=0 tid=1\n"
    "main;norm;PMPI_Allreduce@libmpi.so 1 rank=0 tid=1\n"
    "main;spmv 2 rank=1 tid=2\n"
    "main;setup 1 rank=1 tid=2\n"
    "main;norm;PMPI_Allreduce@libmpi.so;opal_progress@libopen-pal.so 3 rank=1 tid=2\n"
    "main;norm;PMPI_Allreduce@libmpi.so;poll@libc.so.6;do_poll@[kernel] 2 rank=1 tid=2\n"
    "main;dot;PMPI_Allreduce@libmpi.so;opal_progress@libopen-pal.so 2 rank=1 tid=2\n";

/* Puts all that a function does on one line of cg.c. */
static void given_line(struct hl_profile *profile, const char *function, uint32_t line)
{
    struct hl_place place = { .file = hl_intern(profile->names, HL_STR("/src/cg.c")),
                              .line = line,
                              .caller = HL_NONE };
    HL_EACH (struct hl_site, site, &profile->sites) {
        if (hl_str_is(hl_name_str(profile->names, profile->nodes.at[site->node].name), function))
            site->place = hl_find_place(profile, place);
    }
}

static void given_job(void **state, const char *samples, uint32_t line_of_norm)
{
    struct hl_profile *profile = given_samples(&((struct fixture *)*state)->study, samples);
    given_line(profile, "norm", line_of_norm);
    given_line(profile, "dot", 41);
}

/* The call that a stack falls in, as "NAME from CALLER"; empty outside any. */
static const char *call_of(void **state, const char *stack)
{
    static char text[256];
    struct hl_study *study = &((struct fixture *)*state)->study;
    snprintf(text, sizeof text, "%s 1", stack);
    const struct hl_profile *profile = given_samples(study, text);
    struct hl_mpi_calls calls;
    hl_mpi_calls_init(&calls, profile);
    struct hl_mpi_call call = hl_mpi_call_of(&calls, &profile->events.at[0].costs.at[0]);
    hl_mpi_calls_free(&calls);
    if (call.entry == HL_NONE)
        return "";
    hl_name caller =
        call.caller == HL_NONE
            ? 0
            : profile->nodes.at[profile->sites.at[profile->frames.at[call.caller].site].node].name;
    snprintf(text, sizeof text, "%s from %s", hl_name_text(profile->names, call.name),
             hl_name_text(profile->names, caller));
    return text;
}

static void a_call_has_its_name_in_c_from_any_binding(void **state)
{
    static const char *const stacks[] = {
        "f;PMPI_Comm_split@libmpi.so.40",
        "f;MPI_Comm_split()@",
        "f;mpi_comm_split_f08_@libmpi_usempif08.so;ompi_comm_split_f@libmpi_mpifh.so",
        "f;ompi_comm_split_f@libmpi_mpifh.so.40",
        "f;pmpi_comm_split__@libmpifort.so.12",
        "f;PMPI_COMM_SPLIT@libmpichfort.so.12",
        "f;mpi_comm_split_f08ts_@libmpichfort.so.12",
        "f;wrapper@libmpichfort.so.12;PMPI_Comm_split@libmpich.so.12",
        "f;internal_Comm_split.constprop.0@libmpi.so.12",
        "f;mpi_comm_split_;PMPI_Comm_split;mca_coll_select",
    };
    for (size_t i = 0; i < HL_COUNT_OF(stacks); i++)
        assert_string_equal(call_of(state, stacks[i]), "MPI_Comm_split from f");
    assert_string_equal(call_of(state, "f;ompi_mpi_finalize@libmpi.so"), "MPI_Finalize from f");
}

static void the_calls_that_mpi_makes_itself_name_nothing(void **state)
{
    assert_string_equal(call_of(state, "f;PMPI_File_open@libmpi.so;PMPI_Bcast@libmpi.so"),
                        "MPI_File_open from f");
    assert_string_equal(call_of(state, "f;MPIR_Dup@libmpi.so;PMPI_Bcast@libmpi.so"), " from f");
    assert_string_equal(call_of(state, "f;internal_poll@libmpi.so"), " from f");
}

static void mpis_threads_and_the_programs_callbacks_are_in_no_call(void **state)
{
    assert_string_equal(call_of(state, "start_thread@libc.so.6;progress@libopen-pal.so"), "");
    assert_string_equal(call_of(state, "opal_progress@libopen-pal.so"), "");
    assert_string_equal(call_of(state, "f;PMPI_Reduce@libmpi.so;my_op;pow@libm.so.6"), "");
    assert_string_equal(call_of(state, "f;mpi_setup_"), "");
}

static void the_screen_lists_calls_by_line_with_their_functions_one_key_down(void **state)
{
    given_job(state, unbalanced, 57);
    const char *screen = explore(*state, 80, 24);
    assert_contains(line_with(*state, screen, "▼ MPI_Allreduce"), "MPI_Allreduce 40.00");
    assert_contains(line_with(*state, screen, "▶ from norm"), "norm cg.c:57 30.00");
    assert_contains(line_with(*state, screen, "▶ from dot"), "dot cg.c:41 10.00");
    assert_null(strstr(screen, "opal_progress"));

    screen = after_keys(*state, "Down Down Enter");
    assert_contains(line_with(*state, screen, "opal_progress"), "opal_progress 15.00");
    assert_contains(line_with(*state, screen, "do_poll"), "do_poll 10.00");
    /* The cursor and the fold outlast the tree. */
    assert_contains(after_keys(*state, "Down X X"), "do_poll");
    assert_contains(cursor_line(*state), "opal_progress 15.00");

    screen = after_keys(*state, "W");
    assert_contains(line_with(*state, screen, "opal_progress"), "opal_progress 25.00");
}

static void calls_line_up_when_their_lines_have_moved(void **state)
{
    given_job(state, unbalanced, 57);
    given_job(state, "main;norm;PMPI_Allreduce@libmpi.so;opal_progress@libopen-pal.so 1.5", 60);
    explore(*state, 80, 24);
    const char *screen = after_keys(*state, "E");
    assert_contains(line_with(*state, screen, "from norm"), "6.00 1.50");
    assert_contains(line_with(*state, screen, "opal_progress"), "3.00 1.50");
}

static void beside_a_run_without_stacks_all_are_listed_by_function(void **state)
{
    given_job(state, unbalanced, 57);
    given_job(state, "opal_progress@libopen-pal.so 4", 57);
    explore(*state, 80, 24);
    assert_contains(line_with(*state, after_keys(*state, "E"), "○ opal_progress"), "5.00 4.00");
}

static void the_finding_names_the_call_the_rank_and_its_work(void **state)
{
    given_job(state, unbalanced, 57);
    struct hl_finding call = found(*state, "mpi-call");
    assert_string_equal(call.sentence,
                        "40% is MPI, and 75% of that is MPI_Allreduce from norm (cg.c:57).");
    assert_int_equal(call.line, 57);
    assert_int_equal(call.item.row, item_named(*state, "norm").row);
    assert_contains(call.explanation,
                    "A rank is in that call for 3.00 s on average, and rank 0 for 1.00 s.");
    assert_contains(call.explanation, "3.00 s more than the mean in spmv");
    assert_says("imbalance",
                "The ranks wait there for rank 0, which does 1.6x the mean work in spmv.");
    assert_contains(kinds_found(*state), "mpi-call imbalance");
    assert_silent("waiting");
}

static void no_rank_is_blamed_for_a_call_that_all_are_in(void **state)
{
    given_job(state,
              "main;spmv 5 rank=0 tid=1\n"
              "main;norm;MPI_Alltoall@libmpi.so 5 rank=0 tid=1\n"
              "main;spmv 5.2 rank=1 tid=2\n"
              "main;norm;MPI_Alltoall@libmpi.so 4.8 rank=1 tid=2\n",
              57);
    assert_contains(found(*state, "mpi-call").explanation, "All ranks are there for long");
    assert_silent("imbalance");
}

static void no_work_is_blamed_on_a_rank_that_sleeps(void **state)
{
    given_job(state,
              "main;spmv 2 rank=0 tid=1\n"
              "main;spmv 2 rank=1 tid=2\n"
              "main;norm;MPI_Bcast@libmpi.so 8 rank=1 tid=2\n",
              57);
    assert_contains(found(*state, "mpi-call").explanation, "Its work does not explain that");
    assert_says("imbalance", "Imbalance: the other ranks wait in MPI for rank 0.");
}

static void the_hot_spot_in_a_library_names_the_users_line(void **state)
{
    given_job(state, "main;norm;pow@libm.so.6 6\nmain;dot;pow@libm.so.6 2\nmain;dot 2\n", 57);
    assert_says("hot-spot", "80.0% is pow. Most is from norm (cg.c:57).");
}

static void a_caller_whose_name_is_in_brackets_keeps_it(void **state)
{
    given_job(state, "main;<module>;pow@libm.so.6 8\nmain 2\n", 57);
    assert_says("hot-spot", "80.0% is pow. Most is from <module>.");
}

static void a_program_that_is_a_library_without_lines_has_no_origin(void **state)
{
    given_job(state, "main;run@libsolver.so;step@libsolver.so 1\n", 57);
    assert_says("hot-spot", "100.0% is step.");
}

/* The stand-in for MPI is stripped, and its MPI_Waitany jumps to code without a name. */
static void functions_that_jump_are_named_by_the_instruction_that_called_them(void **state)
{
    struct fixture *fixture = *state;
    const char *folder = scratch_path(&fixture->scratch, ".");
    struct outcome outcome = run_shell(&fixture->scratch,
                                       "s=$PWD/tests/analysis/programs/jumps.c && cd %s && "
                                       "cc -O2 -s -shared -fPIC -DLIBRARY $s -o libmpi.so && "
                                       "cc -O2 -g $s -L. -lmpi -Wl,-rpath,$PWD -o jumps",
                                       folder);
    assert_int_equal(outcome.status, 0);
    if (run_shell(&fixture->scratch, HOTLOOP " record -o %s/run -- %s/jumps && ls %s/run/*.hlp",
                  folder, folder, folder)
            .status)
        skip();
    outcome = run_shell(&fixture->scratch,
                        "rm %s/jumps && " HOTLOOP " report --mpi calls --format csv %s/run", folder,
                        folder);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, ",MPI_Waitany,");
    assert_contains(outcome.out, ",from main  jumps.c:39,");
    assert_contains(outcome.out, ",MPI_Barrier,");
    assert_contains(outcome.out, ",from halo  via jumps.c:40,");
}

static void the_pane_of_a_library_function_names_the_users_lines(void **state)
{
    given_job(state,
              "main;norm;pow@libm.so.6 4\n"
              "main;norm;pow@libm.so.6;exp_inline@libm.so.6 2\n"
              "main;dot;powd@libgfortran.so.5;pow@libm.so.6 3\n"
              "pow@libm.so.6 1\n"
              "main;dot;sqrt@libm.so.6 1\n",
              57);
    const char *screen = explore(*state, 80, 24);
    assert_contains(cursor_line(*state), "pow");
    assert_contains(screen, "60% from norm  cg.c:57\n");
    assert_contains(screen, "30% from dot  cg.c:41\n");
    assert_null(strstr(after_keys(*state, "/ norm Enter"), "% from"));
}

/* Each way from the user's line passes a hundred frames of a runtime, and `pow` calls itself. */
static void a_library_function_is_traced_through_deep_and_recursive_stacks(void **state)
{
    struct hl_buf samples = { 0 };
    for (int depth = 90; depth < 110; depth++) {
        hl_buf_puts(&samples, depth % 4 ? "main;norm;" : "main;dot;");
        hl_buf_repeat(&samples, "apply@libgfortran.so.5;", depth);
        hl_buf_printf(&samples, "pow@libm.so.6%s 1\n", depth % 4 ? "" : ";pow@libm.so.6");
    }
    given_job(state, samples.at, 57);
    const char *screen = explore(*state, 80, 24);
    assert_contains(cursor_line(*state), "pow");
    assert_contains(screen, "75% from norm  cg.c:57\n");
    assert_contains(screen, "25% from dot  cg.c:41\n");
    hl_buf_free(&samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNS_TEST(a_call_has_its_name_in_c_from_any_binding),
        RUNS_TEST(the_calls_that_mpi_makes_itself_name_nothing),
        RUNS_TEST(mpis_threads_and_the_programs_callbacks_are_in_no_call),
        EXPLORER_TEST(the_screen_lists_calls_by_line_with_their_functions_one_key_down),
        EXPLORER_TEST(calls_line_up_when_their_lines_have_moved),
        EXPLORER_TEST(beside_a_run_without_stacks_all_are_listed_by_function),
        RUNS_TEST(the_finding_names_the_call_the_rank_and_its_work),
        RUNS_TEST(no_rank_is_blamed_for_a_call_that_all_are_in),
        RUNS_TEST(no_work_is_blamed_on_a_rank_that_sleeps),
        RUNS_TEST(the_hot_spot_in_a_library_names_the_users_line),
        RUNS_TEST(a_caller_whose_name_is_in_brackets_keeps_it),
        RUNS_TEST(a_program_that_is_a_library_without_lines_has_no_origin),
        RUNS_TEST(functions_that_jump_are_named_by_the_instruction_that_called_them),
        EXPLORER_TEST(the_pane_of_a_library_function_names_the_users_lines),
        EXPLORER_TEST(a_library_function_is_traced_through_deep_and_recursive_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
