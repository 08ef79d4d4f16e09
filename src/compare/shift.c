/* An edit shifts all that follows it by the same number of lines. So this lists the pairs that each
 * likely shift would make, and takes the chain of them that keeps the order of the file and scores
 * best. What two equally good chains disagree on stays unpaired, and so does a pair whose place a
 * spare neighbour could take as well. */
#include "compare/shift.h"

#include "compare/chain.h"
#include "hotloop/base/search.h"

enum { FOR_A_PAIR = 3, FOR_ITS_LENGTH = 1, FOR_ITS_NAME = 2 };
enum { MOST_EXPECTED = 8, FIRST_FEW = 3, MOST_RIVALS = 8 };

/* Code this many times cheaper than a piece is not taken for it: such code comes and goes with the
 * luck of sampling. */
enum { FAR_CHEAPER = 20 };

struct shifts {
    int64_t at[HL_MOST_SHIFTS];
    size_t count;
};

/* A landmark that both layouts have. */
struct anchor {
    uint32_t left_line;
    int64_t shift;
};

struct side {
    const struct hl_piece *pieces;
    uint32_t *partners; /* on the other side, or HL_NONE */
    size_t count;
};

/* Of the pair that a left piece is in. */
struct verdict {
    enum hl_evidence evidence;
    bool disputed;
};

struct pairing {
    struct hl_matching *matching;
    struct side left, right;
    struct verdict *verdicts;
    bool rebuilt;
    HL_VEC(struct anchor) anchors; /* by rising line */
    struct shifts shifts;
    size_t expected; /* how many of them, from the first */
};

static void add_shift(struct shifts *shifts, int64_t shift)
{
    for (size_t i = 0; i < shifts->count; i++) {
        if (shifts->at[i] == shift)
            return;
    }
    if (shifts->count < HL_MOST_SHIFTS)
        shifts->at[shifts->count++] = shift;
}

/* The shifts of the landmarks are expected. So is none, unless all of them have clearly moved. */
static void find_anchors(struct pairing *pairing, const struct hl_layout *left,
                         const struct hl_layout *right)
{
    struct hl_map right_lines = { 0 };
    bool some_stayed = false;
    for (size_t i = 0; i < right->landmark_count; i++)
        *hl_map_slot(&right_lines, right->landmarks[i].id) = right->landmarks[i].line;
    for (size_t i = 0; i < left->landmark_count; i++) {
        uint32_t line = hl_map_get(&right_lines, left->landmarks[i].id);
        if (line == HL_NONE)
            continue;
        struct anchor anchor = { left->landmarks[i].line, (int64_t)line - left->landmarks[i].line };
        HL_PUSH(&pairing->anchors, anchor);
        some_stayed |= llabs(anchor.shift) <= HL_LINE_SLACK;
        if (pairing->shifts.count < MOST_EXPECTED)
            add_shift(&pairing->shifts, anchor.shift);
    }
    if (some_stayed || !pairing->anchors.count)
        add_shift(&pairing->shifts, 0);
    pairing->expected = pairing->shifts.count;
    hl_map_free(&right_lines);
}

/* The anchors just above and below a line, where there are any. */
struct bracket {
    const struct anchor *above, *below;
};

static uint64_t anchor_line(const void *anchors, size_t index)
{
    return ((const struct anchor *)anchors)[index].left_line;
}

static struct bracket bracket_of(const struct pairing *pairing, uint32_t left_line)
{
    const struct anchor *anchors = pairing->anchors.at;
    size_t count = pairing->anchors.count;
    size_t after = hl_first_above(anchors, count, anchor_line, left_line);
    /* A function's last line is still within it. */
    if (after == count && count > 1 && anchors[count - 1].left_line == left_line)
        after--;
    return (struct bracket){ after ? &anchors[after - 1] : NULL,
                             after < count ? &anchors[after] : NULL };
}

/* Between two anchors that moved alike there was no edit, so what lies there moved with them. */
static bool is_unedited(struct bracket bracket)
{
    return bracket.above && bracket.below && bracket.above->shift == bracket.below->shift;
}

static bool anchors_forbid(const struct pairing *pairing, uint32_t left_line, int64_t shift)
{
    struct bracket bracket = bracket_of(pairing, left_line);
    return is_unedited(bracket) && llabs(bracket.below->shift - shift) > HL_LINE_SLACK;
}

static void add_shift_between(struct pairing *pairing, size_t left, size_t right)
{
    if (left < pairing->left.count && right < pairing->right.count)
        add_shift(&pairing->shifts,
                  (int64_t)pairing->right.pieces[right].line - pairing->left.pieces[left].line);
}

