#include "binary/module.h"

#include "binary/iteration/callees.h"
#include "binary/iteration/traits.h"
#include "binary/source_map.h"
#include "hotloop/base/pool.h"
#include "hotloop/base/sort.h"
#include "hotloop/model/builder.h"
#include "hotloop/model/fortran_names.h"
#include "hotloop/model/symbol.h"

#include <stdatomic.h>

static const struct hl_module *module_of(const struct hl_module_work *module,
                                         const struct hl_naming *naming)
{
    return &naming->profile->modules.at[module->id];
}

static struct hl_str path_of(const struct hl_module_work *module, const struct hl_naming *naming)
{
    const struct hl_module *recorded = module_of(module, naming);
    return hl_name_str(naming->profile->names, recorded->path ? recorded->path : recorded->name);
}

static void fall_short(const struct hl_module_work *module, struct hl_naming *naming,
                       enum hl_shortfall cause, double share)
{
    hl_add_shortfall(&naming->shortfalls, cause, module->id, share);
}

static void open_binary(struct hl_module_work *module, const struct hl_naming *naming)
{
    const struct hl_module *recorded = module_of(module, naming);
    hl_name build_id = module->has_foreign_id ? 0 : recorded->build_id;
    module->located =
        hl_binary_locate(&module->binary, &naming->search, path_of(module, naming),
                         hl_name_str(naming->profile->names, build_id), &recorded->file);
    if (module->binary.elf.handle)
        hl_binary_read_symbols(&module->binary);
}

void hl_module_open(struct hl_module_work *module, const struct hl_naming *naming)
{
    const struct hl_module *recorded = module_of(module, naming);
    if (module->kind != HL_IN_FILE || module->was_sought)
        return;
    module->was_sought = true;
    module->has_foreign_id =
        !naming->is_late &&
        hl_is_foreign_build_id(&naming->search, path_of(module, naming),
                               hl_name_str(naming->profile->names, recorded->build_id),
                               &recorded->file);
    open_binary(module, naming);
}

static void drop_loops_ahead(struct hl_module_work *module)
{
    HL_EACH (struct hl_function_loops, found, &module->ahead)
        hl_function_loops_free(found);
    HL_VEC_FREE(&module->ahead);
}

static void close_binary(struct hl_module_work *module)
{
    drop_loops_ahead(module);
    hl_binary_close(&module->binary);
}

/* Two functions can have one name, so each symbol gets a node of its own. */
static hl_node_id add_function(struct hl_naming *naming, hl_module_id module,
                               const struct hl_symbol *symbol)
{
    struct hl_profile *profile = naming->profile;
    if (!symbol->name)
        return hl_find_unnamed(profile, module);
    struct hl_str text = hl_str_of(symbol->name);
    struct hl_node node = hl_function_node(module, hl_intern(profile->names, text));
    node.flags = hl_is_parallel_body(text) ? HL_PARALLEL : 0;
    return hl_add_node(profile, node);
}

/* A JIT compiler makes many versions of one function, so there a name is one node. */
static hl_node_id listed_function(const struct hl_module_work *module, struct hl_naming *naming,
                                  const struct hl_symbol *symbol)
{
    struct hl_profile *profile = naming->profile;
    if (module->kind == HL_IN_KERNEL)
        return add_function(naming, module->id, symbol);
    hl_name interned = hl_intern(profile->names, hl_str_of(symbol->name));
    return hl_find_function(profile, hl_function_node(module->id, interned));
}

static void name_from_list(struct hl_module_work *module, struct hl_naming *naming,
                           const struct hl_symbols *symbols, uint64_t moved_by)
{
    const struct hl_symbol *last = NULL;
    hl_node_id node = HL_NONE;
    for (size_t i = 0; i < module->hit_count; i++) {
        struct hl_site *site = &naming->profile->sites.at[module->hits[i].site];
        const struct hl_symbol *symbol = hl_symbols_find(symbols, site->offset + moved_by);
        if (!symbol || !symbol->name)
            continue;
        if (symbol != last)
            node = listed_function(module, naming, symbol);
        last = symbol;
        site->node = node;
    }
}

static void name_kernel_code(struct hl_module_work *module, struct hl_naming *naming)
{
    struct hl_kernel *kernel = &naming->kernel;
    if (hl_kernel_is_known(kernel, !hl_str_is(path_of(module, naming), "[kernel]")))
        name_from_list(module, naming, &kernel->list->symbols,
                       kernel->list->anchor_is - kernel->anchor_was);
    else
        fall_short(module, naming, HL_KERNEL_UNKNOWN, module->share);
}

