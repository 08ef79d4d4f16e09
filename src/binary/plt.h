/* The stubs through which a binary calls its libraries. */
#ifndef HOTLOOP_SRC_BINARY_PLT_H
#define HOTLOOP_SRC_BINARY_PLT_H

#include "binary/symbols.h"

/* Fills `stubs` with names such as "exp@plt". `functions` are the binary's own, settled. */
void hl_read_plt(struct hl_symbols *stubs, const struct hl_elf *elf,
                 const struct hl_symbols *functions);

#endif
