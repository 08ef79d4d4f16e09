/* From a sample's addresses to the profile's sites and frames. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_SITES_H
#define HOTLOOP_SRC_READ_PERF_DATA_SITES_H

#include "hotloop/base/cache.h"
#include "hotloop/model/clock.h"
#include "read/perf_data/files.h"

/* Remembers its answers by the version of the address space, so a new mapping never finds a stale
 * one. */
struct perf_sites {
    struct perf_files *files;
    struct hl_cache known;                /* of struct perf_known_site */
    HL_VEC(struct perf_caller) callers;   /* of the chain being walked, from the leaf outward */
    HL_VEC(struct perf_caller) last_walk; /* of the one before, from the root inward */
    /* A chain is known by its hash alone, since to keep it would take far more than its frames do.
     * To be confused, two would have to agree in all 64 bits. It can be emptied at any time. */
    struct hl_map chains;
    struct hl_unwinder *unwinder; /* made on first need */
    uint64_t ends[HL_STACK_ENDS]; /* how many stacks have been unwound to each */
    size_t most_frames; /* from so many on, a new unwound stack is cut above its first caller */
};

struct perf_sites hl_perf_sites_new(struct perf_files *files);
void hl_perf_sites_free(struct perf_sites *sites);

/* All that the meaning of an address depends on, as a number that is not 0. */
static inline uint32_t hl_perf_context_of(const struct perf_sites *sites,
                                          const struct perf_space *space, unsigned mode)
{
    uint32_t version =
        hl_perf_space_version(mode == MODE_KERNEL ? sites->files->kernel_space : space);
    return (version + 1) * (MISC_MODE + 1) + mode;
}

/* `space` is that of the sampled process. */
hl_site_id hl_perf_site(struct perf_sites *sites, const struct perf_space *space, unsigned mode,
                        uint64_t address);

enum { MOST_WANTED_SITES = 64 /* a bit each */ };

struct perf_wanted_site {
    uint64_t address;
    const struct perf_space *space;
    uint32_t context;
};

/* The same for as many charges at once, which is quicker. */
void hl_perf_find_sites(struct perf_sites *sites, const struct perf_wanted_site *wanted,
                        size_t count, struct hl_sample *charges);

/* The frame that called a sample taken in `mode`, from its call chain; HL_NONE if there is none.
 * `link` is the link register of user code on AArch64, or 0. */
hl_frame_id hl_perf_callers(struct perf_sites *sites, const struct perf_space *space, unsigned mode,
                            struct hl_str chain, uint64_t link);

/* Likewise where the callers in user code are to be found from the thread's state. `chain` has only
 * the kernel's, and may be empty. A stack that does not reach its root starts with the cut frame.
 */
hl_frame_id hl_perf_unwound_callers(struct perf_sites *sites, const struct perf_space *space,
                                    unsigned mode, struct hl_str chain,
                                    const struct hl_thread_state *state);

#endif
