#include "compare/chain.h"

enum { FOR_A_CHANGE = 1, IF_UNEXPECTED = 2 };

/* A chain, known by its last step. With HL_NONE it is empty. */
struct chain {
    int64_t points;
    uint32_t last;
};

struct step {
    uint32_t link, previous;
};

struct search {
    const hl_link_list *links;
    bool later_wins; /* how ties are broken */
    HL_VEC(struct step) steps;
    /* The best whole chains by their last right index, as a Fenwick tree of maxima. */
    struct chain *ending;
    size_t right_count;
    /* The best chain that ends in the latest link of each shift, even if that cannot stand alone.
     */
    struct chain open[HL_MOST_SHIFTS];
};

static const struct chain empty = { 0, HL_NONE };

static struct chain better(const struct search *search, struct chain a, struct chain b)
{
    if (a.points != b.points)
        return a.points > b.points ? a : b;
    return (a.last > b.last) == search->later_wins ? a : b;
}

static struct chain best_before(const struct search *search, size_t right)
{
    struct chain best = empty;
    for (; right; right &= right - 1)
        best = better(search, best, search->ending[right - 1]);
    return best;
}

static void record(struct search *search, size_t right, struct chain chain)
{
    for (; right < search->right_count; right |= right + 1)
        search->ending[right] = better(search, search->ending[right], chain);
}

static struct chain extended(struct search *search, struct chain chain, uint32_t link, int cost)
{
    HL_PUSH(&search->steps, (struct step){ link, chain.last });
    return (struct chain){ chain.points + search->links->at[link].points - cost,
                           (uint32_t)search->steps.count - 1 };
}

/* Among many pieces, some line up under any shift; neighbours seldom do. */
static bool goes_on(const struct search *search, struct chain open, const struct hl_link *link)
{
    if (open.last == HL_NONE)
        return false;
    const struct hl_link *last = &search->links->at[search->steps.at[open.last].link];
    return link->expected || last->left + 1 == link->left || last->right + 1 == link->right;
}

static void take_link(struct search *search, uint32_t id)
{
    const struct hl_link *link = &search->links->at[id];
    struct chain *open = &search->open[link->shift];
    struct chain before = best_before(search, link->right);
    int cost = !link->expected ? IF_UNEXPECTED : before.last != HL_NONE ? FOR_A_CHANGE : 0;
    struct chain started = extended(search, before, id, cost);
    struct chain continued = goes_on(search, *open, link) ? extended(search, *open, id, 0) : empty;
    *open = better(search, started, continued);
    record(search, link->right, link->expected || link->named ? *open : continued);
}

static void vote_for_best_chain(const hl_link_list *links, size_t right_count, bool later_wins,
                                uint8_t *votes)
{
    struct search search = { .links = links,
                             .later_wins = later_wins,
                             .ending = HL_NEW(struct chain, right_count),
                             .right_count = right_count };
    for (size_t i = 0; i < right_count; i++)
        search.ending[i] = empty;
    for (size_t i = 0; i < HL_MOST_SHIFTS; i++)
        search.open[i] = empty;
    for (uint32_t id = 0; id < links->count; id++)
        take_link(&search, id);
    for (uint32_t at = best_before(&search, right_count).last; at < search.steps.count;
         at = search.steps.at[at].previous)
        votes[search.steps.at[at].link]++;
    free(search.ending);
    HL_VEC_FREE(&search.steps);
}

/* Falling on the right, so that two links of one left piece cannot follow each other. */
static int by_left_then_right(const void *one, const void *other)
{
    const struct hl_link *a = one, *b = other;
    return a->left != b->left ? HL_ORDER(a->left, b->left) : HL_ORDER(b->right, a->right);
}

void hl_keep_best_chain(hl_link_list *links, size_t right_count)
{
    if (!links->count)
        return;
    qsort(links->at, links->count, sizeof *links->at, by_left_then_right);
    uint8_t *votes = HL_NEW(uint8_t, links->count);
    vote_for_best_chain(links, right_count, false, votes);
    vote_for_best_chain(links, right_count, true, votes);
    size_t kept = 0;
    for (size_t i = 0; i < links->count; i++) {
        if (votes[i] == 2)
            links->at[kept++] = links->at[i];
    }
    links->count = kept;
    free(votes);
}
