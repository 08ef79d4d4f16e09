/* An edit shifts all that follows it by the same number of lines. So this lists the pairs that each
 * likely shift would make, and takes the chain of them that keeps the order of the file and scores
 * best. What two equally good chains disagree on stays unpaired. */
#include "compare/shift.h"

#include "compare/chain.h"

enum { FOR_A_PAIR = 3, FOR_ITS_LENGTH = 1, FOR_ITS_NAME = 2 };
enum { MOST_EXPECTED = 8, FIRST_FEW = 3 };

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
    bool *paired;
    size_t count;
};

struct pairing {
    struct hl_matching *matching;
    struct side left, right;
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

/* Between two anchors that moved alike there was no edit, so what lies there moved with them. */
static bool anchors_forbid(const struct pairing *pairing, uint32_t left_line, int64_t shift)
{
    const struct anchor *anchors = pairing->anchors.at;
    size_t after = 0, end = pairing->anchors.count;
    while (after < end) {
        size_t middle = after + (end - after) / 2;
        if (anchors[middle].left_line <= left_line)
            after = middle + 1;
        else
            end = middle;
    }
    return after > 0 && after < pairing->anchors.count &&
           anchors[after - 1].shift == anchors[after].shift &&
           llabs(anchors[after].shift - shift) > HL_LINE_SLACK;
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
    pairing->left.paired[left] = pairing->right.paired[right] = true;
    struct hl_keyed both[] = { { .item = pairing->left.pieces[left].candidate },
                               { .item = pairing->right.pieces[right].candidate } };
    hl_join(pairing->matching, (struct hl_bucket){ both, 2 }, evidence);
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
        if (j == HL_NONE || pairing->left.paired[i] || pairing->right.paired[j])
            continue;
        const struct hl_piece *right = &pairing->right.pieces[j];
        if (left->loose && right->loose && may_pair(pairing, left, right, shift) &&
            sole_overlap(&pairing->left, &left_from, right->line - shift,
                         right->last_line - shift) == i)
            make_pair(pairing, i, j, HL_OVERLAPPING_LINES);
    }
}

static struct side side_of(const struct hl_layout *layout)
{
    return (struct side){ layout->pieces, HL_NEW(bool, layout->piece_count), layout->piece_count };
}

void hl_pair_layouts(struct hl_matching *matching, const struct hl_layout *left,
                     const struct hl_layout *right)
{
    struct pairing pairing = { .matching = matching,
                               .left = side_of(left),
                               .right = side_of(right) };
    find_anchors(&pairing, left, right);
    add_likely_shifts(&pairing);
    pair_by_shifts(&pairing);
    for (size_t i = 0; i < pairing.expected; i++)
        pair_overlaps(&pairing, pairing.shifts.at[i]);
    free(pairing.left.paired);
    free(pairing.right.paired);
    HL_VEC_FREE(&pairing.anchors);
}
