/* hotloop with no argument. */
#include "support/terminal.h"

static struct terminal *start_picker(void *state, const char *size)
{
    struct terminal *term =
        start_shell(state, size,
                    "mkdir -p ~/work/runs; cp testdata/pages/functions.txt ~/work/old.txt\n"
                    "cd ~/work; cp old.txt runs/new.txt; cp old.txt middle.txt; echo hi > notes\n"
                    "touch -d '3 days ago' old.txt; touch -d '5 hours ago' middle.txt; hotloop");
    expect_screen(term, "3 profiles");
    return term;
}

static void it_lists_the_profiles_newest_first(void **state)
{
    struct terminal *term = start_picker(*state, "80x24");
    expect_line(term, "^>\\[ \\] runs/new.txt +MAQAO.* kB +now\n"
                      " \\[ \\] middle.txt .* 5 hours ago\n"
                      " \\[ \\] old.txt .* 3 days ago\n\n");
    resize_terminal(term, "14x2");
    expect_screen(term, ">[ ] …/new.txt\n [ ] …ddle.txt\n");
}

static void enter_opens_the_profile_at_the_cursor(void **state)
{
    struct terminal *term = start_picker(*state, "80x24");
    press(term, "End", "Enter");
    expect_line(term, "^hotloop +old.txt .*48.00 s");
    press(term, "q");
    expect_screen(term, "[status 0]");
    expect_fact(term, "#{alternate_on} #{cursor_flag}", "0 1");
}

static void marked_profiles_are_compared_in_the_order_of_their_marking(void **state)
{
    struct terminal *term = start_picker(*state, "80x24");
    press(term, "Down", "Space", "Space", "Home", "Space");
    expect_line(term, "^ \\[3\\] runs/new.txt.*\n>\\[1\\] middle.txt.*\n \\[2\\] old.txt");
    press(term, "Space");
    expect_line(term, "^ \\[2\\] runs/new.txt.*\n \\[ \\] middle.txt.*\n>\\[1\\] old.txt");
    press(term, "Enter");
    expect_line(term, "\\[old.*\\] .*new");
}

static void esc_clears_the_marks_and_q_quits_without_opening_them(void **state)
{
    struct terminal *term = start_picker(*state, "80x24");
    press(term, "Space");
    expect_screen(term, "[1] runs/new.txt");
    press(term, "Escape");
    expect_screen(term, "[ ] runs/new.txt");
    press(term, "Space", "q");
    expect_screen(term, "[status 0]");
}

static void perf_data_opens_without_asking(void **state)
{
    struct terminal *term = start_shell(
        *state, "80x24", "cp testdata/pages/compare.txt ~/perf.data; cd; cp perf.data b; hotloop");
    expect_line(term, "^hotloop +perf.data .*6 runs");
}

static void with_no_profile_it_says_so(void **state)
{
    struct terminal *term = start_shell(*state, "120x24", "mkdir ~/empty; cd ~/empty; hotloop");
    expect_line(term, "^hotloop: no profile in this directory.*\n\\[status 2\\]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(it_lists_the_profiles_newest_first),
        TERMINAL_TEST(enter_opens_the_profile_at_the_cursor),
        TERMINAL_TEST(marked_profiles_are_compared_in_the_order_of_their_marking),
        TERMINAL_TEST(esc_clears_the_marks_and_q_quits_without_opening_them),
        TERMINAL_TEST(perf_data_opens_without_asking),
        TERMINAL_TEST(with_no_profile_it_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
