/* Rules on what keeps runs, or repeats, from being compared. */
#include "analysis/findings/inquiry.h"

#include "hotloop/base/text.h"
#include "hotloop/model/device.h"

static hl_name event_of(const struct hl_inquiry *inquiry, uint32_t run)
{
    const struct hl_event *event = hl_run_figures(inquiry->tree, run)->event;
    return event ? event->name : 0;
}

/* Two profiles that differ in some way, and the words for how each has it. */
struct contrast {
    const char *name; /* of that way; for a fact, its key */
    uint32_t profiles[2];
    struct hl_str words[2];
};

/* Whether the two profiles differ in a trait. If so, it fills in the words. */
typedef bool trait(const struct hl_tree *tree, struct contrast *contrast);

static bool in_names(const struct hl_tree *tree, struct contrast *contrast, hl_name one,
                     hl_name other)
{
    contrast->words[0] = hl_name_str(tree->names, one);
    contrast->words[1] = hl_name_str(tree->names, other);
    return one && other && one != other;
}

static bool in_fact(const struct hl_tree *tree, struct contrast *contrast)
{
    return in_names(tree, contrast,
                    hl_profile_fact(hl_tree_profile(tree, contrast->profiles[0]), contrast->name),
                    hl_profile_fact(hl_tree_profile(tree, contrast->profiles[1]), contrast->name));
}

static bool in_event(const struct hl_tree *tree, struct contrast *contrast)
{
    const struct hl_event *one = tree->figures[contrast->profiles[0]].event,
                          *other = tree->figures[contrast->profiles[1]].event;
    return one && other && in_names(tree, contrast, one->name, other->name);
}

static bool in_threads(const struct hl_tree *tree, struct contrast *contrast)
{
    const uint32_t *p = contrast->profiles;
    /* The runs of one experiment differ in their threads on purpose. */
    if (hl_tree_profile(tree, p[0])->input == hl_tree_profile(tree, p[1])->input)
        return false;
    double one = hl_threads_of_setup(tree, p[0]), other = hl_threads_of_setup(tree, p[1]);
    bool are_ranks = hl_are_ranks(hl_tree_profile(tree, p[0]), one) &&
                     hl_are_ranks(hl_tree_profile(tree, p[1]), other);
    contrast->name = are_ranks ? "rank count" : "thread count";
    return hl_threads_differ(one, other) &&
           in_names(tree, contrast, hl_internf(tree->names, "%.0f", one),
                    hl_internf(tree->names, "%.0f", other));
}

/* Long arguments lose the words that both start with, but for the last, which may be an option. */
static bool in_arguments(const struct hl_tree *tree, struct contrast *contrast)
{
    if (!hl_arguments_differ(tree, contrast->profiles[0], contrast->profiles[1]))
        return false;
    struct hl_str rest[2], word[2], *words = contrast->words;
    for (int i = 0; i < 2; i++)
        rest[i] = words[i] = hl_setup_of(tree, contrast->profiles[i]).arguments;
    bool are_long = HL_MAX(words[0].length, words[1].length) > HL_SHORT_NAME;
    while (are_long && hl_str_next_word(&rest[0], &word[0]) &&
           hl_str_next_word(&rest[1], &word[1]) && hl_str_equal(word[0], word[1])) {
        for (int i = 0; i < 2; i++)
            words[i] = hl_str_from(words[i], (size_t)(word[i].at - words[i].at));
    }
    for (int i = 0; i < 2; i++) {
        struct hl_str head = hl_text_head(words[i], HL_SHORT_NAME - (int)strlen("''"));
        hl_name quoted = hl_internf(tree->names, "'%.*s%s'", HL_STR_ARG(head),
                                    head.length < words[i].length ? "…" : "");
        words[i] = words[i].length ? hl_name_str(tree->names, quoted) : HL_STR("none");
    }
    return true;
}

