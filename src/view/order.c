/* The children of an item: which show, and in what order. */
#include "hotloop/analysis/advice.h"
#include "hotloop/base/sort.h"
#include "hotloop/compare/difference.h"
#include "view/cache.h"
#include "view/prefetch.h"

/* A row with less of the run than this has a range that is mostly noise. */
static const double negligible_coverage = 0.05;

/* An item's children, before the filter: a stretch of groups, of rows, or of a group's functions.
 */
struct brood {
    const struct hl_view *view;
    uint32_t group, first, count;
    bool of_groups;
    const hl_row_id *rows;
};

static size_t level_below(const struct hl_view *view, struct hl_item parent)
{
    size_t level = parent.group != HL_NONE;
    for (hl_row_id row = parent.row; row != HL_NONE; row = view->tree.rows.at[row].parent)
        level++;
    return level;
}

static struct brood brood_of(const struct hl_view *view, struct hl_item parent)
{
    const struct hl_groups *groups = &view->groups;
    struct brood brood = { .view = view, .group = parent.group };
    if (view->options->depth && level_below(view, parent) >= view->options->depth)
        return brood;
    if (parent.row != HL_NONE) {
        brood.first = view->tree.rows.at[parent.row].first_child;
        brood.count = view->tree.rows.at[parent.row].child_count;
    } else if (parent.group != HL_NONE) {
        brood.rows = &groups->functions.at[groups->all.at[parent.group].first];
        brood.count = groups->all.at[parent.group].count;
    } else {
        brood.of_groups = groups->grouping != HL_BY_NOTHING;
        brood.count = (uint32_t)(brood.of_groups ? groups->all.count : view->tree.function_count);
    }
    return brood;
}

static struct hl_item child_at(const struct brood *brood, uint32_t index)
{
    if (brood->of_groups)
        return hl_view_top_item(brood->view, index);
    return (struct hl_item){ brood->group,
                             brood->rows ? brood->rows[index] : brood->first + index };
}

bool hl_view_any_child(struct hl_view *view, struct hl_item parent, hl_item_test *test,
                       void *context)
{
    struct brood brood = brood_of(view, parent);
    for (uint32_t i = 0; i < brood.count; i++) {
        struct hl_item child = child_at(&brood, i);
        if (hl_filter_shows(&view->filter, &view->groups, child) &&
            (!test || test(view, child, context)))
            return true;
    }
    return false;
}

bool hl_view_has_children(struct hl_view *view, struct hl_item parent)
{
    return hl_view_any_child(view, parent, NULL, NULL);
}

double hl_view_cost(const struct hl_view *view, struct hl_item item)
{
    hl_measure measure = hl_view_runs(view) > 1 ? view->tree.amount : HL_COVERAGE;
    return hl_known_or(hl_item_largest(&view->groups, item, measure), 0);
}

struct hottest {
    struct hl_item item;
    double cost;
};

static bool keep_hotter(struct hl_view *view, struct hl_item item, void *context)
{
    struct hottest *hottest = context;
    double cost = hl_view_cost(view, item);
    if (cost > hottest->cost)
        *hottest = (struct hottest){ item, cost };
    return false;
}

/* Each folded group on the screen asks for its own at every key. */
struct hl_item hl_view_hottest_child(struct hl_view *view, struct hl_item parent)
{
    bool is_group = parent.row == HL_NONE && parent.group != HL_NONE;
    hl_row_id known = is_group ? hl_map_get(&view->cache->hottest, parent.group) : HL_NONE;
    if (known != HL_NONE)
        return (struct hl_item){ parent.group, known };
    struct hottest hottest = { HL_ROOT, -INFINITY };
    hl_view_any_child(view, parent, keep_hotter, &hottest);
    if (is_group)
        *hl_map_slot(&view->cache->hottest, parent.group) = hottest.item.row;
    return hottest.item;
}

static double range(const struct hl_view *view, struct hl_field field, struct hl_item item)
{
    double at[HL_STATS];
    for (enum hl_stat stat = HL_STAT_MIN; stat < HL_STATS; stat++)
        at[stat] = hl_item_value(&view->groups, item, field.run,
                                 hl_measure_of(hl_measure_metric(field.measure), stat));
    return at[HL_STAT_MED] > 0 ? 100 * (at[HL_STAT_MAX] - at[HL_STAT_MIN]) / at[HL_STAT_MED]
                               : HL_UNKNOWN;
}

