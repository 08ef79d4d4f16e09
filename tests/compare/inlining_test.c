/* Which rows inlined code counts for. support/inlined.h tells how to read the stacks. */
#include "hotloop/compare/inlined.h"
#include "support/inlined.h"
#include "support/runs.h"

#define KERNEL_CALLED "main@a.c:20 for:22 :23 kernel@a.c:3 for:5 :6 =8  main@a.c:20 :21 =1"
#define KERNEL_INLINED "main@a.c:20 for:22 :23 >kernel@a.c:3 for:5 :6 =7  main@a.c:20 :21 =1"

static struct hl_profile *given_stacks(struct runs *runs, const char *text)
{
    forget_tree(runs);
    return add_stacks(&runs->fixture.study, text);
}

static const char *table_when(struct runs *runs, enum hl_inlined_mode mode)
{
    forget_tree(runs);
    hl_tree_build(&runs->tree, &runs->fixture.study, &(struct hl_query){ .inlined = mode });
    return table_of(runs, HL_BY_NOTHING);
}

static void one_run_is_folded_unless_it_is_asked_to_split(void **state)
{
    given_stacks(*state, KERNEL_INLINED);
    assert_string_equal(table_when(*state, HL_AUTO_INLINED), "main 8\n"
                                                             " loop a.c:22 7\n"
                                                             "  loop a.c:23 > 5 in kernel 7\n");
    assert_string_equal(table_when(*state, HL_SPLIT_INLINED), "main 1\n"
                                                              " loop a.c:22 0\n"
                                                              "kernel 7\n"
                                                              " loop a.c:5 7\n");
}

static void a_function_that_one_run_calls_and_another_inlines_is_one_row(void **state)
{
    struct runs *runs = *state;
    given_stacks(runs, KERNEL_CALLED);
    given_stacks(runs, KERNEL_INLINED);
    assert_string_equal(table_when(runs, HL_AUTO_INLINED), "main 1 1\n"
                                                           " loop a.c:22 0 0\n"
                                                           "kernel 8 7\n"
                                                           " loop a.c:5 8 7\n");
    hl_row_id kernel = item_named(runs, "kernel").row;
    assert_false(hl_row_is_inlined(&runs->tree, kernel, 0));
    assert_true(hl_row_is_inlined(&runs->tree, kernel, 1));
    assert_int_equal(hl_find_inlined(&runs->tree, kernel, 1).host, item_named(runs, "main").row);
    assert_contains(table_when(runs, HL_FOLD_INLINED), "main 1 8\n");
}

static void what_all_runs_inline_stays_folded(void **state)
{
    given_stacks(*state, KERNEL_INLINED);
    given_stacks(*state, KERNEL_INLINED);
    assert_lacks(table_when(*state, HL_AUTO_INLINED), "\nkernel");
}

static void two_runs_of_one_binary_stay_folded(void **state)
{
    for (int run = 0; run < 2; run++) {
        struct hl_profile *profile = given_stacks(*state, KERNEL_CALLED " " KERNEL_INLINED);
        profile->modules.at[0].build_id = hl_intern(profile->names, HL_STR("ab12"));
    }
    assert_contains(table_when(*state, HL_AUTO_INLINED), "\nkernel 8 8\n");
}

static void clones_and_inlined_copies_add_up(void **state)
{
    given_stacks(*state, "f.constprop.0@a.c:3 for:5 =1  f.constprop.1@a.c:3 for:5 =2");
    given_stacks(*state, "f.isra.0@a.c:3 for:5 =4  g@a.c:9 :10 >f@a.c:3 for:5 =8 "
                         "g@a.c:9 :11 >f@a.c:3 for:5 =16");
    assert_string_equal(table_when(*state, HL_AUTO_INLINED), "f 3 28\n"
                                                             " loop a.c:5 3 28\n"
                                                             "g - 0\n");
}

static void clones_add_up_between_builds_unless_all_is_folded(void **state)
{
    given_stacks(*state, "f.constprop.0@a.c:3 :4 >g@a.c:1 =1  f.constprop.1@a.c:3 =2");
    assert_contains(table_when(*state, HL_AUTO_INLINED), "f.constprop.1 2\n");
    given_stacks(*state, "f@a.c:3 =4");
    assert_string_equal(table_when(*state, HL_AUTO_INLINED), "f 3 4\n");
    assert_contains(table_when(*state, HL_FOLD_INLINED), "f.constprop.1 2 -\n");
}

