/* Functions that one real build calls and another inlines, however its compiler names them. */
#include "hotloop/compare/inlined.h"
#include "support/programs.h"

#define CXX_SOURCE PROGRAMS "inlined.cpp"
#define FORTRAN_SOURCE PROGRAMS "inlined.f90"

static void given_build(struct fixture *fixture, const char *name, const char *compiler,
                        const char *source)
{
    must_run(fixture, "%s -O2 -g -Wl,--build-id %s -o $S/%s", compiler, source, name);
    given_all_code_of(fixture, scratch_path(&fixture->scratch, name));
}

/* The first run calls the function on the marked line, and the second inlines it. */
static void assert_one_row(struct fixture *fixture, const char *source, const char *mark,
                           uint32_t loops)
{
    struct hl_tree tree = { 0 };
    hl_tree_build(&tree, &fixture->study, &(struct hl_query){ 0 });
    uint32_t line = marked_line(fixture, source, mark), rows = 0;
    for (hl_row_id row = 0; row < tree.function_count; row++) {
        struct hl_lines lines = hl_row_lines(&tree, row);
        if (lines.first != line || !hl_str_ends(hl_name_str(tree.names, lines.file), source))
            continue;
        rows++;
        assert_int_equal(tree.rows.at[row].member_count, 2);
        assert_false(hl_row_is_inlined(&tree, row, 0));
        assert_true(hl_row_is_inlined(&tree, row, 1));
        assert_int_equal(tree.rows.at[row].child_count, loops);
        if (loops)
            assert_int_equal(tree.rows.at[tree.rows.at[row].first_child].member_count, 2);
    }
    assert_int_equal(rows, 1);
    hl_tree_free(&tree);
}

static void check_cxx(struct fixture *fixture, const char *calls, const char *inlines)
{
    given_build(fixture, "calls", calls, "-DHOW=noinline " CXX_SOURCE);
    given_build(fixture, "inlines", inlines, "-DHOW=always_inline " CXX_SOURCE);
    assert_one_row(fixture, CXX_SOURCE, "norm_of_doubles", 1);
    assert_one_row(fixture, CXX_SOURCE, "norm_of_one", 0);
    assert_one_row(fixture, CXX_SOURCE, "grow", 0);
    assert_one_row(fixture, CXX_SOURCE, "shrink", 0);
}

static void overloads_and_lambdas_that_gcc_inlines(void **state)
{
    check_cxx(*state, "clang++ -fno-unroll-loops", "g++");
}

static void overloads_and_lambdas_that_clang_inlines(void **state)
{
    check_cxx(*state, "g++", "clang++ -fno-unroll-loops");
}

static void a_contained_procedure_of_fortran(void **state)
{
    given_build(*state, "calls", "gfortran -fno-inline", FORTRAN_SOURCE);
    given_build(*state, "inlines", "gfortran", FORTRAN_SOURCE);
    assert_one_row(*state, FORTRAN_SOURCE, "relax", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(overloads_and_lambdas_that_gcc_inlines),
        PROGRAM_TEST(overloads_and_lambdas_that_clang_inlines),
        PROGRAM_TEST(a_contained_procedure_of_fortran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
