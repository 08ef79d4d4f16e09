#include "read/cells.h"
#include "read/maqao/ranges.h"
#include "support/check.h"

static void quotes_protect_separators_and_stray_quotes_are_text(void **state)
{
    (void)state;
    struct hl_cells cells = { 0 };
    hl_split_cells(&cells, HL_STR("\"f(a, \"\"b\"\")\", x\"y ,\"open,\"a\"b,"), ',');
    assert_int_equal(cells.texts.count, 5);
    assert_text(hl_cell(&cells, 0), "f(a, \"b\")");
    assert_text(hl_cell(&cells, 1), "x\"y");
    assert_text(hl_cell(&cells, 2), "\"open");
    assert_text(hl_cell(&cells, 3), "\"a\"b");
    assert_text(hl_cell(&cells, 4), "");
    assert_int_equal(hl_find_cell(&cells, "X\"Y"), 1);
    hl_cells_free(&cells);
}

static void markdown_keeps_escaped_bars_and_those_of_operators(void **state)
{
    (void)state;
    struct hl_cells cells = { 0 };
    hl_split_markdown(&cells, HL_STR("| \\_\\_a\\|b | operator||(x) | ||"));
    assert_int_equal(cells.texts.count, 4);
    assert_text(hl_cell(&cells, 0), "__a|b");
    assert_text(hl_cell(&cells, 1), "operator||(x)");
    hl_cells_free(&cells);
}

static void the_own_range_is_that_of_the_source_file_among_headers(void **state)
{
    (void)state;
    struct hl_maqao_range own;
    assert_true(hl_maqao_own_range(HL_STR("vector:100-900,grid.c:31,12-20,math.h:7-7"), &own));
    assert_text(own.file, "grid.c");
    assert_int_equal(own.first, 12);
    assert_int_equal(own.last, 31);
    assert_false(hl_maqao_own_range(HL_STR("grid.c:0-0"), &own));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_protect_separators_and_stray_quotes_are_text),
        cmocka_unit_test(markdown_keeps_escaped_bars_and_those_of_operators),
        cmocka_unit_test(the_own_range_is_that_of_the_source_file_among_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
