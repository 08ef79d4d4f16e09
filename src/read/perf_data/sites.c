#include "read/perf_data/sites.h"

#include "read/stacks.h"

enum { KNOWN_SITES = 1 << 14 };

/* Entries of a call chain that are not addresses, but say whose the next ones are. */
#define FIRST_MARKER ((uint64_t)-4095)
#define HYPERVISOR_MARKER ((uint64_t)-32)
#define KERNEL_MARKER ((uint64_t)-128)
#define USER_MARKER ((uint64_t)-512)

struct known_site {
    uint64_t address;
    uint32_t context;
    hl_site_id site;
};

/* Hot code lies close together, and so do its slots. */
static uint64_t site_hash(uint32_t context, uint64_t address)
{
    return address + (((address >> 6) ^ (uint64_t)context << 26) * 0x9e3779b97f4a7c15U >> 40);
}

/* Where an answer is kept, until another takes the place. */
static const struct known_site *slot_of(const struct perf_sites *sites, uint32_t context,
                                        uint64_t address)
{
    return HL_CACHE_SLOT(struct known_site, &sites->known, site_hash(context, address));
}

static bool is_known(const struct known_site *slot, uint32_t context, uint64_t address)
{
    return !((slot->address ^ address) | (slot->context ^ context));
}

struct perf_caller {
    uint64_t address;
    uint32_t context;
    uint8_t mode, flags; /* the latter as in a frame */
    hl_frame_id frame;
};

struct perf_sites hl_perf_sites_new(struct perf_files *files)
{
    return (struct perf_sites){ .files = files,
                                .known = hl_cache_new(sizeof(struct known_site), KNOWN_SITES),
                                .most_frames = SIZE_MAX };
}

void hl_perf_sites_free(struct perf_sites *sites)
{
    HL_VEC_FREE(&sites->callers);
    HL_VEC_FREE(&sites->last_walk);
    free(sites->known.slots);
    hl_map_free(&sites->chains);
    hl_unwinder_free(sites->unwinder);
}

static struct hl_site locate(struct perf_files *files, const struct perf_space *space,
                             unsigned mode, uint64_t address)
{
    struct hl_profile *profile = files->profile;
    struct hl_site site = { .module = HL_NONE, .place = HL_NONE };
    const struct perf_mapping *mapping =
        hl_perf_space_find(mode == MODE_KERNEL ? files->kernel_space : space, address);
    if (mode >= MODE_HYPERVISOR) {
        site.module = hl_find_module(profile, mode == MODE_HYPERVISOR ? HL_STR("[hypervisor]")
                                                                      : HL_STR("[guest]"));
    } else if (mapping) {
        site.module = hl_perf_module_of_file(files, mapping->file);
        site.offset = address - mapping->bias;
    } else if (mode == MODE_KERNEL) {
        site.module = hl_perf_kernel_module(files);
        site.offset = address;
    }
    site.node = hl_find_unnamed(profile, site.module);
    return site;
}

static hl_site_id learn(struct perf_sites *sites, uint32_t context, uint64_t address,
                        struct hl_site site)
{
    hl_site_id id = hl_find_site(sites->files->profile, site);
    struct known_site *slot = hl_cache_miss(&sites->known, site_hash(context, address));
    *slot = (struct known_site){ address, context, id };
    return id;
}

hl_site_id hl_perf_site(struct perf_sites *sites, const struct perf_space *space, unsigned mode,
                        uint64_t address)
{
    uint32_t context = hl_perf_context_of(sites, space, mode);
    const struct known_site *known = slot_of(sites, context, address);
    return is_known(known, context, address)
               ? known->site
               : learn(sites, context, address, locate(sites->files, space, mode, address));
}

void hl_perf_find_sites(struct perf_sites *sites, const struct perf_wanted_site *wanted,
                        size_t count, struct hl_sample *charges)
{
    /* No branch, since in a large program every other guess would be wrong. And no load waits for
     * another, since the slots are often in another core's cache. */
    uint64_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        const struct known_site *known = slot_of(sites, wanted[i].context, wanted[i].address);
        unknown |= (uint64_t)!is_known(known, wanted[i].context, wanted[i].address) << i;
        charges[i].site = known->site;
    }
    if (!unknown)
        return;
    struct hl_site located[MOST_WANTED_SITES], *site = located;
    for (uint64_t left = unknown; left; left &= left - 1) {
        const struct perf_wanted_site *next = &wanted[__builtin_ctzll(left)];
        *site++ = locate(sites->files, next->space, next->context & MISC_MODE, next->address);
    }
    hl_prefetch_sites(sites->files->profile, located, (size_t)(site - located));
    for (site = located; unknown; unknown &= unknown - 1) {
        int i = __builtin_ctzll(unknown);
        charges[i].site = learn(sites, wanted[i].context, wanted[i].address, *site++);
    }
}

