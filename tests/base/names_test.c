#include "hotloop/base/names.h"
#include "support/check.h"

enum { COUNT = 50000 };

static void a_text_keeps_its_number_as_the_table_grows(void **state)
{
    (void)state;
    struct hl_names names = { 0 };
    for (int round = 0; round < 2; round++) {
        for (unsigned i = 0; i < COUNT; i++)
            assert_int_equal(hl_internf(&names, "function_%u", i), i + 1);
    }
    assert_text(hl_name_str(&names, 1235), "function_1234");
    assert_int_equal(hl_intern(&names, HL_STR("")), 0);
    hl_names_free(&names);
}

static void a_map_finds_each_key_and_lists_them_in_order_of_arrival(void **state)
{
    (void)state;
    struct hl_map map = { 0 };
    for (uint32_t i = 0; i < COUNT; i++)
        *hl_map_slot(&map, hl_pair(COUNT - i, 0)) = i;
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_int_equal(hl_map_get(&map, hl_pair(COUNT - i, 0)), i);
        assert_int_equal(map.entries.at[i].value, i);
    }
    assert_int_equal(hl_map_get(&map, 0), HL_NONE);
    hl_map_free(&map);
}

static void a_buffer_holds_text_longer_than_its_first_guess(void **state)
{
    (void)state;
    struct hl_buf text = { 0 };
    hl_buf_printf(&text, "<%500s>", "end");
    assert_int_equal(text.length, 502);
    assert_text(hl_str_trim(hl_str_from(hl_buf_str(&text), 1)), "end>");
    hl_buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_text_keeps_its_number_as_the_table_grows),
        cmocka_unit_test(a_map_finds_each_key_and_lists_them_in_order_of_arrival),
        cmocka_unit_test(a_buffer_holds_text_longer_than_its_first_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
