/* An edit shifts all that follows it by the same number of lines. So each likely shift is scored by
 * the pairs that it would make; the best is taken if it has enough points and no equal; and the
 * search goes on among the pieces that are left, for the next edit. */
#include "compare/shift.h"

/* A lone pair needs a second sign: that its shift is expected, or that the names agree. */
enum { FOR_A_PAIR = 3, FOR_ITS_LENGTH = 1, FOR_ITS_NAME = 2, IF_EXPECTED = 2, ENOUGH = 5 };

/* Shifts are tried between the first few unpaired pieces of each side. */
enum { FIRST_FEW = 4, MOST_EXPECTED = 8, MOST_EDITS = 16 };

struct shifts {
    int64_t at[1 + MOST_EXPECTED + FIRST_FEW * FIRST_FEW];
    size_t count;
};

/* A landmark that both layouts have. */
struct anchor {
    uint32_t left_line;
    int64_t shift;
};

struct side {
    const struct hl_piece *pieces;
    uint32_t *partner; /* on the other side, or HL_NONE */
    size_t count, unpaired;
};

struct pairing {
    struct hl_matching *matching;
    struct side left, right;
    HL_VEC(struct anchor) anchors; /* by rising line */
    struct shifts expected;
};

static bool has_shift(const struct shifts *shifts, int64_t shift)
{
    for (size_t i = 0; i < shifts->count; i++) {
        if (shifts->at[i] == shift)
            return true;
    }
    return false;
}

static void add_shift(struct shifts *shifts, int64_t shift)
{
    if (!has_shift(shifts, shift))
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
        if (pairing->expected.count < MOST_EXPECTED)
            add_shift(&pairing->expected, anchor.shift);
    }
    if (some_stayed || !pairing->anchors.count)
        add_shift(&pairing->expected, 0);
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

static bool may_pair(const struct pairing *pairing, const struct hl_piece *left,
                     const struct hl_piece *right, int64_t shift)
{
    return !(left->scheme == right->scheme && left->owner != right->owner) &&
           !anchors_forbid(pairing, left->line, shift);
}

static void make_pair(struct pairing *pairing, uint32_t left, uint32_t right,
                      enum hl_evidence evidence)
{
    pairing->left.partner[left] = right;
    pairing->right.partner[right] = left;
    pairing->left.unpaired--;
    pairing->right.unpaired--;
    struct hl_keyed both[] = { { .item = pairing->left.pieces[left].candidate },
                               { .item = pairing->right.pieces[right].candidate } };
    hl_join(pairing->matching, (struct hl_bucket){ both, 2 }, evidence);
}

/* Walks along both sides, from one pair that a shift would make to the next. */
struct walk {
    int64_t shift;
    uint32_t left, right;
};

/* It keeps between the pairs already made, since an edit leaves the order as it was. */
static bool find_pair(const struct pairing *pairing, struct walk *walk)
{
    while (walk->left < pairing->left.count && walk->right < pairing->right.count) {
        const struct hl_piece *left = &pairing->left.pieces[walk->left];
        const struct hl_piece *right = &pairing->right.pieces[walk->right];
        bool left_taken = pairing->left.partner[walk->left] != HL_NONE;
        bool right_taken = pairing->right.partner[walk->right] != HL_NONE;
        int64_t ahead = left->line + walk->shift - right->line;
        if (left_taken || right_taken)
            ahead = left_taken - right_taken;
        else if (ahead == 0 && may_pair(pairing, left, right, walk->shift))
            return true;
        walk->left += ahead <= 0;
        walk->right += ahead >= 0;
    }
    return false;
}

static size_t score(const struct pairing *pairing, int64_t shift)
{
    size_t points = 0, pairs = 0, named = 0;
    for (struct walk walk = { .shift = shift }; find_pair(pairing, &walk);
         walk.left++, walk.right++) {
        const struct hl_piece *left = &pairing->left.pieces[walk.left];
        const struct hl_piece *right = &pairing->right.pieces[walk.right];
        pairs++;
        named += left->name && left->name == right->name;
        points += left->last_line + shift == right->last_line ? FOR_ITS_LENGTH : 0;
    }
    points += pairs * FOR_A_PAIR + named * FOR_ITS_NAME;
    if (has_shift(&pairing->expected, shift))
        return pairs ? points + IF_EXPECTED : 0;
    /* Among many pieces, some line up under any shift. */
    bool explains_all = pairs == HL_MIN(pairing->left.unpaired, pairing->right.unpaired);
    return explains_all || named == pairs ? points : 0;
}

static size_t first_unpaired_lines(const struct side *side, int64_t lines[FIRST_FEW])
{
    size_t found = 0;
    for (size_t i = 0; i < side->count && found < FIRST_FEW; i++) {
        if (side->partner[i] == HL_NONE)
            lines[found++] = side->pieces[i].line;
    }
    return found;
}

static struct shifts likely_shifts(const struct pairing *pairing)
{
    struct shifts shifts = pairing->expected;
    int64_t left[FIRST_FEW], right[FIRST_FEW];
    size_t left_count = first_unpaired_lines(&pairing->left, left);
    size_t right_count = first_unpaired_lines(&pairing->right, right);
    for (size_t i = 0; i < left_count; i++) {
        for (size_t j = 0; j < right_count; j++)
            add_shift(&shifts, right[j] - left[i]);
    }
    return shifts;
}

/* Whether two shifts would give one piece different partners. */
static bool are_rivals(const struct pairing *pairing, int64_t one, int64_t other)
{
    struct walk a = { .shift = one }, b = { .shift = other };
    while (find_pair(pairing, &a) && find_pair(pairing, &b)) {
        bool a_first = a.left < b.left && a.right < b.right,
             b_first = b.left < a.left && b.right < a.right;
        if (!a_first && !b_first)
            return true;
        struct walk *first = a_first ? &a : &b;
        first->left++;
        first->right++;
    }
    return false;
}

static bool find_best_shift(const struct pairing *pairing, int64_t *best)
{
    struct shifts shifts = likely_shifts(pairing);
    size_t most = ENOUGH - 1;
    bool clear = false;
    for (size_t i = 0; i < shifts.count; i++) {
        size_t points = score(pairing, shifts.at[i]);
        if (points > most) {
            most = points;
            *best = shifts.at[i];
            clear = true;
        } else if (points == most && clear) {
            clear = !are_rivals(pairing, *best, shifts.at[i]);
        }
    }
    return clear;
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
        if (j == HL_NONE || pairing->left.partner[i] != HL_NONE ||
            pairing->right.partner[j] != HL_NONE)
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
    return (struct side){ layout->pieces, hl_alloc_indexes(layout->piece_count),
                          layout->piece_count, layout->piece_count };
}

void hl_pair_layouts(struct hl_matching *matching, const struct hl_layout *left,
                     const struct hl_layout *right)
{
    struct pairing pairing = { .matching = matching,
                               .left = side_of(left),
                               .right = side_of(right) };
    find_anchors(&pairing, left, right);
    int64_t shift = 0;
    for (int edit = 0; edit < MOST_EDITS && find_best_shift(&pairing, &shift); edit++) {
        for (struct walk walk = { .shift = shift }; find_pair(&pairing, &walk);)
            make_pair(&pairing, walk.left++, walk.right++, shift ? HL_MOVED_LINE : HL_SAME_LINE);
    }
    for (size_t i = 0; i < pairing.expected.count; i++)
        pair_overlaps(&pairing, pairing.expected.at[i]);
    free(pairing.left.partner);
    free(pairing.right.partner);
    HL_VEC_FREE(&pairing.anchors);
}
