/* The MD5 sums of source files that DWARF 5 can hold. libdw does not give them. */
#ifndef HOTLOOP_SRC_BINARY_CHECKSUMS_H
#define HOTLOOP_SRC_BINARY_CHECKSUMS_H

#include "binary/debug_info.h"

/* Adds those of a unit's files to the profile's `codes`. */
void hl_add_checksums(struct hl_profile *profile, hl_module_id module, struct hl_debug_info *info,
                      struct hl_debug_unit *unit);

#endif