static void name_jit_code(struct hl_module_work *module, struct hl_naming *naming)
{
    struct hl_symbols symbols = { 0 };
    enum hl_shortfall cause;
    if (hl_read_jit_map(&symbols, &naming->search, path_of(module, naming), &cause))
        name_from_list(module, naming, &symbols, 0);
    else
        fall_short(module, naming, cause, module->share);
    hl_symbols_free(&symbols);
}

/* The function that holds a hit, which is added unless it is `last`; or NULL. */
static struct hl_hit_function *function_for(struct hl_module_work *module, uint32_t index,
                                            struct hl_hit_function *last)
{
    struct hl_hit *hit = &module->hits[index];
    if (!hl_elf_address_of(&module->binary.elf, hit->address, &hit->address)) {
        hit->address = 0;
        return NULL;
    }
    if (last && hit->address >= last->extent.start && hit->address < last->extent.end &&
        last->is_whole)
        return last;
    struct hl_hit_function next = { .first_hit = index };
    if (!hl_binary_function_at(&module->binary, hit->address, &next.extent))
        return NULL;
    next.is_whole = next.extent.name || !hl_binary_has_names_in(&module->binary, &next.extent);
    if (last && last->extent.start == next.extent.start && last->extent.end == next.extent.end)
        return last;
    HL_PUSH(&module->functions, next);
    return &HL_LAST(&module->functions);
}

static void give_node(struct hl_module_work *module, struct hl_naming *naming,
                      struct hl_hit_function *function)
{
    struct hl_profile *profile = naming->profile;
    function->node = add_function(naming, module->id, &function->extent);
    struct hl_node *node = &profile->nodes.at[function->node];
    if (!node->symbol && hl_may_be_intel_module_procedure(hl_str_of(function->extent.name)) &&
        !hl_binary_has_intel_fortran(&module->binary))
        hl_name_as_external(profile->names, node);
    function->extent.name = NULL;
    for (uint32_t i = 0; i < function->hit_count; i++) {
        const struct hl_hit *hit = &module->hits[function->first_hit + i];
        function->share += hit->costs[profile->default_event] / naming->total;
        profile->sites.at[hit->site].node = function->node;
    }
}

static void find_functions(struct hl_module_work *module, struct hl_naming *naming)
{
    struct hl_hit_function *last = NULL;
    for (uint32_t i = 0; i < module->hit_count; i++) {
        last = function_for(module, i, last);
        if (last)
            last->hit_count++;
    }
    size_t count = module->functions.capacity = module->functions.count;
    struct hl_keyed *order = HL_NEW(struct hl_keyed, count);
    for (uint32_t i = 0; i < count; i++) {
        give_node(module, naming, &module->functions.at[i]);
        order[i] = (struct hl_keyed){ hl_sort_key(module->functions.at[i].share, true), i };
    }
    module->functions.at = hl_sorted_by(module->functions.at, order, count, sizeof *last);
    hl_name_call_targets(module, naming->profile);
    module->starts = HL_NEW(uint64_t, module->functions.count);
    for (size_t i = 0; i < module->functions.count; i++)
        module->starts[i] = module->functions.at[i].extent.start;
}

/* A build id was checked by the search. Without one, the date must be the same. */
static void name_file_code_again(struct hl_module_work *module, struct hl_naming *naming)
{
    struct hl_module *recorded = &naming->profile->modules.at[module->id];
    if (module->binary.elf.handle &&
        (recorded->build_id || module->binary.elf.modified_at == recorded->built_at))
        find_functions(module, naming);
    else
        fall_short(module, naming, HL_LINES_NOT_SAVED, module->share);
    if (!module->functions.count)
        close_binary(module);
}

static void name_file_code(struct hl_module_work *module, struct hl_naming *naming)
{
    struct hl_module *recorded = &naming->profile->modules.at[module->id];
    enum hl_located located = module->located;
    if (module->has_foreign_id)
        recorded->build_id = 0;
    if (located == HL_MISSING || located == HL_NOT_THE_SAME) {
        enum hl_shortfall cause = located == HL_MISSING ? HL_BINARY_MISSING : HL_BINARY_CHANGED;
        fall_short(module, naming, module->has_foreign_id ? HL_BINARY_FOREIGN : cause,
                   module->share);
        return;
    }
    if (located == HL_FOUND_BY_DATE)
        fall_short(module, naming, HL_BINARY_UNCHECKED, module->share);
    find_functions(module, naming);
    if (hl_str_starts(path_of(module, naming), "/") &&
        hl_debug_info_opening_effort(&module->binary) >= naming->debug_limit) {
        recorded->lacks_lines = true;
        recorded->built_at = module->binary.elf.modified_at;
        module->functions.count = 0;
    }
    if (!module->functions.count)
        close_binary(module);
}

