/* Tarjan's strongly connected components, without recursion since call chains can be long. */
#include "read/callgrind/cycles.h"

struct vertex {
    uint32_t next_edge;  /* still to follow */
    uint32_t caller;     /* from which the walk came */
    uint32_t order, low; /* from 1, in order of discovery; `low` is HL_NONE once it is placed */
};

struct walk {
    struct vertex *vertices;
    HL_VEC(uint32_t) open; /* discovered, but not yet placed in a component */
    uint32_t discovered;
    uint32_t *cycles;
};

static void discover(struct walk *walk, uint32_t node, uint32_t caller)
{
    walk->vertices[node].order = walk->vertices[node].low = ++walk->discovered;
    walk->vertices[node].caller = caller;
    HL_PUSH(&walk->open, node);
}

static void close_component(struct walk *walk, uint32_t root)
{
    bool is_alone = HL_LAST(&walk->open) == root;
    for (uint32_t member = HL_NONE; member != root;) {
        member = walk->open.at[--walk->open.count];
        walk->vertices[member].low = HL_NONE;
        walk->cycles[member] = is_alone ? HL_NONE : root;
    }
}

static void walk_from(struct walk *walk, uint32_t node, const uint64_t *edges,
                      const uint32_t *following)
{
    discover(walk, node, HL_NONE);
    while (node != HL_NONE) {
        struct vertex *vertex = &walk->vertices[node];
        if (vertex->next_edge == HL_NONE) {
            if (vertex->low == vertex->order)
                close_component(walk, node);
            node = vertex->caller;
            continue;
        }
        /* An edge is looked at again when the walk comes back along it. */
        uint32_t callee = (uint32_t)edges[vertex->next_edge];
        if (walk->vertices[callee].order) {
            vertex->low = HL_MIN(vertex->low, walk->vertices[callee].low);
            vertex->next_edge = following[vertex->next_edge];
        } else {
            discover(walk, callee, node);
            node = callee;
        }
    }
}

uint32_t *hl_find_cycles(size_t node_count, const uint64_t *edges, size_t edge_count)
{
    struct walk walk = { .vertices = HL_NEW(struct vertex, node_count),
                         .cycles = hl_alloc_indexes(node_count) };
    uint32_t *following = hl_alloc_indexes(edge_count); /* the next edge of the same caller */
    for (size_t node = 0; node < node_count; node++)
        walk.vertices[node].next_edge = HL_NONE;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        struct vertex *caller = &walk.vertices[edges[edge] >> 32];
        following[edge] = caller->next_edge;
        caller->next_edge = edge;
    }
    for (uint32_t node = 0; node < node_count; node++) {
        if (!walk.vertices[node].order)
            walk_from(&walk, node, edges, following);
    }
    free(following);
    free(walk.vertices);
    HL_VEC_FREE(&walk.open);
    return walk.cycles;
}