/* Looks between the two runs, and then among the repeats of each. */
static bool find_contrast(const struct hl_inquiry *inquiry, trait *differs,
                          struct contrast *contrast)
{
    const struct hl_run *both[] = { &inquiry->tree->study->runs.at[inquiry->baseline],
                                    inquiry->repeats };
    uint32_t *pair = contrast->profiles;
    pair[0] = both[0]->first_profile;
    pair[1] = both[1]->first_profile;
    if (both[0] != both[1] && differs(inquiry->tree, contrast))
        return true;
    for (int side = both[0] == both[1]; side < 2; side++) {
        pair[0] = both[side]->first_profile;
        for (pair[1] = pair[0] + 1; pair[1] < pair[0] + both[side]->profile_count; pair[1]++) {
            if (differs(inquiry->tree, contrast))
                return true;
        }
    }
    return false;
}

static bool say_if_unlike(const struct hl_inquiry *inquiry, struct hl_draft *draft, trait *differs,
                          const char *name, enum hl_rank rank)
{
    struct contrast contrast = { .name = name };
    if (!find_contrast(inquiry, differs, &contrast))
        return false;
    const struct hl_tree *tree = inquiry->tree;
    uint32_t one = tree->run_of[contrast.profiles[0]];
    draft->run = tree->run_of[contrast.profiles[1]];
    draft->rank = rank;

    hl_say(draft, "The %s%s differ in %s: %s against %s.",
           one == draft->run ? "repeats of " : "runs",
           one == draft->run ? hl_word_for_run(inquiry, one) : "", contrast.name,
           hl_word_for_text(inquiry, contrast.words[0], HL_SHORT_NAME + 1),
           hl_word_for_text(inquiry, contrast.words[1], HL_SHORT_NAME + 1));
    const char *words[] = { hl_word_for_text(inquiry, contrast.words[0], HL_LONG_NAME),
                            hl_word_for_text(inquiry, contrast.words[1], HL_LONG_NAME) };
    if (one == draft->run)
        hl_explain(draft,
                   "Repeat 1 has %s, and repeat %u has %s. So their spread is more than noise.",
                   words[0], contrast.profiles[1] - contrast.profiles[0] + 1, words[1]);
    else
        hl_explain(draft, "%s has %s, and %s has %s. So a difference need not come from the code.",
                   hl_word_for_run(inquiry, one), words[0], hl_word_for_run(inquiry, draft->run),
                   words[1]);
    hl_suggest(draft, one == draft->run ? "Give each its own --run."
                                        : "To compare builds, run them alike.");
    return true;
}

void hl_rule_unlike_arguments(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const struct hl_run *runs = inquiry->tree->study->runs.at;
    draft->run = runs[inquiry->run].mixes_builds ? inquiry->run : inquiry->baseline;
    if (!runs[draft->run].mixes_builds) {
        say_if_unlike(inquiry, draft, in_arguments, "arguments", HL_RANK_CAVEAT);
        return;
    }
    draft->rank = HL_RANK_CAVEAT;

    hl_say(draft, "The repeats of %s are of different builds.",
           hl_word_for_run(inquiry, draft->run));
    hl_explain(
        draft,
        "Its figures are their mean, which is that of no build, so no run is called faster.");
    hl_suggest(draft, "Give each build its own --run.");
}

void hl_rule_unlike_setups(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    bool threads_explain = inquiry->by_overlap / inquiry->difference.delta >= 0.5;
    if (!say_if_unlike(inquiry, draft, in_fact, HL_FACT_GPU, HL_RANK_WARNING) &&
        !say_if_unlike(inquiry, draft, in_fact, HL_FACT_CPU, HL_RANK_WARNING) &&
        !say_if_unlike(inquiry, draft, in_threads, NULL,
                       threads_explain ? HL_RANK_REASON : HL_RANK_WARNING))
        say_if_unlike(inquiry, draft, in_fact, HL_FACT_HOST, HL_RANK_REASON);
}

