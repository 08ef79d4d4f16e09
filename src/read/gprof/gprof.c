/* gprof's text: the flat profile and the call graph, in either order, or just one of them. */
#include "read/events.h"
#include "read/gprof/row.h"
#include "read/lines.h"
#include "read/reader.h"
#include "read/stacks.h"

/* Whether a row's cumulative cost is that of the row before it and its own. */
static bool continues(double cumulative, const struct hl_gprof_flat_row *row)
{
    double gap = fabs(cumulative + row->self.value - row->cumulative.value);
    return gap <= 3.01 * row->self.rounding;
}

/* A table must start as gprof's do, and not far into a file of other lines: BSD's explanations,
 * the longest, have some 120. */
static bool starts_table(struct hl_str head, struct hl_buf *scratch)
{
    enum { MOST_OTHER_LINES = 250 };
    struct hl_str line;
    bool has_title = false, has_first_row = false;
    double cumulative = 0;
    for (size_t lines = 0; lines < MOST_OTHER_LINES && hl_next_line(&head, &line);) {
        struct hl_gprof_flat_row flat;
        struct hl_gprof_graph_row graph;
        line = hl_str_trim(hl_clean_line(line, scratch));
        lines += line.length > 0;
        has_title |= hl_str_is_nocase(line, "Flat profile:") ||
                     (hl_str_starts(line, "%") && hl_str_has_nocase(line, "cumulative"));
        if (hl_gprof_parse_flat_row(line, &flat) && flat.percent.value <= 110 &&
            continues(cumulative, &flat)) {
            if (has_title || has_first_row)
                return true;
            cumulative = flat.cumulative.value;
            has_first_row = cumulative > 0;
        } else if ((has_title && hl_str_is(line, "no time accumulated")) ||
                   (hl_gprof_parse_graph_row(line, &graph) && graph.is_subject)) {
            return true;
        } else if (line.length) {
            has_first_row = false;
            cumulative = 0;
        }
    }
    return false;
}

static bool probe(const struct hl_source *source)
{
    struct hl_str head = hl_head_lines(source);
    struct hl_buf scratch = { 0 };
    /* VTune's imitation has rows of the same shape, in blocks that nothing sets apart. */
    bool found = starts_table(head, &scratch) && !hl_str_has(head, "Time:Children");
    hl_buf_free(&scratch);
    return found;
}

/* A function's block in the call graph. Costs here are as printed. */
struct subject {
    hl_site_id site;
    double self, with_callees, calls;
};

/* The first of its name. */
struct function {
    hl_name name;
    hl_node_id node;
    uint32_t index; /* in the call graph, or HL_NONE */
};

struct gprof {
    struct hl_source *source;
    struct hl_profile *profile;
    HL_VEC(struct subject) flat, subjects; /* of the flat profile, `with_callees` is not set */
    HL_VEC(struct hl_edge) edges;
    HL_VEC(struct hl_edge) inward; /* as the callee's block lists them */
    size_t block_start;            /* in `inward`, whose rows from here on await their callee */
    HL_VEC(struct function) functions;
    struct hl_index by_name;       /* of those */
    struct hl_map namesakes;       /* the sites of the others, by name and index */
    hl_node_id caller;             /* the subject whose callees come next, or HL_NONE */
    struct hl_gprof_flat_row last; /* whose texts are gone */
    double graph_total;            /* by its granularity line, or unknown */
    double total_by_share;         /* by its first block, or unknown */
    double listed_percent, percent_rounding;
    bool in_kilocycles, by_line;
    struct hl_strays strays;
};

static struct function *function_named(struct gprof *gprof, hl_name name)
{
    struct hl_probe probe = hl_index_probe(&gprof->by_name, hl_neighbourly_hash(0, 0, name));
    for (uint32_t at; hl_index_next(&gprof->by_name, &probe, &at);) {
        if (gprof->functions.at[at].name == name)
            return &gprof->functions.at[at];
    }
    hl_index_add(&gprof->by_name, probe, (uint32_t)gprof->functions.count);
    hl_node_id node = hl_add_node(gprof->profile, hl_function_node(HL_NONE, name));
    HL_PUSH(&gprof->functions, (struct function){ name, node, HL_NONE });
    return &HL_LAST(&gprof->functions);
}

static hl_site_id site_of(struct gprof *gprof, const struct hl_gprof_name *name)
{
    struct hl_profile *profile = gprof->profile;
    hl_node_id node = function_named(gprof, hl_intern(profile->names, name->function))->node;
    if (!name->file.length)
        return hl_find_site_in(profile, node, HL_NONE);
    gprof->by_line = true;
    return hl_find_line_site(profile, node, hl_intern(profile->names, name->file), name->line);
}

