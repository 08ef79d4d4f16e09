/* One line on standard error that shows how a long load is going. A short load shows nothing, and
 * nor does one in the background or without a terminal. ^C keeps its usual meaning. */
#ifndef HOTLOOP_TUI_PROGRESS_H
#define HOTLOOP_TUI_PROGRESS_H

#include <stdint.h>

/* All zeros is "not started". */
struct hl_progress {
    double due; /* when to write the line next */
    int width;  /* of what is on the screen */
};

/* For hl_load_options, with a struct hl_progress as the context. */
void hl_progress_show(void *context, const char *path, uint64_t done, uint64_t size);

/* Wipes the line, and shows no more. Call it before printing anything else. */
void hl_progress_end(struct hl_progress *progress);

#endif