static bool say_if_wall_time_disagrees(const struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const double least_change = 0.05;
    struct hl_moments of_before = hl_run_wall_time(inquiry->tree, inquiry->baseline),
                      of_after = hl_run_wall_time(inquiry->tree, inquiry->run);
    double before = of_before.mean, after = of_after.mean, change = after - before;
    bool is_opposed = inquiry->differs && change * inquiry->difference.delta < 0;
    bool is_unseen = !inquiry->differs && hl_compares_seconds(inquiry->tree) &&
                     fabs(change) > 2 * fabs(inquiry->difference.delta);
    if (!(fabs(change / before) >= least_change && (is_opposed || is_unseen)) ||
        hl_welch_test(of_before, of_after).p > HL_ALPHA)
        return false;
    draft->rank = HL_RANK_ANSWER;
    hl_say(draft, "But by wall time %s is %s: %s against %s.", inquiry->labels[HL_AFTER],
           after < before ? "faster" : "slower", hl_word_for_seconds(inquiry, after),
           hl_word_for_seconds(inquiry, before));
    hl_explain(draft,
               "Rows hold only the time in which a sampled thread was running. Sleep, I/O and "
               "waiting off the CPU count in the wall time alone.");
    hl_suggest(draft, "Compare what they wait for: hotloop record keeps that as --event blocked.");
    return true;
}

void hl_rule_cut_short(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const struct hl_tree *tree = inquiry->tree;
    draft->run = hl_run_is_partial(tree, inquiry->run) ? inquiry->run : inquiry->baseline;
    if (tree->study->runs.count == 1 || !hl_run_is_partial(tree, draft->run))
        return;
    draft->rank = HL_RANK_ANSWER;

    hl_say(draft, "%s is incomplete, so its totals cannot be compared.",
           hl_word_for_run(inquiry, draft->run));
    hl_explain(draft, "It failed or was cut short, or lacks ranks or rows. Its shares hold for the "
                      "part that it has.");
    hl_suggest(draft, "Record it again, whole.");
}

void hl_rule_unlike_measures(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    draft->rank = HL_RANK_WARNING;
    hl_name before = event_of(inquiry, inquiry->baseline), after = event_of(inquiry, inquiry->run);
    if (inquiry->tree->amount == HL_COVERAGE) {
        draft->rank = HL_RANK_ANSWER;
        if (before && after && before != after)
            hl_say(draft, "Only shares can be compared: one run counts %s, another %s.",
                   hl_word_for_name(inquiry, before, HL_SHORT_NAME),
                   hl_word_for_name(inquiry, after, HL_SHORT_NAME));
        else
            hl_say(draft, "Only shares can be compared: the runs have no unit in common.");
        hl_explain(draft,
                   "The runs have neither seconds nor counts of one event in common. Shares do not "
                   "tell which run is faster: one also rises when other rows get faster.");
        if (before && after && before != after)
            hl_explain(draft, "Their events are %s and %s.",
                       hl_word_for_name(inquiry, before, HL_LONG_NAME),
                       hl_word_for_name(inquiry, after, HL_LONG_NAME));
        hl_suggest(draft, "To compare builds, profile them alike.");
    } else if (inquiry->tree->amount == HL_TIME &&
               hl_run_figures(inquiry->tree, inquiry->baseline)->profile->time_by_share !=
                   inquiry->figures->profile->time_by_share) {
        hl_say(draft, "The runs' profilers share out time in different ways: rows can mislead.");
        hl_explain(
            draft,
            "One gives a row its share of all samples times the length of the run; the other gives "
            "it the moments in which it ran. They agree while the number of running threads stays "
            "the same. Otherwise the first shows serial code as shorter.");
        hl_suggest(draft, "To compare builds, profile them alike.");
    } else if (!say_if_wall_time_disagrees(inquiry, draft)) {
        say_if_unlike(inquiry, draft, in_event, "event", HL_RANK_WARNING);
    }
}
