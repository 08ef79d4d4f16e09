/* The config and themes, as they show on the screen. */
#include "support/terminal.h"

#define PAGE "testdata/pages/compare.txt"

static struct terminal *with_config(void *state, const char *text)
{
    struct terminal *term = state;
    scratch_write(&term->scratch, ".config/hotloop/config.yaml", hl_str_of(text));
    return term;
}

static void rebound_keys_work_and_show_in_the_hints(void **state)
{
    struct terminal *term = with_config(*state, "keys: {h: none, '?': none, X: quit, ^N: last}");
    start_hotloop(term, PAGE, "80x24");
    expect_line(term, "^F1 help");
    press(term, "C-n");
    expect_line(term, "^>.* main.cpp:12");
    press(term, "X");
    expect_screen(term, "[status 0]");
}

static void the_users_categories_group_rows_unless_the_command_line_differs(void **state)
{
    struct terminal *term =
        with_config(*state, "group: category\ncategories: [{name: Sweeps, function: '*sweep*'}]");
    expect_line(start_hotloop(term, PAGE, "80x24"), "^>.* Sweeps.* 41.82 ");
    expect_line(start_hotloop(term, "--group source " PAGE, "80x24"), "^>.* stencil.cpp:48");
}

static void the_configs_columns_are_those_of_a_single_run(void **state)
{
    struct terminal *term = with_config(*state, "columns: [coverage, threads]");
    start_hotloop(term, "testdata/pages/functions.txt", "80x24");
    expect_line(term, "Name +cov%▾ +thr$");
}

static void with_the_mouse_on_a_click_moves_the_cursor(void **state)
{
    struct terminal *term = start_hotloop(with_config(*state, "mouse: true"), PAGE, "80x24");
    expect_fact(term, "#{mouse_any_flag}", "1");
    expect_line(term, "^>.* stencil.cpp:48");
    type_text(term, "\033[<0;9;12M\033[<0;9;12m");
    expect_line(term, "^hotloop(.*\n){11}>");
    press(term, "q");
    expect_fact(term, "#{mouse_any_flag}", "0");
}

static void a_theme_is_named_in_the_config_or_on_the_command_line(void **state)
{
    struct terminal *term = with_config(*state, "theme: mine.yaml");
    scratch_write(&term->scratch, ".config/hotloop/mine.yaml", HL_STR("roles: {key: 201}"));
    expect_line(start_hotloop(term, PAGE, "80x24"), "^h help");
    assert_contains(styled_text(term), "\033[38;5;201m");
    expect_line(start_hotloop(term, "--theme monochrome " PAGE, "80x24"), "^h help");
    assert_lacks(styled_text(term), "\033[38;5;");
}

static void a_mistake_in_the_config_stops_it_before_the_screen(void **state)
{
    struct terminal *term = with_config(*state, "mouse: true\nthme: dark");
    start_shell(term, "200x24", "hotloop " PAGE);
    expect_screen(term, "config.yaml:2: unknown setting `thme`; did you mean `theme`?\n[status 2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(rebound_keys_work_and_show_in_the_hints),
        TERMINAL_TEST(the_users_categories_group_rows_unless_the_command_line_differs),
        TERMINAL_TEST(the_configs_columns_are_those_of_a_single_run),
        TERMINAL_TEST(with_the_mouse_on_a_click_moves_the_cursor),
        TERMINAL_TEST(a_theme_is_named_in_the_config_or_on_the_command_line),
        TERMINAL_TEST(a_mistake_in_the_config_stops_it_before_the_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
