/* hotloop(5) against the code's own tables. */
#include "cli/config.h"
#include "support/fixture.h"
#include "tui/style.h"

static struct hl_str manual(struct fixture *fixture)
{
    return scratch_read(&fixture->scratch, "man/hotloop.5");
}

/* Whether the word is among the arguments of an Ic or Cm macro. */
static bool is_marked_up(struct hl_str text, struct hl_str wanted)
{
    for (struct hl_str line, word; hl_str_next_field(&text, '\n', &line);) {
        hl_str_eat(&line, ".It ");
        hl_str_eat(&line, ".");
        if (!hl_str_eat(&line, "Ic ") && !hl_str_eat(&line, "Cm "))
            continue;
        while (hl_str_next_word(&line, &word)) {
            if (hl_str_equal(word, wanted))
                return true;
        }
    }
    return false;
}

static void assert_documented(struct fixture *fixture, const char *name)
{
    struct hl_str word = hl_str_of(name);
    hl_str_eat(&word, "bright-");
    if (!is_marked_up(manual(fixture), word))
        fail_msg("man/hotloop.5 does not describe `%s`", name);
}

static void it_has_every_setting_theme_key_and_word_of_a_style(void **state)
{
    const char *(*const tables[])(size_t) = { hl_config_setting, hl_theme_name, hl_key_word,
                                              hl_style_word };
    for (size_t table = 0; table < HL_COUNT_OF(tables); table++) {
        for (size_t i = 0; tables[table](i); i++)
            assert_documented(*state, tables[table](i));
    }
}

static void it_has_every_role_and_grouping(void **state)
{
    for (enum hl_role role = 0; role < HL_ROLES; role++)
        assert_documented(*state, hl_role_name(role));
    for (enum hl_grouping grouping = 0; grouping < HL_GROUPINGS; grouping++)
        assert_documented(*state, hl_grouping_name(grouping));
}

/* Saves the next literal display of `rest` as a file. */
static const char *save_example(struct fixture *fixture, struct hl_str *rest, const char *name)
{
    struct hl_str start = HL_STR(".Bd -literal -offset indent\n");
    assert_true(hl_str_has(*rest, start.at));
    *rest = hl_str_from(*rest, hl_str_find(*rest, start) + start.length);
    return scratch_write(&fixture->scratch, name,
                         hl_str_slice(*rest, 0, hl_str_find(*rest, HL_STR(".Ed\n"))));
}

static void its_examples_load(void **state)
{
    struct fixture *fixture = *state;
    struct hl_str rest = manual(fixture);
    const char *config_path = save_example(fixture, &rest, "config.yaml");
    const char *theme_path = save_example(fixture, &rest, "mine.yaml");
    struct hl_config config;
    if (!hl_config_load(&config, config_path, theme_path, &fixture->err))
        fail_msg("%s", fixture->err.text);
    hl_config_free(&config);
    for (size_t i = 0; hl_config_setting(i); i++)
        assert_contains(scratch_read(&fixture->scratch, config_path).at, hl_config_setting(i));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_has_every_setting_theme_key_and_word_of_a_style),
        FIXTURE_TEST(it_has_every_role_and_grouping),
        FIXTURE_TEST(its_examples_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
