/* How the sentences of findings and checks name runs and functions. */
#ifndef HOTLOOP_ANALYSIS_WORDING_H
#define HOTLOOP_ANALYSIS_WORDING_H

#include "hotloop/compare/groups.h"

struct hl_wording {
    const struct hl_str *labels; /* a short one for each run; NULL for their whole labels */
    /* Appends what to call an item, in at most `width` columns; NULL cuts its whole name. */
    void (*name)(const void *context, struct hl_buf *out, struct hl_item item, int width);
    const void *context;
};

#endif
