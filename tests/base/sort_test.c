#include "hotloop/base/sort.h"
#include "hotloop/base/table.h"
#include "support/check.h"
#include "support/random.h"

#include <strings.h>

enum { COUNT = 30000 };

static void numbers_sort_stably_with_unknown_ones_last(void **state)
{
    (void)state;
    struct random random = { .seed = 2 };
    double *values = HL_NEW(double, COUNT);
    struct hl_keyed *items = HL_NEW(struct hl_keyed, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        double any = random_between(&random, -1, 1) * pow(10, random_between(&random, -9, 9));
        values[i] = i % 7 == 0 ? HL_UNKNOWN : i % 3 == 0 ? round(any) : any;
        items[i] = (struct hl_keyed){ hl_sort_key(values[i], true), i };
    }
    hl_sort_keyed(items, COUNT);
    for (size_t i = 1; i < COUNT; i++) {
        double before = hl_known_or(values[items[i - 1].item], -INFINITY);
        double after = hl_known_or(values[items[i].item], -INFINITY);
        assert_true(before > after || (before == after && items[i - 1].item < items[i].item));
    }
    free(values);
    free(items);
}

static void keys_of_every_width_sort_stably(void **state)
{
    (void)state;
    static const uint32_t counts[] = { 41, 700, 5000 };
    struct random random = { .seed = 3 };
    struct hl_keyed items[5000];
    uint64_t keys[5000];
    for (unsigned trial = 0; trial < 63 * HL_COUNT_OF(counts); trial++) {
        uint32_t count = counts[trial / 63];
        for (uint32_t i = 0; i < count; i++) {
            uint64_t any =
                hl_pair(random_below(&random, UINT32_MAX), random_below(&random, UINT32_MAX));
            keys[i] =
                i % 5 == 4 ? keys[random_below(&random, i)] : 12345 + (any >> (1 + trial % 63));
            items[i] = (struct hl_keyed){ keys[i], i };
        }
        hl_sort_keyed(items, count);
        for (size_t i = 1; i < count; i++) {
            uint64_t before = keys[items[i - 1].item], after = keys[items[i].item];
            assert_true(before < after || (before == after && items[i - 1].item < items[i].item));
        }
    }
}

static void texts_sort_as_strcasecmp_has_them(void **state)
{
    (void)state;
    struct random random = { .seed = 3 };
    struct hl_arena arena = { 0 };
    struct hl_str *texts = HL_ARENA_NEW(&arena, struct hl_str, COUNT);
    struct hl_keyed *items = HL_ARENA_NEW(&arena, struct hl_keyed, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        char text[] = "std::vector<std::pair<......";
        size_t length = random_below(&random, sizeof text);
        for (size_t at = strcspn(text, "."); at < length; at++)
            text[at] = "aAbB_"[random_below(&random, 5)];
        texts[i] = (struct hl_str){ hl_arena_copy(&arena, text, length), length };
        items[i].item = i;
    }
    hl_sort_by_text(items, COUNT, texts);
    for (size_t i = 1; i < COUNT; i++) {
        int order = strcasecmp(texts[items[i - 1].item].at, texts[items[i].item].at);
        assert_true(order < 0 || (order == 0 && items[i - 1].item < items[i].item));
    }
    hl_arena_free(&arena);
}

static void the_median_of_an_even_count_lies_between_the_middle_two(void **state)
{
    (void)state;
    assert_near(hl_median((double[]){ 9, 1, 4, 2 }, 4), 3, 0);
    assert_near(hl_median((double[]){ 9, 1, 4 }, 3), 4, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_sort_stably_with_unknown_ones_last),
        cmocka_unit_test(keys_of_every_width_sort_stably),
        cmocka_unit_test(texts_sort_as_strcasecmp_has_them),
        cmocka_unit_test(the_median_of_an_even_count_lies_between_the_middle_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
