/* Keys while names are still being read. */
#include "app/explorer/explorer.h"
#include "support/explorer.h"
#include "support/samples.h"

/* A large debug file: it tells nothing until the test lets it. */
static struct reading {
    bool may_end, has_ended;
    unsigned steps, fetches;
} reading;

static bool read_slowly(void *context, struct hl_profile *profile, enum hl_need need)
{
    (void)context;
    if (need != HL_NEED_NAMES || reading.has_ended)
        return false;
    reading.steps++;
    reading.has_ended = reading.may_end;
    if (reading.has_ended) {
        profile->nodes.at[1].name = hl_intern(profile->names, HL_STR("inflate"));
        profile->nodes.at[1].file = hl_intern(profile->names, HL_STR("zip.c"));
        profile->nodes.at[1].line = 7;
    }
    return true;
}

static struct explorer *while_reading(void **state)
{
    struct explorer *explorer = *state;
    struct hl_profile *profile =
        given_samples(&explorer->fixture.study, "main;later 5 tid=1 at=0\nmain;solve 3 tid=2 at=1");
    profile->nodes.at[2].file = hl_intern(profile->names, HL_STR("solve.c"));
    profile->nodes.at[2].line = 3;
    profile->put_off.step = read_slowly;
    reading = (struct reading){ 0 };
    explore(explorer, 80, 24);
    return explorer;
}

/* With no work between them. A key that waited for the reading would never return. */
static const char *after_typing(struct explorer *explorer, const char *keys)
{
    while (*keys)
        explorer->effect = hl_app_key(explorer->app, (hl_key)*keys++);
    return screen_of(explorer);
}

static const char *after_reading(struct explorer *explorer)
{
    reading.may_end = true;
    while (hl_app_work(explorer->app, NULL))
        continue;
    return screen_of(explorer);
}

static void no_key_waits(void **state)
{
    struct explorer *explorer = while_reading(state);
    for (enum hl_action action = 0; action < HL_DO_CLOSE; action++) {
        hl_app_do(explorer->app, action);
        after_typing(explorer, "\033\033");
    }
    assert_true(hl_app_is_busy(explorer->app));
    after_typing(explorer, "q");
    assert_int_equal(explorer->effect, HL_EFFECT_QUIT);
}

static void a_screen_opens_at_once_and_follows(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_contains(after_typing(explorer, "c"), "Callers of later");
    assert_contains(after_reading(explorer), "Callers of inflate");
}

static void a_filter_follows(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_contains(after_typing(explorer, "\\infl\r"), "Nothing passes");
    assert_contains(after_reading(explorer), "○ inflate");
}

static void a_search_finds_what_is_known_and_waits_for_the_rest(void **state)
{
    struct explorer *explorer = while_reading(state);
    after_typing(explorer, "/solve\r");
    assert_contains(cursor_line(explorer), "solve");
    assert_contains(after_typing(explorer, "/inflate\r"), "Not found yet");
    assert_lacks(after_reading(explorer), "Not found");
    assert_contains(cursor_line(explorer), "inflate");
}

static void only_all_names_can_say_that_none_matches(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_lacks(after_typing(explorer, "/nowhere\r"), "No name holds");
    assert_contains(after_reading(explorer), "No name holds \"nowhere\"");
}

static void the_source_waits_only_for_a_row_without_lines(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_contains(after_typing(explorer, "ja"), "Esc close");
    assert_contains(after_typing(explorer, "qka"), "Source: reading names and lines first");
    assert_contains(after_reading(explorer), "Esc close");
    assert_contains(screen_of(explorer), "zip.c");
}

static void the_editor_gets_no_other_runs_file_while_the_focused_ones_may_come(void **state)
{
    struct explorer *explorer = *state;
    struct hl_study *study = &explorer->fixture.study;
    given_samples(study, "main;later 5")->put_off.step = read_slowly;
    struct hl_profile *other = given_samples(study, "main;later 5");
    other->nodes.at[1].file = hl_intern(other->names, HL_STR("other.c"));
    other->nodes.at[1].line = 3;
    reading = (struct reading){ 0 };
    explore(explorer, 80, 24);
    assert_contains(after_typing(explorer, "v"), "not known yet");
    assert_contains(after_typing(explorer, "2v"), "other.c was not found");
}

