/* Real recordings, against what perf itself reports of them. */
#include "support/programs.h"

#define STAND_IN "testdata/programs/recorded"
#define REPORT "perf report -i $S/perf.data --stdio --no-demangle -q -t '|' -F period,dso,sym"

/* The cost in a module of the functions with a symbol, or of its nameless code. */
static double cost_of(const struct hl_profile *profile, struct hl_str module, struct hl_str symbol)
{
    double cost = 0;
    HL_EACH (const struct hl_cost, each, &profile->events.at[0].costs) {
        const struct hl_node *node =
            &profile->nodes.at[hl_function_of(profile, profile->sites.at[each->site].node)];
        if (hl_str_equal(hl_name_str(profile->names, hl_module_name(profile, node)), module) &&
            hl_str_equal(hl_name_str(profile->names, node->symbol ? node->symbol : node->name),
                         symbol))
            cost += each->weight.count;
    }
    return cost;
}

struct row {
    struct hl_str module, symbol;
    double cost;
};

/* "1200000|libc.so.6|[.] rand_r" */
static bool next_row(struct hl_str *report, struct row *row)
{
    for (struct hl_str line, cost; hl_str_next_field(report, '\n', &line);) {
        if (!hl_str_split(line, '|', &cost, &line) ||
            !hl_parse_number(hl_str_trim(cost), &row->cost) ||
            !hl_str_split(line, '|', &row->module, &row->symbol))
            continue;
        row->module = hl_str_trim(row->module);
        row->symbol = hl_str_trim(hl_str_from(hl_str_trim(row->symbol), strlen("[.]")));
        if (hl_str_starts(row->module, "[kernel"))
            row->module = HL_STR("[kernel]");
        return true;
    }
    return false;
}

/* perf names stubs by counting, and stretches symbols without a size over them. */
static bool is_comparable(struct row row)
{
    return !hl_str_starts(row.symbol, "0x") && !hl_str_ends(row.symbol, "@plt") &&
           !hl_str_is(row.symbol, "_init") && !hl_str_starts(row.symbol, "0000");
}

static void check_against_perf(const struct hl_profile *profile, const char *report,
                               const char *only_module)
{
    double total = total_of(profile).count, listed = 0;
    struct row row, other;
    for (struct hl_str rest = hl_str_of(report); next_row(&rest, &row);) {
        double want = 0;
        listed += row.cost;
        for (struct hl_str all = hl_str_of(report); next_row(&all, &other);) {
            if (hl_str_equal(other.module, row.module) && hl_str_equal(other.symbol, row.symbol))
                want += other.cost;
        }
        double got = cost_of(profile, row.module, row.symbol);
        if (is_comparable(row) && (!only_module || hl_str_is(row.module, only_module)) &&
            fabs(got - want) > total * 0.0001)
            fail_msg("%.*s in %.*s has %.0f, not %.0f", HL_STR_ARG(row.symbol),
                     HL_STR_ARG(row.module), got, want);
    }
    assert_near(listed, total, 0);
}

static const struct hl_profile *record_and_compare(struct fixture *fixture, const char *command)
{
    const struct hl_profile *profile = given_recording(fixture, command);
    check_against_perf(profile, must_run(fixture, REPORT), NULL);
    return profile;
}

static void check_program(struct fixture *fixture, const char *compiler, const char *source,
                          const char *function, const char *nest)
{
    must_run(fixture, "%s -g -fopenmp -Wl,--build-id %s -o $S/program", compiler, source);
    const struct hl_profile *profile = record_and_compare(fixture, "$S/program 1000");
    assert_string_equal(nest_of(fixture, profile, function_starting(profile, function), source),
                        nest);
}

static void c_agrees_with_perf_and_shows_its_loops(void **state)
{
    const char *nest = "nest_outer(nest_left nest_right)";
    check_program(*state, "gcc -O0 -no-pie", PROGRAMS "loops.c", "nest", nest);
    check_program(*state, "gcc -O3", PROGRAMS "loops.c", "nest", nest);
    check_program(*state, "clang -O2", PROGRAMS "loops.c", "nest", nest);
}

static void cxx_and_fortran_agree_with_perf_and_show_their_loops(void **state)
{
    check_program(*state, "clang++ -O1", PROGRAMS "loops.cpp", "_ZN4heat4grid5relax",
                  "relax_outer(relax_inner)");
    check_program(*state, "gfortran -J$S -O2", PROGRAMS "loops.f90", "__heat_MOD_relax",
                  "relax(relax_inner)");
}

static void a_stripped_library_fork_and_exec_agree_with_perf(void **state)
{
    build_program(*state, "plugin.so", "gcc -O2 -shared -fPIC -s " PROGRAMS "plugin.c");
    build_program(*state, "family", "gcc -O1 -g " PROGRAMS "family.c -ldl");
    build_program(*state, "program", "gcc -O2 -g " PROGRAMS "loops.c");
    const struct hl_profile *profile =
        record_and_compare(*state, "$S/family $S/plugin.so $S/program 500");

    assert_true(cost_of(profile, HL_STR("plugin.so"), HL_STR("plugin_work")) > 0);
    assert_true(cost_of(profile, HL_STR("plugin.so"), HL_STR("")) > 0);
    assert_true(cost_of(profile, HL_STR("program"), HL_STR("nest")) > 0);
    assert_string_equal(
        nest_of(*state, profile, function_named(profile, "child_work"), PROGRAMS "family.c"),
        "child_loop");
}

static void a_kept_recording_agrees_with_perfs_report_of_it(void **state)
{
    struct fixture *fixture = *state;
    fixture->options.symfs = STAND_IN;
    const struct hl_profile *profile = given_path(fixture, STAND_IN "/perf.data");

    check_against_perf(profile, scratch_read(&fixture->scratch, STAND_IN "/report.txt").at,
                       "loops");
    assert_string_equal(
        nest_of(fixture, profile, function_named(profile, "nest"), PROGRAMS "loops.c"),
        "nest_outer(nest_left nest_right)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(c_agrees_with_perf_and_shows_its_loops),
        PROGRAM_TEST(cxx_and_fortran_agree_with_perf_and_show_their_loops),
        PROGRAM_TEST(a_stripped_library_fork_and_exec_agree_with_perf),
        PROGRAM_TEST(a_kept_recording_agrees_with_perfs_report_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