static double value_in_run(const struct hl_view *view, struct hl_field field, struct hl_item item)
{
    switch (field.kind) {
    case HL_FIELD_DELTA:
        return hl_item_delta(&view->groups, item, view->baseline, field.run, field.measure);
    case HL_FIELD_RANGE:
        return range(view, field, item);
    default:
        return hl_item_value(&view->groups, item, field.run, field.measure);
    }
}

double hl_field_value(const struct hl_view *view, struct hl_field field, struct hl_item item)
{
    if (field.run != HL_NONE)
        return value_in_run(view, field, item);
    if (field.kind == HL_FIELD_VALUE) {
        struct hl_extremes extremes = hl_item_extremes(&view->groups, item, field.measure);
        return -extremes.least > extremes.most ? extremes.least : extremes.most;
    }
    /* A run that lacks the item has no figure, unless it has lost the baseline's. */
    bool any_counts = field.kind == HL_FIELD_DELTA &&
                      hl_item_next_run(&view->groups, item, view->baseline) == view->baseline;
    double largest = HL_UNKNOWN;
    for (uint32_t run = 0;; run++) {
        field.run = run = any_counts ? run : hl_item_next_run(&view->groups, item, run);
        if (run >= hl_view_runs(view))
            return largest;
        double value = value_in_run(view, field, item);
        if (fabs(value) > fabs(largest) || !hl_known(largest))
            largest = value;
    }
}

hl_name hl_field_name(const struct hl_view *view, struct hl_field field, struct hl_item item)
{
    if (field.kind == HL_FIELD_CAUSE)
        return hl_intern(view->tree.names,
                         hl_str_of(hl_cause_word(hl_advise(&view->groups, item.row, 0).causes[0])));
    if (item.row >= view->tree.function_count)
        return 0;
    return field.kind == HL_FIELD_MODULE ? hl_row_module(&view->tree, item.row)
                                         : hl_row_node(&view->tree, item.row)->category;
}

bool hl_view_is_sorted_by(const struct hl_view *view, struct hl_field field)
{
    struct hl_field sort = view->sort;
    if (field.kind != HL_FIELD_VALUE && field.kind != HL_FIELD_DELTA)
        return sort.kind == field.kind;
    return sort.kind == field.kind && sort.measure == field.measure &&
           (sort.run == field.run || hl_view_runs(view) == 1);
}

static uint64_t numeric_key(const struct hl_view *view, struct hl_field field, struct hl_item item,
                            bool descending)
{
    double value = hl_field_value(view, field, item);
    if (field.kind == HL_FIELD_DELTA)
        value = fabs(value);
    if (field.kind == HL_FIELD_RANGE &&
        hl_item_largest(&view->groups, item, HL_COVERAGE) < negligible_coverage)
        value = HL_UNKNOWN;
    return hl_sort_key(value, descending);
}

static void sort_by_number(const struct hl_view *view, const struct brood *brood,
                           struct hl_keyed *order, size_t count, struct hl_field field,
                           bool descending)
{
    for (size_t i = 0; i < count; i++)
        order[i].key = numeric_key(view, field, child_at(brood, order[i].item), descending);
    hl_sort_keyed(order, count);
}

static void sort_by_text(const struct hl_view *view, const struct brood *brood,
                         struct hl_keyed *order, size_t count)
{
    struct hl_str *texts = hl_resize(NULL, brood->count, sizeof *texts);
    struct hl_arena copies = { 0 };
    struct hl_buf scratch = { 0 };
    for (size_t i = 0; i < count; i++) {
        struct hl_item item = child_at(brood, order[i].item);
        struct hl_str text =
            view->sort.kind == HL_FIELD_NAME
                ? hl_item_name(&view->groups, item, &scratch)
                : hl_name_str(view->tree.names, hl_field_name(view, view->sort, item));
        if (text.at == scratch.at)
            text.at = hl_arena_copy(&copies, text.at, text.length);
        texts[order[i].item] = text;
    }
    hl_sort_by_text(order, count, texts);
    for (size_t i = 0; view->reverse && i < count / 2; i++) {
        struct hl_keyed first = order[i];
        order[i] = order[count - 1 - i];
        order[count - 1 - i] = first;
    }
    hl_buf_free(&scratch);
    hl_arena_free(&copies);
    free(texts);
}

