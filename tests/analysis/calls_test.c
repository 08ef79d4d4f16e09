/* Trees of calls from random stacks, against a search of the stacks as text. Each function is one
 * letter, so a stack is a word. */
#include "hotloop/analysis/calls.h"

#include "support/check.h"
#include "support/random.h"
#include "support/samples.h"

enum { STACKS = 40, DEEPEST = 8, FUNCTIONS = 4, TRIALS = 30 };

struct trial {
    char words[STACKS][DEEPEST + 1]; /* without letters that repeat the one before */
    struct hl_calls calls;
    size_t checked;
};

static char letter_of(const struct trial *trial, hl_branch_id branch)
{
    const struct hl_tree *tree = trial->calls.tree;
    hl_row_id row = trial->calls.branches.at[branch].row;
    return row == HL_NONE ? '\0' : *hl_name_text(tree->names, hl_row_node(tree, row)->name);
}

/* Whether the branch's path leads away from the first place of its root's letter. */
static bool stack_has_path(const struct trial *trial, const char *word, hl_branch_id branch)
{
    const struct hl_branch *branches = trial->calls.branches.at;
    hl_branch_id root = branch;
    while (branches[root].parent != HL_NONE)
        root = branches[root].parent;
    const char *start = strchr(word, letter_of(trial, root));
    for (; start && branch != root; branch = branches[branch].parent) {
        long at = start - word +
                  (branches[branch].direction == HL_CALLERS ? -1L : 1L) * branches[branch].depth;
        bool outside = at < 0 || at >= (long)strlen(word);
        if (letter_of(trial, branch) != (outside ? '\0' : word[at]))
            return false;
    }
    return start != NULL;
}

static bool check_branch(void *context, hl_branch_id branch)
{
    struct trial *trial = context;
    double seconds = 0;
    for (int i = 0; i < STACKS; i++)
        seconds += stack_has_path(trial, trial->words[i], branch) ? i + 1 : 0;
    assert_near(hl_branch_cost(&trial->calls, branch, 0).amount, seconds, 1e-9);

    uint32_t children = hl_branch_child_count(&trial->calls, branch);
    for (uint32_t i = 0; i < children; i++)
        seconds -=
            hl_branch_cost(&trial->calls, hl_branch_child(&trial->calls, branch, i), 0).amount;
    assert_true(!children || fabs(seconds) < 1e-9);
    trial->checked++;
    return true;
}

/* Stack i takes i + 1 seconds. */
static void draw_stacks(struct trial *trial, struct hl_buf *samples, struct random *random)
{
    for (int i = 0; i < STACKS; i++) {
        char *word = trial->words[i];
        for (size_t depth = 1 + random_below(random, DEEPEST), length = 0; depth; depth--) {
            char letter = (char)('a' + random_below(random, FUNCTIONS));
            hl_buf_printf(samples, "%c%s", letter, depth > 1 ? ";" : "");
            if (!length || word[length - 1] != letter)
                word[length++] = letter;
        }
        hl_buf_printf(samples, " %d\n", i + 1);
    }
}

static void every_branch_costs_what_the_stacks_with_its_path_do(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct trial trial = { 0 };
        struct hl_buf samples = { 0 };
        struct hl_study study = { 0 };
        struct hl_tree tree = { 0 };
        draw_stacks(&trial, &samples, &(struct random){ .seed = seed });
        given_samples(&study, samples.at);
        hl_tree_build(&tree, &study, &(struct hl_query){ 0 });
        hl_calls_make(&trial.calls, &tree);
        for (hl_row_id row = 0; row < tree.function_count; row++) {
            hl_calls_walk(&trial.calls, hl_calls_of(&trial.calls, row, HL_CALLERS), check_branch,
                          &trial);
            hl_calls_walk(&trial.calls, hl_calls_of(&trial.calls, row, HL_CALLEES), check_branch,
                          &trial);
        }
        assert_true(trial.checked > STACKS);
        hl_calls_free(&trial.calls);
        hl_tree_free(&tree);
        hl_study_free(&study);
        hl_buf_free(&samples);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_branch_costs_what_the_stacks_with_its_path_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