/* None at all; those between the first few pieces, and between pieces of equal rank from either
 * end. */
static void add_likely_shifts(struct pairing *pairing)
{
    add_shift(&pairing->shifts, 0);
    for (size_t i = 0; i < (size_t)FIRST_FEW * FIRST_FEW; i++)
        add_shift_between(pairing, i / FIRST_FEW, i % FIRST_FEW);
    for (size_t i = 0; i < HL_MIN(pairing->left.count, pairing->right.count); i++) {
        add_shift_between(pairing, i, i);
        add_shift_between(pairing, pairing->left.count - 1 - i, pairing->right.count - 1 - i);
    }
}

static bool may_pair(const struct pairing *pairing, const struct hl_piece *left,
                     const struct hl_piece *right, int64_t shift)
{
    return !(left->scheme == right->scheme && left->owner != right->owner) &&
           !anchors_forbid(pairing, left->line, shift);
}

static void list_links(const struct pairing *pairing, uint32_t shift_id, hl_link_list *links)
{
    int64_t shift = pairing->shifts.at[shift_id];
    for (uint32_t i = 0, j = 0; i < pairing->left.count && j < pairing->right.count;) {
        const struct hl_piece *left = &pairing->left.pieces[i], *right = &pairing->right.pieces[j];
        int64_t ahead = left->line + shift - right->line;
        if (ahead == 0 && may_pair(pairing, left, right, shift)) {
            bool same_name =
                left->name && left->name == right->name && !(left->shares_name && shift);
            bool same_length = left->last_line + shift == right->last_line;
            HL_PUSH(links, (struct hl_link){ .left = i,
                                             .right = j,
                                             .shift = shift_id,
                                             .points = FOR_A_PAIR + same_length * FOR_ITS_LENGTH +
                                                       same_name * FOR_ITS_NAME,
                                             .expected = shift_id < pairing->expected,
                                             .named = same_name });
        }
        i += ahead <= 0;
        j += ahead >= 0;
    }
}

static void make_pair(struct pairing *pairing, uint32_t left, uint32_t right,
                      enum hl_evidence evidence)
{
    pairing->left.partners[left] = right;
    pairing->right.partners[right] = left;
    pairing->verdicts[left].evidence = evidence;
}

static void pair_by_shifts(struct pairing *pairing)
{
    hl_link_list links = { 0 };
    for (uint32_t shift = 0; shift < pairing->shifts.count; shift++)
        list_links(pairing, shift, &links);
    hl_keep_best_chain(&links, pairing->right.count);
    HL_EACH (const struct hl_link, link, &links)
        make_pair(pairing, link->left, link->right,
                  pairing->shifts.at[link->shift] ? HL_MOVED_LINE : HL_SAME_LINE);
    HL_VEC_FREE(&links);
}

/* The only piece of a side that overlaps the lines, or HL_NONE. No piece before `*from` can. */
static uint32_t sole_overlap(const struct side *side, uint32_t *from, int64_t first, int64_t last)
{
    while (*from < side->count && side->pieces[*from].last_line < first)
        ++*from;
    bool overlaps = *from < side->count && side->pieces[*from].line <= last;
    bool next_may = *from + 1 < side->count && side->pieces[*from + 1].line <= last;
    return overlaps && !next_may ? *from : HL_NONE;
}

/* Compilers give one loop different lines: that of its test, or one of its body. */
static void pair_overlaps(struct pairing *pairing, int64_t shift)
{
    uint32_t left_from = 0, right_from = 0;
    for (uint32_t i = 0; i < pairing->left.count; i++) {
        const struct hl_piece *left = &pairing->left.pieces[i];
        uint32_t j =
            sole_overlap(&pairing->right, &right_from, left->line + shift, left->last_line + shift);
        if (j == HL_NONE || pairing->left.partners[i] != HL_NONE ||
            pairing->right.partners[j] != HL_NONE)
            continue;
        const struct hl_piece *right = &pairing->right.pieces[j];
        if (left->loose && right->loose && may_pair(pairing, left, right, shift) &&
            sole_overlap(&pairing->left, &left_from, right->line - shift,
                         right->last_line - shift) == i)
            make_pair(pairing, i, j, HL_OVERLAPPING_LINES);
    }
}

static bool have_one_length(const struct hl_piece *a, const struct hl_piece *b)
{
    return a->last_line - a->line == b->last_line - b->line;
}

