/* Decides what is named at once and what later. */
#include "hotloop/binary/namer.h"

#include "binary/module.h"
#include "hotloop/base/pool.h"
#include "hotloop/base/sort.h"
#include "hotloop/model/category.h"

#include <sys/utsname.h>

/* Shares of the cost from which a module has names on the first screen, and a function its lines
 * and loops. Reading the kernel's symbols can take 50 ms. DWARF that must be inflated comes later.
 */
#define MODULE_MATTERS 0.01
#define FUNCTION_MATTERS 0.005
#define WORTH_A_WAIT 0.5

/* Bytes of DWARF and code that take a few milliseconds to read. */
enum { SHORT_EFFORT = 256 << 10 };

struct namer {
    struct hl_naming naming;
    double *costs; /* of each site in each event */
    struct hl_hit *hits;
    HL_VEC(struct hl_module_work) modules; /* the costliest first */
    size_t next_to_name, next_to_detail;
    struct hl_module_work *held_back; /* gets its details after the others, or is NULL */
    bool owns_spares;
};

struct hl_search hl_search_for(const struct hl_profile *profile, const struct hl_origin *origin)
{
    struct hl_names *names = profile->names;
    hl_name host = hl_profile_fact(profile, HL_FACT_HOST), release = origin->kernel_release;
    struct utsname here = { 0 };
    uname(&here);
    return (struct hl_search){
        .symfs = hl_name_text(names, hl_intern(names, hl_str_of(origin->symfs))),
        .recorded_at = origin->recorded_at,
        .same_host = !host || hl_str_is(hl_name_str(names, host), here.nodename),
        .same_release = !release || hl_str_is(hl_name_str(names, release), here.release),
    };
}

static void sum_costs(struct namer *namer)
{
    const struct hl_profile *profile = namer->naming.profile;
    size_t event_count = profile->events.count;
    namer->costs = HL_NEW(double, (profile->sites.count * event_count));
    for (hl_event_id event = 0; event < event_count; event++) {
        double total = 0;
        HL_EACH (const struct hl_cost, cost, &profile->events.at[event].costs) {
            namer->costs[cost->site * event_count + event] += cost->weight.count;
            total += cost->weight.count;
        }
        if (event == profile->default_event)
            namer->naming.total = total > 0 ? total : 1;
    }
}

static enum hl_module_kind kind_of(const struct hl_profile *profile, hl_module_id id,
                                   bool lies_high)
{
    struct hl_str name = hl_name_str(profile->names, profile->modules.at[id].name);
    if (hl_is_kernel_module(name) || lies_high)
        return HL_IN_KERNEL;
    if (hl_str_starts(name, "perf-") && hl_str_ends(name, ".map"))
        return HL_IN_JIT_CODE;
    return hl_str_starts(name, "[") && !hl_str_is(name, "[vdso]") ? HL_IN_NOTHING : HL_IN_FILE;
}

static int costlier_first(const void *first, const void *second)
{
    const struct hl_module_work *a = first, *b = second;
    return a->share != b->share ? HL_ORDER(b->share, a->share) : HL_ORDER(a->id, b->id);
}

static void list_modules(struct namer *namer)
{
    const struct hl_profile *profile = namer->naming.profile;
    struct tally {
        uint32_t sites, high_sites;
    } *tallies = HL_NEW(struct tally, profile->modules.count);
    HL_EACH (const struct hl_site, site, &profile->sites) {
        if (site->module != HL_NONE) {
            tallies[site->module].sites++;
            tallies[site->module].high_sites += site->offset > INT64_MAX;
        }
    }
    for (hl_module_id id = 0; id < profile->modules.count; id++) {
        struct tally tally = tallies[id];
        if (tally.sites && (!namer->naming.is_late || profile->modules.at[id].lacks_lines))
            HL_PUSH(&namer->modules,
                    (struct hl_module_work){
                        .id = id,
                        .kind = kind_of(profile, id, tally.high_sites == tally.sites),
                        .hit_count = tally.sites });
    }
    free(tallies);
}

