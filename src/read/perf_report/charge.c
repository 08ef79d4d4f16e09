#include "read/perf_report/charge.h"

#include "read/events.h"
#include "read/perf_report/totals.h"
#include "read/stacks.h"

/* What the rows so far have given a function. */
struct tally {
    double children, samples;
    uint64_t first_owner; /* the command and thread of its first row */
    uint32_t rows;
};

struct charging {
    const struct hl_perf_listing *listing;
    struct hl_profile *profile;
    struct hl_map *namesakes;
    hl_event_id event;
    struct hl_perf_totals totals;
    bool rows_overlap;  /* a sample with its callers can be in several rows of one function */
    bool keeps_threads; /* no thread is missing, so they can be counted and compared */
    HL_VEC(struct tally) tallies;  /* by node */
    struct hl_map modules;         /* by name */
    struct hl_map latest_namesake; /* by first node and owner */
};

static struct tally *tally_of(struct charging *work, hl_node_id node)
{
    while (work->tallies.count <= node)
        HL_PUSH(&work->tallies, (struct tally){ 0 });
    return &work->tallies.at[node];
}

static hl_module_id module_of(struct charging *work, hl_name name)
{
    hl_module_id *id = hl_map_slot(&work->modules, name);
    if (*id == HL_NONE)
        *id = hl_find_module(work->profile, hl_name_str(work->profile->names, name));
    return *id;
}

static hl_node_id next_namesake(struct charging *work, hl_node_id node)
{
    hl_node_id *next = hl_map_slot(work->namesakes, node);
    if (*next == HL_NONE)
        *next = hl_add_node(work->profile, work->profile->nodes.at[node]);
    return *next;
}

static hl_node_id stand_in_for_line(struct hl_profile *profile, hl_module_id module,
                                    const struct hl_perf_key *key)
{
    struct hl_node function =
        hl_function_node(module, hl_internf(profile->names, "%s:%u",
                                            hl_name_text(profile->names, key->file), key->line));
    function.file = key->file;
    function.line = key->line;
    return hl_find_function(profile, function);
}

/* Rows that agree in every column are different functions that print alike: overloads, statics,
 * or long names cut short. They stay apart, as perf has them. */
static hl_node_id function_of(struct charging *work, const struct hl_perf_key *key)
{
    hl_module_id module = module_of(work, key->module);
    if (!key->symbol && key->file && !hl_perf_listing_has_symbols(work->listing))
        return stand_in_for_line(work->profile, module, key);
    if (!key->symbol)
        return hl_find_unnamed(work->profile, module);
    hl_node_id first = hl_find_function(work->profile, hl_function_node(module, key->symbol));
    struct tally *tally = tally_of(work, first);
    uint64_t owner = hl_pair(key->command, key->tid);
    if (!tally->rows)
        tally->first_owner = owner;
    if (!tally->rows || work->rows_overlap)
        return first;
    hl_node_id *latest = hl_map_slot(&work->latest_namesake, hl_hash(first, owner));
    if (*latest == HL_NONE && owner == tally->first_owner)
        *latest = first;
    *latest = *latest == HL_NONE ? first : next_namesake(work, *latest);
    return *latest;
}

static hl_thread_id thread_of(struct charging *work, const struct hl_perf_key *key)
{
    struct hl_thread thread = { .pid = HL_NONE,
                                .tid = work->keeps_threads ? key->tid : HL_NONE,
                                .rank = HL_NONE,
                                .command = key->command };
    return thread.command || thread.tid != HL_NONE ? hl_find_thread(work->profile, thread)
                                                   : HL_NONE;
}

static struct hl_weight weight_of(const struct charging *work, const struct hl_perf_values *values)
{
    const struct hl_perf_totals *totals = &work->totals;
    return (struct hl_weight){
        .count = totals->by_period         ? values->period
                 : hl_known(totals->count) ? values->self / 100 * totals->count
                                           : values->self,
        /* Without their total, the sum of these would pass for it. */
        .samples = hl_known(totals->samples) ? hl_known_or(values->samples, 0) : 0,
    };
}

/* A group lists a row for all its events if one has it. That must not count as a thread's. */
static bool is_filler(const struct charging *work, const struct hl_perf_values *values)
{
    return work->keeps_threads && work->listing->event_count > 1 &&
           !(values->self > 0 || values->children > 0 || values->samples > 0 || values->period > 0);
}

