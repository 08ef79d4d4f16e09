/* Presses Tab in each real shell, and skips those that are not installed. */
#include "support/terminal.h"

struct shell {
    const char *name;
    const char *start;        /* a command that reads `rc`, with completions/ copied to $HOME */
    const char *rc_name, *rc; /* in $HOME */
};

static void expect_completion(struct terminal *term, const char *typed, const char *completed)
{
    type_text(term, typed);
    press(term, "Tab");
    expect_screen(term, completed);
    press(term, "C-u");
    expect_gone(term, completed);
}

static void check_shell(void *state, const struct shell *shell)
{
    struct terminal *term = state;
    if (run_shell(&term->scratch, "command -v %s", shell->name).status != 0)
        skip();
    scratch_write(&term->scratch, shell->rc_name, hl_str_of(shell->rc));
    scratch_write(&term->scratch, "with space.data", HL_STR(""));
    scratch_write(&term->scratch, "own-theme.yaml", HL_STR(""));
    scratch_write(&term->scratch, "binaries/solver", HL_STR(""));
    start_shell(term, "80x24", "cp completions/* ~ && cd && %s", shell->start);
    expect_screen(term, "ready:");

    expect_completion(term, "hotloop repo", "hotloop report");
    expect_completion(term, "hotloop report --basel", "--baseline");
    expect_completion(term, "hotloop report --format mar", "--format markdown");
    expect_completion(term, "hotloop check --slow", "--slower-than");
    expect_completion(term, "hotloop --group=cat", "--group=category");
    expect_completion(term, "hotloop --metric max_time_p", "--metric max_time_pct");
    expect_completion(term, "hotloop --theme mono", "--theme monochrome");
    expect_completion(term, "hotloop --theme own", "--theme own-theme.yaml");
    expect_completion(term, "hotloop --symfs bina", "--symfs binaries/");
    expect_completion(term, "hotloop with", "hotloop with\\ space.data");
    expect_completion(term, "hotloop report --reverse with", "--reverse with\\ space.data");
}

static void bash_completes_commands_options_values_and_files(void **state)
{
    check_shell(*state, &(struct shell){ "bash", "bash --rcfile rc -i", "rc",
                                         ". ./hotloop.bash; PS1='ready: '\n" });
}

static void zsh_completes_commands_options_values_and_files(void **state)
{
    check_shell(*state, &(struct shell){ "zsh", "mv hotloop.zsh _hotloop && zsh -d -i", ".zshrc",
                                         "fpath=(~ $fpath); autoload compinit; compinit -u -D\n"
                                         "bindkey -e; PS1='ready: '\n" });
}

static void fish_completes_commands_options_values_and_files(void **state)
{
    check_shell(*state, &(struct shell){ "fish", "fish --no-config -i -C 'source rc'", "rc",
                                         "source hotloop.fish\n"
                                         "set fish_autosuggestion_enabled 0\n"
                                         "function fish_prompt; echo 'ready: '; end\n" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(bash_completes_commands_options_values_and_files),
        TERMINAL_TEST(zsh_completes_commands_options_values_and_files),
        TERMINAL_TEST(fish_completes_commands_options_values_and_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
