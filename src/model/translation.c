/* The maps' keys are 64-bit hashes of all that tells two items apart. */
#include "model/translation.h"

#include "hotloop/model/code.h"
#include "hotloop/model/iteration.h"

struct work {
    struct hl_dictionary *dictionary;
    struct hl_profile *into;
    const struct hl_profile *from;
    struct hl_translation *ids;
};

/* A binary that was copied to each node may have another path on each. */
static void translate_modules(const struct work *work)
{
    for (hl_module_id id = 0; id < work->from->modules.count; id++) {
        struct hl_module module = work->from->modules.at[id];
        uint64_t key = hl_hash(hl_hash(0, hl_pair(module.name, module.build_id)),
                               module.build_id ? 0 : module.path);
        if (module.file.shares_path)
            key = hl_hash(key, hl_pair(module.file.id.inode, module.file.id.generation));
        hl_module_id *known = hl_map_slot(&work->dictionary->modules, key);
        if (*known == HL_NONE) {
            *known = (hl_module_id)work->into->modules.count;
            module.unnamed = HL_NONE;
            HL_PUSH(&work->into->modules, module);
        }
        if (module.lacks_lines) {
            work->into->modules.at[*known].lacks_lines = true;
            work->into->modules.at[*known].built_at = module.built_at;
        }
        work->ids->modules[id] = *known;
    }
}

/* Of a node whose module, parent and place are translated. */
static uint64_t likeness_of(const struct hl_node *node)
{
    uint64_t hash = hl_hash(0, hl_pair(node->module, node->parent));
    hash = hl_hash(hash, hl_pair(node->name, node->symbol));
    hash = hl_hash(hash, hl_pair(node->file, node->place));
    hash = hl_hash(hash, hl_pair(node->line, node->last_line));
    return hl_hash(hash, hl_pair(node->number, node->kind));
}

static uint64_t address_of(const struct work *work, const struct hl_site *site)
{
    return hl_hash(hl_hash(0, hl_translated(work->ids->modules, site->module)), site->offset);
}

/* For each node, the node of `into` that has been seen at one of its addresses, or HL_NONE. */
static hl_node_id *nodes_by_address(const struct work *work)
{
    const struct hl_profile *from = work->from;
    hl_node_id *seen = hl_alloc_indexes(from->nodes.count);
    HL_EACH (const struct hl_site, site, &from->sites) {
        if (!site->offset || seen[site->node] != HL_NONE)
            continue;
        hl_node_id there = hl_map_get(&work->dictionary->addresses, address_of(work, site));
        for (hl_node_id here = site->node; here != HL_NONE && there != HL_NONE;
             here = from->nodes.at[here].parent, there = work->into->nodes.at[there].parent)
            seen[here] = there;
    }
    return seen;
}

/* Takes the first node like this one that the profile at hand has not taken. Two static functions
 * can have one name, and two loops one line. */
static hl_node_id take_node_like(const struct work *work, struct hl_node node, struct hl_map *taken,
                                 struct hl_map *tried)
{
    uint64_t likeness = likeness_of(&node);
    uint32_t *attempt = hl_map_slot(tried, likeness);
    for (;;) {
        hl_node_id *known = hl_map_slot(&work->dictionary->nodes, hl_hash(likeness, ++*attempt));
        if (*known == HL_NONE)
            *known = hl_add_node(work->into, node);
        if (hl_map_get(taken, *known) == HL_NONE)
            return *known;
    }
}

/* Addresses decide between nodes that are alike, but do not make unlike ones the same: the kernel
 * lies elsewhere on each host. */