static void sort_children(const struct hl_view *view, const struct brood *brood,
                          struct hl_keyed *order, size_t count)
{
    enum hl_field_kind kind = view->sort.kind;
    if (kind >= HL_FIELD_CATEGORY) /* the costliest first within each */
        sort_by_number(view, brood, order, count,
                       (struct hl_field){ HL_FIELD_VALUE, HL_COVERAGE, HL_NONE }, !view->reverse);
    if (kind == HL_FIELD_NAME || kind >= HL_FIELD_CATEGORY)
        sort_by_text(view, brood, order, count);
    else
        sort_by_number(view, brood, order, count, view->sort, !view->reverse);
}

static bool still_holds(const struct hl_top_order *top, const struct hl_view *view)
{
    return top->children && top->sort.kind == view->sort.kind &&
           top->sort.measure == view->sort.measure && top->sort.run == view->sort.run &&
           top->reverse == view->reverse && top->baseline == view->baseline;
}

static void keep_top_order(struct hl_view *view, const struct hl_keyed *order, size_t count)
{
    struct hl_top_order *top = &view->cache->top;
    *top = (struct hl_top_order){ hl_resize(top->children, count, sizeof *top->children),
                                  view->sort, view->reverse, view->baseline };
    for (size_t i = 0; i < count; i++)
        top->children[i] = order[i].item;
}

/* In the order of `indexes`, or without them as they come. */
static void add_shown(struct hl_view *view, const struct brood *brood, const uint32_t *indexes,
                      hl_item_list *out)
{
    for (uint32_t i = 0; i < brood->count; i++) {
        struct hl_item child = child_at(brood, indexes ? indexes[i] : i);
        if (hl_filter_shows(&view->filter, &view->groups, child))
            out->at[out->count++] = child;
    }
}

static void add_sorted(struct hl_view *view, const struct brood *brood, bool is_top,
                       hl_item_list *out)
{
    struct hl_keyed *order = hl_resize(NULL, brood->count, sizeof *order);
    size_t count = 0;
    for (uint32_t i = 0; i < brood->count; i++) {
        if (hl_filter_shows(&view->filter, &view->groups, child_at(brood, i)))
            order[count++].item = i;
    }
    sort_children(view, brood, order, count);
    if (is_top && count == brood->count)
        keep_top_order(view, order, count);
    for (size_t i = 0; i < count; i++)
        out->at[out->count++] = child_at(brood, order[i].item);
    free(order);
}

/* The top level is the long one. Its order is kept, so a filter or a fold sorts nothing. */
void hl_view_children(struct hl_view *view, struct hl_item parent, hl_item_list *out)
{
    struct brood brood = brood_of(view, parent);
    bool is_top = hl_item_equal(parent, HL_ROOT);
    out->count = 0;
    HL_RESERVE(out, brood.count);
    if (brood.count <= 1)
        add_shown(view, &brood, NULL, out);
    else if (is_top && still_holds(&view->cache->top, view))
        add_shown(view, &brood, view->cache->top.children, out);
    else
        add_sorted(view, &brood, is_top, out);
    if (is_top && view->options->limit)
        out->count = HL_MIN(out->count, view->options->limit);
}

static void walk_below(struct hl_view *view, struct hl_item parent, size_t depth,
                       hl_item_visitor *visit, void *context)
{
    hl_item_list children = { 0 };
    hl_view_children(view, parent, &children);
    for (size_t i = 0; i < children.count; i++) {
        if (i % HL_PREFETCH_BATCH == 0)
            hl_prefetch_items(&view->tree, &children.at[i], children.count - i);
        visit(context, children.at[i], depth);
        walk_below(view, children.at[i], depth + 1, visit, context);
    }
    HL_VEC_FREE(&children);
}

void hl_view_walk(struct hl_view *view, hl_item_visitor *visit, void *context)
{
    walk_below(view, HL_ROOT, 0, visit, context);
}
