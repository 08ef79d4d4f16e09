/* What is slow to read and serves several profiles, which may be named on several threads. */
#ifndef HOTLOOP_SRC_BINARY_SPARES_H
#define HOTLOOP_SRC_BINARY_SPARES_H

#include "binary/debug_info.h"
#include "binary/symbol_lists.h"
#include "hotloop/binary/namer.h"

/* Bytes of inflated DWARF from which it is better to wait for another thread's than to open it. */
enum { HL_SLOW_TO_OPEN = 256 << 10 };

struct hl_debug_request {
    const struct hl_binary *binary;
    const struct hl_search *search;
    struct hl_str path;        /* where the binary was */
    const uint64_t *addresses; /* of functions that will be asked about, */
    size_t address_count;      /* which are looked up while large debug data is opened */
};

/* A binary's debug data, for the caller alone until it is given back: libdw has no locks. Large
 * debug data is opened on another thread, and this gives NULL if that takes over `patience`
 * seconds. Borrow one at a time. */
struct hl_debug_info *hl_borrow_debug_info(struct hl_spares *spares,
                                           const struct hl_debug_request *request, double patience);
void hl_give_back(struct hl_spares *spares, struct hl_debug_info *info);

/* Frees what they keep. Nothing of it may be in use. */
void hl_spares_empty(struct hl_spares *spares);

/* Opens it for later, unless that has been begun. */
void hl_prepare_debug_info(struct hl_spares *spares, const struct hl_debug_request *request);

/* Reads some more of the kernel's symbols, into a list that `spares` keeps for all profiles of that
 * kernel. Returns false once it is whole: from then on it is only read. */
bool hl_read_kernel(struct hl_spares *spares, struct hl_kernel *kernel,
                    const struct hl_search *search);

#endif
