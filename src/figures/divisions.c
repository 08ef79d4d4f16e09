/* How the cost of functions and loops divides among commands, operators or ranges. */
#include "figures/launchers.h"
#include "figures/steps.h"
#include "hotloop/model/device.h"

/* In place of a key. Cost without one has the key 0, so that the parts make up the whole. */
#define NOBODY HL_NONE
#define SEVERAL (HL_NONE - 1)

/* What one part, or else SEVERAL for all of them, spent in a node. */
struct part {
    hl_node_id node;
    hl_name key;
    uint32_t whole;            /* the node's part of SEVERAL */
    struct hl_weight all, own; /* with inner loops, and without */
};

struct hl_division {
    const struct hl_profile *profile;
    struct hl_launchers launchers; /* all zeros for commands */
    /* The rest is worked out on first use. */
    HL_VEC(struct hl_share) shares; /* of the split functions, in their order */
    HL_VEC(struct part) parts;
    struct hl_map index; /* from (node, key); it has only the nodes of split functions */
    hl_name *runners;    /* by function: whose cost is in it */
    hl_name *callers;    /* by node: whose stacks hold it. NULL without stacks */
};

static bool names_commands(const struct hl_profile *profile)
{
    HL_EACH (const struct hl_thread, thread, &profile->threads) {
        if (thread->command)
            return true;
    }
    return false;
}

hl_name hl_key_of_cost(const struct hl_division *division, const struct hl_cost *cost)
{
    if (division && division->launchers.of_host)
        return hl_launcher_of(&division->launchers, division->profile, cost);
    return !division || cost->thread == HL_NONE
               ? 0
               : division->profile->threads.at[cost->thread].command;
}

static void add_key(hl_name *so_far, hl_name key)
{
    if (key != NOBODY)
        *so_far = *so_far == NOBODY || *so_far == key ? key : SEVERAL;
}

typedef void visitor(struct hl_division *division, hl_node_id node, hl_name key,
                     struct hl_weight weight);

/* A command also belongs to the nodes in which it has only the costs of other events. */
static inline void visit_costs(struct hl_division *division, const struct hl_figures *figures,
                               visitor *visit)
{
    const struct hl_profile *profile = figures->profile;
    struct hl_figures other;
    HL_EACH (const struct hl_event, event, &profile->events) {
        if (division->launchers.of_host || !hl_walk_beside(&other, figures, event) ||
            hl_counts_idle_time(&other))
            continue;
        HL_EACH_COST (taken, &other, HL_AS_QUERIED) {
            if (taken.cost->thread != HL_NONE)
                visit(division, taken.node, hl_key_of_cost(division, taken.cost),
                      (struct hl_weight){ 0 });
        }
    }
    HL_EACH_COST (taken, figures, HL_AS_QUERIED)
        visit(division, taken.node, hl_key_of_cost(division, taken.cost), taken.weight);
}

static void add_runner(struct hl_division *division, hl_node_id node, hl_name key,
                       struct hl_weight weight)
{
    (void)weight;
    add_key(&division->runners[hl_function_of(division->profile, node)], key);
}

/* Frames come after their callers, and nodes after their parents. */
static void find_callers(struct hl_division *division, const struct hl_figures *figures)
{
    const struct hl_profile *profile = figures->profile;
    hl_name *of_node = division->callers = hl_alloc_indexes(profile->nodes.count);
    hl_name *of_frame = hl_alloc_indexes(profile->frames.count);
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        hl_name key = hl_key_of_cost(division, taken.cost);
        add_key(&of_node[taken.node], key);
        if (taken.cost->callers != HL_NONE)
            add_key(&of_frame[taken.cost->callers], key);
    }
    for (size_t id = profile->frames.count; id-- > 0;) {
        const struct hl_frame *frame = &profile->frames.at[id];
        add_key(&of_node[profile->sites.at[frame->site].node], of_frame[id]);
        if (frame->caller != HL_NONE)
            add_key(&of_frame[frame->caller], of_frame[id]);
    }
    for (size_t id = profile->nodes.count; id-- > 0;) {
        if (profile->nodes.at[id].parent != HL_NONE)
            add_key(&of_node[profile->nodes.at[id].parent], of_node[id]);
    }
    free(of_frame);
}

