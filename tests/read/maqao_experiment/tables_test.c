/* MAQAO's tables in their several versions, and as they come back from spreadsheets. */
#include "support/fixture.h"

#define OLD_FUNCTIONS "function_id;module;function_name;source_info;time_p;time_s;nb_threads;"
#define OLD_LOOPS                                                                          \
    "loop_id;module;function_name;function_id;source_info;level;time_p;time_s;time_s_max;" \
    "nb_threads;\n"
#define TABLES "xp/shared/lprof_npsu_run_0/"
#define HIERARCHY "xp/static_data/hierarchy/fct_heat_1.json"

static void given_file(struct fixture *fixture, const char *name, const char *text)
{
    scratch_write(&fixture->scratch, name, hl_str_of(text));
}

static struct hl_profile *open_experiment(struct fixture *fixture)
{
    return given_path(fixture, scratch_path(&fixture->scratch, "xp"));
}

static void given_an_old_nest(struct fixture *fixture)
{
    given_file(fixture, TABLES "lprof_functions.csv",
               OLD_FUNCTIONS "\n1;heat;main;a.c:1-9;100;10;4;");
    given_file(fixture, TABLES "lprof_loops.csv",
               OLD_LOOPS "6;heat;main;1;a.c:3-4;Innermost;80;8;8.5;4;\n"
                         "5;heat;main;1;a.c:2-5;Outermost;15;1.5;2;3;\n");
}

static void an_old_loop_gains_the_figures_of_its_inner_loops(void **state)
{
    given_an_old_nest(*state);
    given_file(*state, HIERARCHY,
               "{\"__fct\": {\"loops\": {\"_5\": {\"src\": \"_7\", \"_6\": {\"src_regions\": [\n"
               "{\"regions\": [[3, 4,],], \"path\": \"/src/a.c\",},],}, \"_8\": {},},},},}");
    const struct hl_profile *run = open_experiment(*state);
    hl_node_id outer = loop_numbered(run, 5), inner = loop_numbered(run, 6);

    assert_int_equal(run->nodes.count, 3);
    assert_int_equal(run->nodes.at[inner].parent, outer);
    assert_string_equal(hl_name_text(run->names, run->nodes.at[inner].file), "/src/a.c");
    assert_near(figure_of(run, outer, HL_COVERAGE), 95, 0);
    assert_near(figure_of(run, outer, HL_SELF_TIME), 1.5, 0);
    assert_near(figure_of(run, outer, HL_THREADS), 4, 0);
    assert_unknown(figure_of(run, outer, HL_MAX_TIME));
    assert_near(figure_of(run, inner, HL_MAX_TIME), 8.5, 0);
    assert_near(figure_of(run, function_named(run, "main"), HL_SELF_COVERAGE), 5, 0);
}

static void a_nest_has_the_threads_of_its_inner_loops(void **state)
{
    given_an_old_nest(*state);
    given_file(*state, TABLES "lprof_loops.csv",
               "loop_id;module;function_name;function_id;level;inc_time_p;exc_time_p;nb_threads;\n"
               "6;heat;main;1;Innermost;80;80;4;\n"
               "5;heat;main;1;Outermost;81;1;1;\n");
    given_file(*state, HIERARCHY, "{\"__fct\": {\"loops\": {\"_5\": {\"_6\": {}}}}}");
    const struct hl_profile *run = open_experiment(*state);

    assert_near(figure_of(run, loop_numbered(run, 5), HL_THREADS), 4, 0);
}

static void a_damaged_hierarchy_leaves_loops_under_their_function(void **state)
{
    given_an_old_nest(*state);
    given_file(*state, HIERARCHY, "{\"__fct\":\n{\"loops\": {\"_5\": {\"_5\": {}, ]");
    const struct hl_profile *run = open_experiment(*state);

    assert_true(run->nodes.at[loop_numbered(run, 6)].flags & HL_PARENT_UNKNOWN);
    assert_contains(notes_of(*state, run), "fct_heat_1.json:2: ");
}

static void a_hierarchy_that_nests_too_deep_is_left_out(void **state)
{
    struct hl_buf text = { 0 };
    hl_buf_repeat(&text, "[", 100000);
    given_an_old_nest(*state);
    given_file(*state, HIERARCHY, text.at);
    hl_buf_free(&text);

    assert_contains(notes_of(*state, open_experiment(*state)), "limit of 200");
}