static void the_rest_of_a_partly_inlined_function_is_no_callee_of_it(void **state)
{
    struct runs *runs = *state;
    given_stacks(runs, "main@a.c:20 :21 >f@a.c:3 :4 f.part.0@a.c:3 :6 =1");
    table_when(runs, HL_SPLIT_INLINED);
    const struct hl_profile *profile = hl_tree_profile(&runs->tree, 0);
    struct hl_frame caller = profile->frames.at[profile->events.at[0].costs.at[0].callers];
    assert_int_equal(profile->sites.at[caller.site].node, function_named(profile, "main"));
}

/* gcc gives an inlined static function no mangled name. */
static void a_bare_word_finds_its_overload_by_its_line(void **state)
{
    given_stacks(*state, "_ZL3voli@a.cc:3 =1  _ZL3vold@a.cc:9 =2");
    given_stacks(*state, "main@a.cc:20 :21 >vol@a.cc:9 =4  main@a.cc:20 :22 >vol@a.cc:3 =8");
    assert_string_equal(table_when(*state, HL_AUTO_INLINED), "vol(int) 1 8\n"
                                                             "vol(double) 2 4\n"
                                                             "main - 0\n");
}

static void a_bare_word_finds_its_function_after_an_edit(void **state)
{
    given_stacks(*state, "_ZL3voli@a.cc:3 =1");
    given_stacks(*state, "main@a.cc:20 :21 >vol@a.cc:9 =4");
    assert_contains(table_when(*state, HL_AUTO_INLINED), "vol(int) 1 4\n");
}

static void namesakes_are_not_taken_for_the_called_function(void **state)
{
    given_stacks(*state, "step@a.c:3 =1  _Z3voli@a.c:9 =2");
    given_stacks(*state, "main@b.c:20 :21 >step@b.c:3 =4  main@b.c:20 :22 >vol@a.c:15 =8 "
                         "_Z3voli@a.c:9 =2");
    assert_string_equal(table_when(*state, HL_AUTO_INLINED), "step 1 -\n"
                                                             "vol(int) 2 2\n"
                                                             "main - 12\n");
}

static bool double_the_costs(void *context, struct hl_profile *profile, enum hl_need need)
{
    (void)context, (void)need;
    HL_EACH (struct hl_cost, cost, &profile->events.at[0].costs)
        cost->weight.count *= 2;
    return true;
}

static void a_rebuilt_tree_keeps_its_derived_profiles_while_they_hold(void **state)
{
    struct runs *runs = *state;
    struct hl_study *study = &runs->fixture.study;
    struct hl_profile *profile = given_stacks(runs, "main@a.c:20 :23 >kernel@a.c:3 :6 =7");
    struct hl_query query = { .inlined = HL_SPLIT_INLINED };
    hl_tree_build(&runs->tree, study, &query);
    runs->tree.derived[0]->profile.steps = 99; /* a mark that a new one lacks */
    query.by_time = true;
    hl_tree_build(&runs->tree, study, &query);
    assert_int_equal(hl_tree_profile(&runs->tree, 0)->steps, 99);

    query.by_time = false;
    profile->put_off.step = double_the_costs;
    hl_study_step(study, HL_NEED_NAMES);
    hl_tree_build(&runs->tree, study, &query);
    assert_int_equal(hl_tree_profile(&runs->tree, 0)->steps, 0);
    assert_near(runs->tree.figures[0].total.count, 14, 0);

    query.inlined = HL_FOLD_INLINED;
    hl_tree_build(&runs->tree, study, &query);
    assert_ptr_equal(hl_tree_profile(&runs->tree, 0), profile);
}

static void a_function_that_waits_stays_whole(void **state)
{
    struct hl_profile *profile =
        given_stacks(*state, "pthread_spin_lock@l.c:9 :10 >pause@l.c:3 =1");
    profile->nodes.at[0].category = hl_intern(profile->names, HL_STR("Pthread"));
    hl_categorise(profile, 0, NULL, 0);
    assert_string_equal(table_when(*state, HL_SPLIT_INLINED), "pthread_spin_lock 1\n");
}

static void the_callers_instructions_in_an_inlined_loop_go_with_the_loop(void **state)
{
    struct hl_profile *profile = given_stacks(*state, KERNEL_INLINED);
    profile->sites.at[0].place = profile->sites.at[1].place;
    assert_contains(table_when(*state, HL_SPLIT_INLINED), "kernel 7\n loop a.c:5 7\n");
}

