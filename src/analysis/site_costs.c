#include "hotloop/analysis/site_costs.h"

#include "hotloop/base/sort.h"
#include "hotloop/model/code.h"

static const enum hl_metric metrics[HL_SPENT_METRICS] = { HL_COVERAGE, HL_TIME, HL_CPU_TIME,
                                                          HL_SAMPLES, HL_COUNT };

enum hl_metric hl_spent_metric(size_t index)
{
    return metrics[index];
}

void hl_spent_add(struct hl_spent *sum, const struct hl_spent *more, double factor)
{
    for (size_t i = 0; i < HL_SPENT_METRICS; i++)
        sum->of[i] += more->of[i] * factor;
    sum->any |= more->any;
}

static size_t index_of(hl_measure measure)
{
    size_t index = 0;
    while (index < HL_SPENT_METRICS && measure != metrics[index] &&
           measure != hl_metric_info(metrics[index])->twin)
        index++;
    return index;
}

bool hl_spent_has(hl_measure measure)
{
    return index_of(measure) < HL_SPENT_METRICS;
}

double hl_spent_value(const struct hl_spent *spent, hl_measure measure)
{
    return spent->any && hl_spent_has(measure) ? spent->of[index_of(measure)] : HL_UNKNOWN;
}

/* The selected sites, by rising id, and their weights. */
struct tally {
    HL_VEC(hl_site_id) sites;
    struct hl_weight *weights, sum;
};

static void add_up(struct tally *tally, const struct hl_selection *selection,
                   const struct hl_figures *figures)
{
    const struct hl_profile *profile = selection->profile;
    uint32_t *slots = hl_alloc_indexes(profile->sites.count);
    for (hl_site_id site = 0; site < profile->sites.count; site++) {
        if (selection->part[profile->sites.at[site].node] > 0) {
            slots[site] = (uint32_t)tally->sites.count;
            HL_PUSH(&tally->sites, site);
        }
    }
    tally->weights = HL_NEW(struct hl_weight, tally->sites.count);
    HL_EACH_COST (taken, figures, HL_AS_QUERIED) {
        uint32_t slot = slots[taken.cost->site];
        if (slot != HL_NONE) {
            hl_weight_add(&tally->weights[slot], taken.weight);
            hl_weight_add(&tally->sum, taken.weight);
        }
    }
    free(slots);
}

void hl_site_costs_make(struct hl_site_costs *costs, const struct hl_groups *groups,
                        struct hl_item item, uint32_t profile)
{
    *costs = (struct hl_site_costs){ 0 };
    struct tally tally = { 0 };
    hl_selection_make(&costs->selection, groups, item, profile);
    add_up(&tally, &costs->selection, &groups->tree->figures[profile]);

    double scales[HL_SPENT_METRICS];
    for (size_t i = 0; i < HL_SPENT_METRICS; i++)
        scales[i] = hl_item_in_profile(groups, item, profile, metrics[i]) /
                    hl_basis_of(tally.sum, metrics[i]);
    struct hl_keyed *order = HL_NEW(struct hl_keyed, tally.sites.count);
    for (uint32_t i = 0; i < tally.sites.count; i++)
        order[i] = (struct hl_keyed){ hl_sort_key(tally.weights[i].count, true), i };
    hl_sort_keyed(order, tally.sites.count);
    for (size_t rank = 0; rank < tally.sites.count; rank++) {
        struct hl_weight weight = tally.weights[order[rank].item];
        struct hl_site_cost cost = { .site = tally.sites.at[order[rank].item],
                                     .spent.any = weight.count != 0 || weight.samples != 0 };
        for (size_t i = 0; cost.spent.any && i < HL_SPENT_METRICS; i++)
            cost.spent.of[i] = hl_basis_of(weight, metrics[i]) * scales[i];
        HL_PUSH(&costs->all, cost);
    }
    free(order);
    free(tally.weights);
    HL_VEC_FREE(&tally.sites);
}

void hl_site_costs_free(struct hl_site_costs *costs)
{
    hl_selection_free(&costs->selection);
    HL_VEC_FREE(&costs->all);
}

static size_t pieces_in(const struct hl_profile *profile)
{
    return profile->codes ? profile->codes->all.count : 0;
}

/* A stripped library's nameless code can be thousands of pieces: take the costliest. */
static void fetch_around(struct hl_profile *profile, const struct hl_derived *derived,
                         const struct hl_site_costs *costs)
{
    enum { MOST_PIECES = 64, MOST_FAILURES = 8 };
    size_t most = pieces_in(profile) + MOST_PIECES, failures = 0;
    for (size_t i = 0;
         i < costs->all.count && pieces_in(profile) < most && failures < MOST_FAILURES; i++) {
        hl_site_id site = hl_site_origin(derived, costs->all.at[i].site);
        failures += site == HL_NONE || !hl_code_at(profile, site);
    }
}

bool hl_fetch_code_of(struct hl_study *study, const struct hl_groups *groups, struct hl_item item)
{
    bool grown = false;
    for (uint32_t p = 0; p < study->profiles.count; p++) {
        struct hl_profile *profile = study->profiles.at[p];
        if (!profile->put_off.fetch_code)
            continue;
        const struct hl_derived *derived = groups->tree->derived[p];
        size_t nodes = profile->nodes.count, pieces = pieces_in(profile);
        size_t notes = profile->notes.count;
        struct hl_site_costs costs;
        hl_site_costs_make(&costs, groups, item, p);
        fetch_around(profile, derived, &costs);
        hl_site_costs_free(&costs);
        grown |= profile->nodes.count != nodes ||
                 (derived && (pieces_in(profile) != pieces || profile->notes.count != notes));
    }
    return grown;
}
