#include "read/source.h"
#include "support/fixture.h"

#include <zstd.h>

/* The lines of a file, each followed by a bar, then any error. */
static const char *lines_of(struct fixture *fixture, const char *path)
{
    struct hl_source *source = hl_source_open(path, NULL, &fixture->err);
    assert_non_null(source);
    struct hl_buf all = { 0 };
    for (struct hl_str line; hl_source_next_line(source, &line);)
        hl_buf_printf(&all, "%.*s|", HL_STR_ARG(line));
    hl_buf_puts(&all, hl_source_finish(source, &fixture->err) ? "" : fixture->err.text);
    hl_buf_puts(&all, hl_source_was_cut(source) ? "(cut)" : "");
    hl_source_close(source);
    return hl_buf_keep(&all, &fixture->scratch.texts);
}

static const char *lines_in(struct fixture *fixture, struct hl_str bytes)
{
    return lines_of(fixture, scratch_write(&fixture->scratch, "input", bytes));
}

static const char *lines_from(struct fixture *fixture, const char *command)
{
    const char *path = scratch_path(&fixture->scratch, "input");
    assert_int_equal(run_shell(&fixture->scratch, "(%s) > %s", command, path).status, 0);
    return lines_of(fixture, path);
}

static void lines_end_in_lf_crlf_cr_or_nothing(void **state)
{
    assert_string_equal(lines_in(*state, HL_STR("a\n\nb")), "a||b|");
    assert_string_equal(lines_in(*state, HL_STR("a\r\n\r\nb\r\n")), "a||b|");
    assert_string_equal(lines_in(*state, HL_STR("a\r\rb\r")), "a||b|");
}

static void a_byte_order_mark_tells_the_encoding(void **state)
{
    assert_string_equal(lines_in(*state, HL_STR("\xef\xbb\xbf○\n")), "○|");
    assert_string_equal(lines_in(*state, HL_STR("\xff\xfe\xcb\x25\n\0z\0")), "○|z|");
    assert_string_equal(lines_in(*state, HL_STR("\xfe\xff\x25\xcb\0\n\0z")), "○|z|");
    assert_contains(lines_in(*state, HL_STR("\xff\xfez\0\n\0y")),
                    "input:1: the UTF-16 text is damaged");
}

static void an_emoji_in_utf16_is_no_damage(void **state)
{
    assert_string_equal(lines_in(*state, HL_STR("\xff\xfe\x3d\xd8\x25\xddz\0")), "z|");
    assert_string_equal(lines_in(*state, HL_STR("\xfe\xff\xd8\x3d\xdd\x25\0z")), "z|");
}

static void gzip_is_read_to_its_last_member(void **state)
{
    assert_string_equal(lines_from(*state, "echo one | gzip; echo two | gzip"), "one|two|");
}

static void zstd_is_read_as_is(void **state)
{
    char packed[100];
    size_t size = ZSTD_compress(packed, sizeof packed, "one\ntwo", 7, 1);
    assert_string_equal(lines_in(*state, (struct hl_str){ packed, size }), "one|two|");
}

static void zstd_may_start_with_a_frame_to_skip(void **state)
{
    enum { SKIPPED = 10 };
    char packed[100] = "\x50\x2a\x4d\x18\2\0\0\0..";
    size_t size = SKIPPED + ZSTD_compress(packed + SKIPPED, sizeof packed - SKIPPED, "one", 3, 1);
    assert_string_equal(lines_in(*state, (struct hl_str){ packed, size }), "one|");
}

static void zstd_with_a_huge_window_is_not_called_damaged(void **state)
{
    /* A frame's header that asks for 2 GiB, and an empty last block. */
    assert_contains(lines_in(*state, HL_STR("\x28\xb5\x2f\xfd\0\xa8\1\0\0")), "zstd -d --long=31");
}

static void cut_gzip_gives_its_whole_lines_and_says_so(void **state)
{
    const char *lines = lines_from(*state, "seq 100000 200000 | gzip | head -c 100000");
    assert_contains(lines, "100000|100001|");
    assert_contains(lines, "|(cut)");
    assert_int_equal(strlen(lines) % strlen("100000|"), strlen("(cut)"));
}

static void damaged_gzip_is_an_error_and_not_an_end(void **state)
{
    assert_contains(lines_from(*state, "echo one | gzip | head -c 16; echo wrong checksum"),
                    "the gzip data is damaged");
}

static void a_line_may_be_longer_than_a_block(void **state)
{
    const char *lines =
        lines_from(*state, "echo a; head -c 3000000 /dev/zero | tr '\\0' x; echo; echo b");
    assert_int_equal(strlen(lines), strlen("a||b|") + 3000000);
}

static void an_endless_line_is_refused(void **state)
{
    assert_contains(lines_of(*state, "/dev/zero"),
                    "/dev/zero:1: the line is longer than the limit");
}

static void an_input_that_is_no_profile_is_named_with_the_cause(void **state)
{
    struct fixture *fixture = *state;
    assert_string_equal(refusal_of_path(fixture, "no/such"), "no/such: No such file or directory");
    assert_contains(refusal_of_text(fixture, " \n"), "input: the input is empty");
    assert_contains(refusal_of_text(fixture, "Dear all,\n"), "input: text in no format");
    assert_contains(refusal_of_path(fixture, "/dev/zero"), "/dev/zero: binary data in no format");
    assert_contains(refusal_of_path(fixture, HOTLOOP), "this is a program, not a profile");
    assert_contains(refusal_of_path(fixture, "src/base"),
                    "src/base: no profile in this directory (looked for");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(lines_end_in_lf_crlf_cr_or_nothing),
        FIXTURE_TEST(a_byte_order_mark_tells_the_encoding),
        FIXTURE_TEST(an_emoji_in_utf16_is_no_damage),
        FIXTURE_TEST(gzip_is_read_to_its_last_member),
        FIXTURE_TEST(zstd_is_read_as_is),
        FIXTURE_TEST(zstd_may_start_with_a_frame_to_skip),
        FIXTURE_TEST(zstd_with_a_huge_window_is_not_called_damaged),
        FIXTURE_TEST(cut_gzip_gives_its_whole_lines_and_says_so),
        FIXTURE_TEST(damaged_gzip_is_an_error_and_not_an_end),
        FIXTURE_TEST(a_line_may_be_longer_than_a_block),
        FIXTURE_TEST(an_endless_line_is_refused),
        FIXTURE_TEST(an_input_that_is_no_profile_is_named_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