static void a_key_cancels_the_wait_and_q_does_no_more(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_lacks(after_typing(explorer, "aq"), "Source:");
    assert_int_equal(explorer->effect, HL_EFFECT_DRAW);
    after_typing(explorer, "aj");
    assert_lacks(after_reading(explorer), "Esc close");
    assert_contains(cursor_line(explorer), "solve");
}

static void fetch_nothing(void *context, struct hl_profile *profile, hl_site_id site)
{
    (void)context, (void)profile, (void)site;
    reading.fetches++;
}

static void an_open_source_screen_fetches_code_again_but_not_while_names_are_read(void **state)
{
    struct explorer *explorer = while_reading(state);
    explorer->fixture.study.profiles.at[0]->put_off.fetch_code = fetch_nothing;
    assert_contains(after_typing(explorer, "ja"), "Esc close");
    reading.fetches = 0;
    hl_app_work(explorer->app, NULL);
    assert_int_equal(reading.fetches, 0);
    after_reading(explorer);
    assert_int_not_equal(reading.fetches, 0);
}

/* A reload brings such a profile. Fetching its code would add loops behind the tree's back. */
static void no_code_is_fetched_while_the_tree_is_being_rebuilt(void **state)
{
    struct explorer *explorer = while_reading(state);
    explorer->fixture.study.profiles.at[0]->put_off.fetch_code = fetch_nothing;
    after_reading(explorer);
    assert_contains(after_typing(explorer, "a"), "Esc close");
    reading = (struct reading){ 0 };
    hl_app_query(explorer->app, explorer->app->view.tree.query);
    hl_app_work(explorer->app, NULL);
    assert_int_equal(reading.fetches, 0);
    after_reading(explorer);
    assert_int_not_equal(reading.fetches, 0);
}

static const char *saved_as(struct explorer *explorer, const char *name)
{
    const char *path = scratch_path(&explorer->fixture.scratch, name);
    after_typing(explorer, "P\025");
    after_typing(explorer, path);
    assert_contains(after_typing(explorer, "\r"), "Saved");
    return scratch_read(&explorer->fixture.scratch, path).at;
}

static void a_saved_view_says_itself_that_names_were_missing(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_contains(saved_as(explorer, "early"), "were not read yet");
    after_reading(explorer);
    assert_lacks(saved_as(explorer, "late"), "were not read yet");
}

static bool has_key(void *context)
{
    (void)context;
    return reading.steps >= 1;
}

static void work_gives_way_to_a_key(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_true(hl_app_work(explorer->app, &(struct hl_keyboard){ has_key, NULL }));
    assert_int_equal(reading.steps, 1);
}

static void long_work_shows_in_the_last_line_until_it_ends(void **state)
{
    struct explorer *explorer = while_reading(state);
    assert_lacks(screen_of(explorer), "Reading names");
    for (int batch = 0; batch < 4; batch++)
        hl_app_work(explorer->app, NULL);
    assert_contains(screen_of(explorer), "Reading names…  h help");
    assert_lacks(after_reading(explorer), "Reading names");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORER_TEST(no_key_waits),
        EXPLORER_TEST(a_screen_opens_at_once_and_follows),
        EXPLORER_TEST(a_filter_follows),
        EXPLORER_TEST(a_search_finds_what_is_known_and_waits_for_the_rest),
        EXPLORER_TEST(only_all_names_can_say_that_none_matches),
        EXPLORER_TEST(the_source_waits_only_for_a_row_without_lines),
        EXPLORER_TEST(the_editor_gets_no_other_runs_file_while_the_focused_ones_may_come),
        EXPLORER_TEST(a_key_cancels_the_wait_and_q_does_no_more),
        EXPLORER_TEST(an_open_source_screen_fetches_code_again_but_not_while_names_are_read),
        EXPLORER_TEST(no_code_is_fetched_while_the_tree_is_being_rebuilt),
        EXPLORER_TEST(a_saved_view_says_itself_that_names_were_missing),
        EXPLORER_TEST(work_gives_way_to_a_key),
        EXPLORER_TEST(long_work_shows_in_the_last_line_until_it_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
