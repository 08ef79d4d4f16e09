/* What a profile no longer needs, left for the next one that does. */
#ifndef HOTLOOP_SRC_BINARY_SPARES_H
#define HOTLOOP_SRC_BINARY_SPARES_H

#include "binary/debug_info.h"
#include "binary/symbol_lists.h"
#include "hotloop/binary/namer.h"

/* All of these take NULL for `spares`, and then only release what they are given. */

/* Takes over an open binary with its debug data, leaving all zeros. Closes it if it is quick to
 * open again. */
void hl_leave_binary(struct hl_spares *spares, struct hl_binary *binary,
                     struct hl_debug_info *info);

/* Replaces an open binary with a spare of the same build, whose debug data is open too. */
bool hl_take_binary(struct hl_spares *spares, struct hl_binary *binary, struct hl_debug_info *info);

/* Takes over a kernel's symbols. */
void hl_leave_kernel(struct hl_spares *spares, struct hl_kernel *kernel);

/* The kernel that was left last, or NULL. */
struct hl_kernel *hl_spare_kernel(struct hl_spares *spares);

#endif
