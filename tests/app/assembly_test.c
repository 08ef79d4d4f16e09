/* Assembly beside the source, alone, and of two builds. The costs are made up, and the bytes are
 * from Intel's manual. */
#include "support/explorer.h"
#include "support/lines.h"

#define SOURCE "void work(void) {\n  for (;;)\n    sum += x;\n}\n"

#define SCALAR_BUILD                        \
    "1-4\n"                                 \
    "1 0 31c0\n" /* xor */                  \
    "loop 2-3\n"                            \
    "3 6 f20f58c1\n" /* addsd */            \
    "2 3 ffc8\n"     /* dec */              \
    "2 1 75f8\n"     /* jne to the addsd */ \
    "4 0 c3\n"       /* ret */

#define PACKED_BUILD "1-4\nloop 2-3\n3 2 c5fd58c1\n2 1 75fa\n4 0 c3\n" /* vaddpd, jne, ret */

static struct hl_profile *given_build(void *state, const char *lines)
{
    return given_lines(state, given_source(state, "a.c", SOURCE), lines);
}

static void on_a_narrow_screen_a_key_leads_to_the_instructions_of_the_line(void **state)
{
    given_build(*state, SCALAR_BUILD);
    explore(*state, 80, 24);
    const char *screen = after_keys(*state, "a a");
    assert_contains(screen, "            1 1000     xorl    %eax, %eax\n"
                            "                     loop a.c:2\n"
                            ">  60.00    3 1002 ┌→S addsd   %xmm1, %xmm0\n"
                            "   30.00    2 1006 │   decl    %eax\n"
                            "   10.00    2 1008 └─  jne     0x1002\n"
                            "                     outside the loops\n");
    assert_contains(screen, "── a.c:3  sum += x; ──");
    after_keys(*state, "n a");
    assert_contains(cursor_line(*state), "for (;;)");
}

static void enter_follows_a_branch(void **state)
{
    given_build(*state, SCALAR_BUILD);
    explore(*state, 80, 24);
    after_keys(*state, "a a / jne Enter Enter");
    assert_contains(cursor_line(*state), "addsd");
}

static void on_a_wide_screen_each_pane_marks_the_code_at_the_cursor_of_the_other(void **state)
{
    given_build(*state, SCALAR_BUILD);
    explore(*state, 160, 24);
    const char *screen = after_keys(*state, "a Up");
    assert_contains(line_with(*state, screen, "decl"), "●");
    assert_contains(line_with(*state, screen, "jne"), "●");
    assert_lacks(line_with(*state, screen, "addsd"), "●");
    assert_contains(line_with(*state, after_keys(*state, "a Up"), "sum += x"), "● 60.00");
    assert_lacks(after_keys(*state, "p"), "for (;;)");
}

static void another_run_opens_at_the_same_line(void **state)
{
    given_build(*state, SCALAR_BUILD);
    given_build(*state, PACKED_BUILD);
    explore(*state, 80, 24);
    assert_contains(after_keys(*state, "a a Tab"), "Assembly of B");
    assert_contains(cursor_line(*state), "P vaddpd %ymm1, %ymm0, %ymm0");
}

static void two_builds_of_a_loop_stand_side_by_side(void **state)
{
    given_build(*state, SCALAR_BUILD);
    given_build(*state, PACKED_BUILD);
    explore(*state, 80, 24);
    const char *screen = after_keys(*state, "a t");
    assert_string_equal(line_with(*state, screen, "addsd"),
                        "6.00 ┌→S addsd %xmm1,%xmm0 │ 2.00 ┌→P vaddpd %ymm1,%ymm0,%ymm0");
    assert_lacks(screen, "xorl");
    assert_contains(after_keys(*state, "Esc"), "sum += x");
}

static void repeats_of_another_build_stay_out_of_the_instructions(void **state)
{
    struct fixture *fixture = *state;
    given_build(*state, SCALAR_BUILD)->modules.at[0].build_id =
        hl_internf(&fixture->study.names, "aa");
    given_build(*state, PACKED_BUILD)->modules.at[0].build_id =
        hl_internf(&fixture->study.names, "bb");
    assert_true(hl_study_join_repeats(&fixture->study, 0, HL_STR("mixed"), &fixture->err));
    explore(*state, 80, 24);
    assert_contains(after_keys(*state, "a a"), "Only 1 of the 2 repeats ran this build");
    assert_contains(cursor_line(*state), "60.00 3 1002");
}

static void code_without_lines_opens_on_its_hottest_instruction(void **state)
{
    given_lines(*state, "", "0-0\n0 1 31c0\n0 3 ffc8\n0 0 c3\n");
    explore(*state, 80, 24);
    after_keys(*state, "a");
    assert_string_equal(cursor_line(*state), "75.00 1002 decl %eax");
    assert_contains(after_keys(*state, "a"), "They take a build with -g");
}

static void without_the_binary_it_says_how_to_supply_it(void **state)
{
    struct hl_profile *profile = given_build(*state, "1-4\n3 1\n");
    explore(*state, 80, 24);
    assert_contains(after_keys(*state, "a a"), "this input has no addresses");
    profile->sites.at[0].offset = 0x1000;
    assert_contains(after_keys(*state, "a"), "--symfs DIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORER_TEST(on_a_narrow_screen_a_key_leads_to_the_instructions_of_the_line),
        EXPLORER_TEST(enter_follows_a_branch),
        EXPLORER_TEST(on_a_wide_screen_each_pane_marks_the_code_at_the_cursor_of_the_other),
        EXPLORER_TEST(another_run_opens_at_the_same_line),
        EXPLORER_TEST(two_builds_of_a_loop_stand_side_by_side),
        EXPLORER_TEST(repeats_of_another_build_stay_out_of_the_instructions),
        EXPLORER_TEST(code_without_lines_opens_on_its_hottest_instruction),
        EXPLORER_TEST(without_the_binary_it_says_how_to_supply_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
