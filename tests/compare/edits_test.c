/* Random programs, built by two compilers before and after an edit, and given in random orders. */
#include "support/random.h"
#include "support/runs.h"

enum { PROGRAMS = 300, FUNCTIONS = 6, MOST_LOOPS = 4, BUILDS = 4 };

struct build {
    bool is_clang;
    uint32_t edit_at, inserted;
    uint64_t sampling; /* seeds which code got samples; 0 for all of it */
};

static uint32_t line_in(const struct build *build, uint32_t line)
{
    return line + (line >= build->edit_at ? build->inserted : 0);
}

static bool is_sampled(const struct build *build, uint32_t tag)
{
    return !build->sampling || hl_hash(build->sampling, tag) % 4;
}

/* Each function and loop has a tag as its number of seconds, by which a test knows what it is.
 * Functions are 40 lines apart and their loops 8, so that edits move them onto each other. */
static void given_build(struct runs *runs, uint64_t program, const struct build *build)
{
    struct random random = { .seed = program };
    struct hl_buf text = { 0 };
    for (uint32_t f = 0, regions = 0; f < FUNCTIONS; f++) {
        uint32_t line = 40 * (f + 1), tag = 1 + f * (MOST_LOOPS + 1);
        if (random_below(&random, 2))
            hl_buf_printf(&text, "f%u", f);
        else
            hl_buf_printf(&text, build->is_clang ? ".omp_outlined..%u" : "main._omp_fn.%u",
                          regions++);
        hl_buf_printf(&text, " | app | a.c:%u-%u | %u\n", line_in(build, line),
                      line_in(build, line + 36), tag);
        for (uint32_t loops = random_below(&random, MOST_LOOPS + 1); loops; loops--) {
            uint32_t first = line + 8 * loops - 4, last = first + random_below(&random, 4);
            if (is_sampled(build, tag + loops))
                hl_buf_printf(&text, " | a.c:%u-%u | %u\n", line_in(build, first),
                              line_in(build, last), tag + loops);
        }
    }
    given_run(runs, "%s", text.at);
    hl_buf_free(&text);
}

static void start_afresh(struct runs *runs)
{
    forget_tree(runs);
    hl_study_free(&runs->fixture.study);
    runs->fixture.study = (struct hl_study){ 0 };
}

static uint32_t tag_of(const struct hl_tree *tree, struct hl_member member)
{
    return (uint32_t)hl_figure(&tree->figures[member.profile], member.node, HL_TIME);
}

static bool is_pure(const struct hl_tree *tree, hl_row_id row)
{
    const struct hl_member *members = hl_row_members(tree, row);
    for (uint32_t i = 1; i < tree->rows.at[row].member_count; i++) {
        if (tag_of(tree, members[i]) != tag_of(tree, members[0]))
            return false;
    }
    return true;
}

static void draw_builds(struct random *random, struct build builds[BUILDS], bool edit_inside)
{
    uint32_t edit_at = 40 * random_below(random, FUNCTIONS) - 1 + 40;
    edit_at += edit_inside ? 4 + 8 * random_below(random, MOST_LOOPS) : 0;
    uint32_t inserted = 8 * (1 + random_below(random, 10));
    for (int i = 0; i < BUILDS; i++)
        builds[i] = (struct build){ i % 2, edit_at, i / 2 ? inserted : 0, 0 };
}

static void an_edit_changes_no_pairing(void **state)
{
    struct runs *runs = *state;
    struct random random = { .seed = 1 };
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct build builds[BUILDS];
        draw_builds(&random, builds, program % 2);
        start_afresh(runs);
        for (int i = 0; i < BUILDS; i++)
            given_build(runs, program, &builds[i]);
        const struct hl_tree *tree = grouped(runs, HL_BY_NOTHING)->tree;
        for (hl_row_id row = 0; row < tree->rows.count; row++) {
            if (tree->rows.at[row].member_count != BUILDS || !is_pure(tree, row))
                fail_msg("program %d:\n%s", (int)program, table_of(runs, HL_BY_NOTHING));
        }
    }
}

