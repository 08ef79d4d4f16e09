/* A view, written out whole. */
#ifndef HOTLOOP_REPORT_REPORT_H
#define HOTLOOP_REPORT_REPORT_H

#include "hotloop/view/view.h"

#include <stdio.h>

/* Where a report goes. */
struct hl_output {
    FILE *file;
    int width; /* of the terminal, or 0 if it is not one */
    bool ascii;
};

/* A failed write is left for the caller to find with ferror. */
void hl_report_text(struct hl_view *view, const struct hl_output *output);
void hl_report_markdown(struct hl_view *view, const struct hl_output *output);
void hl_report_csv(struct hl_view *view, const struct hl_output *output);
void hl_report_json(struct hl_view *view, const struct hl_output *output);

#endif
