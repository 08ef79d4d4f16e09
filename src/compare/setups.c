#include "hotloop/compare/setups.h"

#include "compare/scaling.h"
#include "hotloop/figures/workers.h"

/* ---- Threads ---- */

/* The most that ran any one function of 1% or more; or unknown. The helpers of runtimes run in the
 * system and in MPI. */
static double threads_of_functions(const struct hl_figures *figures)
{
    double most = HL_UNKNOWN;
    if (!hl_figures_have(figures, HL_THREADS))
        return most;
    for (hl_node_id id = 0; id < figures->profile->nodes.count; id++) {
        const struct hl_node *node = &figures->profile->nodes.at[id];
        if (node->kind == HL_FUNCTION && node->role != HL_CODE_SYSTEM &&
            node->role != HL_CODE_MPI && hl_figure(figures, id, HL_COVERAGE) >= 1)
            most = fmax(most, hl_figure(figures, id, HL_THREADS));
    }
    return round(most);
}

static double threads_of(const struct hl_figures *figures)
{
    double of_functions = threads_of_functions(figures), ranks = 0, threads = 0;
    if (!(figures->threads > 1) || hl_profile_ranks(figures->profile) == 1)
        return of_functions;
    if (figures->threads == figures->profile->rank_count && !figures->narrowed)
        return figures->threads;
    struct hl_workers workers;
    hl_workers_make(&workers, figures, HL_AS_QUERIED, NULL, HL_LEVEL_THREAD);
    HL_EACH (const struct hl_worker, worker, &workers.all) {
        ranks += worker->standing == HL_LEAD;
        threads += worker->standing != HL_SERVICE;
    }
    hl_workers_free(&workers);
    return hl_known(of_functions) || ranks > 0
               ? fmax(ranks, of_functions > threads ? threads : of_functions)
               : HL_UNKNOWN;
}

double hl_threads_of_setup(const struct hl_tree *tree, uint32_t profile)
{
    struct hl_setup *setup = &tree->setups[profile];
    if (!setup->knows_threads)
        setup->threads = threads_of(&tree->figures[profile]);
    setup->knows_threads = true;
    return setup->threads;
}

/* ---- Arguments ---- */

/* A command can start with launchers and their options, so the arguments are what follows the
 * program. Where no word names that, as with a script or a link, they follow the first word. */
static bool find_arguments(const struct hl_profile *profile, struct hl_str *arguments)
{
    struct hl_str rest = hl_name_str(profile->names, hl_profile_fact(profile, HL_FACT_COMMAND));
    struct hl_str first, word;
    if (!hl_str_next_word(&rest, &first))
        return false;
    *arguments = hl_str_trim(rest);
    const struct hl_module *program = hl_program_of(profile);
    for (word = first; program;) {
        if (hl_str_equal(hl_str_base_name(word), hl_name_str(profile->names, program->name))) {
            *arguments = hl_str_trim(rest);
            return true;
        }
        if (!hl_str_next_word(&rest, &word))
            break;
    }
    /* perf's listings give its own command line, with the name of its output. */
    return !hl_str_starts(hl_str_base_name(first), "perf");
}

struct hl_setup hl_setup_of(const struct hl_tree *tree, uint32_t profile)
{
    struct hl_setup *setup = &tree->setups[profile];
    if (!setup->is_known) {
        setup->is_known = true;
        hl_threads_of_setup(tree, profile);
        setup->has_arguments = find_arguments(tree->figures[profile].profile, &setup->arguments);
    }
    return *setup;
}

/* Takes the number off a word such as "8" or "--threads=8", if it is that one. */
static bool eat_number(struct hl_str *word, double number)
{
    size_t start = word->length;
    while (start && hl_is_digit(word->at[start - 1]))
        start--;
    uint64_t found;
    bool is_it = hl_parse_uint(hl_str_from(*word, start), &found) && (double)found == number;
    word->length = start;
    return is_it;
}

bool hl_arguments_differ(const struct hl_tree *tree, uint32_t profile, uint32_t other)
{
    /* One command can run several programs, and the costliest need not be the same each time. */
    if (hl_profile_fact(tree->figures[profile].profile, HL_FACT_COMMAND) ==
        hl_profile_fact(tree->figures[other].profile, HL_FACT_COMMAND))
        return false;
    struct hl_setup a = hl_setup_of(tree, profile), b = hl_setup_of(tree, other);
    for (struct hl_str of_a, of_b; a.has_arguments && b.has_arguments;) {
        bool a_goes_on = hl_str_next_word(&a.arguments, &of_a);
        bool b_goes_on = hl_str_next_word(&b.arguments, &of_b);
        if (!a_goes_on || !b_goes_on)
            return a_goes_on != b_goes_on;
        if (!hl_str_equal(of_a, of_b) &&
            !(eat_number(&of_a, a.threads) && eat_number(&of_b, b.threads) &&
              hl_str_equal(of_a, of_b)))
            return true;
    }
    return false;
}

/* ---- Scaling ---- */

bool hl_works_out_scaling(const struct hl_tree *tree, hl_measure measure)
{
    if (!hl_is_of_scaling(measure) || tree->amount != HL_TIME)
        return false;
    bool threads_vary = false;
    for (uint32_t run = 0; tree->study->runs.count > 1 && run < tree->study->runs.count; run++) {
        if (hl_figures_have(hl_run_figures(tree, run), measure))
            return false;
        threads_vary |= hl_threads_differ(hl_run_threads(tree, 0), hl_run_threads(tree, run));
    }
    return threads_vary;
}

/* Time that is shared out by coverage spreads serial code over all threads, so that it would seem
 * to scale perfectly. It holds only for what most threads ran. A ratio of a few samples is chance.
 */
static double scalable_time(const struct hl_tree *tree, uint32_t run, hl_figure_source *figure,
                            const void *context)
{
    double time = hl_over_repeats(tree, run, HL_TIME, figure, context);
    bool holds =
        !hl_run_figures(tree, run)->profile->time_by_share ||
        2 * hl_over_repeats(tree, run, HL_THREADS, figure, context) > hl_run_threads(tree, run);
    bool is_chance =
        hl_over_repeats(tree, run, HL_SAMPLES, figure, context) * hl_run_repeats(tree, run) < 10;
    return holds && !is_chance && time > 0 && !hl_run_is_partial(tree, run) ? time : HL_UNKNOWN;
}

double hl_scaling_figure(const struct hl_tree *tree, uint32_t run, hl_measure measure,
                         hl_figure_source *figure, const void *context)
{
    const struct hl_run *runs = tree->study->runs.at;
    if (hl_arguments_differ(tree, runs[0].first_profile, runs[run].first_profile))
        return HL_UNKNOWN;
    double speedup =
        scalable_time(tree, 0, figure, context) / scalable_time(tree, run, figure, context);
    return measure == HL_SPEEDUP
               ? speedup
               : 100 * speedup * hl_run_threads(tree, 0) / hl_run_threads(tree, run);
}
