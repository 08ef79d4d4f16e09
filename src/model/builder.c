#include "hotloop/model/builder.h"

#include "hotloop/model/category.h"

struct hl_profile *hl_builder_begin(struct hl_builder *builder, struct hl_str label)
{
    struct hl_profile *profile = HL_NEW(struct hl_profile, 1);
    profile->names = builder->names;
    profile->label = hl_intern(builder->names, label);
    profile->repeats = 1;
    profile->rank = HL_NONE;
    profile->clock_start = HL_UNKNOWN;
    profile->wall_time = profile->idle_time = profile->slice_time = HL_UNKNOWN;
    HL_PUSH(&builder->profiles, profile);
    return profile;
}

void hl_builder_free(struct hl_builder *builder)
{
    for (size_t i = 0; i < builder->profiles.count; i++)
        hl_profile_free(builder->profiles.at[i]);
    HL_VEC_FREE(&builder->profiles);
}

hl_module_id hl_find_module(struct hl_profile *profile, struct hl_str path)
{
    if (!path.length)
        return HL_NONE;
    if (hl_str_starts(path, "[kernel.kallsyms]"))
        path = HL_STR("[kernel]");
    hl_name key = hl_intern(profile->names, path);
    hl_module_id *id = hl_map_slot(&profile->module_index, key);
    if (*id == HL_NONE) {
        struct hl_str name = hl_str_base_name(path);
        if (!name.length || path.at[0] == '[')
            name = path;
        *id = (hl_module_id)profile->modules.count;
        HL_PUSH(&profile->modules, (struct hl_module){ .name = hl_intern(profile->names, name),
                                                       .path = name.length < path.length ? key : 0,
                                                       .unnamed = HL_NONE,
                                                       .is_program = hl_looks_like_program(name) });
    }
    return *id;
}

struct hl_node hl_function_node(hl_module_id module, hl_name name)
{
    return (struct hl_node){ .kind = HL_FUNCTION,
                             .name = name,
                             .module = module,
                             .parent = HL_NONE,
                             .number = HL_NONE,
                             .place = HL_NONE };
}

struct hl_node hl_loop_node(const struct hl_profile *profile, hl_node_id parent)
{
    return (struct hl_node){ .kind = HL_LOOP,
                             .module = profile->nodes.at[parent].module,
                             .parent = parent,
                             .number = HL_NONE,
                             .place = HL_NONE };
}

hl_node_id hl_add_node(struct hl_profile *profile, struct hl_node node)
{
    HL_PUSH(&profile->nodes, node);
    profile->roles |= node.role ? 1U << node.role : 0;
    return (hl_node_id)profile->nodes.count - 1;
}

hl_node_id hl_find_function(struct hl_profile *profile, struct hl_node function)
{
    uint64_t hash = hl_neighbourly_hash(hl_pair(function.file, function.number), function.module,
                                        function.name);
    struct hl_probe probe = hl_index_probe(&profile->function_index, hash);
    hl_node_id id;
    while (hl_index_next(&profile->function_index, &probe, &id)) {
        const struct hl_node *known = &profile->nodes.at[id];
        if (known->name == function.name && known->module == function.module &&
            known->file == function.file && known->number == function.number)
            return id;
    }
    id = hl_add_node(profile, function);
    hl_index_add(&profile->function_index, probe, id);
    return id;
}

hl_node_id hl_find_unnamed(struct hl_profile *profile, hl_module_id module)
{
    if (module != HL_NONE && profile->modules.at[module].unnamed != HL_NONE)
        return profile->modules.at[module].unnamed;
    struct hl_node function = hl_function_node(module, 0);
    function.flags = HL_UNNAMED;
    hl_node_id id = hl_find_function(profile, function);
    if (module != HL_NONE)
        profile->modules.at[module].unnamed = id;
    return id;
}