static void list_hits(struct namer *namer)
{
    const struct hl_profile *profile = namer->naming.profile;
    uint32_t *next = hl_alloc_indexes(profile->modules.count), count = 0;
    HL_EACH (const struct hl_module_work, module, &namer->modules) {
        next[module->id] = count;
        count += (uint32_t)module->hit_count;
    }
    struct hl_keyed *order = hl_resize(NULL, count, sizeof *order), *own = order;
    for (hl_site_id id = 0; id < profile->sites.count; id++) {
        const struct hl_site *site = &profile->sites.at[id];
        if (site->module != HL_NONE && next[site->module] != HL_NONE)
            order[next[site->module]++] = (struct hl_keyed){ site->offset, id };
    }
    HL_EACH (const struct hl_module_work, module, &namer->modules) {
        hl_sort_keyed(own, module->hit_count);
        own += module->hit_count;
    }
    struct hl_hit *hit = namer->hits = hl_resize(NULL, count, sizeof *hit);
    own = order;
    HL_EACH (struct hl_module_work, module, &namer->modules) {
        double cost = 0;
        for (module->hits = hit; hit < module->hits + module->hit_count; hit++, own++) {
            *hit = (struct hl_hit){ own->key, own->item,
                                    &namer->costs[own->item * profile->events.count] };
            cost += hit->costs[profile->default_event];
        }
        module->share = cost / namer->naming.total;
    }
    free(order);
    free(next);
}

/* The module that has most of a great many sites, or NULL. */
static struct hl_module_work *large_program(const struct namer *namer)
{
    enum { WORTH_A_THREAD = 10000 }; /* sites */
    HL_EACH (struct hl_module_work, module, &namer->modules) {
        if (module->hit_count > HL_MAX(namer->naming.profile->sites.count / 2, WORTH_A_THREAD))
            return module;
    }
    return NULL;
}

/* While the sites are put in order, another thread can read the symbols of a large program. */
static void prepare_piece(void *context, size_t index, void *result)
{
    struct namer *namer = context;
    (void)result;
    if (index == 0) {
        sum_costs(namer);
        list_hits(namer);
    } else {
        hl_module_open(large_program(namer), &namer->naming);
    }
}

static void find_kernel_extent(struct namer *namer)
{
    const struct hl_site *sites = namer->naming.profile->sites.at;
    struct hl_kernel *kernel = &namer->naming.kernel;
    HL_EACH (const struct hl_module_work, module, &namer->modules) {
        if (module->kind != HL_IN_KERNEL)
            continue;
        hl_name name = namer->naming.profile->modules.at[module->id].name;
        if (!hl_str_is(hl_name_str(namer->naming.profile->names, name), "[kernel]"))
            kernel->highest = UINT64_MAX; /* a loaded module can lie anywhere */
        uint64_t lowest = sites[module->hits[0].site].offset;
        kernel->lowest = kernel->highest ? HL_MIN(kernel->lowest, lowest) : lowest;
        kernel->highest =
            HL_MAX(kernel->highest, sites[module->hits[module->hit_count - 1].site].offset);
    }
}

static struct hl_str kernel_build_id(const struct hl_profile *profile)
{
    HL_EACH (const struct hl_module, module, &profile->modules) {
        if (hl_str_is(hl_name_str(profile->names, module->name), "[kernel]"))
            return hl_name_str(profile->names, module->build_id);
    }
    return HL_STR("");
}

static void name_what_matters(struct namer *namer)
{
    HL_EACH (struct hl_module_work, module, &namer->modules) {
        /* Late naming replaces functions, so it must be done before they are shown. */
        if (module->share < (module->kind == HL_IN_KERNEL ? WORTH_A_WAIT : MODULE_MATTERS) &&
            !namer->naming.is_late)
            continue;
        while (!module->has_functions)
            hl_module_name_functions(module, &namer->naming);
        if (hl_debug_info_opening_effort(&module->binary) <= SHORT_EFFORT)
            hl_module_add_details(module, &namer->naming, FUNCTION_MATTERS, SHORT_EFFORT);
    }
}

static void empty_spares(struct namer *namer)
{
    hl_spares_empty(namer->naming.spares);
    namer->naming.kernel.list = NULL;
}

static bool add_some_details(struct namer *namer, struct hl_module_work *module)
{
    if (module->next_function >= module->functions.count)
        return false;
    hl_module_add_details(module, &namer->naming, -INFINITY, SHORT_EFFORT);
    return true;
}