static hl_node_id node_of(const struct gprof *gprof, hl_site_id site)
{
    return gprof->profile->sites.at[site].node;
}

static hl_site_id add_namesake(struct gprof *gprof, hl_name name)
{
    struct hl_profile *profile = gprof->profile;
    return hl_find_site_in(profile, hl_add_node(profile, hl_function_node(HL_NONE, name)), HL_NONE);
}

/* Static functions of one name print alike, but for their index. By line, each line has one. */
static hl_site_id site_in_graph(struct gprof *gprof, const struct hl_gprof_graph_row *row)
{
    if (row->name.file.length)
        return site_of(gprof, &row->name);
    hl_name name = hl_intern(gprof->profile->names, row->name.function);
    struct function *first = function_named(gprof, name);
    if (first->index == HL_NONE)
        first->index = row->index;
    if (first->index == row->index)
        return hl_find_site_in(gprof->profile, first->node, HL_NONE);
    hl_site_id *other = hl_map_slot(&gprof->namesakes, hl_pair(name, row->index));
    if (*other == HL_NONE)
        *other = add_namesake(gprof, name);
    return *other;
}

static bool take_flat_row(struct gprof *gprof, const struct hl_gprof_flat_row *row,
                          struct hl_error *err)
{
    if (gprof->last.cumulative.value > 0 && row->cumulative.value == row->self.value &&
        !continues(gprof->last.cumulative.value, row))
        return hl_source_fail(gprof->source, err,
                              "the cumulative cost starts again; give each profile its own file");
    gprof->last = *row;
    gprof->listed_percent += row->percent.value;
    gprof->percent_rounding += row->percent.rounding;
    struct subject cost = { .site = site_of(gprof, &row->name),
                            .self = row->self.value,
                            .calls = row->calls };
    HL_PUSH(&gprof->flat, cost);
    return true;
}

/* The rows above a subject are its callers. */
static void take_subject(struct gprof *gprof, const struct hl_gprof_graph_row *row)
{
    double cost = row->self + row->children;
    if (!hl_known(gprof->total_by_share) && row->percent > 0)
        gprof->total_by_share = 100 * cost / row->percent;
    gprof->caller = HL_NONE;
    if (row->name.function.length) {
        /* What a member of a cycle spends in the other members is not in its figure, and its calls
         * are only some of them. */
        struct subject subject = { .site = site_in_graph(gprof, row),
                                   .self = row->self,
                                   .with_callees = row->name.in_cycle ? HL_UNKNOWN : cost,
                                   .calls = row->name.in_cycle ? HL_UNKNOWN : row->calls };
        HL_PUSH(&gprof->subjects, subject);
        gprof->caller = node_of(gprof, subject.site);
    }
    for (; gprof->block_start < gprof->inward.count; gprof->block_start++)
        gprof->inward.at[gprof->block_start].callee = gprof->caller;
}

static void take_call(struct gprof *gprof, const struct hl_gprof_graph_row *row)
{
    hl_node_id node = node_of(gprof, site_in_graph(gprof, row));
    double cost = row->self + row->children;
    if (gprof->caller != HL_NONE)
        HL_PUSH(&gprof->edges, (struct hl_edge){ gprof->caller, node, cost, row->calls });
    else
        HL_PUSH(&gprof->inward, (struct hl_edge){ node, HL_NONE, cost, row->calls });
}

static void take_graph_row(struct gprof *gprof, const struct hl_gprof_graph_row *row)
{
    if (row->is_subject)
        take_subject(gprof, row);
    else if (row->name.function.length)
        take_call(gprof, row);
}

/* A caller has no block of its own if it has no time and nothing calls it, or if a paste lacks it.
 */
static void add_calls_from_unlisted(struct gprof *gprof)
{
    struct hl_map listed = { 0 };
    HL_EACH (const struct hl_edge, edge, &gprof->edges)
        *hl_map_slot(&listed, hl_pair(edge->caller, edge->callee)) = 0;
    HL_EACH (const struct hl_edge, edge, &gprof->inward) {
        if (edge->callee != HL_NONE &&
            hl_map_get(&listed, hl_pair(edge->caller, edge->callee)) == HL_NONE)
            HL_PUSH(&gprof->edges, *edge);
    }
    hl_map_free(&listed);
}

static uint64_t name_and_cost(const struct gprof *gprof, const struct subject *row)
{
    return hl_hash(hl_hash(0, gprof->profile->nodes.at[node_of(gprof, row->site)].name),
                   (uint64_t)llround(fmin(100 * row->self, 1e18)));
}

