/* Each pass gives candidates a key, and joins the rows that share one. Where that would put two
 * functions of one profile in a row, the key is ambiguous and joins nothing. */
#include "compare/match.h"

#include "hotloop/base/sort.h"
#include "hotloop/model/symbol.h"

struct matching {
    const struct hl_tree *tree;
    struct hl_candidate *all;
    size_t count;
    uint32_t *next;     /* the candidates of a row, as a ring */
    uint32_t *taken_by; /* for each profile, the row that has it in the bucket at hand */
};

/* Returns 0 for a candidate that the pass does not apply to. */
typedef uint64_t key_function(const struct hl_tree *tree, struct hl_member member);

static uint64_t hash_text(uint64_t hash, struct hl_str text)
{
    return hl_hash(hash, hl_hash_bytes(text.at, text.length));
}

static uint64_t module_key(const struct hl_tree *tree, struct hl_member member)
{
    const struct hl_profile *profile = hl_member_profile(tree, member);
    hl_module_id module = hl_member_node(tree, member)->module;
    if (module == HL_NONE || profile->modules.at[module].is_program)
        return 1;
    struct hl_str name = hl_name_str(tree->names, profile->modules.at[module].name);
    return hash_text(0, hl_str_is(name, "kernel") ? HL_STR("[kernel]") : hl_library_stem(name));
}

static uint64_t input_key(const struct hl_tree *tree, struct hl_member member)
{
    uint32_t pairing = hl_member_node(tree, member)->pairing;
    return pairing ? hl_pair(hl_member_profile(tree, member)->input, pairing) : 0;
}

static uint64_t line_key(const struct hl_tree *tree, struct hl_member member)
{
    const struct hl_node *node = hl_member_node(tree, member);
    struct hl_str file = hl_str_base_name(hl_name_str(tree->names, node->file));
    return node->file && node->line ? hash_text(node->line, file) : 0;
}

static uint64_t name_key(const struct hl_tree *tree, struct hl_member member)
{
    const struct hl_node *node = hl_member_node(tree, member);
    if (node->kind != HL_FUNCTION || !(node->name || (node->flags & HL_UNNAMED)))
        return 0;
    return hl_hash(module_key(tree, member), hl_readable_name(tree->names, node->name));
}

static uint64_t name_and_line_key(const struct hl_tree *tree, struct hl_member member)
{
    uint64_t line = line_key(tree, member), name = line ? name_key(tree, member) : 0;
    return name ? hl_hash(name, line) : 0;
}

static bool shares_a_profile(const struct matching *matching, const struct hl_keyed *bucket,
                             size_t size)
{
    bool shared = false;
    for (int clearing = 0; clearing < 2; clearing++) {
        for (size_t i = 0; i < size; i++) {
            uint32_t leader = matching->all[bucket[i].item].leader, at = leader;
            uint32_t *first = &matching->taken_by[matching->all[leader].member.profile];
            if (*first == (clearing ? HL_NONE : leader))
                continue;
            do {
                uint32_t *taken = &matching->taken_by[matching->all[at].member.profile];
                shared |= !clearing && *taken != HL_NONE && *taken != leader;
                *taken = clearing ? HL_NONE : leader;
                at = matching->next[at];
            } while (at != leader);
        }
    }
    for (size_t i = 0; shared && i < matching->tree->study->profiles.count; i++)
        matching->taken_by[i] = HL_NONE;
    return shared;
}

static void join(struct matching *matching, uint32_t a, uint32_t b, enum hl_evidence evidence)
{
    struct hl_candidate *all = matching->all;
    uint32_t leader = HL_MIN(all[a].leader, all[b].leader);
    uint32_t other = HL_MAX(all[a].leader, all[b].leader), at = other;
    if (leader == other)
        return;
    do {
        all[at].leader = leader;
        at = matching->next[at];
    } while (at != other);
    uint32_t after = matching->next[leader];
    matching->next[leader] = matching->next[other];
    matching->next[other] = after;
    all[leader].evidence = (uint8_t)evidence;
}

static void run_pass(struct matching *matching, key_function *key_of, enum hl_evidence evidence)
{
    HL_VEC(struct hl_keyed) keyed = { 0 };
    for (uint32_t i = 0; i < matching->count; i++) {
        uint64_t key = key_of(matching->tree, matching->all[i].member);
        if (key)
            HL_PUSH(&keyed, (struct hl_keyed){ key, i });
    }
    hl_sort_keyed(keyed.at, keyed.count);
    for (size_t start = 0, end = 0; start < keyed.count; start = end) {
        while (end < keyed.count && keyed.at[end].key == keyed.at[start].key)
            end++;
        if (evidence != HL_BY_INPUT && shares_a_profile(matching, &keyed.at[start], end - start))
            continue;
        for (size_t i = start + 1; i < end; i++)
            join(matching, keyed.at[start].item, keyed.at[i].item, evidence);
    }
    HL_VEC_FREE(&keyed);
}

void hl_match(const struct hl_tree *tree, struct hl_candidate *candidates, size_t count)
{
    struct matching matching = { tree, candidates, count, hl_alloc_indexes(count),
                                 hl_alloc_indexes(tree->study->profiles.count) };
    for (uint32_t i = 0; i < count; i++)
        matching.next[i] = i;
    run_pass(&matching, input_key, HL_BY_INPUT);
    if (tree->study->profiles.count > 1) {
        run_pass(&matching, name_and_line_key, HL_BY_NAME_AND_LINE);
        run_pass(&matching, line_key, HL_BY_LINE);
        run_pass(&matching, name_key, HL_BY_NAME);
    }
    free(matching.next);
    free(matching.taken_by);
}

const char *hl_row_why(const struct hl_tree *tree, hl_row_id row)
{
    static const char *const reasons[] = {
        [HL_BY_NAME_AND_LINE] = "same name and source line",
        [HL_BY_LINE] = "same source line",
        [HL_BY_NAME] = "same module and name",
    };
    return reasons[tree->rows.at[row].paired_by];
}
