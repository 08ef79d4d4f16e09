#include "hotloop/base/directory.h"
#include "support/fixture.h"

static void names_come_in_natural_order(void **state)
{
    struct scratch *scratch = &((struct fixture *)*state)->scratch;
    scratch_write(scratch, "run_10", HL_STR(""));
    scratch_write(scratch, "run_9/table", HL_STR(""));
    struct hl_directory directory = hl_directory_list(scratch_path(scratch, ""));

    assert_int_equal(directory.names.count, 2);
    assert_string_equal(directory.names.at[0], "run_9");
    assert_string_equal(directory.names.at[1], "run_10");
    hl_directory_free(&directory);
}

static void a_file_is_regular_and_lists_nothing(void **state)
{
    struct scratch *scratch = &((struct fixture *)*state)->scratch;
    const char *file = scratch_write(scratch, "table", HL_STR(""));
    struct hl_directory directory = hl_directory_list(file);

    assert_int_equal(directory.names.count, 0);
    assert_true(hl_is_regular_file(file));
    assert_false(hl_is_regular_file(scratch_path(scratch, "")));
    hl_directory_free(&directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_come_in_natural_order),
        FIXTURE_TEST(a_file_is_regular_and_lists_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