static hl_node_id tally_row(struct charging *work, const struct hl_perf_key *key,
                            const struct hl_perf_values *values)
{
    hl_node_id node = function_of(work, key);
    struct tally *tally = tally_of(work, node);
    /* One sample's callers can hold several addresses of an object. */
    bool overlaps = work->rows_overlap ||
                    (!key->symbol && hl_perf_layout_has(&work->listing->layout, HL_PERF_SYMBOL));
    tally->children = tally->rows && overlaps ? HL_UNKNOWN : tally->children + values->children;
    tally->samples += values->samples;
    tally->rows++;
    return node;
}

/* Each step goes over all rows before the next, so that only one large table is in use at a time.
 */
static void charge_rows(struct charging *work, size_t series)
{
    const struct hl_perf_listing *listing = work->listing;
    const struct hl_perf_key *keys = listing->keys.at;
    size_t rows = listing->keys.count;
    hl_node_id *nodes = HL_NEW(hl_node_id, rows);
    hl_site_id *sites = HL_NEW(hl_site_id, rows);
    for (size_t row = 0; row < rows; row++)
        nodes[row] = tally_row(work, &keys[row], hl_perf_listing_values(listing, row, series));
    for (size_t row = 0; row < rows; row++)
        sites[row] = hl_find_line_site(work->profile, nodes[row], keys[row].file, keys[row].line);
    for (size_t row = 0; row < rows; row++) {
        const struct hl_perf_values *values = hl_perf_listing_values(listing, row, series);
        struct hl_cost cost = { .site = sites[row],
                                .callers = HL_NONE,
                                .weight = weight_of(work, values) };
        if (!hl_known(cost.weight.count) || is_filler(work, values))
            continue;
        cost.thread = thread_of(work, &keys[row]);
        hl_charge(work->profile, work->event, cost);
    }
    free(nodes);
    free(sites);
}

static void state_tallies(struct charging *work)
{
    /* One line's share with callees is not its function's, unless it is the only line. */
    bool has_children = !work->rows_overlap || work->totals.has_every_row;
    for (hl_node_id node = 0; node < work->tallies.count; node++) {
        const struct tally *tally = &work->tallies.at[node];
        if (!tally->rows)
            continue;
        if (has_children && hl_known(tally->children))
            hl_state(work->profile, work->event, node, HL_TOTAL_COVERAGE, tally->children);
        if (!hl_known(work->totals.samples) && hl_known(tally->samples))
            hl_state(work->profile, work->event, node, HL_SAMPLES, tally->samples);
    }
}

static void describe_event(const struct charging *work)
{
    const struct hl_perf_totals *totals = &work->totals;
    struct hl_event *event = &work->profile->events.at[work->event];
    event->in_percent = !hl_known(totals->count);
    event->total.count = hl_known_or(totals->count, 100);
    event->total.samples = totals->samples;
    if (!totals->adds_up && totals->listed < 100)
        event->unlisted = 100 - totals->listed;
    if (event->in_percent || work->listing->is_live)
        event->seconds_per_count = HL_UNKNOWN;
}

void hl_perf_charge_series(const struct hl_perf_listing *listing, size_t series,
                           struct hl_profile *profile, struct hl_map *namesakes)
{
    const struct hl_perf_layout *layout = &listing->layout;
    hl_name name = listing->events[layout->files ? 0 : series];
    struct charging work = {
        .listing = listing,
        .profile = profile,
        .namesakes = namesakes,
        .event = hl_find_perf_event(profile, hl_name_str(profile->names, name)),
        .totals = hl_perf_totals_of(listing, series),
        .rows_overlap = hl_perf_layout_has(layout, HL_PERF_LINE) ||
                        hl_perf_layout_has(layout, HL_PERF_OTHER_KEY),
    };
    if (hl_perf_layout_has(layout, HL_PERF_THREAD)) {
        work.keeps_threads = work.totals.has_every_row;
        if (!work.keeps_threads)
            hl_add_note(profile, "Rows may be missing, so there are no figures by thread.");
    }
    describe_event(&work);
    charge_rows(&work, series);
    state_tallies(&work);
    HL_VEC_FREE(&work.tallies);
    hl_map_free(&work.modules);
    hl_map_free(&work.latest_namesake);
}
