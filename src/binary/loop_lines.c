/* A loop's line is that of the branch that leaves it: its other instructions can come from
 * anywhere. Lines are given in one frame, which is the function itself or one inlined call in it.
 */
#include "binary/loop_lines.h"

struct work {
    const struct hl_function_loops *found;
    const struct hl_profile *profile;
    hl_place_id *places; /* of the instructions in loops */
    uint32_t loop;
};

static uint32_t depth_of(const struct hl_profile *profile, hl_place_id place)
{
    uint32_t depth = 0;
    while ((place = profile->places.at[place].caller) != HL_NONE)
        depth++;
    return depth;
}

/* The place, or the call that led to it, which lies in the same frame as `frame`; else NULL. */
static const struct hl_place *seen_from(const struct hl_profile *profile, hl_place_id place,
                                        const struct hl_place *frame)
{
    for (; place != HL_NONE; place = profile->places.at[place].caller) {
        const struct hl_place *at = &profile->places.at[place];
        if (at->caller == frame->caller && at->inlined == frame->inlined)
            return at;
    }
    return NULL;
}

/* Whether the place tells where a loop is. OpenMP's bookkeeping is on the directive, or keeps the
 * line of whatever came before it. */
static bool tells(const struct work *work, const struct hl_place *place)
{
    const struct hl_place *directive = &work->found->directive;
    if (!place || !place->line)
        return false;
    return !directive->line || place->inlined ||
           (place->file == directive->file && place->line > directive->line);
}

static bool is_exit(const struct work *work, const struct hl_block *block)
{
    const struct hl_function_loops *found = work->found;
    for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++) {
        if (!hl_loop_holds(&found->nest, work->loop, found->graph.edges.at[edge]))
            return true;
    }
    return false;
}

static const struct hl_block *block_in_order(const struct work *work, uint32_t at)
{
    return &work->found->graph.blocks.at[work->found->nest.order[at]];
}

enum among { EXITS, ALL_INSTRUCTIONS };

/* The best place is the least inlined, and then the lowest. One that tells nothing comes last: in
 * its frame for an exit, since that is in the right frame, and otherwise of all. */
static uint64_t rank_of(const struct work *work, hl_place_id id, enum among among)
{
    const struct hl_place *place = id == HL_NONE ? NULL : &work->profile->places.at[id];
    if (tells(work, place))
        return hl_pair(depth_of(work->profile, id), place->line);
    return place && among == EXITS ? hl_pair(depth_of(work->profile, id), UINT32_MAX) : UINT64_MAX;
}

static hl_place_id best_place(const struct work *work, enum among among)
{
    const struct hl_machine_loop *loop = &work->found->nest.loops.at[work->loop];
    hl_place_id best = HL_NONE;
    uint64_t best_rank = UINT64_MAX;
    for (uint32_t at = loop->first; at < loop->end; at++) {
        const struct hl_block *block = block_in_order(work, at);
        if (among == EXITS && !is_exit(work, block))
            continue;
        for (uint32_t i = among == EXITS ? block->last : block->first; i <= block->last; i++) {
            uint64_t rank = rank_of(work, work->places[i], among);
            if (rank < best_rank) {
                best = work->places[i];
                best_rank = rank;
            }
        }
    }
    return best;
}

struct survey {
    uint32_t placed, in_frame, above; /* instructions; `above` are on lines before the exit */
    uint32_t lowest, highest;         /* lines */
};

static struct survey survey_from(const struct work *work, const struct hl_place *exit)
{
    const struct hl_machine_loop *loop = &work->found->nest.loops.at[work->loop];
    struct survey survey = { .lowest = exit->line, .highest = exit->line };
    for (uint32_t at = loop->first; at < loop->end; at++) {
        const struct hl_block *block = block_in_order(work, at);
        for (uint32_t i = block->first; i <= block->last; i++) {
            const struct hl_place *place = seen_from(work->profile, work->places[i], exit);
            survey.placed += work->places[i] != HL_NONE;
            survey.in_frame += place != NULL;
            if (!place || !tells(work, place) || place->file != exit->file)
                continue;
            survey.above += place->line < exit->line;
            survey.lowest = HL_MIN(survey.lowest, place->line);
            survey.highest = HL_MAX(survey.highest, place->line);
        }
    }
    return survey;
}

static struct hl_loop_lines lines_from(const struct work *work, struct hl_place exit)
{
    struct survey survey = survey_from(work, &exit);
    /* In `while (queue.pop(item))`, the exit lies in a call that holds little of the loop. */
    if (exit.caller != HL_NONE && survey.in_frame * 2 <= survey.placed)
        return lines_from(work, work->profile->places.at[exit.caller]);
    /* A few earlier lines are only those of declarations. */
    struct hl_loop_lines lines = { .first = exit, .last = survey.highest, .exit = exit.line };
    if (survey.above * 3 >= survey.in_frame)
        lines.first.line = survey.lowest;
    return lines;
}

static struct hl_loop_lines lines_of(const struct work *work)
{
    const struct hl_place *places = work->profile->places.at;
    hl_place_id exit = best_place(work, EXITS), place = exit;
    if (exit == HL_NONE || !tells(work, &places[exit]))
        place = best_place(work, ALL_INSTRUCTIONS);
    if (place == HL_NONE)
        return lines_from(work, work->found->directive);
    /* An exit that does not tell the line still tells the frame. */
    while (exit != HL_NONE && depth_of(work->profile, place) > depth_of(work->profile, exit))
        place = places[place].caller;
    return lines_from(work, places[place]);
}

struct hl_loop_lines *hl_lines_of_loops(const struct hl_function_loops *found)
{
    const struct hl_flow_graph *graph = &found->graph;
    struct hl_loop_lines *lines = HL_NEW(struct hl_loop_lines, found->nest.loops.count);
    if (!found->map->unit)
        return lines;
    struct work work = { found, found->map->profile,
                         .places = hl_alloc_indexes(graph->instructions.count) };
    for (size_t i = 0; i < graph->instructions.count; i++) {
        if (found->nest.loop_of[graph->block_of[i]] != HL_NONE &&
            graph->instructions.at[i].flow != HL_PADDING)
            work.places[i] = hl_place_at(found->map, graph->instructions.at[i].address);
    }
    for (; work.loop < found->nest.loops.count; work.loop++)
        lines[work.loop] = lines_of(&work);
    free(work.places);
    return lines;
}
