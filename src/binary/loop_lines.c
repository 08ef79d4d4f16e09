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

/* Whether the place tells where a loop is. All of OpenMP's bookkeeping is on the directive. */
static bool tells(const struct work *work, const struct hl_place *place)
{
    const struct hl_place *directive = &work->found->directive;
    return place && place->line &&
           !(place->line == directive->line && place->file == directive->file);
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

/* The least inlined place among the exits, or among all instructions; of those, the lowest. */
static hl_place_id outermost_place(const struct work *work, bool exits_only)
{
    const struct hl_machine_loop *loop = &work->found->nest.loops.at[work->loop];
    hl_place_id best = HL_NONE;
    uint64_t best_rank = UINT64_MAX;
    for (uint32_t at = loop->first; at < loop->end; at++) {
        const struct hl_block *block = block_in_order(work, at);
        if (exits_only && !is_exit(work, block))
            continue;
        for (uint32_t i = exits_only ? block->last : block->first; i <= block->last; i++) {
            hl_place_id place = work->places[i];
            if (place == HL_NONE || !tells(work, &work->profile->places.at[place]))
                continue;
            uint64_t rank =
                hl_pair(depth_of(work->profile, place), work->profile->places.at[place].line);
            if (rank < best_rank) {
                best = place;
                best_rank = rank;
            }
        }
    }
    return best;
}

struct survey {
    uint32_t placed, in_frame; /* instructions */
    uint32_t last_line;
};

static struct survey survey_from(const struct work *work, const struct hl_place *frame)
{
    const struct hl_machine_loop *loop = &work->found->nest.loops.at[work->loop];
    struct survey survey = { .last_line = frame->line };
    for (uint32_t at = loop->first; at < loop->end; at++) {
        const struct hl_block *block = block_in_order(work, at);
        for (uint32_t i = block->first; i <= block->last; i++) {
            const struct hl_place *place = seen_from(work->profile, work->places[i], frame);
            survey.placed += work->places[i] != HL_NONE;
            survey.in_frame += place != NULL;
            if (tells(work, place) && place->file == frame->file)
                survey.last_line = HL_MAX(survey.last_line, place->line);
        }
    }
    return survey;
}

static struct hl_loop_lines lines_of(const struct work *work)
{
    hl_place_id place = outermost_place(work, true);
    if (place == HL_NONE)
        place = outermost_place(work, false);
    if (place == HL_NONE) {
        struct hl_place directive = work->found->directive;
        directive.caller = HL_NONE;
        return (struct hl_loop_lines){ directive, directive.line };
    }
    /* In `while (queue.pop(item))`, the exit lies in a call that holds little of the loop. */
    for (;;) {
        struct hl_place first = work->profile->places.at[place];
        struct survey survey = survey_from(work, &first);
        if (first.caller == HL_NONE || survey.in_frame * 2 > survey.placed)
            return (struct hl_loop_lines){ first, survey.last_line };
        place = first.caller;
    }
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
