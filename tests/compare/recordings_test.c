/* One program, built by gcc and clang, edited, recorded with perf and lined up. */
#include "hotloop/compare/movers.h"
#include "support/programs.h"
#include "support/runs.h"

#define SOURCE PROGRAMS "regions.c"

enum { MOST_BUILDS = 4 };

/* Each build has a name of its own. */
static void given_build(struct runs *runs, const char *compiler, const char *source)
{
    struct hl_buf name = { 0 }, command = { 0 };
    hl_buf_printf(&name, "build-%zu", runs->fixture.study.runs.count);
    hl_buf_printf(&command, "%s -g -fopenmp %s", compiler, source);
    const char *program = build_program(&runs->fixture, name.at, command.at);
    /* The seconds of two threads depend on how many cores the machine has free. */
    hl_buf_cut(&command, 0);
    hl_buf_printf(&command, "env OMP_NUM_THREADS=1 %s", program);
    given_recording(&runs->fixture, command.at);
    hl_buf_free(&name);
    hl_buf_free(&command);
}

/* The innermost hot function or loop that starts on the line in the first run, or HL_NONE. */
static hl_row_id row_at(const struct hl_groups *groups, bool is_loop, uint32_t line)
{
    const struct hl_tree *tree = groups->tree;
    hl_row_id found = HL_NONE;
    for (hl_row_id row = 0; row < tree->rows.count; row++) {
        const struct hl_node *node = hl_row_node(tree, row);
        if ((node->kind == HL_LOOP) == is_loop && node->line == line &&
            hl_item_value(groups, (struct hl_item){ HL_NONE, row }, 0, HL_COVERAGE) > 10)
            found = row;
    }
    return found;
}

/* In every run the row must be about half of the time, and `shifts` lines further down. */
static void assert_lined_up(struct runs *runs, const char *mark, bool is_loop,
                            const uint32_t *shifts)
{
    enum { SLACK = 1 };
    const struct hl_groups *groups = grouped(runs, HL_BY_NOTHING);
    uint32_t line = marked_line(&runs->fixture, SOURCE, mark);
    hl_row_id row = row_at(groups, is_loop, line);
    for (uint32_t run = 0; run < HL_MIN(runs->fixture.study.runs.count, MOST_BUILDS); run++) {
        const struct hl_member *member = NULL;
        if (row == HL_NONE || !hl_row_members_in(groups->tree, row, run, &member))
            fail_msg("run %u lacks %s:\n%s", run, mark, table_of(runs, HL_BY_NOTHING));
        else
            assert_near(hl_member_node(groups->tree, *member)->line, line + shifts[run], SLACK);
        assert_near(hl_item_value(groups, (struct hl_item){ HL_NONE, row }, run, HL_COVERAGE), 50,
                    35);
    }
}

static void assert_all_lined_up(struct runs *runs, const uint32_t *shifts)
{
    assert_lined_up(runs, "relax", false, shifts);
    assert_lined_up(runs, "damp", false, shifts);
    assert_lined_up(runs, "relax-steps", true, shifts);
    assert_lined_up(runs, "damp-steps", true, shifts);
}

static void regions_and_hot_loops_line_up_across_compilers_and_flags(void **state)
{
    given_build(*state, "gcc -O2", SOURCE);
    given_build(*state, "gcc -O3", SOURCE);
    given_build(*state, "clang -O2", SOURCE);
    given_build(*state, "clang -O3", SOURCE);
    assert_all_lined_up(*state, (const uint32_t[MOST_BUILDS]){ 0, 0, 0, 0 });
}

static void twenty_lines_inserted_above_change_no_pairing(void **state)
{
    struct runs *runs = *state;
    must_run(&runs->fixture, "awk '/@relax \\*/ { for (i = 0; i < 20; i++) print \"\" } 1' " SOURCE
                             " >$S/regions.c");
    given_build(runs, "gcc -O2", SOURCE);
    given_build(runs, "clang -O3", "$S/regions.c");
    assert_all_lined_up(runs, (const uint32_t[MOST_BUILDS]){ 0, 20 });

    forget_tree(runs);
    given_build(runs, "gcc -O3", "$S/regions.c");
    assert_all_lined_up(runs, (const uint32_t[MOST_BUILDS]){ 0, 20, 20 });
}

static void more_work_in_one_loop_is_charged_to_that_loop(void **state)
{
    struct runs *runs = *state;
    given_build(runs, "gcc -O2", SOURCE);
    given_build(runs, "gcc -O2 -DROUNDS=2", SOURCE);
    const struct hl_groups *groups = grouped(runs, HL_BY_NOTHING);
    hl_mover_list movers = { 0 };
    hl_find_movers(groups, 0, 1, &movers);
    struct hl_mover first = movers.count ? movers.at[0] : (struct hl_mover){ .loop = HL_NONE };
    HL_VEC_FREE(&movers);

    assert_true(first.delta > 0);
    assert_int_equal(first.loop,
                     row_at(groups, true, marked_line(&runs->fixture, SOURCE, "relax-steps")));
}

static int setup(void **state)
{
    int status = program_setup(state);
    struct runs *runs = *state = hl_resize(*state, 1, sizeof *runs);
    runs->tree = (struct hl_tree){ 0 };
    runs->groups = (struct hl_groups){ 0 };
    return status;
}

#define RECORDING_TEST(name) cmocka_unit_test_setup_teardown(name, setup, runs_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(regions_and_hot_loops_line_up_across_compilers_and_flags),
        RECORDING_TEST(twenty_lines_inserted_above_change_no_pairing),
        RECORDING_TEST(more_work_in_one_loop_is_charged_to_that_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