static void translate_nodes(const struct work *work)
{
    hl_node_id *seen = nodes_by_address(work);
    struct hl_map taken = { 0 }, tried = { 0 };
    for (hl_node_id id = 0; id < work->from->nodes.count; id++) {
        const struct hl_node *node = &work->from->nodes.at[id];
        if (seen[id] != HL_NONE && work->into->nodes.at[seen[id]].name == node->name)
            *hl_map_slot(&taken, seen[id]) = id;
    }
    for (hl_node_id id = 0; id < work->from->nodes.count; id++) {
        struct hl_node node = work->from->nodes.at[id];
        node.module = hl_translated(work->ids->modules, node.module);
        node.parent = hl_translated(work->ids->nodes, node.parent);
        node.place = hl_translated(work->ids->places, node.place);
        if (seen[id] == HL_NONE ||
            likeness_of(&work->into->nodes.at[seen[id]]) != likeness_of(&node))
            seen[id] = take_node_like(work, node, &taken, &tried);
        if (node.flags & HL_UNNAMED && node.parent == HL_NONE && node.module != HL_NONE)
            work->into->modules.at[node.module].unnamed = seen[id];
        work->ids->nodes[id] = seen[id];
    }
    hl_map_free(&taken);
    hl_map_free(&tried);
    free(seen);
}

static void translate_places(const struct work *work)
{
    for (hl_place_id id = 0; id < work->from->places.count; id++) {
        struct hl_place place = work->from->places.at[id];
        place.caller = hl_translated(work->ids->places, place.caller);
        work->ids->places[id] = hl_find_place(work->into, place);
    }
}

void hl_copy_statements(struct hl_profile *into, const struct hl_profile *from,
                        const hl_node_id *nodes, const hl_place_id *places)
{
    HL_EACH (const struct hl_remark, own, &from->remarks) {
        struct hl_remark remark = *own;
        remark.node = nodes[remark.node];
        remark.place = hl_translated(places, remark.place);
        hl_add_remark(into, remark);
    }
    HL_EACH (const struct hl_iteration, own, &from->iterations) {
        struct hl_iteration iteration = *own;
        iteration.node = nodes[iteration.node];
        hl_state_iteration(into, &iteration);
    }
}

static void translate_sites(const struct work *work)
{
    for (hl_site_id id = 0; id < work->from->sites.count; id++) {
        struct hl_site site = work->from->sites.at[id];
        uint64_t address = address_of(work, &site);
        site.module = hl_translated(work->ids->modules, site.module);
        site.node = work->ids->nodes[site.node];
        site.place = hl_translated(work->ids->places, site.place);
        hl_site_id *known =
            hl_map_slot(&work->dictionary->sites, hl_hash(address, hl_pair(site.node, site.place)));
        if (*known == HL_NONE) {
            *known = (hl_site_id)work->into->sites.count;
            HL_PUSH(&work->into->sites, site);
            if (site.offset)
                *hl_map_slot(&work->dictionary->addresses, address) = site.node;
        }
        work->ids->sites[id] = *known;
    }
}

static void translate_frames(const struct work *work)
{
    for (hl_frame_id id = 0; id < work->from->frames.count; id++) {
        struct hl_frame frame = work->from->frames.at[id];
        frame.site = work->ids->sites[frame.site];
        frame.caller = hl_translated(work->ids->frames, frame.caller);
        work->ids->frames[id] = hl_find_marked_frame(work->into, frame);
    }
}

static void copy_code(const struct work *work, const struct hl_code *code)
{
    hl_node_id function = work->ids->nodes[code->function];
    uint32_t *known =
        hl_map_slot(&work->dictionary->codes, hl_hash(hl_hash(0, function), code->offset));
    if (*known != HL_NONE)
        return;
    *known = 0;
    struct hl_code *copy = hl_add_code(work->into);
    *copy = (struct hl_code){ .function = function,
                              .architecture = code->architecture,
                              .address = code->address,
                              .offset = code->offset,
                              .built_at = code->built_at };
    hl_buf_add(&copy->bytes, hl_buf_str(&code->bytes));
    HL_EACH (const struct hl_stretch, stretch, &code->stretches)
        HL_PUSH(&copy->stretches,
                (struct hl_stretch){ stretch->at, hl_translated(work->ids->places, stretch->place),
                                     work->ids->nodes[stretch->node] });
    HL_EACH (const struct hl_label, label, &code->labels)
        HL_PUSH(&copy->labels, *label);
}