static void a_loop_keeps_its_vector_figures_unless_it_loses_an_inner_loop(void **state)
{
    struct runs *runs = *state;
    struct hl_profile *profile = given_stacks(runs, "main@a.c:20 for:22 :23 >f@a.c:3 for:5 =1 "
                                                    "main@a.c:20 for:22 :24 >f@a.c:3 for:5 =3");
    hl_state(profile, 0, 1, HL_VECTOR_RATIO, 75);
    hl_state(profile, 0, 2, HL_VECTOR_RATIO, 0);
    hl_state(profile, 0, 3, HL_VECTOR_RATIO, 100);
    table_when(runs, HL_SPLIT_INLINED);
    assert_near(hl_item_value(&runs->groups, item_named(runs, "a.c:5"), 0, HL_VECTOR_RATIO), 75, 0);
    assert_unknown(hl_item_value(&runs->groups, item_named(runs, "a.c:22"), 0, HL_VECTOR_RATIO));
}

static void a_key_finds_a_loop_whether_it_is_folded_or_split(void **state)
{
    struct runs *runs = *state;
    given_stacks(runs, KERNEL_INLINED);
    table_when(runs, HL_FOLD_INLINED);
    struct hl_member loop = hl_row_key(&runs->tree, item_named(runs, "in kernel").row);
    table_when(runs, HL_SPLIT_INLINED);
    hl_row_id kernel = item_named(runs, "kernel").row;
    struct hl_member function = hl_row_key(&runs->tree, kernel);
    assert_int_equal(hl_row_of_key(&runs->tree, loop), item_named(runs, "a.c:5").row);
    assert_int_equal(hl_row_of_key(&runs->tree, function), kernel);
    table_when(runs, HL_FOLD_INLINED);
    assert_int_equal(hl_row_of_key(&runs->tree, function), HL_NONE);
}

#define STATEMENT(start, line, seconds) \
    "main@a.cc:" #start " :" #line " >add@lib/op.h:10 :12 >run@lib/run.h:40 for:44 =" #seconds " "

static void two_statements_of_one_template_never_share_a_row(void **state)
{
    given_stacks(*state, STATEMENT(4, 7, 1) STATEMENT(4, 8, 4));
    given_stacks(*state, STATEMENT(4, 7, 4) STATEMENT(4, 8, 1));
    assert_string_equal(table_when(*state, HL_AUTO_INLINED),
                        "main 5 5\n"
                        " loop a.cc:7 > run.h:44 in run 1 4\n"
                        " loop a.cc:8 > run.h:44 in run 4 1\n");
}

static void statements_pair_when_an_edit_moves_one_onto_the_others_line(void **state)
{
    given_stacks(*state, STATEMENT(4, 7, 1) STATEMENT(4, 8, 4));
    given_stacks(*state, STATEMENT(5, 8, 2) STATEMENT(5, 9, 8));
    assert_string_equal(table_when(*state, HL_AUTO_INLINED),
                        "main 5 10\n"
                        " loop a.cc:7 > run.h:44 in run 1 2\n"
                        " loop a.cc:8 > run.h:44 in run 4 8\n");
}

static void the_users_line_is_the_innermost_one_of_theirs(void **state)
{
    given_stacks(*state,
                 "main@a.cc:20 :21 >solve@a.cc:4 for:5 for:6 :7 >run@lib/run.h:40 for:44 =1");
    assert_string_equal(table_when(*state, HL_AUTO_INLINED),
                        "main 1\n"
                        " loop a.cc:21 > 5 in solve 1\n"
                        "  loop a.cc:6 in solve 1\n"
                        "   loop a.cc:7 > run.h:44 in run 1\n");
}

static void assert_runs_agree(struct runs *runs, enum hl_inlined_mode mode)
{
    static const hl_measure measures[] = { HL_TIME, HL_SELF_TIME, HL_TOTAL_COVERAGE };
    table_when(runs, mode);
    for (hl_row_id row = 0; row < runs->tree.rows.count; row++) {
        struct hl_item item = { HL_NONE, row };
        for (size_t i = 0; i < HL_COUNT_OF(measures); i++) {
            double first = hl_item_value(&runs->groups, item, 0, measures[i]);
            assert_true(hl_known(first));
            assert_near(hl_item_value(&runs->groups, item, 1, measures[i]), first, 1e-9);
        }
    }
}

static void builds_that_differ_only_in_inlining_agree_in_every_row(void **state)
{
    enum { TRIALS = 60 };
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        void *runs;
        runs_setup(&runs);
        for (uint64_t build = seed % 2; build < seed % 2 + 2; build++) {
            struct hl_buf text = { 0 };
            imagine_stacks(&text, seed, build);
            given_stacks(runs, text.at);
            hl_buf_free(&text);
        }
        assert_runs_agree(runs, HL_AUTO_INLINED);
        assert_runs_agree(runs, HL_SPLIT_INLINED);
        runs_teardown(&runs);
    }
    (void)state;
}