void hl_module_name_functions(struct hl_module_work *module, struct hl_naming *naming)
{
    if (module->kind == HL_IN_KERNEL &&
        hl_read_kernel(naming->spares, &naming->kernel, &naming->search))
        return;
    hl_module_open(module, naming);
    if (module->kind == HL_IN_KERNEL)
        name_kernel_code(module, naming);
    else if (module->kind == HL_IN_JIT_CODE)
        name_jit_code(module, naming);
    else if (module->kind == HL_IN_FILE && naming->is_late)
        name_file_code_again(module, naming);
    else if (module->kind == HL_IN_FILE)
        name_file_code(module, naming);
    module->has_functions = true;
}

/* NULL if it is not yet open after `patience` seconds. */
static struct hl_debug_info *borrow_info(const struct hl_module_work *module,
                                         const struct hl_naming *naming, double patience)
{
    struct hl_debug_request request = { &module->binary, &naming->search, path_of(module, naming),
                                        module->starts, module->functions.count };
    struct hl_debug_info *info = hl_borrow_debug_info(naming->spares, &request, patience);
    if (info) {
        info->reader = module;
        info->effort = 0;
    }
    return info;
}

static bool has_cost(const struct hl_hit *hits, size_t count, size_t event_count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t event = 0; event < event_count; event++) {
            if (hits[i].costs[event] != 0)
                return true;
        }
    }
    return false;
}

struct search_ahead {
    struct hl_module_work *module;
    size_t event_count;
    atomic_size_t next;
};

static void search_some(void *context, size_t index, void *result)
{
    struct search_ahead *search = context;
    struct hl_module_work *module = search->module;
    (void)index, (void)result;
    for (size_t i; (i = search->next++) < module->ahead.count;) {
        const struct hl_hit_function *function = &module->functions.at[module->first_ahead + i];
        if (!function->has_details &&
            has_cost(&module->hits[function->first_hit], function->hit_count, search->event_count))
            hl_find_machine_loops(&module->ahead.at[i], &module->binary, &function->extent);
    }
}

/* Decoding is most of the work on a large program, and the only part that threads can share. */
static void find_loops_ahead(struct hl_module_work *module, size_t event_count, double least_share,
                             size_t effort)
{
    enum { WORTH_A_THREAD = 32 << 10 }; /* bytes of code */
    size_t size = 0;
    drop_loops_ahead(module);
    module->first_ahead = module->next_function;
    for (size_t i = module->first_ahead; i < module->functions.count && size <= effort &&
                                         module->functions.at[i].share >= least_share;
         i++) {
        size += module->functions.at[i].extent.end - module->functions.at[i].extent.start;
        HL_PUSH(&module->ahead, (struct hl_function_loops){ 0 });
    }
    hl_binary_read_stubs(&module->binary);
    struct search_ahead search = { module, event_count, 0 };
    hl_run_batch(&(struct hl_batch){ HL_MIN(1 + size / WORTH_A_THREAD, HL_MOST_THREADS),
                                     .make = search_some, .context = &search });
}

static void add_loops(struct hl_module_work *module, struct hl_naming *naming,
                      struct hl_hit_function *function, struct hl_source_map *map)
{
    const struct hl_node *node = &map->profile->nodes.at[function->node];
    size_t place = (size_t)(function - module->functions.at) - module->first_ahead;
    struct hl_function_loops found = { 0 };
    if (place < module->ahead.count) {
        found = module->ahead.at[place];
        module->ahead.at[place] = (struct hl_function_loops){ 0 };
    }
    if (!found.binary)
        hl_find_machine_loops(&found, &module->binary, &function->extent);
    found.map = map;
    found.directive.caller = HL_NONE;
    if (node->flags & HL_PARALLEL) {
        found.directive.file = node->file;
        found.directive.line = node->line;
        found.hides_shared_loops =
            hl_str_has(hl_name_str(map->profile->names, node->name), "._omp_fn.");
    }
    function->first_stretch = (uint32_t)module->stretches.count;
    if (found.nest.loops.count) {
        hl_find_source_loops(&found);
        hl_add_loop_nodes(&found, function->node, &module->hits[function->first_hit],
                          function->hit_count, &module->stretches);
        hl_state_iterations(&found, module, function, naming->total);
    }
    function->stretch_count = (uint32_t)module->stretches.count - function->first_stretch;
    hl_function_loops_free(&found);
}

