/* Sorted rows lie all over memory, and a long report spends much of its time waiting for each in
 * turn. Asking for a batch of them first lets those waits overlap. It changes no result. */
#ifndef HOTLOOP_SRC_VIEW_PREFETCH_H
#define HOTLOOP_SRC_VIEW_PREFETCH_H

#include "hotloop/compare/groups.h"

enum { HL_PREFETCH_BATCH = 64 };

/* Of the first HL_PREFETCH_BATCH items at most: their names, and their figures in the first run
 * that has them. */
void hl_prefetch_items(const struct hl_tree *tree, const struct hl_item *items, size_t count);

#endif