static unsigned mode_after(uint64_t marker)
{
    return marker == USER_MARKER         ? MODE_USER
           : marker == KERNEL_MARKER     ? MODE_KERNEL
           : marker == HYPERVISOR_MARKER ? MODE_HYPERVISOR
                                         : MODE_GUEST_KERNEL;
}

/* A chain starts with the sample's own address, unless it leaves out the code of that mode. */
static struct hl_str without_leaf(struct hl_str chain, unsigned mode)
{
    uint64_t first = u64_at(chain, 0);
    if (first < FIRST_MARKER)
        return hl_str_from(chain, WORD);
    bool has_leaf = mode_after(first) == mode && u64_at(chain, WORD) < FIRST_MARKER;
    return has_leaf ? hl_str_from(chain, 2 * WORD) : chain;
}

/* The first address of each mode is where it was interrupted. The others are where a call will
 * return to, which can be the next line or even the next function: the byte before is the call. */
static void list_callers(struct perf_sites *sites, const struct perf_space *space, unsigned mode,
                         struct hl_str chain)
{
    uint32_t context = hl_perf_context_of(sites, space, mode);
    bool is_return = true;
    sites->callers.count = 0;
    HL_RESERVE(&sites->callers, chain.length / WORD);
    for (size_t at = 0; at < chain.length; at += WORD) {
        uint64_t entry = u64_at(chain, at);
        if (entry >= FIRST_MARKER) {
            mode = mode_after(entry);
            context = hl_perf_context_of(sites, space, mode);
        } else if (entry) {
            sites->callers.at[sites->callers.count++] =
                (struct perf_caller){ entry - is_return, context, (uint8_t)mode, 0, HL_NONE };
        }
        is_return = entry < FIRST_MARKER;
    }
}

static hl_frame_id frame_of(struct perf_sites *sites, const struct perf_space *space,
                            const struct perf_caller *caller, hl_frame_id above)
{
    struct hl_profile *profile = sites->files->profile;
    if (caller->flags & HL_FRAME_CUT)
        return hl_find_cut_frame(profile);
    hl_site_id site = hl_perf_site(sites, space, caller->mode, caller->address);
    return caller->flags
               ? hl_find_marked_frame(profile, (struct hl_frame){ site, above, caller->flags })
               : hl_find_unwound_frame(profile, above, site);
}

/* A new stack mostly has its outer calls in common with the last. */
static hl_frame_id walk_callers(struct perf_sites *sites, const struct perf_space *space)
{
    size_t count = sites->callers.count, depth = 0;
    hl_frame_id frame = HL_NONE;
    for (; depth < HL_MIN(count, sites->last_walk.count); depth++) {
        const struct perf_caller *now = &sites->callers.at[count - 1 - depth];
        const struct perf_caller *last = &sites->last_walk.at[depth];
        if (now->address != last->address || now->context != last->context ||
            now->flags != last->flags)
            break;
        frame = last->frame;
    }
    for (sites->last_walk.count = depth; depth < count; depth++) {
        struct perf_caller caller = sites->callers.at[count - 1 - depth];
        caller.frame = frame = frame_of(sites, space, &caller, frame);
        HL_PUSH(&sites->last_walk, caller);
    }
    return frame;
}

/* In four lanes, which the CPU works on side by side. */
static uint64_t hash_chain(uint64_t seed, struct hl_str chain)
{
    uint64_t a = seed, b = 1, c = 2, d = 3;
    for (size_t at = 0; at < chain.length; at += 4 * WORD) {
        a = hl_hash(a, u64_at(chain, at));
        b = hl_hash(b, u64_at(chain, at + WORD));
        c = hl_hash(c, u64_at(chain, at + 2 * WORD));
        d = hl_hash(d, u64_at(chain, at + 3 * WORD));
    }
    return hl_hash(hl_hash(hl_hash(a, b), c), d);
}

struct process_code {
    struct perf_files *files;
    const struct perf_space *space;
};

static struct hl_mapped_code find_code(void *context, uint64_t address)
{
    struct process_code *code = context;
    const struct perf_mapping *mapping = hl_perf_space_find(code->space, address);
    if (!mapping)
        return (struct hl_mapped_code){ 0 };
    return (struct hl_mapped_code){ true, hl_perf_table_of_file(code->files, mapping->file),
                                    address - mapping->bias };
}

static void add_user_caller(struct perf_sites *sites, uint32_t context, uint64_t address,
                            uint8_t flags)
{
    HL_PUSH(&sites->callers, (struct perf_caller){ address, context, MODE_USER, flags, HL_NONE });
}

static struct hl_unwinder *unwinder_of(struct perf_sites *sites)
{
    if (!sites->unwinder)
        sites->unwinder = hl_unwinder_new();
    return sites->unwinder;
}