static void copy_codes(const struct work *work, const struct hl_codes *codes)
{
    for (size_t i = 0; i < codes->all.count; i++)
        copy_code(work, codes->all.at[i]);
    HL_EACH (const struct hl_checksum, sum, &codes->checksums)
        hl_set_checksum(work->into, work->ids->modules[sum->module], sum->file, sum->md5);
    HL_EACH (const struct hl_carried_source, source, &codes->sources) {
        if (!hl_carried_source_of(work->into, source->file))
            hl_carry_source(work->into, source->file, source->modified_at,
                            hl_buf_str(&source->text));
    }
}

void hl_translate(struct hl_translation *translation, struct hl_dictionary *dictionary,
                  const struct hl_profile *from)
{
    *translation = (struct hl_translation){ .modules = HL_NEW(hl_module_id, from->modules.count),
                                            .nodes = HL_NEW(hl_node_id, from->nodes.count),
                                            .places = HL_NEW(hl_place_id, from->places.count),
                                            .sites = HL_NEW(hl_site_id, from->sites.count),
                                            .frames = HL_NEW(hl_frame_id, from->frames.count) };
    struct work work = { dictionary, dictionary->into, from, translation };
    translate_modules(&work);
    translate_places(&work);
    translate_nodes(&work);
    hl_copy_statements(work.into, from, translation->nodes, translation->places);
    translate_sites(&work);
    translate_frames(&work);
    if (from->codes)
        copy_codes(&work, from->codes);
}

/* With inner loops. Release them with free(). */
static double *counts_by_node(const struct hl_profile *part, const struct hl_event *event)
{
    double *counts = HL_NEW(double, part->nodes.count);
    HL_EACH (const struct hl_cost, cost, &event->costs)
        counts[part->sites.at[cost->site].node] += cost->weight.count;
    for (size_t node = part->nodes.count; node-- > 0;) {
        if (part->nodes.at[node].parent != HL_NONE)
            counts[part->nodes.at[node].parent] += counts[node];
    }
    return counts;
}

/* The widest vectors of any part count. Percentages are weighted by what each part spent there. */
static void add_figure(struct hl_columns *stated, struct hl_columns *weights, hl_node_id node,
                       enum hl_metric metric, double value, double count)
{
    double known = hl_known_or(hl_columns_get(stated, node, metric), value);
    double weight = hl_known_or(hl_columns_get(weights, node, metric), 0) + count;
    if (metric == HL_VECTOR_BITS)
        known = fmax(known, value);
    else if (weight > 0)
        known += (value - known) * count / weight;
    hl_columns_set(stated, node, metric, known);
    hl_columns_set(weights, node, metric, weight);
}

void hl_merge_figures_of_code(struct hl_columns *stated, struct hl_columns *weights,
                              const struct hl_profile *part, const struct hl_event *from,
                              const hl_node_id *nodes)
{
    double *counts = counts_by_node(part, from);
    for (enum hl_metric metric = 0; metric < HL_METRICS; metric++) {
        size_t count = hl_metric_info(metric)->of_the_code ? from->stated.of[metric].count : 0;
        for (hl_node_id node = 0; node < count; node++) {
            double value = from->stated.of[metric].at[node];
            if (hl_known(value))
                add_figure(stated, weights, nodes[node], metric, value, counts[node]);
        }
    }
    free(counts);
}

void hl_translation_free(struct hl_translation *translation)
{
    free(translation->modules);
    free(translation->nodes);
    free(translation->places);
    free(translation->sites);
    free(translation->frames);
}

void hl_dictionary_free(struct hl_dictionary *dictionary)
{
    hl_map_free(&dictionary->modules);
    hl_map_free(&dictionary->nodes);
    hl_map_free(&dictionary->sites);
    hl_map_free(&dictionary->addresses);
    hl_map_free(&dictionary->codes);
}
