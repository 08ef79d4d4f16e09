/* The call of MPI that costs most, and the rank that the others wait for in it. */
#include "analysis/findings/inquiry.h"

#include "hotloop/analysis/stacks.h"

#include "hotloop/figures/waiting.h"
#include "hotloop/model/mpi_calls.h"

/* In % of the run. */
static const double notable_line = 3;

/* ---- Calls by line ---- */

struct call_site {
    hl_name call;
    struct hl_calling_line from;
    hl_row_id row; /* of the calling function, or else of the call */
    double share;
};

struct call_sites {
    HL_VEC(struct call_site) all;
    struct hl_map index;
    double share;
};

static uint32_t find_call_site(struct call_sites *sites, const struct hl_tree *tree, uint32_t p,
                               struct hl_mpi_call call, struct hl_calling_line from)
{
    const struct hl_profile *profile = hl_tree_profile(tree, p);
    uint32_t *at = hl_map_slot(&sites->index, hl_hash(hl_calling_line_key(from), call.name));
    if (*at == HL_NONE) {
        hl_node_id function = from.function
                                  ? hl_function_at(profile, profile->frames.at[call.caller].site)
                                  : call.entry;
        *at = (uint32_t)sites->all.count;
        HL_PUSH(&sites->all, (struct call_site){ call.name, from, tree->row_of[p][function], 0 });
    }
    return *at;
}

/* Returns the call site of each cost, or HL_NONE. */
static uint32_t *add_profile(struct call_sites *sites, const struct hl_tree *tree, uint32_t p)
{
    const struct hl_figures *figures = &tree->figures[p];
    double repeats = tree->study->runs.at[tree->run_of[p]].profile_count;
    uint32_t *of_cost = hl_alloc_indexes(figures->event->costs.count);
    struct hl_map of_frame = { 0 };
    struct hl_mpi_calls calls;
    hl_mpi_calls_init(&calls, figures->profile);
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        struct hl_mpi_call call = hl_mpi_call_of(&calls, taken.cost);
        if (call.entry == HL_NONE)
            continue;
        uint32_t *site = hl_map_slot(&of_frame, hl_pair(call.name, call.caller));
        if (*site >= sites->all.count) /* none yet */
            *site = find_call_site(sites, tree, p, call, hl_line_of_mpi_call(&calls, call));
        double share = hl_weigh(figures, taken.weight, HL_COVERAGE) / repeats;
        of_cost[taken.cost - figures->event->costs.at] = *site;
        sites->all.at[*site].share += share;
        sites->share += share;
    }
    hl_mpi_calls_free(&calls);
    hl_map_free(&of_frame);
    return of_cost;
}

/* The costliest call with a name, other than `but`; or NULL. */
static const struct call_site *costliest(const struct call_sites *sites,
                                         const struct call_site *but)
{
    const struct call_site *found = NULL;
    HL_EACH (const struct call_site, site, &sites->all) {
        if (site != but && site->call && site->share >= notable_line &&
            (!found || site->share > found->share))
            found = site;
    }
    return found;
}

static const char *word_for_site(const struct hl_inquiry *inquiry, const struct call_site *site)
{
    const char *call = hl_word_for_name(inquiry, site->call, HL_LONG_NAME);
    return site->from.function ? hl_arena_printf(inquiry->texts, "%s from %s", call,
                                                 hl_word_for_line(inquiry, site->from))
                               : call;
}

/* ---- Who waits for whom ---- */

/* In CPU seconds. */
struct rank {
    uint32_t number;
    double there, work;
};

struct ranks {
    const struct hl_figures *figures;
    const uint32_t *site_of_cost;
    HL_VEC(struct rank) all;
    uint32_t *of_thread;
    struct rank mean;
};

/* Counts all ranks, even those without a sample. */
static void list_ranks(struct ranks *ranks)
{
    const struct hl_profile *profile = ranks->figures->profile;
    struct hl_map index = { 0 };
    ranks->of_thread = hl_alloc_indexes(profile->threads.count);
    for (hl_thread_id id = 0; id < profile->threads.count; id++) {
        const struct hl_thread *thread = &profile->threads.at[id];
        if (thread->rank == HL_NONE || thread->kind != HL_CPU_THREAD ||
            !hl_query_takes_thread(&ranks->figures->query, profile, id))
            continue;
        uint32_t *at = hl_map_slot(&index, thread->rank);
        if (*at == HL_NONE) {
            *at = (uint32_t)ranks->all.count;
            HL_PUSH(&ranks->all, (struct rank){ .number = thread->rank });
        }
        ranks->of_thread[id] = *at;
    }
    hl_map_free(&index);
}