static void version_2_12_takes_its_nest_and_program_from_the_page(void **state)
{
    given_file(*state, "xp/shared/lprof/lprof_functions.csv",
               OLD_FUNCTIONS "\n1;binary;main;a.c:1-9;100;10;1;");
    given_file(*state, "xp/shared/lprof/lprof_loops.csv",
               "loop_id;module;function_name;source_info;level;time_p;time_s;\n"
               "6;binary;main;a.c:3-4;Innermost;80;8;\n");
    given_file(*state, "xp/cqa/binary_6_cqa.csv",
               "path ID;packed ratio all;vec eff ratio all\n1;10;5\nAVG;40;20\n");
    given_file(*state, "xp/local_vars.txt", "oneview.local_vars.maqao_version = \"2.12.0\"\n");
    given_file(*state, "xp/RESULTS/heat_one_html/fcts_and_loops.html",
               "<html><body><table id=\"_treed_table_1\"><tr><th>Name</th><th>Module</th>"
               "<th>Coverage (%)</th><th>Time (s)</th><th>Compilation Options</th></tr>"
               "<tr id=\"_tr_1_1\"><td>main</td><td>heat</td><td>100</td><td>10</td>"
               "<td>GNU C17 -O2</td></tr>"
               "<tr id=\"_tr_1_1_1\"><td>Loop 5 - a.c:2-5 - heat</td><td></td><td>0</td><td>0</td>"
               "<td></td></tr>"
               "<tr id=\"_tr_1_1_1_1\"><td>Loop 6 - a.c:3-4 - heat</td><td></td><td>80</td>"
               "<td>8</td><td></td></tr></table></body></html>");
    const struct hl_profile *run = open_experiment(*state);
    hl_node_id inner = loop_numbered(run, 6);

    assert_int_equal(run->nodes.at[inner].parent, loop_numbered(run, 5));
    assert_string_equal(hl_name_text(run->names, run->modules.at[0].name), "heat");
    assert_near(figure_of(run, inner, HL_VECTOR_RATIO), 40, 0);
    assert_string_equal(hl_name_text(run->names, hl_profile_fact(run, "flags")), "-O2");
    assert_string_equal(hl_name_text(run->names, hl_profile_fact(run, HL_FACT_PROFILER)),
                        "MAQAO 2.12.0");
}

static void version_2_16_has_a_column_for_each_variable(void **state)
{
    given_an_old_nest(*state);
    given_file(*state, "xp/shared/run_0/local_vars.csv",
               "hostname;maqao_version;\nnode07;2.16.0;\n");
    const struct hl_profile *run = open_experiment(*state);

    assert_string_equal(hl_name_text(run->names, hl_profile_fact(run, HL_FACT_HOST)), "node07");
}

static void categories_follow_their_titles_and_can_split_a_function(void **state)
{
    given_file(*state, TABLES "lprof_functions.csv",
               OLD_FUNCTIONS "cats;\n1;libc.so.6;memcpy;;100;10;1;\"0,25,75\";");
    given_file(*state, TABLES "lprof_functions_cats_headers.csv", "Exe (%);MPI (%);TBB (%);");
    const struct hl_profile *run = open_experiment(*state);

    assert_int_equal(run->splits.count, 2);
    assert_string_equal(hl_name_text(run->names, run->splits.at[1].key), "TBB");
    assert_near(run->splits.at[1].fraction, 0.75, 0);
}

static void a_table_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const tables[] = {
        OLD_FUNCTIONS "\n1;heat;f(int, int);;62.5;1.25;2;\n2;heat;g;;37.5;0.75;2;",
        OLD_FUNCTIONS
        "\r\n1;heat;f(int, int);;62,5;1,25;2;\r\n;;;;;;;\r\n2;heat;g;;37,5;0,75;2;\r\n",
        "My run\n\nFUNCTION_NAME,Time_S,time_p,module,source_info\n"
        "\"f(int, int)\",1.25,6.25e1,heat,\ng,0.75,37.5,heat,\n",
        "module\tfunction_name\tsource_info\tinc_time_p\tinc_time_s\n"
        "heat\tf(int, int)\t\t62.5\t1.25\nheat\tg\t\t37.5\t0.75\n",
    };
    for (size_t i = 0; i < HL_COUNT_OF(tables); i++) {
        const struct hl_profile *run = given_text(*state, tables[i]);
        assert_int_equal(run->nodes.count, 2);
        assert_near(figure_of(run, function_named(run, "f(int, int)"), HL_COVERAGE), 62.5, 0);
        assert_near(total_of(run).time, 2, 0);
    }
}

static void a_comma_that_could_mean_two_things_is_refused(void **state)
{
    assert_contains(refusal_of_text(*state, OLD_FUNCTIONS "\n1;heat;f;;100;1,234;1;"),
                    "input:2: time_s is \"1,234\", where the comma");
}

static void a_name_can_hold_the_separator(void **state)
{
    const struct hl_profile *run =
        given_text(*state, OLD_FUNCTIONS "\n1;heat;a;b;x.c:1-2;100;3;1;");

    assert_near(figure_of(run, function_named(run, "a;b"), HL_TIME), 3, 0);
}

