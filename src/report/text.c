/* The table of the screen, unfolded. */
#include "hotloop/report/report.h"
#include "hotloop/view/table.h"

void hl_report_text(struct hl_view *view, const struct hl_output *output)
{
    struct hl_outline outline = { .view = view, .all_open = true };
    hl_outline_rebuild(&outline);
    hl_outline_write(&outline, output->file, output->width, output->ascii);
    hl_outline_free(&outline);
}