/* All names come before further details, and those before the compilers' remarks. */
static bool advance(struct namer *namer)
{
    for (; namer->next_to_name < namer->modules.count; namer->next_to_name++) {
        struct hl_module_work *module = &namer->modules.at[namer->next_to_name];
        if (!module->has_functions) {
            hl_module_name_functions(module, &namer->naming);
            return true;
        }
        if (namer->owns_spares && namer->next_to_name + 1 == namer->modules.count)
            empty_spares(namer);
    }
    for (; namer->next_to_detail < namer->modules.count; namer->next_to_detail++) {
        struct hl_module_work *module = &namer->modules.at[namer->next_to_detail];
        if (module != namer->held_back && add_some_details(namer, module))
            return true;
        bool is_last = namer->next_to_detail + 1 == namer->modules.count;
        if (namer->owns_spares || (namer->held_back && is_last))
            empty_spares(namer);
    }
    if (namer->held_back && add_some_details(namer, namer->held_back))
        return true;
    return hl_remarking_step(&namer->naming.remarking, namer->naming.profile);
}

static bool step(void *context, struct hl_profile *profile, enum hl_need need)
{
    struct namer *namer = context;
    if (need != HL_NEED_NAMES || !advance(namer))
        return false;
    hl_note_shortfalls(&namer->naming.shortfalls, profile);
    return true;
}

static void fetch_code(void *context, struct hl_profile *profile, hl_site_id site)
{
    struct namer *namer = context;
    HL_EACH (struct hl_module_work, module, &namer->modules) {
        if (module->id == profile->sites.at[site].module)
            hl_module_fetch_code(module, &namer->naming, site);
    }
    hl_note_shortfalls(&namer->naming.shortfalls, profile);
}

static void release(void *context)
{
    struct namer *namer = context;
    HL_EACH (struct hl_module_work, module, &namer->modules)
        hl_module_work_free(module);
    HL_VEC_FREE(&namer->modules);
    if (namer->owns_spares)
        hl_spares_free(namer->naming.spares);
    hl_shortfalls_free(&namer->naming.shortfalls);
    hl_remarking_free(&namer->naming.remarking);
    free(namer->hits);
    free(namer->costs);
    free(namer);
}

static void start_naming(struct hl_profile *profile, const struct hl_origin *origin, bool is_late)
{
    struct namer *namer = HL_NEW(struct namer, 1);
    namer->naming = (struct hl_naming){
        .profile = profile,
        .debug_limit = origin->has_debug_limit ? origin->debug_limit : SIZE_MAX,
        .is_late = is_late,
        .search = hl_search_for(profile, origin),
        .spares = origin->spares ? origin->spares : hl_spares_new(),
        .remarking.given = origin->remarks,
        .kernel = { .build_id = kernel_build_id(profile),
                    .anchor = hl_name_str(profile->names, origin->kernel_symbol),
                    .anchor_was = origin->kernel_at },
    };
    namer->owns_spares = !origin->spares;
    list_modules(namer);
    hl_run_batch(&(struct hl_batch){ large_program(namer) ? 2 : 1, .make = prepare_piece,
                                     .context = namer });
    if (namer->modules.count)
        qsort(namer->modules.at, namer->modules.count, sizeof *namer->modules.at, costlier_first);
    /* Decoding a large program fills much memory, so what was read ahead is freed first. */
    struct hl_module_work *large = origin->is_alone ? large_program(namer) : NULL;
    if (large && hl_debug_info_opening_effort(&large->binary) <= HL_SLOW_TO_OPEN)
        namer->held_back = large;
    find_kernel_extent(namer);
    name_what_matters(namer);
    hl_note_shortfalls(&namer->naming.shortfalls, profile);
    profile->put_off = (struct hl_put_off){
        .step = step, .fetch_code = fetch_code, .release = release, .context = namer
    };
}

void hl_add_given_remarks(struct hl_profile *profile, hl_text_list paths)
{
    const struct namer *namer = profile->put_off.step == step ? profile->put_off.context : NULL;
    if (!paths.count || (namer && !namer->naming.is_late))
        return;
    struct hl_remarking remarking = { .given = paths };
    hl_expect_remarks_without_binary(&remarking, profile);
    while (hl_remarking_step(&remarking, profile))
        ;
}

void hl_name_sites(struct hl_profile *profile, const struct hl_origin *origin)
{
    if (profile->events.count)
        start_naming(profile, origin, false);
}

void hl_name_lacking(struct hl_profile *profile, const struct hl_origin *origin)
{
    struct hl_origin at_any_date = *origin;
    at_any_date.recorded_at = INT64_MAX;
    bool any = false;
    HL_EACH (const struct hl_module, module, &profile->modules)
        any |= module->lacks_lines;
    if (any)
        start_naming(profile, &at_any_date, true);
    HL_EACH (struct hl_module, module, &profile->modules)
        module->lacks_lines = false;
}
