#include "hotloop/base/text.h"
#include "support/check.h"

#include <locale.h>

static void assert_cleaned(const char *raw, bool ascii, const char *want)
{
    struct hl_buf clean = { 0 };
    hl_text_clean(&clean, hl_str_of(raw), ascii);
    assert_text(hl_buf_str(&clean), want);
    hl_buf_free(&clean);
}

static void what_could_steer_a_terminal_becomes_a_question_mark(void **state)
{
    (void)state;
    assert_cleaned("a\033[2Jb\a\r\n\x7f", false,
                   "a?[2Jb?"
                   "?"
                   "?"
                   "?");
    assert_cleaned("C1 \xc2\x9b and raw \x9b", false, "C1 ? and raw ?");
    assert_cleaned("reversed \xe2\x80\xae"
                   "txt\xe2\x80\xac",
                   false, "reversed ?txt?");
}

static void bytes_that_are_not_utf8_become_question_marks(void **state)
{
    (void)state;
    assert_cleaned("caf\xe9 overlong \xc0\x9b surrogate \xed\xa0\x80 cut \xe2\x96", false,
                   "caf? overlong ? surrogate ? cut ?");
    assert_cleaned("café 計算", false, "café 計算");
    assert_cleaned("café", true, "caf?");
}

static void wide_characters_take_two_columns_and_are_never_halved(void **state)
{
    (void)state;
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    assert_int_equal(hl_text_width(HL_STR("a計算e\u0301")), 6);
    assert_text(hl_text_head(HL_STR("a計算"), 4), "a計");
    assert_text(hl_text_tail(HL_STR("計算a"), 4), "算a");
}

static void wrapping_breaks_at_spaces_and_within_a_word_only_if_it_must(void **state)
{
    (void)state;
    const char *want[] = { "one two", "three", "fourfive", "six" };
    struct hl_str rest = HL_STR("one two three fourfivesix"), line;
    for (size_t i = 0; i < HL_COUNT_OF(want); i++) {
        assert_true(hl_text_next_wrapped(&rest, 8, &line));
        assert_text(line, want[i]);
    }
    assert_false(hl_text_next_wrapped(&rest, 8, &line));
}

static void the_nearest_word_must_be_near(void **state)
{
    (void)state;
    struct hl_nearest typo = { .wanted = HL_STR("catgory") },
                      far = { .wanted = HL_STR("xylophone") };
    const char *words[] = { "module", "category", "command" };
    for (size_t i = 0; i < HL_COUNT_OF(words); i++) {
        hl_nearest_offer(&typo, words[i]);
        hl_nearest_offer(&far, words[i]);
    }
    assert_string_equal(typo.best, "category");
    assert_null(far.best);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_could_steer_a_terminal_becomes_a_question_mark),
        cmocka_unit_test(bytes_that_are_not_utf8_become_question_marks),
        cmocka_unit_test(wide_characters_take_two_columns_and_are_never_halved),
        cmocka_unit_test(wrapping_breaks_at_spaces_and_within_a_word_only_if_it_must),
        cmocka_unit_test(the_nearest_word_must_be_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