/* Rows of the flat profile that print alike are different functions. Each is the subject of its
 * name and cost, if there is one. */
static void part_namesakes(struct gprof *gprof)
{
    struct hl_map blocks = { 0 };
    bool *is_taken = HL_NEW(bool, gprof->profile->sites.count);
    uint32_t *next = hl_alloc_indexes(gprof->subjects.count);
    for (size_t i = gprof->subjects.count; i-- > 0;) {
        uint32_t *first = hl_map_slot(&blocks, name_and_cost(gprof, &gprof->subjects.at[i]));
        next[i] = *first;
        *first = (uint32_t)i;
    }
    HL_EACH (struct subject, row, &gprof->flat) {
        uint32_t *block =
            gprof->subjects.count ? hl_map_slot(&blocks, name_and_cost(gprof, row)) : NULL;
        if (block && *block != HL_NONE) {
            row->site = gprof->subjects.at[*block].site;
            *block = next[*block];
        }
        if (is_taken[row->site])
            row->site =
                add_namesake(gprof, gprof->profile->nodes.at[node_of(gprof, row->site)].name);
        else
            is_taken[row->site] = true;
    }
    free(next);
    hl_map_free(&blocks);
    free(is_taken);
}

/* "granularity: each sample hit covers 2 byte(s) for 0.19% of 5.21 seconds" */
static void take_other_line(struct gprof *gprof, struct hl_str line)
{
    struct hl_str before, total;
    if (hl_str_starts(line, "---")) {
        gprof->caller = HL_NONE;
        gprof->block_start = gprof->inward.count;
    }
    if (hl_str_starts(line, "(K)"))
        gprof->in_kilocycles = true;
    else if (hl_str_has(line, "granularity:") && hl_str_eat_end(&line, " seconds") &&
             hl_str_split_last(line, ' ', &before, &total))
        hl_parse_number(total, &gprof->graph_total);
    else if (line.length && hl_is_digit(line.at[0]) && gprof->flat.count)
        hl_add_stray(&gprof->strays, gprof->source);
}

/* A paste often has only the first few rows. */
static bool has_every_row(const struct gprof *gprof)
{
    return gprof->listed_percent + gprof->percent_rounding >= 99.9;
}

/* Percentages can add up to a little more than 100, so they serve only for want of better. */
static double total_of(const struct gprof *gprof, double listed)
{
    if (!gprof->flat.count)
        return fmax(hl_known_or(gprof->graph_total, gprof->total_by_share), listed);
    double cumulative = fmax(gprof->last.cumulative.value, listed);
    if (has_every_row(gprof) || !(gprof->listed_percent > 0))
        return cumulative;
    return fmax(hl_known_or(gprof->graph_total, 100 * listed / gprof->listed_percent), cumulative);
}

/* A function with two blocks has no cost with callees: they could overlap. */
static void state_callees(struct gprof *gprof, hl_event_id event, double total)
{
    struct hl_profile *profile = gprof->profile;
    bool *is_stated = HL_NEW(bool, profile->nodes.count);
    HL_EACH (const struct subject, subject, &gprof->subjects) {
        hl_node_id node = profile->sites.at[subject->site].node;
        double share = is_stated[node] ? HL_UNKNOWN : 100 * subject->with_callees / total;
        hl_state(profile, event, node, HL_TOTAL_COVERAGE, share > 100 ? 100 : share);
        is_stated[node] = true;
    }
    free(is_stated);
    if (gprof->edges.count)
        hl_set_fact(profile, "cost of calls", HL_STR("estimated by gprof from their numbers"));
}

/* An event's costs. They differ only in their sites, so an array finds them. */
struct ledger {
    struct hl_event *event;
    uint32_t *costs; /* by site, or HL_NONE */
};

static void charge(struct ledger ledger, hl_site_id site, double count)
{
    if (ledger.costs[site] == HL_NONE) {
        ledger.costs[site] = (uint32_t)ledger.event->costs.count;
        HL_PUSH(&ledger.event->costs, (struct hl_cost){ site, HL_NONE, .thread = HL_NONE });
    }
    ledger.event->costs.at[ledger.costs[site]].weight.count += count;
}

/* Returns the sum. Without a flat profile, the call graph has the same costs. */
static double charge_functions(const struct gprof *gprof, struct ledger ledger, double scale)
{
    double sum = 0;
    HL_EACH (const struct subject, row, &gprof->flat) {
        sum += row->self;
        charge(ledger, row->site, round(scale * row->self));
    }
    /* The flat profile leaves out functions that only call others. */
    HL_EACH (const struct subject, subject, &gprof->subjects) {
        double self = gprof->flat.count ? 0 : subject->self;
        sum += self;
        if (has_every_row(gprof) || self == subject->self)
            charge(ledger, subject->site, round(scale * self));
    }
    return sum;
}

