#include "hotloop/base/search.h"
#include "support/check.h"

static const uint64_t keys[] = { 0, 10, 10, 20, UINT64_MAX };

static uint64_t key_at(const void *items, size_t index)
{
    return ((const uint64_t *)items)[index];
}

static void equal_keys_lie_between_the_two_searches(void **state)
{
    (void)state;
    assert_int_equal(hl_first_from(keys, 0, 5, key_at, 10), 1);
    assert_int_equal(hl_first_above(keys, 5, key_at, 10), 3);
    assert_int_equal(hl_first_from(keys, 0, 5, key_at, UINT64_MAX), 4);
    assert_int_equal(hl_first_above(keys, 5, key_at, UINT64_MAX), 5);
}

static void a_search_stays_within_its_range(void **state)
{
    (void)state;
    assert_int_equal(hl_first_from(keys, 2, 4, key_at, 0), 2);
    assert_int_equal(hl_first_from(keys, 2, 4, key_at, 21), 4);
    assert_int_equal(hl_first_above(NULL, 0, key_at, 10), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_keys_lie_between_the_two_searches),
        cmocka_unit_test(a_search_stays_within_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
