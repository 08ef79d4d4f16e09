/* Remembers the sums of large groups, so that drawing one does not add it up again. */
#ifndef HOTLOOP_SRC_COMPARE_CELLS_H
#define HOTLOOP_SRC_COMPARE_CELLS_H

struct hl_sum_cache *hl_sum_cache_new(void);
void hl_sum_cache_free(struct hl_sum_cache *cache);

#endif
