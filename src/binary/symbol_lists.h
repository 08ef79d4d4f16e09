/* Symbols that come as lines of text: the kernel's, and those of code that a JIT compiler made. */
#ifndef HOTLOOP_SRC_BINARY_SYMBOL_LISTS_H
#define HOTLOOP_SRC_BINARY_SYMBOL_LISTS_H

#include "binary/locate.h"
#include "binary/symbols.h"

#include <stdio.h>

/* Reads a "perf-PID.map". Fails if there is none that can be the recorded process's. */
bool hl_read_jit_map(struct hl_symbols *symbols, const struct hl_search *search,
                     struct hl_str path);

/* Set the first three fields from the recording; the rest start as zeros. */
struct hl_kernel {
    struct hl_str build_id;
    struct hl_str anchor; /* a symbol, */
    uint64_t anchor_was;  /* and its address during the recording */

    uint64_t anchor_is; /* its address in the list; 0 until it is seen */
    bool begun, same_boot, same_build;
    FILE *list;
    struct hl_symbols symbols;
};

/* Reads some of the list, which is long. Returns false once there is no more. If `spare` is not
 * NULL and has read the same list, its symbols are taken instead. */
bool hl_kernel_read_more(struct hl_kernel *kernel, const struct hl_search *search,
                         struct hl_kernel *spare);

/* Whether the list that was read holds for the kernel itself, or for its loaded modules. */
bool hl_kernel_is_known(const struct hl_kernel *kernel, bool loaded_module);

void hl_kernel_free(struct hl_kernel *kernel);

#endif