static struct rank *rank_of(const struct ranks *ranks, const struct hl_cost *cost)
{
    uint32_t at = cost->thread == HL_NONE ? HL_NONE : ranks->of_thread[cost->thread];
    return at == HL_NONE ? NULL : &ranks->all.at[at];
}

static uint32_t site_of(const struct ranks *ranks, const struct hl_cost *cost)
{
    return ranks->site_of_cost[cost - ranks->figures->event->costs.at];
}

static bool is_work(const struct ranks *ranks, const struct hl_cost *cost)
{
    return site_of(ranks, cost) == HL_NONE && hl_wait_of(ranks->figures->profile, cost) == HL_NONE;
}

static void load_ranks(struct ranks *ranks, uint32_t site)
{
    HL_EACH_COST (taken, ranks->figures, HL_AS_QUERIED) {
        struct rank *rank = rank_of(ranks, taken.cost);
        double seconds = hl_weigh(ranks->figures, taken.weight, HL_CPU_TIME);
        if (rank && site_of(ranks, taken.cost) == site)
            rank->there += seconds;
        if (rank && is_work(ranks, taken.cost))
            rank->work += seconds;
    }
    HL_EACH (const struct rank, rank, &ranks->all) {
        ranks->mean.there += rank->there / (double)ranks->all.count;
        ranks->mean.work += rank->work / (double)ranks->all.count;
    }
}

/* Of the ranks that are there clearly less than the mean, the one with the most work; or NULL. */
static const struct rank *awaited_of(const struct ranks *ranks)
{
    const struct rank *found = NULL;
    HL_EACH (const struct rank, rank, &ranks->all) {
        if (rank->there < 0.8 * ranks->mean.there && (!found || rank->work > found->work))
            found = rank;
    }
    return found;
}

/* Where a rank has the most work above the mean, with its seconds and the mean's. */
struct excess {
    hl_node_id function;
    double own, mean;
};

/* A library's time counts for the user's function that called it. */
static struct excess excess_of(const struct ranks *ranks, const struct rank *slow)
{
    const struct hl_profile *profile = ranks->figures->profile;
    struct excess *all = HL_NEW(struct excess, profile->nodes.count), most = { HL_NONE, 0, 0 };
    struct hl_users_frames users = { .profile = profile, .library = HL_NONE };
    HL_EACH_COST (taken, ranks->figures, HL_AS_QUERIED) {
        const struct rank *rank = rank_of(ranks, taken.cost);
        if (!rank || !is_work(ranks, taken.cost))
            continue;
        hl_node_id function = hl_function_of(profile, taken.node);
        hl_frame_id caller = hl_is_users_function(profile, function)
                                 ? HL_NONE
                                 : hl_users_frame(&users, taken.cost->callers);
        if (caller != HL_NONE)
            function = hl_function_at(profile, profile->frames.at[caller].site);
        double seconds = hl_weigh(ranks->figures, taken.weight, HL_CPU_TIME);
        all[function].own += rank == slow ? seconds : 0;
        all[function].mean += seconds / (double)ranks->all.count;
    }
    for (hl_node_id id = 0; id < profile->nodes.count; id++) {
        if (all[id].own - all[id].mean > most.own - most.mean)
            most = (struct excess){ id, all[id].own, all[id].mean };
    }
    hl_users_frames_free(&users);
    free(all);
    return most;
}

static void explain_work(struct hl_inquiry *inquiry, struct hl_draft *draft,
                         const struct ranks *ranks, const struct rank *slow)
{
    struct excess excess = excess_of(ranks, slow);
    double more = slow->work - ranks->mean.work, more_there = excess.own - excess.mean;
    hl_explain(draft, "The others wait for that rank, which works %s longer than the mean.",
               hl_word_for_seconds(inquiry, more));
    if (!(more_there >= more / 4)) {
        hl_explain(draft, "No one function makes the difference.");
        return;
    }
    hl_row_id row = inquiry->tree->row_of[inquiry->repeats->first_profile][excess.function];
    inquiry->awaited = (struct hl_awaited){ slow->number, row, excess.own / excess.mean };
    hl_suggest(draft, "Balance the work: that rank has %s more than the mean in %s.",
               hl_word_for_seconds(inquiry, fmin(more, more_there)),
               hl_word_for_row(inquiry, row, HL_LONG_NAME));
}

