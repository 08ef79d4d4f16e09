/* Searching in text, against the C library. */
#include "hotloop/base/str.h"

#include "support/check.h"
#include "support/random.h"

/* Some bytes that are no letters differ in the bit that tells a letter's case. */
static struct hl_str draw(char *room, uint32_t longest, struct random *random)
{
    uint32_t length = random_below(random, longest + 1);
    for (uint32_t i = 0; i < length; i++)
        room[i] = "aAb[{\xc3\xe3"[random_below(random, 7)];
    room[length] = '\0';
    return (struct hl_str){ room, length };
}

static size_t offset_in(const char *text, const char *found)
{
    return found ? (size_t)(found - text) : HL_NOT_FOUND;
}

static void a_search_finds_the_first_place_at_any_length(void **state)
{
    struct random random = { .seed = 1 };
    char text_room[301], needle_room[5];
    (void)state;
    for (int trial = 0; trial < 20000; trial++) {
        struct hl_str text = draw(text_room, trial % 2 ? 80 : 300, &random),
                      needle = draw(needle_room, 4, &random);
        assert_int_equal(hl_str_find(text, needle), offset_in(text.at, strstr(text.at, needle.at)));
        assert_int_equal(hl_str_find_nocase(text, needle),
                         offset_in(text.at, strcasestr(text.at, needle.at)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_the_first_place_at_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
