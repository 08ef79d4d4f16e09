#include "report/record.h"

#include <stdio.h>

struct hl_record hl_record_of(const struct hl_view *view, struct hl_item item,
                              struct hl_buf *scratch)
{
    struct hl_record record = { .kind = "group",
                                .name = hl_item_name(&view->groups, item, scratch),
                                .number = HL_NONE };
    if (item.row == HL_NONE) {
        const struct hl_group *group = &view->groups.all.at[item.group];
        enum hl_grouping grouping = view->groups.grouping;
        record.file = grouping == HL_BY_SOURCE || grouping == HL_BY_FILE ? group->key : 0;
        record.line = group->line;
        return record;
    }
    const struct hl_node *node = hl_row_node(&view->tree, item.row);
    const struct hl_node *located = hl_row_located_node(&view->tree, item.row);
    record.kind = node->kind == HL_FUNCTION ? "function" : "loop";
    record.module = hl_row_module(&view->tree, item.row);
    record.category = node->category;
    record.file = located->file;
    record.line = located->line;
    record.last_line = located->last_line;
    record.number = node->kind == HL_LOOP ? node->number : HL_NONE;
    return record;
}

void hl_list_measures(const struct hl_view *view, struct hl_measure_list *list)
{
    struct hl_buf id = { 0 };
    list->count = 0;
    for (unsigned i = 0; i < HL_MEASURES; i++) {
        hl_measure measure = hl_measure_of(i / HL_STATS, i % HL_STATS);
        if (!view->has[measure] || (view->options->metric && measure != view->measure))
            continue;
        hl_buf_cut(&id, 0);
        hl_measure_id(&id, measure);
        snprintf(list->ids[list->count], sizeof list->ids[0], "%s", id.at);
        list->at[list->count++] = measure;
    }
    hl_buf_free(&id);
}

bool hl_is_whole(double value)
{
    return fabs(value) <= 0x1p53 && value == floor(value);
}
