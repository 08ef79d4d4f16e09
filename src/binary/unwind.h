/* Where functions start and end by the unwinding tables, which survive `strip`. */
#ifndef HOTLOOP_SRC_BINARY_UNWIND_H
#define HOTLOOP_SRC_BINARY_UNWIND_H

#include "binary/symbols.h"

/* All zeros is empty. */
struct hl_unwind_index {
    uint64_t address; /* that the rows count from */
    const char *rows;
    size_t count;
};

/* Valid as long as `elf` is open. */
struct hl_unwind_index hl_unwind_index_of(const struct hl_elf *elf);

/* The function around an address, without a name. */
bool hl_unwind_extent(const struct hl_elf *elf, const struct hl_unwind_index *index,
                      uint64_t address, struct hl_symbol *extent);

#endif
