#include "pages.h"

#define FUNCTIONS                                                                                 \
    "# Cluster | Walltime (s) | Exe (%) #\n# Cluster | 4.00 | 100 #\n\n   Cluster * "             \
    "4.00s\n######\n"                                                                             \
    "# Function Name | Module | Source Info | Coverage (%) | Time w.r.t Walltime (s) | Time Max " \
    "(node) #\n"                                                                                  \
    "# operator|(a, b) | app | vec.hpp:3,9,solve.cpp:20-31,40 | 75.00 | 3.00 | 3.00 (n1) #\n"     \
    "#    61.84% main (main.cpp:7) <-- _sta #\n# rt #\n"                                          \
    "# g | app | first_header.hpp:41,97,second_header.hpp:109,third.h:203,sol | 25.00 | 1.00 | "  \
    "1.00 (n1) #\n######\n"
#define LOOPS                                                                               \
    "   Cluster * 4.00s\n"                                                                  \
    "# Loop ID | Module | Source Info | Function Name | Level | Coverage (%) | Time w.r.t " \
    "Walltime (s) #\n"                                                                      \
    "# 5 | app | solve.cpp:52-54 | g | Innermost | 15.00 | 0.60 #\n"                        \
    "# 6 | app | solve.cpp:50-55 | g | Outermost | 5.00 | 0.20 #\n"

static void functions_are_read_past_their_call_chains(void **state)
{
    const struct hl_profile *run = given_text(*state, FUNCTIONS);
    assert_int_equal(run->nodes.count, 2);
    assert_near(total_of(run).time, 4, 0);
    assert_function(run, "operator|(a, b)", HL_TIME, 3);
    assert_name(run, function_of(run, "operator|(a, b)")->file, "solve.cpp");
    assert_string_equal(notes_of(*state, run), "");
}

static void a_cut_list_of_headers_gives_no_source_file(void **state)
{
    assert_int_equal(function_of(given_text(*state, FUNCTIONS), "g")->file, 0);
}

static void loops_alone_give_their_function_a_marked_lower_bound(void **state)
{
    const struct hl_profile *run = given_text(*state, LOOPS);
    assert_function(run, "g", HL_COVERAGE, 20);
    assert_int_equal(function_of(run, "g")->flags, HL_INFERRED);
    assert_int_equal(loop_of(run, 5)->flags, HL_PARENT_UNKNOWN);
    assert_loop(run, 6, HL_SELF_COVERAGE, 5);
}

static void both_tables_in_one_file_are_one_run_in_either_order(void **state)
{
    struct fixture *fixture = *state;
    given_text(fixture, FUNCTIONS LOOPS);
    given_text(fixture, LOOPS FUNCTIONS);
    assert_int_equal(fixture->study.runs.count, 2);
    for (size_t i = 0; i < 2; i++) {
        const struct hl_profile *run = run_of(fixture, i);
        assert_function(run, "g", HL_COVERAGE, 25);
        assert_int_equal(loop_of(run, 5)->parent, function_named(run, "g"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(functions_are_read_past_their_call_chains),
        FIXTURE_TEST(a_cut_list_of_headers_gives_no_source_file),
        FIXTURE_TEST(loops_alone_give_their_function_a_marked_lower_bound),
        FIXTURE_TEST(both_tables_in_one_file_are_one_run_in_either_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