void hl_add_category(struct hl_profile *profile, hl_node_id function, struct hl_str category,
                     double fraction)
{
    struct hl_node *node = &profile->nodes.at[function];
    hl_name key = hl_intern(profile->names, category);
    if (!(fraction > 0))
        return;
    if (fraction >= 1 && !node->category) {
        node->category = key;
        return;
    }
    /* `category` is the largest part. */
    bool largest = true;
    size_t at = profile->splits.count;
    HL_PUSH(&profile->splits, (struct hl_share){ 0 });
    for (; at && profile->splits.at[at - 1].function > function; at--)
        profile->splits.at[at] = profile->splits.at[at - 1];
    profile->splits.at[at] = (struct hl_share){ function, key, fraction };
    for (; at && profile->splits.at[at - 1].function == function; at--)
        largest &= fraction > profile->splits.at[at - 1].fraction;
    if (largest)
        node->category = key;
    node->flags |= HL_SPLIT;
}

hl_event_id hl_find_event(struct hl_profile *profile, struct hl_str name)
{
    hl_name key = hl_intern(profile->names, name);
    hl_event_id id = hl_profile_find_event(profile, key);
    if (id != HL_NONE)
        return id;
    HL_PUSH(&profile->events, (struct hl_event){ .name = key,
                                                 .total = { HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN },
                                                 .unlisted = HL_UNKNOWN,
                                                 .seconds_per_count = HL_UNKNOWN });
    return (hl_event_id)profile->events.count - 1;
}

void hl_state(struct hl_profile *profile, hl_event_id event, hl_node_id node, hl_measure measure,
              double value)
{
    hl_columns_set(&profile->events.at[event].stated, node, measure, value);
}

/* Among `count` items of `size` bytes, finds the one that starts with the `key_size` bytes of
 * `key`, which must hold no padding. If there is none it returns `count`, and the caller appends.
 */
static inline uint32_t find_bytes(struct hl_index *index, const void *items, size_t count,
                                  size_t size, const void *key, size_t key_size)
{
    struct hl_probe probe = hl_index_probe(index, hl_hash_bytes(key, key_size));
    uint32_t id;
    while (hl_index_next(index, &probe, &id)) {
        if (memcmp((const char *)items + (size_t)id * size, key, key_size) == 0)
            return id;
    }
    hl_index_add(index, probe, (uint32_t)count);
    return (uint32_t)count;
}

#define FIND(index, vec, key, key_size) \
    find_bytes((index), (vec)->at, (vec)->count, sizeof *(vec)->at, (key), (key_size))

hl_place_id hl_find_place(struct hl_profile *profile, struct hl_place place)
{
    uint64_t hash = hl_hash(hl_hash(0, hl_pair(place.inlined, place.caller)),
                            hl_pair(place.inlined_file, place.inlined_line));
    struct hl_probe probe =
        hl_index_probe(&profile->place_index, hl_neighbourly_hash(hash, place.file, place.line));
    hl_place_id id;
    while (hl_index_next(&profile->place_index, &probe, &id)) {
        if (memcmp(&profile->places.at[id], &place, sizeof place) == 0)
            return id;
    }
    id = (hl_place_id)profile->places.count;
    hl_index_add(&profile->place_index, probe, id);
    HL_PUSH(&profile->places, place);
    return id;
}

void hl_add_remark(struct hl_profile *profile, struct hl_remark remark)
{
    if (FIND(&profile->remark_index, &profile->remarks, &remark, sizeof remark) ==
        profile->remarks.count)
        HL_PUSH(&profile->remarks, remark);
}

void hl_remark_on(struct hl_profile *profile, hl_node_id node, hl_name text)
{
    hl_add_remark(profile, (struct hl_remark){ .node = node, .place = HL_NONE, .text = text });
}

/* Most text formats have only such sites, and an array finds them faster than a hash. */
static hl_site_id find_whole_site(struct hl_profile *profile, hl_module_id module, hl_node_id node)
{
    while (profile->whole_sites.count <= node)
        HL_PUSH(&profile->whole_sites, HL_NONE);
    hl_site_id *id = &profile->whole_sites.at[node];
    if (*id == HL_NONE) {
        *id = (hl_site_id)profile->sites.count;
        HL_PUSH(&profile->sites,
                (struct hl_site){ .module = module, .node = node, .place = HL_NONE });
    }
    return *id;
}

static uint64_t site_hash(const struct hl_site *site)
{
    return site->offset ? hl_hash(site->module, site->offset)
                        : hl_neighbourly_hash(0, site->node, site->place);
}