static void explain_ranks(struct hl_inquiry *inquiry, struct hl_draft *draft,
                          const uint32_t *site_of_cost, uint32_t site)
{
    struct ranks ranks = { .figures = inquiry->figures, .site_of_cost = site_of_cost };
    list_ranks(&ranks);
    load_ranks(&ranks, site);
    const struct rank *slow = awaited_of(&ranks);
    bool works_more = slow && slow->work - ranks.mean.work >= (ranks.mean.there - slow->there) / 2;
    if (!ranks.all.count && ranks.figures->profile->rank_count > 1) {
        hl_suggest(draft, "See who waits in the view of threads, or with report --by rank.");
    } else if (ranks.all.count < 2 || !(ranks.mean.there > 0)) {
        hl_suggest(draft, "Record all ranks to see whether it waits for one of them.");
    } else if (!slow || (!works_more && slow->there >= ranks.mean.there / 2)) {
        hl_explain(draft,
                   "All ranks are there for long, %s on average. So it is the communication "
                   "itself, or they take turns at being late.",
                   hl_word_for_seconds(inquiry, ranks.mean.there));
        hl_suggest(draft, "Call it less often or with less data, or overlap it with work.");
    } else {
        hl_explain(draft, "A rank is in that call for %s on average, and rank %u for %s.",
                   hl_word_for_seconds(inquiry, ranks.mean.there), slow->number,
                   hl_word_for_seconds(inquiry, slow->there));
        if (works_more)
            explain_work(inquiry, draft, &ranks, slow);
        else
            hl_explain(draft,
                       "Its work does not explain that: it may be asleep, or in another call.");
    }
    HL_VEC_FREE(&ranks.all);
    free(ranks.of_thread);
}

/* ---- The rule ---- */

static void say_call(struct hl_inquiry *inquiry, struct hl_draft *draft,
                     const struct call_sites *sites, const uint32_t *site_of_cost)
{
    const struct call_site *top = costliest(sites, NULL), *next = costliest(sites, top);
    if (!top || sites->share < HL_NOTABLE)
        return;
    draft->row = top->row;
    draft->file = top->from.file;
    draft->line = top->from.line;
    draft->size = inquiry->mpi_share = sites->share;
    draft->gain = top->share;
    draft->gain_of = inquiry->tree->amount == HL_TIME ? "CPU time" : draft->gain_of;
    hl_say(draft, "%.0f%% is MPI, and %.0f%% of that is %s.", sites->share,
           100 * top->share / sites->share, word_for_site(inquiry, top));
    explain_ranks(inquiry, draft, site_of_cost, (uint32_t)(top - sites->all.at));
    if (next)
        hl_explain(draft, "The second costliest call is %s, with %.0f%%.",
                   word_for_site(inquiry, next), 100 * next->share / sites->share);
    if (inquiry->run != inquiry->baseline)
        inquiry->awaited.row = HL_NONE;
    else
        draft->rank =
            inquiry->awaited.row != HL_NONE ? HL_RANK_REASON : hl_rank_of_share(sites->share);
}

/* A tree that has a row for each calling line tells that without a look at the stacks. */
static bool may_have_costly_call(const struct hl_inquiry *inquiry)
{
    if (!inquiry->tree->has_mpi_calls)
        return hl_run_has_stacks(inquiry->tree, inquiry->run) &&
               hl_profile_has_role(inquiry->figures->profile, HL_CODE_MPI);
    HL_EACH (const hl_row_id, row, &inquiry->heavy) {
        if (hl_row_node(inquiry->tree, *row)->kind == HL_CALL_SITE)
            return hl_row_coverage(inquiry, *row) >= notable_line;
    }
    return false;
}

void hl_rule_mpi_call(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    const struct hl_tree *tree = inquiry->tree;
    const struct hl_run *run = inquiry->repeats;
    if (!may_have_costly_call(inquiry))
        return;
    struct call_sites sites = { 0 };
    uint32_t *of_first = add_profile(&sites, tree, run->first_profile);
    for (uint32_t i = 1; i < run->profile_count; i++)
        free(add_profile(&sites, tree, run->first_profile + i));
    say_call(inquiry, draft, &sites, of_first);
    free(of_first);
    HL_VEC_FREE(&sites.all);
    hl_map_free(&sites.index);
}
