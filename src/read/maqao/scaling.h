/* Speed-up and parallel efficiency of each row, against the first run. A page's own efficiency is
 * not used: it leaves out inner loops, and is relative to an ideal that its author can set freely.
 */
#ifndef HOTLOOP_SRC_READ_MAQAO_SCALING_H
#define HOTLOOP_SRC_READ_MAQAO_SCALING_H

#include "hotloop/model/builder.h"

/* States them if the runs differ in their number of threads. The runs must have their pairings,
 * times and facts. */
void hl_state_scaling(struct hl_profile *const *runs, size_t count);

#endif