static bool is_split(const struct hl_division *division, hl_node_id node)
{
    return division->runners[hl_function_of(division->profile, node)] == SEVERAL;
}

static const struct part *find_part(const struct hl_division *division, hl_node_id node,
                                    hl_name key)
{
    uint32_t at = hl_map_get(&division->index, hl_pair(node, key));
    return at == HL_NONE ? NULL : &division->parts.at[at];
}

/* Valid until the next call. */
static struct part *part_for(struct hl_division *division, hl_node_id node, hl_name key)
{
    uint32_t at = hl_map_number(&division->index, hl_pair(node, key));
    if (at == division->parts.count)
        HL_PUSH(&division->parts, (struct part){ .node = node, .key = key });
    return &division->parts.at[at];
}

static void add_own_cost(struct hl_division *division, hl_node_id node, hl_name key,
                         struct hl_weight weight)
{
    if (is_split(division, node))
        hl_weight_add(&part_for(division, node, key)->own, weight);
}

/* The own cost of a loop's copy is the loop's own too. */
static void charge_nest(struct hl_division *division, const struct part *spent, hl_name key)
{
    const struct hl_node *nodes = division->profile->nodes.at;
    bool is_own = true;
    for (hl_node_id at = spent->node; at != HL_NONE; at = nodes[at].parent) {
        struct part *part = part_for(division, at, key);
        hl_weight_add(&part->all, spent->own);
        if (is_own)
            hl_weight_add(&part->own, spent->own);
        is_own &= nodes[at].kind == HL_COPY;
    }
}

static void find_parts(struct hl_division *division, const struct hl_figures *figures)
{
    struct hl_division direct = { .profile = division->profile,
                                  .launchers = division->launchers,
                                  .runners = division->runners };
    visit_costs(&direct, figures, add_own_cost);
    HL_EACH (const struct part, spent, &direct.parts) {
        charge_nest(division, spent, spent->key);
        charge_nest(division, spent, SEVERAL);
    }
    HL_EACH (struct part, part, &division->parts)
        part->whole = hl_map_get(&division->index, hl_pair(part->node, SEVERAL));
    HL_VEC_FREE(&direct.parts);
    hl_map_free(&direct.index);
}

static int by_function(const void *a, const void *b, void *names)
{
    const struct hl_share *left = a, *right = b;
    int order = HL_ORDER(left->function, right->function);
    return order ? order : hl_compare_names(names, left->key, right->key);
}

/* Of a function that is not split. One without cost of its own goes with the command that calls it,
 * if that is just one. */
static hl_name sole_key(const struct hl_division *division, hl_node_id function)
{
    hl_name key = division->runners[function];
    enum hl_code_role role = hl_role_of(division->profile, function);
    if (key == NOBODY && division->launchers.of_host)
        return hl_runs_on_device(role) ? division->launchers.of_node[function]
                                       : division->launchers.of_host;
    if (key == NOBODY && division->callers)
        key = division->callers[function];
    return key == NOBODY || key == SEVERAL ? 0 : key;
}

static void list_shares(struct hl_division *division)
{
    const struct hl_profile *profile = division->profile;
    HL_RESERVE(&division->shares, 1);
    HL_EACH (const struct part, part, &division->parts) {
        if (profile->nodes.at[part->node].parent != HL_NONE || part->key == SEVERAL)
            continue;
        double whole = division->parts.at[part->whole].all.count;
        double fraction = whole != 0 ? part->all.count / whole : 0;
        HL_PUSH(&division->shares, (struct hl_share){ part->node, part->key, fraction });
    }
    qsort_r(division->shares.at, division->shares.count, sizeof(struct hl_share), by_function,
            profile->names);
}