/* Whether a rival resembles a piece as much as its partner does. */
static bool is_as_like(const struct hl_piece *piece, const struct hl_piece *partner,
                       const struct hl_piece *rival)
{
    return (have_one_length(piece, rival) || !have_one_length(piece, partner)) &&
           (!piece->shares_name || piece->name == rival->name || piece->name != partner->name) &&
           rival->coverage * FAR_CHEAPER >= piece->coverage;
}

/* Whether an edit that added code to one side may have made `right` of `left`. Added code pushes
 * the rest down. Unlike compilers also disagree on spans and on what is a loop, so there the
 * anchors must have moved by just that much. */
static bool edit_explains(const struct pairing *pairing, const struct hl_piece *left,
                          const struct hl_piece *right, bool added_on_right)
{
    int64_t shift = (int64_t)right->line - left->line;
    struct bracket bracket = bracket_of(pairing, left->line);
    int64_t before = bracket.above ? bracket.above->shift : 0;
    if (is_unedited(bracket) || !may_pair(pairing, left, right, shift) ||
        (added_on_right ? shift < before : shift > before))
        return false;
    if (pairing->rebuilt)
        return true;
    if (!bracket.below)
        return false;
    int64_t after = bracket.below->shift;
    int64_t slack = llabs(after - before) > HL_LINE_SLACK ? HL_LINE_SLACK : 0;
    return shift == before || llabs(shift - after) <= slack;
}

/* Whether `rival` could stand in for `paired`, both of one side. */
static bool could_replace(const struct pairing *pairing, bool on_right, size_t paired, size_t rival)
{
    const struct side *side = on_right ? &pairing->right : &pairing->left;
    const struct side *other = on_right ? &pairing->left : &pairing->right;
    const struct hl_piece *piece = &other->pieces[side->partners[paired]];
    const struct hl_piece *spare = &side->pieces[rival];
    return is_as_like(piece, &side->pieces[paired], spare) &&
           edit_explains(pairing, on_right ? piece : spare, on_right ? spare : piece, on_right);
}

/* Walks up or down a side. A spare piece disputes the next pair if it could stand in there, which
 * makes a spare of that pair's piece in turn. */
static void dispute_pairs(struct pairing *pairing, bool on_right, bool upwards)
{
    const struct side *side = on_right ? &pairing->right : &pairing->left;
    size_t spares = 0; /* just behind */
    for (size_t step = 0; step < side->count; step++) {
        size_t at = upwards ? side->count - 1 - step : step;
        bool spare = side->partners[at] == HL_NONE;
        for (size_t back = 1; !spare && back <= HL_MIN(spares, MOST_RIVALS); back++) {
            spare = could_replace(pairing, on_right, at, upwards ? at + back : at - back);
            pairing->verdicts[on_right ? side->partners[at] : at].disputed |= spare;
        }
        spares = spare ? spares + 1 : 0;
    }
}

static void join_undisputed_pairs(struct pairing *pairing)
{
    struct hl_candidate *all = pairing->matching->all.at;
    for (size_t i = 0; i < pairing->left.count; i++) {
        uint32_t partner = pairing->left.partners[i];
        if (partner == HL_NONE)
            continue;
        struct hl_keyed both[] = { { .item = pairing->left.pieces[i].candidate },
                                   { .item = pairing->right.pieces[partner].candidate } };
        if (pairing->verdicts[i].disputed)
            all[both[0].item].disputed = all[both[1].item].disputed = true;
        else
            hl_join(pairing->matching, (struct hl_bucket){ both, 2 },
                    pairing->verdicts[i].evidence);
    }
}

static struct side side_of(const struct hl_layout *layout)
{
    return (struct side){ layout->pieces, hl_alloc_indexes(layout->piece_count),
                          layout->piece_count };
}

void hl_pair_layouts(struct hl_matching *matching, const struct hl_layout *left,
                     const struct hl_layout *right, bool rebuilt)
{
    struct pairing pairing = { .matching = matching,
                               .left = side_of(left),
                               .right = side_of(right),
                               .verdicts = HL_NEW(struct verdict, left->piece_count),
                               .rebuilt = rebuilt };
    find_anchors(&pairing, left, right);
    add_likely_shifts(&pairing);
    pair_by_shifts(&pairing);
    for (size_t i = 0; i < pairing.expected; i++)
        pair_overlaps(&pairing, pairing.shifts.at[i]);
    for (int on_right = 0; on_right <= 1; on_right++) {
        dispute_pairs(&pairing, on_right, true);
        dispute_pairs(&pairing, on_right, false);
    }
    join_undisputed_pairs(&pairing);
    free(pairing.left.partners);
    free(pairing.right.partners);
    free(pairing.verdicts);
    HL_VEC_FREE(&pairing.anchors);
}
