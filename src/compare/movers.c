#include "hotloop/compare/movers.h"

#include "compare/identity.h"
#include "hotloop/compare/difference.h"
#include "hotloop/compare/inlined.h"

/* Only the largest are searched for in a run that lacks them, and have their loop named. */
enum { MOST_TRACED = 8 };

struct contrast {
    const struct hl_groups *groups;
    uint32_t baseline, run;
    hl_mover_list *movers;
};

static double delta_of(const struct contrast *contrast, hl_row_id row)
{
    return hl_item_delta(contrast->groups, (struct hl_item){ HL_NONE, row }, contrast->baseline,
                         contrast->run, contrast->groups->tree->amount);
}

static int by_falling_size(const void *left, const void *right)
{
    const struct hl_mover *a = left, *b = right;
    int order = HL_ORDER(fabs(b->delta), fabs(a->delta));
    return order ? order : HL_ORDER(a->row, b->row);
}

static void sort_movers(hl_mover_list *movers)
{
    if (movers->count)
        qsort(movers->at, movers->count, sizeof *movers->at, by_falling_size);
}

static bool lie_on_one_line(const struct hl_tree *tree, hl_row_id one, hl_row_id other)
{
    uint64_t line = hl_line_identity(tree, hl_row_located_node(tree, one));
    return line && line == hl_line_identity(tree, hl_row_located_node(tree, other));
}

/* If a run lacks the function, its cost may have gone to its host there, or to a clone. What is
 * left of the two changes stays with the larger, so neither is given more than its own. */
static void pass_on_if_absent(const struct contrast *contrast, struct hl_mover *mover, uint32_t run)
{
    const struct hl_tree *tree = contrast->groups->tree;
    if (hl_item_marks(contrast->groups, (struct hl_item){ HL_NONE, mover->row }, run))
        return;
    hl_row_id host = hl_find_inlined(tree, mover->row, run).host;
    HL_EACH (struct hl_mover, other, contrast->movers) {
        if (!(other->delta * mover->delta < 0) ||
            !(host != HL_NONE ? other->row == host : lie_on_one_line(tree, other->row, mover->row)))
            continue;
        struct hl_mover *larger = fabs(other->delta) >= fabs(mover->delta) ? other : mover;
        struct hl_mover *smaller = larger == other ? mover : other;
        larger->delta += smaller->delta;
        smaller->delta = 0;
        if (host != HL_NONE && larger->inlined == HL_NONE)
            larger->inlined = smaller->row;
        return;
    }
}

/* The innermost loop below a row whose change is about the function's, or HL_NONE. */
static hl_row_id changed_loop(const struct contrast *contrast, hl_row_id outer, double delta)
{
    const double least = 0.75, most = 1.5;
    const struct hl_row *row = &contrast->groups->tree->rows.at[outer];
    for (hl_row_id loop = row->first_child; loop < row->first_child + row->child_count; loop++) {
        double part = delta_of(contrast, loop) / delta;
        if (part >= least && part <= most) {
            hl_row_id inner = changed_loop(contrast, loop, delta);
            return inner != HL_NONE ? inner : loop;
        }
    }
    return HL_NONE;
}

void hl_find_movers(const struct hl_groups *groups, uint32_t baseline, uint32_t run,
                    hl_mover_list *out)
{
    struct contrast contrast = { groups, baseline, run, out };
    hl_row_list heavy = { 0 };
    hl_heavy_rows(groups->tree, baseline, run, &heavy);
    out->count = 0;
    HL_EACH (const hl_row_id, row, &heavy) {
        struct hl_item item = { HL_NONE, *row };
        bool is_replaced =
            groups->tree->has_replaced_kernels &&
            !(hl_item_marks(groups, item, baseline) && hl_item_marks(groups, item, run));
        if (*row < groups->tree->function_count && !is_replaced &&
            hl_known(delta_of(&contrast, *row)))
            HL_PUSH(out, (struct hl_mover){ .row = *row,
                                            .delta = delta_of(&contrast, *row),
                                            .inlined = HL_NONE,
                                            .loop = HL_NONE });
    }
    HL_VEC_FREE(&heavy);
    sort_movers(out);
    for (size_t i = 0; i < HL_MIN(out->count, MOST_TRACED); i++) {
        pass_on_if_absent(&contrast, &out->at[i], baseline);
        pass_on_if_absent(&contrast, &out->at[i], run);
    }
    sort_movers(out);
    while (out->count && HL_LAST(out).delta == 0)
        out->count--;
    for (size_t i = 0; i < HL_MIN(out->count, MOST_TRACED); i++) {
        struct hl_item function = { HL_NONE, out->at[i].row };
        if (out->at[i].inlined == HL_NONE && hl_item_marks(groups, function, baseline) &&
            hl_item_marks(groups, function, run))
            out->at[i].loop = changed_loop(&contrast, out->at[i].row, out->at[i].delta);
    }
}

bool hl_has_moved(const struct hl_groups *groups, hl_row_id row, uint32_t baseline, uint32_t run,
                  struct hl_difference of_runs)
{
    const struct hl_tree *tree = groups->tree;
    struct hl_item item = { HL_NONE, row };
    struct hl_difference difference = hl_item_difference(groups, item, baseline, run);
    if (hl_known(of_runs.low))
        return hl_is_beyond_noise(difference);
    double before = hl_item_value(groups, item, baseline, HL_SAMPLES),
           after = hl_item_value(groups, item, run, HL_SAMPLES);
    bool may_be_chance = fabs(after - before) < 3 * sqrt(before + after);
    return tree->amount != HL_COVERAGE && !may_be_chance && hl_item_marks(groups, item, baseline) &&
           hl_item_marks(groups, item, run) &&
           fabs(difference.delta) >= hl_run_total(tree, baseline, tree->amount) / 10;
}

void hl_find_moved_loops(const struct hl_groups *groups, uint32_t baseline, uint32_t run,
                         hl_mover_list *out)
{
    const struct hl_tree *tree = groups->tree;
    struct contrast contrast = { groups, baseline, run, out };
    hl_row_list heavy = { 0 };
    struct hl_map outer = { 0 };
    struct hl_difference of_runs = hl_run_difference(tree, baseline, run);
    hl_heavy_rows(tree, baseline, run, &heavy);
    out->count = 0;
    HL_EACH (const hl_row_id, row, &heavy) {
        if (*row < tree->function_count || !hl_has_moved(groups, *row, baseline, run, of_runs))
            continue;
        HL_PUSH(out, (struct hl_mover){ *row, delta_of(&contrast, *row), HL_NONE, HL_NONE });
        for (hl_row_id at = *row; at >= tree->function_count; at = tree->rows.at[at].parent)
            *hl_map_slot(&outer, tree->rows.at[at].parent) = at;
    }
    size_t kept = 0;
    HL_EACH (const struct hl_mover, mover, out) {
        if (*hl_map_slot(&outer, mover->row) == HL_NONE)
            out->at[kept++] = *mover;
    }
    out->count = kept;
    sort_movers(out);
    hl_map_free(&outer);
    HL_VEC_FREE(&heavy);
}
