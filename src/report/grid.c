#include "report/grid.h"

#include "hotloop/base/number.h"
#include "report/markdown.h"
#include "report/record.h"

static void write_record(struct hl_grid *grid)
{
    if (grid->format == HL_FORMAT_JSON) {
        fputs(grid->records ? ",\n  " : "\n  ", grid->file);
        json_dumpf(grid->object, grid->file, HL_JSON_FLAGS);
        json_object_clear(grid->object);
    } else if (grid->format == HL_FORMAT_CSV) {
        fprintf(grid->file, "%s\n", grid->line.at + strlen(","));
    } else {
        fprintf(grid->file, "%s|\n", grid->line.at);
    }
    hl_buf_cut(&grid->line, 0);
    grid->records++;
}

static void end_cell(struct hl_grid *grid)
{
    if (grid->columns[++grid->column])
        return;
    grid->column = 0;
    write_record(grid);
}

void hl_grid_text(struct hl_grid *grid, struct hl_str text)
{
    if (grid->format == HL_FORMAT_CSV) {
        hl_csv_text(&grid->line, text, &grid->scratch);
    } else if (grid->format == HL_FORMAT_MARKDOWN) {
        hl_buf_puts(&grid->line, "| ");
        hl_markdown_text(&grid->line, text);
        hl_buf_puts(&grid->line, " ");
    } else if (text.length) {
        hl_json_set(grid->object, grid->columns[grid->column], hl_json_text(text, &grid->scratch));
    }
    end_cell(grid);
}

void hl_grid_number(struct hl_grid *grid, double value)
{
    if (grid->format == HL_FORMAT_CSV)
        hl_csv_number(&grid->line, value);
    else if (grid->format == HL_FORMAT_JSON)
        hl_json_set_number(grid->object, grid->columns[grid->column], value);
    else if (isfinite(value))
        hl_buf_printf(&grid->line, "| %.*f ", hl_is_whole(value) ? 0 : 3, value);
    else
        hl_buf_puts(&grid->line, "| - ");
    end_cell(grid);
}

void hl_grid_id(struct hl_grid *grid, uint32_t id)
{
    hl_grid_number(grid, id == HL_NONE ? HL_UNKNOWN : id);
}

void hl_grid_start(struct hl_grid *grid)
{
    if (grid->format == HL_FORMAT_JSON) {
        grid->object = json_object();
        fprintf(grid->file, "{\"version\": 1,\n \"%s\": [", grid->name);
        return;
    }
    for (size_t i = 0; grid->columns[i]; i++)
        hl_grid_text(grid, hl_str_of(grid->columns[i]));
    for (size_t i = 0; grid->format == HL_FORMAT_MARKDOWN && grid->columns[i]; i++)
        hl_grid_text(grid, HL_STR("---"));
}

void hl_grid_finish(struct hl_grid *grid)
{
    if (grid->format == HL_FORMAT_JSON)
        fputs("]}\n", grid->file);
    json_decref(grid->object);
    hl_buf_free(&grid->line);
    hl_buf_free(&grid->scratch);
}
