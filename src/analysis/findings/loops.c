/* Rules that pass on the advice on builds and loops. */
#include "analysis/findings/inquiry.h"

#include "hotloop/analysis/advice.h"

static bool is_unoptimised(const struct hl_inquiry *inquiry, hl_row_id function)
{
    struct hl_str options =
        hl_name_str(inquiry->tree->names, hl_node_in_run(inquiry, function)->options);
    return options.length && hl_toolchain_of(options, HL_STR("")).is_unoptimised;
}

void hl_rule_unoptimised(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    draft->size = hl_coverage_where(inquiry, is_unoptimised, &draft->row);
    if (draft->size < HL_NOTABLE)
        return;
    double stake = 0;
    HL_EACH (const hl_row_id, function, &inquiry->functions)
        stake += is_unoptimised(inquiry, *function)
                     ? hl_stake_in_run(inquiry->groups, *function, inquiry->run)
                     : 0;
    draft->rank = draft->size >= 50 ? HL_RANK_OVERVIEW : HL_RANK_OTHER;
    draft->gain = fmin(100, stake);
    hl_say(draft, "%.1f%% is code built without optimisation.", draft->size);
    hl_say(draft, " Try -O2.");
    hl_explain(draft, "The flags of " HL_THE_ROW " have -O0, or no -O.");
    hl_suggest(
        draft,
        "Build it with -O2 before you tune anything: optimised code spends its time elsewhere.");
}

/* The user's hot loops whose arithmetic is in x86's instructions from before AVX. */
struct old_code {
    double coverage, packed_coverage, stake;
    hl_row_id row; /* the costliest, by choice a packed one */
    struct hl_advice advice;
};

static bool waits_anyway(const struct hl_advice *advice)
{
    enum hl_cause cause = advice->causes[0];
    return cause == HL_CAUSE_STRIDE || cause == HL_CAUSE_GATHER || cause == HL_CAUSE_DEPENDENCE ||
           cause == HL_CAUSE_REDUCTION;
}

/* None, if any such loop has newer instructions: the build as a whole has the option then. */
static struct old_code find_old_code(const struct hl_inquiry *inquiry)
{
    struct old_code old = { .row = HL_NONE };
    HL_EACH (const hl_row_id, row, &inquiry->heavy) {
        struct hl_advice advice = hl_advise(inquiry->groups, *row, inquiry->run);
        if (!advice.is_built_here || advice.profile->vector_set < HL_SET_AVX ||
            advice.profile->vector_set > HL_SET_AVX512 || advice.toolchain.is_unoptimised)
            continue;
        const double *of = advice.iteration->of;
        if (of[HL_WIDTH] > 128 || (of[HL_SSE_OPS] == 0 && of[HL_FLOPS] > 0))
            return (struct old_code){ .row = HL_NONE };
        if (!(of[HL_SSE_OPS] >= 0.1 * of[HL_INSTRUCTIONS]) || waits_anyway(&advice))
            continue;
        double coverage = hl_row_coverage(inquiry, *row);
        bool is_packed = of[HL_PACKED_OPS] > of[HL_SCALAR_OPS];
        if (old.row == HL_NONE || (is_packed && old.packed_coverage == 0)) {
            old.row = *row;
            old.advice = advice;
        }
        old.coverage += coverage;
        old.packed_coverage += is_packed ? coverage : 0;
        old.stake += advice.stake;
    }
    return old;
}

/* Scalar code gains only FMAs, so it takes more of that. */
static bool is_notable_build(const struct old_code *old)
{
    if (old->row == HL_NONE)
        return false;
    return old->packed_coverage >= HL_NOTABLE ||
           (old->coverage >= 3 * HL_NOTABLE && old->advice.profile->vector_set >= HL_SET_AVX2);
}

void hl_rule_build_advice(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    struct old_code old = find_old_code(inquiry);
    inquiry->build_is_old = is_notable_build(&old);
    if (!inquiry->build_is_old)
        return;
    enum hl_vector_set set = old.advice.profile->vector_set;
    struct hl_buf remedy = { 0 };
    hl_add_remedy(&remedy, &old.advice, HL_CAUSE_NARROW);
    draft->row = old.row;
    draft->gain = fmin(100, old.stake);
    draft->size = old.packed_coverage + 0.2 * (old.coverage - old.packed_coverage);
    hl_say(draft, "The build uses only SSE, and the CPU has %s.", hl_vector_set_word(set));
    hl_say(draft, " Try %s.", hl_option_for_cpu(&old.advice));
    hl_explain(draft, "%.1f%% of the run is in loops that could gain from AVX.", old.coverage);
    if (old.packed_coverage > 0)
        hl_explain(draft, "%.1f%% is in those with 128-bit vectors; the CPU's have %u bits.",
                   old.packed_coverage, hl_vector_set_bits(set));
    hl_suggest(draft, "%s Loops that wait for memory will gain little.", remedy.at);
    hl_buf_free(&remedy);
}

/* The first of its causes that no finding on the whole build covers, or HL_CAUSES. */
static enum hl_cause own_cause(const struct hl_advice *advice, bool is_build_old)
{
    for (size_t i = 0; i < advice->cause_count; i++) {
        enum hl_cause cause = advice->causes[i];
        if (!(cause == HL_CAUSE_NARROW && is_build_old) &&
            !(cause == HL_CAUSE_UNOPTIMISED && advice->toolchain.is_unoptimised))
            return cause;
    }
    return HL_CAUSES;
}

static void write_advice(const struct hl_inquiry *inquiry, struct hl_draft *draft,
                         const struct hl_advice *advice, enum hl_cause cause)
{
    struct hl_buf text = { 0 };
    hl_add_reason(&text, advice, cause);
    hl_buf_puts(&text, " ");
    hl_add_iteration(&text, advice);
    hl_say(draft, HL_THE_ROW " %s.", hl_cause_in_brief(cause));
    hl_explain(draft, "%s", hl_keep_word(inquiry, &text));
    hl_add_remedy(&text, advice, cause);
    hl_suggest(draft, "%s", hl_keep_word(inquiry, &text));
}

/* A loop without a known cause counts half. */
void hl_rule_loop_advice(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    struct hl_advice best;
    enum hl_cause best_cause = HL_CAUSES;
    draft->size = 0;
    HL_EACH (const hl_row_id, row, &inquiry->heavy) {
        struct hl_advice advice = hl_advise(inquiry->groups, *row, inquiry->run);
        enum hl_cause cause = own_cause(&advice, inquiry->build_is_old);
        double gain = hl_most_to_win(&advice, cause), size = cause ? gain : gain / 2;
        if (cause == HL_CAUSES || size < HL_NOTABLE_GAIN || size <= draft->size)
            continue;
        best = advice;
        best_cause = cause;
        draft->row = *row;
        draft->size = size;
        draft->gain = gain;
    }
    if (best_cause != HL_CAUSES)
        write_advice(inquiry, draft, &best, best_cause);
}