static void add_details(struct hl_module_work *module, struct hl_naming *naming,
                        struct hl_debug_info *info, struct hl_hit_function *function)
{
    struct hl_profile *profile = naming->profile;
    const struct hl_hit *hits = &module->hits[function->first_hit];
    struct hl_node *node = &profile->nodes.at[function->node];
    struct hl_source_map map;
    function->has_details = true;
    hl_source_map_open(&map, profile, info, &function->extent);
    if (map.unit && !(node->flags & HL_UNNAMED) && !node->file)
        hl_describe_function(&map, node);
    /* The linker's stubs and the kernel's vdso have no source that a user could supply. */
    enum hl_shortfall cause;
    if (hl_debug_info_lacks(info, map.unit, &cause) && function->share > 0 &&
        module_of(module, naming)->path &&
        !hl_str_ends(hl_name_str(profile->names, node->name), "@plt"))
        fall_short(module, naming, cause, function->share);
    for (size_t i = 0; map.unit && i < function->hit_count; i++)
        profile->sites.at[hits[i].site].place = hl_place_at(&map, hits[i].address);
    if (has_cost(hits, function->hit_count, profile->events.count) ||
        hl_is_seen_at_costly_call(module, function))
        add_loops(module, naming, function, &map);
    if (function->stretch_count)
        hl_expect_remarks(&naming->remarking, &map, &module->binary, function->node);
    hl_source_map_close(&map);
}

static bool has_more_to_detail(const struct hl_module_work *module, double least_share)
{
    return module->next_function < module->functions.count &&
           module->functions.at[module->next_function].share >= least_share;
}

void hl_module_add_details(struct hl_module_work *module, struct hl_naming *naming,
                           double least_share, size_t effort)
{
    const double moment = 0.005; /* seconds */
    struct hl_debug_info *info =
        has_more_to_detail(module, least_share) ? borrow_info(module, naming, moment) : NULL;
    if (!info)
        return;
    while (has_more_to_detail(module, least_share) && info->effort <= effort) {
        if (module->next_function >= module->first_ahead + module->ahead.count &&
            module->binary.elf.handle)
            find_loops_ahead(module, naming->profile->events.count, least_share, effort);
        struct hl_hit_function *function = &module->functions.at[module->next_function++];
        if (!function->has_details && module->binary.elf.handle)
            add_details(module, naming, info, function);
        info->effort += function->extent.end - function->extent.start;
    }
    hl_give_back(naming->spares, info);
    if (module->next_function == module->functions.count)
        close_binary(module);
}

static struct hl_hit_function *function_with(const struct hl_module_work *module,
                                             const struct hl_profile *profile, hl_site_id site)
{
    uint64_t offset = profile->sites.at[site].offset;
    HL_EACH (struct hl_hit_function, function, &module->functions) {
        const struct hl_hit *hits = &module->hits[function->first_hit];
        if (offset >= profile->sites.at[hits[0].site].offset &&
            offset <= profile->sites.at[hits[function->hit_count - 1].site].offset)
            return function;
    }
    return NULL;
}

void hl_module_fetch_code(struct hl_module_work *module, struct hl_naming *naming, hl_site_id site)
{
    struct hl_hit_function *function = function_with(module, naming->profile, site);
    if (!function)
        return;
    if (hl_binary_was_overwritten(&module->binary))
        close_binary(module);
    if (!module->binary.elf.handle)
        open_binary(module, naming);
    if (!module->binary.elf.handle)
        return;
    struct hl_debug_info *info = borrow_info(module, naming, INFINITY);
    if (!function->has_details)
        add_details(module, naming, info, function);
    hl_fetch_code(naming->profile, module, info, function);
    hl_give_back(naming->spares, info);
}

void hl_module_work_free(struct hl_module_work *module)
{
    close_binary(module);
    HL_VEC_FREE(&module->functions);
    free(module->starts);
    HL_VEC_FREE(&module->stretches);
}