hl_site_id hl_find_site(struct hl_profile *profile, struct hl_site site)
{
    if (!site.offset && site.place == HL_NONE)
        return find_whole_site(profile, site.module, site.node);
    struct hl_probe probe = hl_index_probe(&profile->site_index, site_hash(&site));
    hl_site_id id;
    while (hl_index_next(&profile->site_index, &probe, &id)) {
        const struct hl_site *known = &profile->sites.at[id];
        if (known->offset == site.offset && known->module == site.module &&
            (site.offset || (known->node == site.node && known->place == site.place)))
            return id;
    }
    id = (hl_site_id)profile->sites.count;
    hl_index_add(&profile->site_index, probe, id);
    HL_PUSH(&profile->sites, site);
    return id;
}

void hl_prefetch_sites(const struct hl_profile *profile, const struct hl_site *sites, size_t count)
{
    const struct hl_index *index = &profile->site_index;
    for (size_t i = 0; index->slots && i < count; i++)
        __builtin_prefetch(&index->slots[hl_index_probe(index, site_hash(&sites[i])).slot]);
    for (size_t i = 0; index->slots && i < count; i++) {
        uint32_t id = index->slots[hl_index_probe(index, site_hash(&sites[i])).slot].id_plus_one;
        __builtin_prefetch(&profile->sites.at[id - (id > 0)].module);
    }
}

hl_site_id hl_find_site_in(struct hl_profile *profile, hl_node_id node, hl_place_id place)
{
    hl_module_id module = profile->nodes.at[node].module;
    if (place == HL_NONE)
        return find_whole_site(profile, module, node);
    return hl_find_site(profile,
                        (struct hl_site){ .module = module, .node = node, .place = place });
}

static bool is_frame(const struct hl_profile *profile, hl_frame_id id, struct hl_frame frame)
{
    const struct hl_frame *known = &profile->frames.at[id];
    return known->site == frame.site && known->caller == frame.caller &&
           known->flags == frame.flags;
}

/* Most frames come right after their callers. Those are found there, and are not in the index. If
 * there is none, `probe` is where the index would have it. */
static inline hl_frame_id seek_frame(const struct hl_profile *profile, struct hl_frame frame,
                                     struct hl_probe *probe)
{
    hl_frame_id id = frame.caller + 1;
    if (id >= profile->frames.count)
        return HL_NONE;
    if (is_frame(profile, id, frame))
        return id;
    *probe = hl_index_probe(&profile->frame_index,
                            hl_hash(frame.flags, hl_pair(frame.site, frame.caller)));
    while (hl_index_next(&profile->frame_index, probe, &id)) {
        if (is_frame(profile, id, frame))
            return id;
    }
    return HL_NONE;
}

hl_frame_id hl_known_frame(const struct hl_profile *profile, struct hl_frame frame)
{
    struct hl_probe probe;
    return seek_frame(profile, frame, &probe);
}

hl_frame_id hl_find_marked_frame(struct hl_profile *profile, struct hl_frame frame)
{
    struct hl_probe probe = { 0 };
    hl_frame_id id = seek_frame(profile, frame, &probe), count = (hl_frame_id)profile->frames.count;
    if (id != HL_NONE)
        return id;
    if (frame.caller + 1 < count)
        hl_index_add(&profile->frame_index, probe, count);
    HL_PUSH(&profile->frames, frame);
    return count;
}

/* Flattened, since passing the frame on takes a third as long as finding it. */
__attribute__((flatten)) hl_frame_id hl_find_frame(struct hl_profile *profile, hl_frame_id caller,
                                                   hl_site_id site)
{
    return hl_find_marked_frame(profile, (struct hl_frame){ .site = site, .caller = caller });
}

hl_frame_id hl_find_cut_frame(struct hl_profile *profile)
{
    hl_name name = hl_intern(profile->names, HL_STR("[cut stack]"));
    hl_node_id function = hl_find_function(profile, hl_function_node(HL_NONE, name));
    hl_site_id site = hl_find_site_in(profile, function, HL_NONE);
    return hl_find_marked_frame(profile, (struct hl_frame){ site, HL_NONE, HL_FRAME_CUT });
}