static void functions_of_one_name_stay_apart(void **state)
{
    const struct hl_profile *run =
        given_text(*state, OLD_FUNCTIONS "\n-1;kernel;show;;60;6;1;\n-1;kernel;show;;40;4;1;");

    assert_int_equal(run->nodes.count, 2);
    assert_near(figure_of(run, 1, HL_COVERAGE), 40, 0);
}

static void an_unknown_column_is_named_and_not_read(void **state)
{
    const struct hl_profile *run =
        given_text(*state, "module;function_name;source_info;time_p;time_ms;\nheat;f;;100;7;");

    assert_unknown(figure_of(run, 0, HL_TIME));
    assert_contains(notes_of(*state, run), "not understood: time_ms.");
}

static void a_cut_table_gives_its_sound_rows(void **state)
{
    const struct hl_profile *run =
        given_text(*state, OLD_FUNCTIONS "\n1;heat;f;;70;7;16;\n2;heat;g;;30;3;1");

    assert_int_equal(run->nodes.count, 1);
    assert_near(run->events.at[0].unlisted, 30, 0);
    assert_contains(notes_of(*state, run), "input:3: the row is cut short");
}

static void a_table_without_cost_is_refused_with_the_cause(void **state)
{
    assert_contains(refusal_of_text(*state, OLD_FUNCTIONS "\n"), "no rows");
    assert_contains(refusal_of_text(*state, OLD_FUNCTIONS "\n1;heat;f;;much;7;1;"), "\"much\"");
    assert_contains(refusal_of_text(*state, "module;function_name;source_info\n"), "column time_p");
    assert_contains(refusal_of_text(*state, OLD_LOOPS), "needs its lprof_functions.csv");
}

static void rounded_times_follow_from_coverage_before_loops_are_added_up(void **state)
{
    given_file(*state, TABLES "lprof_functions.csv",
               OLD_FUNCTIONS "\n1;heat;main;a.c:1-9;99.9;19.98;1;\n2;heat;tiny;;0.02;0;1;");
    given_file(*state, TABLES "lprof_loops.csv",
               OLD_LOOPS "6;heat;main;1;a.c:3-4;Single;0.02;0;0;1;\n");
    const struct hl_profile *run = open_experiment(*state);
    assert_near(figure_of(run, function_named(run, "tiny"), HL_TIME), 0.004, 1e-9);
    assert_near(figure_of(run, loop_numbered(run, 6), HL_TIME), 0.004, 1e-9);
    assert_near(figure_of(run, function_named(run, "main"), HL_SELF_TIME), 19.976, 1e-9);
}

static void a_function_without_loops_has_its_cost_as_its_own(void **state)
{
    given_file(*state, TABLES "lprof_functions.csv",
               "function_id;module;function_name;source_info;inc_time_p;inc_time_s;exc_time_p;exc_"
               "time_s;\n1;heat;main;;100;2;0;0;");
    given_file(*state, TABLES "lprof_loops.csv", OLD_LOOPS);
    const struct hl_profile *run = open_experiment(*state);
    assert_near(figure_of(run, 0, HL_SELF_COVERAGE), 100, 0);
    assert_near(figure_of(run, 0, HL_SELF_TIME), 2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_old_loop_gains_the_figures_of_its_inner_loops),
        FIXTURE_TEST(a_nest_has_the_threads_of_its_inner_loops),
        FIXTURE_TEST(a_damaged_hierarchy_leaves_loops_under_their_function),
        FIXTURE_TEST(a_hierarchy_that_nests_too_deep_is_left_out),
        FIXTURE_TEST(version_2_12_takes_its_nest_and_program_from_the_page),
        FIXTURE_TEST(version_2_16_has_a_column_for_each_variable),
        FIXTURE_TEST(categories_follow_their_titles_and_can_split_a_function),
        FIXTURE_TEST(a_table_reads_the_same_however_it_was_saved),
        FIXTURE_TEST(a_comma_that_could_mean_two_things_is_refused),
        FIXTURE_TEST(a_name_can_hold_the_separator),
        FIXTURE_TEST(functions_of_one_name_stay_apart),
        FIXTURE_TEST(an_unknown_column_is_named_and_not_read),
        FIXTURE_TEST(a_cut_table_gives_its_sound_rows),
        FIXTURE_TEST(a_table_without_cost_is_refused_with_the_cause),
        FIXTURE_TEST(rounded_times_follow_from_coverage_before_loops_are_added_up),
        FIXTURE_TEST(a_function_without_loops_has_its_cost_as_its_own),
    };
    return cmocka_run_group_tests_name("MAQAO tables", tests, NULL, NULL);
}