static void the_regions_of_a_template_pair_by_the_lambda_that_each_runs(void **state)
{
    given_stacks(*state,
                 "each<A>._omp_fn.0@e.h:5 :6 >main::{lambda()#1}::operator()@a.cc:12 :12 =1  "
                 "each<B>._omp_fn.0@e.h:5 :6 >main::{lambda()#2}::operator()@a.cc:13 :13 =2");
    given_stacks(*state, ".omp_outlined..3@e.h:5 :6 >main::$_1::operator()@a.cc:13 :13 =20  "
                         ".omp_outlined..5@e.h:5 :6 >main::$_0::operator()@a.cc:12 :12 =10");
    const char *table = table_when(*state, HL_AUTO_INLINED);
    assert_contains(table, " 1 10\n");
    assert_contains(table, " 2 20\n");
}

static void an_instance_for_one_lambda_pairs_though_it_is_inlined_twice(void **state)
{
    given_stacks(*state,
                 "main@a.cc:20 :21 >sift<main()::<lambda(int)>>@s.h:5 :6 =3  "
                 "main@a.cc:20 :22 >sift<main()::<lambda(int)>>@s.h:5 :6 =4  main@a.cc:20 :23 =1");
    given_stacks(
        *state,
        "main@a.cc:20 :21 std::sift<main::{lambda(int)#1}>(int)@s.h:5 :6 =7  main@a.cc:20 :23 =1");
    const char *table = table_when(*state, HL_AUTO_INLINED);
    assert_contains(table, "main 1 1\n");
    assert_contains(table, " 7 7\n");
}

/* gcc leaves the first instructions of a loop with the line of the call before it. */
static void code_in_an_inlined_loop_does_not_go_to_another_call(void **state)
{
    struct hl_profile *profile = given_stacks(
        *state, "main@a.c:20 :21 >step@a.c:3 :4 =2  main@a.c:20 :22 >sum@a.c:10 for:11 :12 =5");
    struct hl_site stray = profile->sites.at[0];
    hl_charge(
        profile, 0,
        (struct hl_cost){ .site = hl_find_site_in(profile, profile->sites.at[1].node, stray.place),
                          .callers = HL_NONE,
                          .thread = HL_NONE,
                          .weight = { .count = 4, .time = 4 } });
    profile->events.at[0].total = (struct hl_weight){ .count = 11, .time = 11 };
    given_stacks(*state,
                 "main@a.c:20 :21 step@a.c:3 :4 =2  main@a.c:20 :22 >sum@a.c:10 for:11 :12 =9");
    const char *table = table_when(*state, HL_AUTO_INLINED);
    assert_contains(table, "step 2 2\n");
    assert_contains(table, "in sum 9 9\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNS_TEST(the_regions_of_a_template_pair_by_the_lambda_that_each_runs),
        RUNS_TEST(an_instance_for_one_lambda_pairs_though_it_is_inlined_twice),
        RUNS_TEST(code_in_an_inlined_loop_does_not_go_to_another_call),
        RUNS_TEST(one_run_is_folded_unless_it_is_asked_to_split),
        RUNS_TEST(a_function_that_one_run_calls_and_another_inlines_is_one_row),
        RUNS_TEST(what_all_runs_inline_stays_folded),
        RUNS_TEST(two_runs_of_one_binary_stay_folded),
        RUNS_TEST(clones_and_inlined_copies_add_up),
        RUNS_TEST(clones_add_up_between_builds_unless_all_is_folded),
        RUNS_TEST(the_rest_of_a_partly_inlined_function_is_no_callee_of_it),
        RUNS_TEST(a_bare_word_finds_its_overload_by_its_line),
        RUNS_TEST(a_bare_word_finds_its_function_after_an_edit),
        RUNS_TEST(namesakes_are_not_taken_for_the_called_function),
        RUNS_TEST(a_rebuilt_tree_keeps_its_derived_profiles_while_they_hold),
        RUNS_TEST(a_function_that_waits_stays_whole),
        RUNS_TEST(the_callers_instructions_in_an_inlined_loop_go_with_the_loop),
        RUNS_TEST(a_loop_keeps_its_vector_figures_unless_it_loses_an_inner_loop),
        RUNS_TEST(a_key_finds_a_loop_whether_it_is_folded_or_split),
        RUNS_TEST(two_statements_of_one_template_never_share_a_row),
        RUNS_TEST(statements_pair_when_an_edit_moves_one_onto_the_others_line),
        RUNS_TEST(the_users_line_is_the_innermost_one_of_theirs),
        cmocka_unit_test(builds_that_differ_only_in_inlining_agree_in_every_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
