/* What to call the compiler's copies of one source loop. */
#ifndef HOTLOOP_SRC_BINARY_COPY_NAMES_H
#define HOTLOOP_SRC_BINARY_COPY_NAMES_H

#include "binary/source_loops.h"

/* One for each copy of the loop, in order, such as "vector body, 256-bit" and "scalar remainder".
 * Release them with free(). */
hl_name *hl_name_copies(const struct hl_function_loops *found, const struct hl_source_loop *loop,
                        struct hl_names *names);

#endif
