/* A way of looking at a study: its tree, grouped, filtered and sorted. The screen and every report
 * show a view. */
#ifndef HOTLOOP_VIEW_VIEW_H
#define HOTLOOP_VIEW_VIEW_H

#include "hotloop/analysis/origins.h"
#include "hotloop/view/filter.h"

/* What a column shows, and what rows are sorted by. */
enum hl_field_kind {
    HL_FIELD_NAME,
    HL_FIELD_VALUE,
    HL_FIELD_DELTA,   /* the value less the baseline's */
    HL_FIELD_RANGE,   /* (max - min) / median over repeats */
    HL_FIELD_MARGIN,  /* half the width of the difference's interval */
    HL_FIELD_VERDICT, /* on the difference */
    HL_FIELD_CATEGORY,
    HL_FIELD_MODULE,
    HL_FIELD_CAUSE /* the likeliest for which a loop is slow */
};

struct hl_field {
    enum hl_field_kind kind;
    hl_measure measure;
    uint32_t run; /* HL_NONE for the largest in any run */
};

/* How the runs other than the baseline are shown. */
enum hl_mode { HL_SHOW_VALUE, HL_SHOW_DIFFERENCE, HL_SHOW_RATIO, HL_MODES };

struct hl_view {
    struct hl_study *study;
    const struct hl_view_options *options;
    struct hl_tree tree;
    struct hl_groups groups;
    struct hl_filter filter;
    bool *has;                  /* for each measure, whether the tree has figures of it */
    bool *repeats_another;      /* for each, what hl_tree_repeats says */
    hl_measure measure;         /* shown across the runs, or in the first column of a single run */
    HL_VEC(hl_measure) columns; /* that the user chose; empty for those that suit the input */
    struct hl_field sort;
    bool reverse;
    uint32_t baseline;
    enum hl_mode mode;
    bool has_marks;    /* some cells are inferred, unplaced or judged */
    bool has_verdicts; /* at least two runs have repeats */
    bool has_files;    /* some code has a source file */
    bool has_causes;   /* there is one run, and a loop of it has a cause */
    int second_decimals;
    /* A short run on GPUs shows milliseconds. These are then the built-in metrics, titled so. */
    const struct hl_metric_info *in_milliseconds;
    struct hl_view_cache *cache;
};

/* The parent of the top-level items. */
#define HL_ROOT ((struct hl_item){ HL_NONE, HL_NONE })

typedef HL_VEC(struct hl_item) hl_item_list;

/* The view must not move afterwards. Fails if an option does not fit the study; free it anyway. */
bool hl_view_init(struct hl_view *view, struct hl_study *study,
                  const struct hl_view_options *options, struct hl_error *err);
void hl_view_free(struct hl_view *view);

/* Each makes earlier items invalid. */
void hl_view_query(struct hl_view *view, struct hl_query query);
void hl_view_group(struct hl_view *view, enum hl_grouping grouping);
/* Call after a change of the filter. */
void hl_view_refilter(struct hl_view *view);

static inline uint32_t hl_view_runs(const struct hl_view *view)
{
    return (uint32_t)view->study->runs.count;
}

static inline const struct hl_metric_info *hl_view_metric(const struct hl_view *view,
                                                          hl_measure measure)
{
    return view->in_milliseconds && measure < HL_MEASURES
               ? &view->in_milliseconds[hl_measure_metric(measure)]
               : hl_measure_info(view->tree.metrics, measure);
}

static inline bool hl_view_adds(const struct hl_view *view, hl_measure measure)
{
    return hl_measure_adds(view->tree.metrics, measure);
}

/* Whether the measure belongs in a list of all that the input gives. */
static inline bool hl_view_lists(const struct hl_view *view, hl_measure measure)
{
    return view->has[measure] && (measure < HL_MEASURES || !view->repeats_another[measure]);
}

/* The children that show, in order. Empties `out` first. */
void hl_view_children(struct hl_view *view, struct hl_item parent, hl_item_list *out);
bool hl_view_has_children(struct hl_view *view, struct hl_item parent);

/* Whether `test` holds for any child that shows. It is tried in no particular order. */
typedef bool hl_item_test(struct hl_view *view, struct hl_item item, void *context);
bool hl_view_any_child(struct hl_view *view, struct hl_item parent, hl_item_test *test,
                       void *context);

/* How hot an item is, whatever is shown or sorted by: its largest amount in any run. */
double hl_view_cost(const struct hl_view *view, struct hl_item item);
/* The costliest child that shows, or HL_ROOT. */
struct hl_item hl_view_hottest_child(struct hl_view *view, struct hl_item parent);

/* Calls `visit` for each item that shows, parents first. The top level has depth 0. */
typedef void hl_item_visitor(void *context, struct hl_item item, size_t depth);
void hl_view_walk(struct hl_view *view, hl_item_visitor *visit, void *context);

/* The figure of a numeric field, and the name in a field of module or category. */
double hl_field_value(const struct hl_view *view, struct hl_field field, struct hl_item item);
hl_name hl_field_name(const struct hl_view *view, struct hl_field field, struct hl_item item);

bool hl_view_is_sorted_by(const struct hl_view *view, struct hl_field field);

/* The function that holds most of the code of one that a run has only inlined; else HL_NONE.
 * A group of one function counts as that function. Rows that hardly count are not looked into. */
hl_row_id hl_view_inlined_into(const struct hl_view *view, struct hl_item item, uint32_t run);

/* As hl_find_origins, which walks all stacks. The list lasts until the next call. */
const hl_origin_list *hl_view_origins(const struct hl_view *view, hl_row_id function, uint32_t run);

/* Whether every run is known to have just one. */
bool hl_view_has_one_thread(const struct hl_view *view);

/* The OpenMP regions of the function that holds the region `row`. */
struct hl_regions {
    uint32_t count, line; /* the line is that of the first that has one */
    bool differ_in_line;
};

struct hl_regions hl_view_regions_beside(const struct hl_view *view, hl_row_id row);

/* The one function of a group that has no other; else the item itself. */
struct hl_item hl_view_subject(const struct hl_view *view, struct hl_item item);

/* What stands for a group at the top level. In a compact view, a source group of one function is
 * that function. */
struct hl_item hl_view_top_item(const struct hl_view *view, uint32_t group);

/* The sum over the functions that the filter shows; unknown for a measure that does not add. */
double hl_view_subtotal(struct hl_view *view, uint32_t run, hl_measure measure);
/* How many functions that is of. */
size_t hl_view_count_shown(struct hl_view *view);

#endif