static void charge_calls(struct gprof *gprof)
{
    struct hl_profile *profile = gprof->profile;
    size_t count = gprof->flat.count ? gprof->flat.count : gprof->subjects.count;
    const struct subject *rows = gprof->flat.count ? gprof->flat.at : gprof->subjects.at;
    struct ledger ledger = { NULL, hl_alloc_indexes(profile->sites.count) };
    for (size_t i = 0; i < count; i++) {
        if (!hl_known(rows[i].calls))
            continue;
        if (!ledger.event) {
            hl_event_id event = hl_find_event(profile, HL_STR(HL_EVENT_CALLS));
            ledger.event = &profile->events.at[event];
        }
        charge(ledger, rows[i].site, rows[i].calls);
    }
    free(ledger.costs);
}

static void fill_profile(struct gprof *gprof)
{
    struct hl_profile *profile = gprof->profile;
    hl_event_id id = gprof->in_kilocycles ? hl_find_event(profile, HL_STR("cycles"))
                                          : hl_find_cpu_time_event(profile);
    struct hl_event *event = &profile->events.at[id];
    double scale = gprof->in_kilocycles ? 1e3 : 1 / event->seconds_per_count;
    if (!gprof->by_line)
        part_namesakes(gprof);
    add_calls_from_unlisted(gprof);
    /* By line, a caller may have no site of its own yet. */
    struct ledger ledger = { event, hl_alloc_indexes(profile->sites.count + gprof->edges.count) };
    double listed = charge_functions(gprof, ledger, scale), total = total_of(gprof, listed);
    bool is_whole = listed > 0 && !(listed < 0.99 * total);
    /* In a whole report, a function that only the lists of callers name has no time of its own. */
    for (size_t i = 0; is_whole && i < gprof->edges.count; i++)
        charge(ledger, hl_find_site_in(profile, gprof->edges.at[i].caller, HL_NONE), 0);
    free(ledger.costs);
    if (!(listed > 0))
        return;
    event->total.count = round(scale * total);
    if (!is_whole)
        event->unlisted = 100 * (1 - listed / total);
    /* By line, a call is put down to the callee's first line alone. */
    HL_EACH (struct hl_edge, edge, &gprof->edges) {
        edge->count = gprof->by_line ? HL_UNKNOWN : round(scale * edge->count);
        HL_PUSH(&event->edges, *edge);
    }
    if (!gprof->by_line)
        state_callees(gprof, id, total);
    charge_calls(gprof);
    hl_set_fact(profile, HL_FACT_PROFILER, HL_STR("gprof"));
    hl_note_strays(&gprof->strays, profile, "a row of gprof's tables");
}

static bool read_gprof(struct hl_source *source, struct hl_builder *builder, struct hl_error *err)
{
    enum { FLAT_NAME_COLUMN = 54 }; /* as a rule */
    struct gprof gprof = { .source = source,
                           .profile = hl_builder_begin(builder, HL_STR("")),
                           .caller = HL_NONE,
                           .graph_total = HL_UNKNOWN,
                           .total_by_share = HL_UNKNOWN };
    /* clang's analyser cannot tell that `by_name` finds nothing while there are no functions. */
    HL_RESERVE(&gprof.functions, 256);
    struct hl_buf scratch = { 0 };
    bool ok = true;
    for (struct hl_str line; ok && hl_source_next_nonblank_line(source, &line);) {
        struct hl_gprof_flat_row flat;
        struct hl_gprof_graph_row graph;
        hl_names_expect(builder->names, hl_str_from(line, FLAT_NAME_COLUMN));
        line = hl_str_trim(hl_clean_line(line, &scratch));
        if (hl_gprof_parse_flat_row(line, &flat))
            ok = take_flat_row(&gprof, &flat, err);
        else if (hl_gprof_parse_graph_row(line, &graph))
            take_graph_row(&gprof, &graph);
        else
            take_other_line(&gprof, line);
    }
    if (ok)
        fill_profile(&gprof);
    hl_buf_free(&scratch);
    HL_VEC_FREE(&gprof.flat);
    HL_VEC_FREE(&gprof.subjects);
    HL_VEC_FREE(&gprof.edges);
    HL_VEC_FREE(&gprof.inward);
    HL_VEC_FREE(&gprof.functions);
    hl_index_free(&gprof.by_name);
    hl_map_free(&gprof.namesakes);
    return ok;
}

const struct hl_reader hl_gprof_reader = {
    .name = "gprof", .title = "gprof report", .probe = probe, .read = read_gprof
};
