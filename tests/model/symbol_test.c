#include "hotloop/model/symbol.h"
#include "support/check.h"

static void assert_reads(const char *symbol, const char *want)
{
    struct hl_names names = { 0 };
    assert_text(hl_name_str(&names, hl_readable_name(&names, hl_intern(&names, hl_str_of(symbol)))),
                want);
    hl_names_free(&names);
}

/* `want` has the parts between bars. */
static void assert_parts(const char *name, const char *want)
{
    struct hl_name_parts parts = hl_split_name(hl_str_of(name));
    struct hl_buf got = { 0 };
    hl_buf_printf(&got, "%.*s|%.*s|%.*s|%.*s|%.*s", HL_STR_ARG(parts.result),
                  HL_STR_ARG(parts.scope), HL_STR_ARG(parts.base), HL_STR_ARG(parts.arguments),
                  HL_STR_ARG(parts.suffix));
    assert_text(hl_buf_str(&got), want);
    hl_buf_free(&got);
}

static void cxx_names_read_as_cxxfilt_prints_them(void **state)
{
    (void)state;
    assert_reads("_ZNK4heat4Grid2atEii", "heat::Grid::at(int, int) const");
    assert_reads("_Z5solvev._omp_fn.0", "solve() [clone ._omp_fn.0]");
    assert_reads("_Z5solvev@plt", "solve()@plt");
    assert_reads("_Z5solvev.omp_outlined..2", "solve() [clone .omp_outlined..2]");
}

static void fortran_names_show_their_module(void **state)
{
    (void)state;
    assert_reads("__grid_MOD_sweep._omp_fn.0", "grid::sweep._omp_fn.0");
    assert_reads("grid_mp_sweep_", "grid::sweep");
}

static void other_names_stay_as_they_are(void **state)
{
    (void)state;
    const char *names[] = { "i", "f", "_ZN4heat4Gr", "dgemm_", "__kmp_yield", "sctp_mp_init" };
    for (size_t i = 0; i < HL_COUNT_OF(names); i++)
        assert_reads(names[i], names[i]);
}

static void a_name_splits_at_its_outermost_brackets(void **state)
{
    (void)state;
    assert_parts("std::pair<int, a::b> ns::grid<x::y>::step<4>(f(int), int) const [clone .part.0]",
                 "std::pair<int, a::b>|ns::grid<x::y>|step<4>|(f(int), int) const|.part.0");
    assert_parts("(anonymous namespace)::walk(int)", "|(anonymous namespace)|walk|(int)|");
    assert_parts("main(int)::{lambda(int)#1}::operator()(int) const",
                 "|main(int)::{lambda(int)#1}|operator()|(int) const|");
}

static void the_signs_of_an_operator_are_not_brackets(void **state)
{
    (void)state;
    assert_parts("vec::operator<(vec const&)", "|vec|operator<|(vec const&)|");
    assert_parts("void io::operator<< <int>(int)", "void|io|operator<< <int>|(int)|");
    assert_parts("operator new(unsigned long)", "||operator new|(unsigned long)|");
}

static void names_of_other_languages_are_not_taken_apart(void **state)
{
    (void)state;
    assert_parts("solve.constprop.0.isra.0", "||solve||.constprop.0.isra.0");
    assert_parts("numpy.partition", "||numpy.partition||");
    assert_parts("Unknown function", "||Unknown function||");
    assert_parts("net.(*conn).Read", "||net.(*conn).Read||");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cxx_names_read_as_cxxfilt_prints_them),
        cmocka_unit_test(fortran_names_show_their_module),
        cmocka_unit_test(other_names_stay_as_they_are),
        cmocka_unit_test(a_name_splits_at_its_outermost_brackets),
        cmocka_unit_test(the_signs_of_an_operator_are_not_brackets),
        cmocka_unit_test(names_of_other_languages_are_not_taken_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
