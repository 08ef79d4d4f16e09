/* One line for each cell: a row in a run. That is the shape that R, pandas and pivot tables want.
 */
#include "hotloop/compare/difference.h"
#include "hotloop/report/report.h"
#include "report/record.h"
#include "report/values.h"

struct writer {
    struct hl_view *view;
    FILE *file;
    struct hl_measure_list measures;
    struct hl_buf name, clean, line;
    hl_member_list unplaced;
    size_t rows;
    HL_VEC(size_t) ancestors; /* the row's number at each depth */
};

static void add_text(struct writer *writer, struct hl_str raw)
{
    hl_csv_text(&writer->line, raw, &writer->clean);
}

static void add_name(struct writer *writer, hl_name name)
{
    add_text(writer, hl_name_str(writer->view->tree.names, name));
}

static void start_row(struct writer *writer, struct hl_item item, size_t depth)
{
    struct hl_record record = hl_record_of(writer->view, item, &writer->name);
    writer->ancestors.count = depth;
    hl_buf_cut(&writer->line, 0);
    hl_buf_printf(&writer->line, "%zu", ++writer->rows);
    hl_csv_number(&writer->line, depth ? (double)HL_LAST(&writer->ancestors) : HL_UNKNOWN);
    HL_PUSH(&writer->ancestors, writer->rows);
    add_text(writer, hl_str_of(record.kind));
    add_text(writer, record.name);
    add_name(writer, record.module);
    add_name(writer, record.category);
    add_name(writer, record.file);
    hl_csv_number(&writer->line, record.line ? record.line : HL_UNKNOWN);
    hl_csv_number(&writer->line, record.last_line ? record.last_line : HL_UNKNOWN);
    hl_csv_number(&writer->line, record.number != HL_NONE ? record.number : HL_UNKNOWN);
}

static void add_difference(struct writer *writer, struct hl_item item, uint32_t run)
{
    const struct hl_view *view = writer->view;
    if (run == HL_NONE || run == view->baseline) {
        hl_buf_puts(&writer->line, hl_view_runs(view) > 1 ? ",,,," : "");
        return;
    }
    struct hl_difference difference = hl_item_difference(&view->groups, item, view->baseline, run);
    hl_csv_text(&writer->line, hl_str_of(hl_verdict_name(difference.verdict)), &writer->clean);
    hl_csv_number(&writer->line, difference.delta);
    hl_csv_number(&writer->line, difference.low);
    hl_csv_number(&writer->line, difference.high);
}

static void end_line(struct writer *writer, size_t keep)
{
    hl_buf_puts(&writer->line, "\n");
    fwrite(writer->line.at, 1, writer->line.length, writer->file);
    hl_buf_cut(&writer->line, keep);
}

static void write_row(void *context, struct hl_item item, size_t depth)
{
    struct writer *writer = context;
    const struct hl_view *view = writer->view;
    start_row(writer, item, depth);
    size_t shared = writer->line.length;
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        unsigned marks = hl_item_marks(&view->groups, item, run);
        if (!(marks & HL_CELL_PRESENT))
            continue;
        add_name(writer, view->study->runs.at[run].label);
        hl_buf_puts(&writer->line, marks & HL_CELL_INFERRED ? ",inferred" : ",stated");
        for (size_t i = 0; i < writer->measures.count; i++)
            hl_csv_number(&writer->line,
                          hl_item_value(&view->groups, item, run, writer->measures.at[i]));
        add_difference(writer, item, run);
        end_line(writer, shared);
    }
    hl_item_unplaced(&view->groups, item, &writer->unplaced);
    HL_EACH (const struct hl_member, member, &writer->unplaced) {
        hl_buf_puts(&writer->line, ",,unplaced");
        for (size_t i = 0; i < writer->measures.count; i++)
            hl_csv_number(&writer->line, hl_figure(&view->tree.figures[member->profile],
                                                   member->node, writer->measures.at[i]));
        add_difference(writer, item, HL_NONE);
        end_line(writer, shared);
    }
}

void hl_report_csv(struct hl_view *view, const struct hl_output *output)
{
    struct writer writer = { .view = view, .file = output->file };
    hl_list_measures(view, &writer.measures);
    hl_buf_puts(&writer.line,
                "row,parent,kind,name,module,category,file,line,last_line,id,run,cell");
    for (size_t i = 0; i < writer.measures.count; i++)
        hl_buf_printf(&writer.line, ",%s", writer.measures.ids[i]);
    hl_buf_puts(&writer.line, hl_view_runs(view) > 1 ? ",verdict,delta,delta_low,delta_high" : "");
    end_line(&writer, 0);
    hl_view_walk(view, write_row, &writer);
    hl_buf_free(&writer.name);
    hl_buf_free(&writer.clean);
    hl_buf_free(&writer.line);
    HL_VEC_FREE(&writer.unplaced);
    HL_VEC_FREE(&writer.ancestors);
}
