#include "hotloop/tui/theme.h"
#include "support/fixture.h"

enum { RED = 1, GREEN = 2, BLUE = 4, WHITE = 7 };

static struct hl_theme given_theme(struct fixture *fixture, const char *text)
{
    struct hl_theme theme;
    const char *path = scratch_write(&fixture->scratch, "theme.yaml", hl_str_of(text));
    if (!hl_theme_load(&theme, path, &fixture->err))
        fail_msg("%s", fixture->err.text);
    return theme;
}

static const char *refusal(struct fixture *fixture, const char *text)
{
    struct hl_theme theme;
    const char *path = scratch_write(&fixture->scratch, "theme.yaml", hl_str_of(text));
    assert_false(hl_theme_load(&theme, path, &fixture->err));
    return hl_str_base_name(hl_str_of(fixture->err.text)).at;
}

static void assert_style(struct hl_style style, int foreground, int background, unsigned attributes)
{
    assert_int_equal(style.foreground, foreground);
    assert_int_equal(style.background, background);
    assert_int_equal(style.attributes, attributes);
}

static void each_built_in_theme_is_its_file(void **state)
{
    struct fixture *fixture = *state;
    size_t count = 0;
    for (; hl_theme_name(count); count++) {
        struct hl_theme built_in, from_file;
        struct hl_buf path = { 0 };
        hl_buf_printf(&path, "themes/%s.yaml", hl_theme_name(count));
        assert_true(hl_theme_load(&built_in, hl_theme_name(count), &fixture->err));
        assert_true(hl_theme_load(&from_file, path.at, &fixture->err));
        hl_buf_free(&path);
        assert_memory_equal(&built_in, &from_file, sizeof built_in);
    }
    assert_int_equal(count, atoi(run_shell(&fixture->scratch, "ls themes | wc -l").out));
}

static void every_built_in_theme_tells_the_main_roles_apart_on_every_terminal(void **state)
{
    struct fixture *fixture = *state;
    for (size_t i = 0; hl_theme_name(i); i++) {
        struct hl_theme theme;
        assert_true(hl_theme_load(&theme, hl_theme_name(i), &fixture->err));
        for (enum hl_palette palette = 0; palette < HL_PALETTES; palette++) {
            const struct hl_style *styles = theme.styles[palette];
            const struct hl_style *text = &styles[HL_ROLE_TEXT];
            assert_memory_not_equal(&styles[HL_ROLE_CURSOR], text, sizeof *text);
            assert_memory_not_equal(&styles[HL_ROLE_MATCH], text, sizeof *text);
            assert_memory_not_equal(&styles[hl_heat_role(100)], text, sizeof *text);
            assert_memory_not_equal(&styles[HL_ROLE_FASTER], &styles[HL_ROLE_SLOWER], sizeof *text);
        }
    }
}

static void each_category_has_the_role_of_its_name(void **state)
{
    (void)state;
    for (size_t i = 0; hl_builtin_category(i); i++) {
        struct hl_str role =
            hl_str_of(hl_role_name(hl_category_role(hl_str_of(hl_builtin_category(i)))));
        assert_true(hl_str_eat(&role, "category-") &&
                    hl_str_is_nocase(role, hl_builtin_category(i)));
    }
    assert_string_equal(hl_role_name(hl_category_role(HL_STR("Solver"))), "category-user");
}

static void a_terminal_gets_the_first_style_that_it_can_show(void **state)
{
    struct hl_theme theme = given_theme(
        *state, "roles:\n  key: [bold 208 on 17, bright-red, Italic Red on blue, underline]\n");
    assert_style(theme.styles[HL_256_COLOURS][HL_ROLE_KEY], 208, 17, HL_BOLD);
    assert_style(theme.styles[HL_16_COLOURS][HL_ROLE_KEY], 8 + RED, HL_COLOUR_UNSET, 0);
    assert_style(theme.styles[HL_8_COLOURS][HL_ROLE_KEY], RED, BLUE, HL_ITALIC);
    assert_style(theme.styles[HL_NO_COLOURS][HL_ROLE_KEY], HL_COLOUR_UNSET, HL_COLOUR_UNSET,
                 HL_UNDERLINE);
}