static void work_out(struct hl_division *division, const struct hl_figures *figures,
                     enum hl_divider divider)
{
    division->runners = hl_alloc_indexes(figures->profile->nodes.count);
    visit_costs(division, figures, add_runner);
    if (divider == HL_OF_COMMAND && figures->event->has_stacks)
        find_callers(division, figures);
    find_parts(division, figures);
    list_shares(division);
}

/* NULL where the input has no such thing. */
static inline const struct hl_division *division_of(const struct hl_figures *figures,
                                                    enum hl_divider divider)
{
    struct hl_division *division = figures->divisions[divider];
    if (division && !division->runners)
        work_out(division, figures, divider);
    return division;
}

void hl_prepare_parts(const struct hl_figures *figures, enum hl_divider divider)
{
    division_of(figures, divider);
}

void hl_divide_figures(struct hl_figures *figures)
{
    for (enum hl_divider divider = 0; divider < HL_DIVIDERS; divider++) {
        bool by_command = divider == HL_OF_COMMAND;
        if (by_command ? !names_commands(figures->profile) : !hl_is_of_devices(figures->profile))
            continue;
        struct hl_division *division = figures->divisions[divider] = HL_NEW(struct hl_division, 1);
        division->profile = figures->profile;
        if (!by_command)
            hl_launchers_make(&division->launchers, figures->profile, divider);
    }
}

void hl_division_free(struct hl_division *division)
{
    if (!division)
        return;
    hl_launchers_free(&division->launchers);
    HL_VEC_FREE(&division->shares);
    HL_VEC_FREE(&division->parts);
    hl_map_free(&division->index);
    free(division->runners);
    free(division->callers);
    free(division);
}

size_t hl_parts_of(const struct hl_figures *figures, enum hl_divider divider, hl_node_id function,
                   struct hl_share *whole, const struct hl_share **first)
{
    const struct hl_division *division = division_of(figures, divider);
    if (division && is_split(division, function))
        return hl_shares_of(division->shares.at, division->shares.count, function, first);
    *whole = (struct hl_share){ function, division ? sole_key(division, function) : 0, 1 };
    *first = whole;
    return 1;
}

bool hl_part_has(const struct hl_figures *figures, enum hl_divider divider, hl_node_id node,
                 hl_name key)
{
    const struct hl_division *division = division_of(figures, divider);
    if (!division)
        return !key;
    if (is_split(division, node))
        return find_part(division, node, key) != NULL;
    return sole_key(division, hl_function_of(figures->profile, node)) == key;
}

/* What a metric that adds is in proportion to. */
static double amount_for(const struct part *part, enum hl_metric metric)
{
    switch (metric) {
    case HL_TIME:
        return part->all.time;
    case HL_SELF_TIME:
        return part->own.time;
    case HL_SAMPLES:
        return part->all.samples;
    case HL_SELF_COVERAGE:
    case HL_SELF_COUNT:
        return part->own.count;
    default:
        return part->all.count;
    }
}

double hl_figure_in_part(const struct hl_figures *figures, enum hl_divider divider, hl_node_id node,
                         hl_name key, hl_measure measure)
{
    const struct hl_division *division = division_of(figures, divider);
    enum hl_metric metric = hl_measure_metric(measure);
    double value = hl_figure(figures, node, measure);
    if (metric == HL_TOTAL_COVERAGE && division && division->callers)
        return division->callers[node] == key ? value : HL_UNKNOWN;
    if (!division || !is_split(division, node) || hl_metric_info(metric)->of_the_code)
        return value;
    const struct part *part = find_part(division, node, key);
    if (!part || !hl_measure_adds(NULL, measure))
        return HL_UNKNOWN;
    double whole = amount_for(&division->parts.at[part->whole], metric);
    /* A figure that is stated only for the function cannot be divided. */
    if (whole == 0)
        return value == 0 ? 0 : HL_UNKNOWN;
    /* In this order, counts and samples stay whole numbers. */
    return value / whole * amount_for(part, metric);
}
