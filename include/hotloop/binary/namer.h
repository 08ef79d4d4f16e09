/* Names the sites of a profile from binaries: functions, lines and loops, a module at a time.
 *
 * The reader makes each site with a module, an offset and that module's unnamed function. The
 * offset is into the module's file. In the kernel and in JIT code it is the address itself. For a
 * caller it is that of the return address less one. A module's `path` and `build_id` are as
 * recorded. */
#ifndef HOTLOOP_BINARY_NAMER_H
#define HOTLOOP_BINARY_NAMER_H

#include "hotloop/model/profile.h"

/* Keeps what is slow to read, such as the kernel's symbols, for all profiles, on any threads.
 * They must have the same `names`. Free it once none of them does further steps or fetches code. */
struct hl_spares;
struct hl_spares *hl_spares_new(void);
void hl_spares_free(struct hl_spares *spares);

/* What a recording tells of where and when it was made; all zeros is "nothing". Texts are copied.
 */
struct hl_origin {
    const char *symfs;     /* a directory to look for binaries under, or NULL */
    hl_text_list remarks;  /* as in struct hl_load_options; borrowed, not copied */
    int64_t recorded_at;   /* Unix time; a binary without a build id must be older */
    hl_name kernel_symbol; /* a symbol of the kernel, such as "_text", */
    uint64_t kernel_at;    /* and its address during the recording */
    hl_name kernel_release;
    bool has_debug_limit; /* a binary whose debug data inflates to `debug_limit` bytes or more */
    size_t debug_limit;   /* gets only its functions, and is marked as `lacks_lines` */
    struct hl_spares *spares; /* may be NULL */
    bool is_alone;            /* no other profile uses them, so they may be emptied */
};

/* Names at once the modules that matter for a first screen, by their share of the default event's
 * cost. Leaves the others to the profile's `put_off`, under HL_NEED_NAMES. JIT code is a
 * module whose path is that of its "perf-PID.map".
 * Call it once for a profile. */
void hl_name_sites(struct hl_profile *profile, const struct hl_origin *origin);

/* Gives hot loops their remarks from the compilers' records at these paths. It is for inputs that
 * bring their loops along, such as packs: hl_name_sites does the same for those that it finds. */
void hl_add_given_remarks(struct hl_profile *profile, hl_text_list paths);

/* As hl_name_sites, for the modules that are marked as `lacks_lines`, which it unmarks. The sites
 * of a binary that is still the same get new nodes, which need hl_categorise. */
void hl_name_lacking(struct hl_profile *profile, const struct hl_origin *origin);

/* Calls `work` twice, side by side if threads are free; it may fill the profile. Beside or before
 * that, it puts into the origin's spares what is slow to read for these modules, so that naming
 * them all is quicker afterwards. */
void hl_read_ahead(const struct hl_profile *profile, const struct hl_origin *origin,
                   const struct hl_module *modules, size_t count, void (*work)(void *context),
                   void *context);

#endif