static void what_a_theme_leaves_out_comes_from_its_base(void **state)
{
    struct hl_theme theme = given_theme(*state, "roles: {faster: 46}");
    assert_int_equal(theme.styles[HL_256_COLOURS][HL_ROLE_FASTER].foreground, 46);
    assert_int_equal(theme.styles[HL_8_COLOURS][HL_ROLE_FASTER].foreground, GREEN);
    assert_int_equal(theme.styles[HL_256_COLOURS][HL_ROLE_SLOWER].foreground, RED);

    theme = given_theme(*state, "roles: {faster: 46}\nbase: monochrome");
    assert_int_equal(theme.styles[HL_256_COLOURS][HL_ROLE_FASTER].foreground, 46);
    assert_int_equal(theme.styles[HL_256_COLOURS][HL_ROLE_SLOWER].foreground, HL_COLOUR_UNSET);
}

static void a_role_lies_over_the_text_and_under_the_cursor(void **state)
{
    struct hl_theme theme = given_theme(*state, "roles:\n"
                                                "  text: white on black\n"
                                                "  cursor: bold on blue\n"
                                                "  slower: dim red\n"
                                                "  match: on green\n");
    assert_style(hl_theme_style(&theme, HL_8_COLOURS, HL_ROLE_SLOWER, false), RED, 0, HL_DIM);
    assert_style(hl_theme_style(&theme, HL_8_COLOURS, HL_ROLE_SLOWER, true), RED, BLUE, HL_BOLD);
    assert_style(hl_theme_style(&theme, HL_8_COLOURS, HL_ROLE_TEXT, true), WHITE, BLUE, HL_BOLD);
    assert_style(hl_theme_style(&theme, HL_8_COLOURS, HL_ROLE_MATCH, true), WHITE, GREEN, 0);
}

static void a_mistake_gives_its_line_and_the_nearest_word(void **state)
{
    static const char *const cases[][2] = {
        { "role: {}", "theme.yaml:1: unknown part of a theme `role`; did you mean `roles`?" },
        { "base: drak", "theme.yaml:1: unknown theme `drak`; did you mean `dark`?" },
        { "roles:\n  cusor: bold", "theme.yaml:2: unknown role `cusor`; did you mean `cursor`?" },
        { "roles:\n\n  key: bold gren",
          "theme.yaml:3: unknown colour or attribute `gren`; did you mean `green`?" },
        { "roles:\n  key: 256", "theme.yaml:2: a colour is a name or a number from 0 to 255" },
        { "roles:\n  key: '#ff0000'", "theme.yaml:2: a colour is a name or a number" },
        { "roles:\n  key: #ff0000\n", "theme.yaml:2: `key` has no style (in YAML, # starts" },
        { "roles:\n  key: red blue", "theme.yaml:2: `blue` is one colour too many" },
        { "roles:\n  key: red on", "theme.yaml:2: expected a colour after `on`" },
        { "roles:\n  key: [red, 196]", "theme.yaml:2: `196` would never be used" },
        { "roles:\n  key: {fg: red}", "theme.yaml:2: expected a style such as" },
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++)
        assert_contains(refusal(*state, cases[i][0]), cases[i][1]);
}

static void an_unknown_name_gets_the_nearest_or_else_all(void **state)
{
    struct fixture *fixture = *state;
    struct hl_theme theme;
    assert_false(hl_theme_load(&theme, "colorblind", &fixture->err));
    assert_string_equal(fixture->err.text,
                        "unknown theme `colorblind`; did you mean `colour-blind`?");
    assert_false(hl_theme_load(&theme, "xyz", &fixture->err));
    assert_contains(fixture->err.text,
                    "choose from default, dark, light, colour-blind, monochrome");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_built_in_theme_is_its_file),
        FIXTURE_TEST(every_built_in_theme_tells_the_main_roles_apart_on_every_terminal),
        FIXTURE_TEST(each_category_has_the_role_of_its_name),
        FIXTURE_TEST(a_terminal_gets_the_first_style_that_it_can_show),
        FIXTURE_TEST(what_a_theme_leaves_out_comes_from_its_base),
        FIXTURE_TEST(a_role_lies_over_the_text_and_under_the_cursor),
        FIXTURE_TEST(a_mistake_gives_its_line_and_the_nearest_word),
        FIXTURE_TEST(an_unknown_name_gets_the_nearest_or_else_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