static void gaps_in_the_samples_seldom_make_a_wrong_pair(void **state)
{
    struct runs *runs = *state;
    struct random random = { .seed = 3 };
    size_t rows = 0, wrong = 0;
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct build builds[BUILDS];
        draw_builds(&random, builds, program % 2);
        start_afresh(runs);
        for (int i = 0; i < BUILDS; i++) {
            builds[i].sampling = random_bits(&random);
            given_build(runs, program, &builds[i]);
        }
        const struct hl_tree *tree = grouped(runs, HL_BY_NOTHING)->tree;
        for (hl_row_id row = 0; row < tree->rows.count; row++, rows++)
            wrong += !is_pure(tree, row);
    }
    print_message("%zu of %zu rows hold a wrong pair\n", wrong, rows);
    assert_in_range(wrong, 0, rows / 200);
}

/* Loops or regions of a few lengths, close together, all but the one numbered `missing`. */
static void given_neighbours(struct runs *runs, uint64_t program, bool as_regions, uint32_t missing)
{
    struct random random = { .seed = program };
    struct hl_buf text = { 0 };
    uint32_t line = 10, regions = 0;
    for (uint32_t i = 0; i <= MOST_LOOPS; i++) {
        uint32_t last = line + random_below(&random, 2), next = last + 1 + random_below(&random, 2);
        if (i == missing)
            continue;
        if (as_regions)
            hl_buf_printf(&text, "f._omp_fn.%u | app", regions++);
        hl_buf_printf(&text, " | a.c:%u-%u | %u options=gcc\n", line, last, 1 + i);
        line = next;
    }
    if (as_regions)
        given_run(runs, "%s", text.at);
    else
        given_run(runs, "f | app | a.c:8-%u | 99 options=gcc\n%s", line, text.at);
    hl_buf_free(&text);
}

static void an_added_loop_or_region_makes_no_wrong_pair(void **state)
{
    struct runs *runs = *state;
    for (uint32_t program = 0; program < 10 * PROGRAMS; program++) {
        start_afresh(runs);
        given_neighbours(runs, program, program % 2, program % (MOST_LOOPS + 1));
        given_neighbours(runs, program, program % 2, HL_NONE);
        const struct hl_tree *tree = grouped(runs, HL_BY_NOTHING)->tree;
        for (hl_row_id row = 0; row < tree->rows.count; row++) {
            if (!is_pure(tree, row))
                fail_msg("program %u:\n%s", program, table_of(runs, HL_BY_NOTHING));
        }
    }
}

/* A number that stands for who shares a row with whom, whatever the order of the runs. */
static uint64_t pairings_of(struct runs *runs, uint64_t program, const struct build builds[BUILDS],
                            const int order[BUILDS])
{
    start_afresh(runs);
    for (int i = 0; i < BUILDS; i++)
        given_build(runs, program, &builds[order[i]]);
    const struct hl_tree *tree = grouped(runs, HL_BY_NOTHING)->tree;
    uint64_t all = 0;
    for (hl_row_id row = 0; row < tree->rows.count; row++) {
        uint64_t members = 0;
        for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
            struct hl_member member = hl_row_members(tree, row)[i];
            members += hl_hash(order[member.profile], tag_of(tree, member));
        }
        all += hl_hash(0, members);
    }
    return all;
}

static void the_order_of_the_inputs_changes_no_pairing(void **state)
{
    struct random random = { .seed = 2 };
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct build builds[BUILDS];
        draw_builds(&random, builds, program % 2);
        for (int i = 0; i < BUILDS; i++)
            builds[i].sampling = random_bits(&random);
        uint64_t in_order = pairings_of(*state, program, builds, (int[]){ 0, 1, 2, 3 });
        assert_int_equal(pairings_of(*state, program, builds, (int[]){ 3, 2, 1, 0 }), in_order);
        assert_int_equal(pairings_of(*state, program, builds, (int[]){ 2, 0, 3, 1 }), in_order);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNS_TEST(an_edit_changes_no_pairing),
        RUNS_TEST(gaps_in_the_samples_seldom_make_a_wrong_pair),
        RUNS_TEST(an_added_loop_or_region_makes_no_wrong_pair),
        RUNS_TEST(the_order_of_the_inputs_changes_no_pairing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
