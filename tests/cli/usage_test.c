#include "cli/options.h"
#include "support/check.h"
#include "support/files.h"

static void help_fits_80_by_24_with_a_line_left_for_the_prompt(void **state)
{
    (void)state;
    struct scratch scratch = { 0 };
    struct outcome help = run_shell(&scratch, HOTLOOP " --help");
    assert_int_equal(help.status, 0);

    size_t lines = 0;
    struct hl_str rest = hl_str_trim(hl_str_of(help.out)), line;
    for (; hl_str_next_field(&rest, '\n', &line); lines++) {
        if (line.length > 80)
            fail_msg("too wide: %.*s", HL_STR_ARG(line));
    }
    if (lines > 23)
        fail_msg("%zu lines", lines);
    scratch_free(&scratch);
}

static void help_names_every_command_and_every_option_that_all_take(void **state)
{
    (void)state;
    struct scratch scratch = { 0 };
    const char *help = run_shell(&scratch, HOTLOOP " --help").out;
    for (enum hl_command command = 0; command < HL_COMMANDS; command++)
        assert_contains(help, hl_command_info(command)->name);
    for (size_t i = 0; hl_option_at(i); i++) {
        if (hl_command_takes(HL_BROWSE, hl_option_at(i)))
            assert_contains(help, hl_option_at(i)->name);
    }
    scratch_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_fits_80_by_24_with_a_line_left_for_the_prompt),
        cmocka_unit_test(help_names_every_command_and_every_option_that_all_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