hl_thread_id hl_find_thread(struct hl_profile *profile, struct hl_thread thread)
{
    hl_thread_id id = FIND(&profile->thread_index, &profile->threads, &thread, sizeof thread);
    if (id == profile->threads.count)
        HL_PUSH(&profile->threads, thread);
    return id;
}

void hl_charge(struct hl_profile *profile, hl_event_id event, struct hl_cost cost)
{
    struct hl_event *in = &profile->events.at[event];
    uint64_t hash = hl_neighbourly_hash(hl_pair(cost.thread, cost.slice), cost.callers, cost.site);
    struct hl_probe probe = hl_index_probe(&in->cost_index, hash);
    for (uint32_t id; hl_index_next(&in->cost_index, &probe, &id);) {
        struct hl_cost *known = &in->costs.at[id];
        if (known->site == cost.site && known->callers == cost.callers &&
            known->thread == cost.thread && known->slice == cost.slice) {
            hl_weight_add(&known->weight, cost.weight);
            return;
        }
    }
    hl_index_add(&in->cost_index, probe, (uint32_t)in->costs.count);
    HL_PUSH(&in->costs, cost);
}

void hl_set_fact(struct hl_profile *profile, const char *key, struct hl_str value)
{
    struct hl_fact fact = { hl_intern(profile->names, hl_str_of(key)),
                            hl_intern(profile->names, hl_str_trim(value)) };
    if (!fact.value)
        return;
    HL_EACH (struct hl_fact, known, &profile->facts) {
        if (known->key == fact.key) {
            *known = fact;
            return;
        }
    }
    HL_PUSH(&profile->facts, fact);
}

void hl_set_factf(struct hl_profile *profile, const char *key, const char *format, ...)
{
    struct hl_buf value = { 0 };
    HL_BUF_ADD_FORMATTED(&value, format);
    hl_set_fact(profile, key, hl_buf_str(&value));
    hl_buf_free(&value);
}

static void set_count(struct hl_profile *profile, uint32_t *field, const char *key, uint64_t count)
{
    if (!count)
        return;
    *field = (uint32_t)HL_MIN(count, UINT32_MAX);
    hl_set_factf(profile, key, "%u", *field);
}

void hl_set_thread_count(struct hl_profile *profile, uint64_t count)
{
    set_count(profile, &profile->thread_count, "threads", count);
}

void hl_set_rank_count(struct hl_profile *profile, uint64_t count)
{
    set_count(profile, &profile->rank_count, "ranks", count);
}

void hl_mark_partial(struct hl_profile *profile, const char *why)
{
    profile->is_partial = true;
    hl_set_fact(profile, "only a part", hl_str_of(why));
}

void hl_mark_lacking_costs(struct hl_profile *profile, const char *why)
{
    profile->lacks_costs = true;
    hl_set_fact(profile, "costs missing", hl_str_of(why));
}

/* The kernel's idle tasks, whose id is 0, are no threads of the run. */
void hl_count_threads(struct hl_profile *profile)
{
    struct hl_map threads = { 0 }, processes = { 0 };
    HL_EACH (const struct hl_thread, thread, &profile->threads) {
        if (thread->tid && thread->tid != HL_NONE) {
            hl_map_slot(&threads, hl_thread_identity(thread));
            hl_map_slot(&processes, thread->pid);
        }
    }
    hl_set_thread_count(profile, threads.entries.count);
    if (processes.entries.count > 1)
        hl_set_factf(profile, "processes", "%zu", processes.entries.count);
    hl_map_free(&threads);
    hl_map_free(&processes);
}

void hl_add_note(struct hl_profile *profile, const char *format, ...)
{
    enum { MOST_NOTES = 50 };
    if (profile->notes.count > MOST_NOTES)
        return;
    struct hl_buf text = { 0 };
    HL_BUF_ADD_FORMATTED(&text, format);
    hl_name note = hl_intern(profile->names, hl_buf_str(&text));
    hl_buf_free(&text);
    HL_EACH (const hl_name, known, &profile->notes) {
        if (*known == note)
            return;
    }
    if (profile->notes.count == MOST_NOTES)
        note = hl_intern(profile->names, HL_STR("Further notes are left out."));
    HL_PUSH(&profile->notes, note);
}