static bool find_missed_caller(struct perf_sites *sites, const struct perf_space *space,
                               struct hl_str chain, uint64_t link, struct hl_caller *missed)
{
    size_t at = 0;
    while (at < chain.length && u64_at(chain, at) != USER_MARKER)
        at += WORD;
    struct process_code code = { sites->files, space };
    struct hl_code_space code_space = { hl_perf_space_version(space), find_code, &code };
    struct hl_chain_head head = { u64_at(chain, at + WORD), u64_at(chain, at + 2 * WORD), link };
    return head.pc && hl_find_missed_caller(unwinder_of(sites), &code_space, head, missed);
}

/* It goes after the first address in user code, which is listed only for a sample in the kernel. */
static void insert_missed_caller(struct perf_sites *sites, const struct perf_space *space,
                                 unsigned mode, struct hl_caller missed)
{
    add_user_caller(sites, hl_perf_context_of(sites, space, MODE_USER), missed.address,
                    missed.is_inferred ? HL_FRAME_INFERRED : 0);
    struct perf_caller *all = sites->callers.at, caller = HL_LAST(&sites->callers);
    size_t at = 0, last = sites->callers.count - 1;
    while (all[at].mode != MODE_USER)
        at++;
    at += mode != MODE_USER && at < last;
    memmove(all + at + 1, all + at, (last - at) * sizeof *all);
    all[at] = caller;
}

hl_frame_id hl_perf_callers(struct perf_sites *sites, const struct perf_space *space, unsigned mode,
                            struct hl_str chain, uint64_t link)
{
    struct hl_caller missed;
    bool has_missed = find_missed_caller(sites, space, chain, link, &missed);
    chain = without_leaf(chain, mode);
    if (!chain.length && !has_missed)
        return HL_NONE;
    uint64_t contexts = hl_pair(hl_perf_context_of(sites, space, MODE_KERNEL),
                                hl_perf_context_of(sites, space, MODE_USER));
    uint64_t seed = hl_hash(hl_hash(mode, contexts), has_missed ? missed.address + 1 : 0);
    hl_frame_id *callers = hl_map_slot(&sites->chains, hash_chain(seed, chain));
    if (*callers == HL_NONE) {
        list_callers(sites, space, mode, chain);
        if (has_missed)
            insert_missed_caller(sites, space, mode, missed);
        *callers = walk_callers(sites, space);
    }
    return *callers;
}

static bool has_room_for_callers(struct perf_sites *sites, const struct perf_space *space)
{
    struct hl_profile *profile = sites->files->profile;
    hl_frame_id frame = HL_NONE;
    if (profile->frames.count < sites->most_frames || sites->callers.count < 2)
        return true;
    for (size_t i = sites->callers.count; i--;) {
        const struct perf_caller *caller = &sites->callers.at[i];
        frame = caller->flags & HL_FRAME_CUT
                    ? hl_find_cut_frame(profile)
                    : hl_known_frame(profile,
                                     (struct hl_frame){
                                         hl_perf_site(sites, space, caller->mode, caller->address),
                                         frame, caller->flags });
        if (frame == HL_NONE)
            return false;
    }
    return true;
}

hl_frame_id hl_perf_unwound_callers(struct perf_sites *sites, const struct perf_space *space,
                                    unsigned mode, struct hl_str chain,
                                    const struct hl_thread_state *state)
{
    /* During an exec, the registers are still those of the program that is gone. */
    uint64_t pc = state->registers[hl_pc_of(state->architecture)];
    if (mode != MODE_USER && !hl_perf_space_find(space, pc))
        return hl_perf_callers(sites, space, mode, chain, 0);
    struct process_code code = { sites->files, space };
    struct hl_code_space code_space = { hl_perf_space_version(space), find_code, &code };
    struct hl_unwound unwound = hl_unwind(unwinder_of(sites), &code_space, state);

    uint32_t context = hl_perf_context_of(sites, space, MODE_USER);
    list_callers(sites, space, mode, without_leaf(chain, mode));
    if (mode != MODE_USER)
        add_user_caller(sites, context, pc, 0);
    for (size_t i = 0; i < unwound.count; i++)
        add_user_caller(sites, context, unwound.callers[i].address,
                        unwound.callers[i].is_inferred ? HL_FRAME_INFERRED : 0);
    if (unwound.end != HL_END_AT_ROOT)
        add_user_caller(sites, context, 0, HL_FRAME_CUT);
    if (!has_room_for_callers(sites, space)) {
        sites->callers.count = 1;
        add_user_caller(sites, context, 0, HL_FRAME_CUT);
        unwound.end = HL_END_NO_ROOM;
    }
    /* During an exit there is no stack to copy, which nothing can remedy. */
    sites->ends[unwound.end] += mode == MODE_USER || state->dump.length;
    return walk_callers(sites, space);
}
