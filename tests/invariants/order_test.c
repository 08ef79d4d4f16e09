/* Which functions and loops share a row does not hang on the order of the inputs. */
#include "support/studies.h"

struct lined_up {
    struct hl_study study;
    struct hl_view_options options;
    struct hl_view view;
};

static void line_up(struct lined_up *lined_up, const struct inputs *inputs)
{
    struct hl_error err;
    *lined_up = (struct lined_up){ 0 };
    load_inputs(&lined_up->study, inputs);
    assert_true(hl_view_init(&lined_up->view, &lined_up->study, &lined_up->options, &err));
}

static void release(struct lined_up *lined_up)
{
    hl_view_free(&lined_up->view);
    hl_study_free(&lined_up->study);
}

/* The same profile in a study of the same inputs. An input keeps the order of its own profiles. */
static uint32_t counterpart(const struct hl_study *study, uint32_t profile,
                            const struct hl_study *other)
{
    const struct hl_profile *own = study->profiles.at[profile];
    struct hl_str path = hl_name_str(own->names, own->path);
    uint32_t first = 0, other_first = 0;
    while (study->profiles.at[first]->path != own->path)
        first++;
    while (!hl_str_equal(hl_name_str(&other->names, other->profiles.at[other_first]->path), path))
        other_first++;
    return other_first + profile - first;
}

static hl_row_id row_in(const struct hl_tree *other, const struct hl_tree *tree,
                        struct hl_member member)
{
    return other->row_of[counterpart(tree->study, member.profile, other->study)][member.node];
}

static void check_same_rows(const struct hl_view *view, const struct hl_tree *other)
{
    const struct hl_tree *tree = &view->tree;
    for (hl_row_id row = 0; row < tree->rows.count; row++) {
        const struct hl_member *members = hl_row_members(tree, row);
        uint32_t count = tree->rows.at[row].member_count;
        hl_row_id other_row = row_in(other, tree, members[0]);
        bool same = other->rows.at[other_row].member_count == count;
        for (uint32_t i = 1; i < count; i++)
            same &= row_in(other, tree, members[i]) == other_row;
        if (!same)
            fail_at(view, (struct hl_item){ HL_NONE, row }, "pairs otherwise in another order");
    }
}

/* Swapping the first input with each other one in turn puts each in front. */
static void check_orders(const struct inputs *inputs)
{
    struct lined_up given, swapped;
    struct inputs other = *inputs;
    if (inputs->count == 1 || inputs->in_twos)
        return;
    line_up(&given, inputs);
    for (size_t i = 1; i < other.count; i++) {
        const char *first = other.paths[0];
        other.paths[0] = other.paths[i];
        other.paths[i] = first;
        line_up(&swapped, &other);
        check_same_rows(&given.view, &swapped.view.tree);
        release(&swapped);
    }
    release(&given);
}

static void the_order_of_inputs_changes_no_pairing(void **state)
{
    (void)state;
    for_all_inputs(check_orders);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_inputs_changes_no_pairing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
