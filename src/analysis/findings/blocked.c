/* Rules on the time off the CPU: blocked, waiting for one, or only known to be missing. */
#include "analysis/findings/inquiry.h"

#include "hotloop/figures/workers.h"

#include "hotloop/model/symbol.h"

/* Any program waits for a moment as it starts and ends. */
static const double fewest_seconds = 0.1;

/* The waits under one line of the user's. */
struct wait {
    struct hl_calling_line from;
    hl_row_id row; /* of the user's function, or else of the one that sleeps */
    hl_name call;  /* the function that the line calls */
    bool is_users, is_unplaced;
    bool is_named; /* so that it is known not to await an end */
    double seconds;
};

/* Seconds, as a mean over the repeats. Time off the CPU is only of the threads that count. */
struct tally {
    HL_VEC(struct wait) waits;
    struct hl_map index;
    double running, blocked, preempted, threads;
};

/* One profile, as it is added to a tally. */
struct census {
    const struct hl_tree *tree;
    uint32_t p;
    double repeats;
    struct hl_map members; /* the threads that share the work, by hl_thread_identity */
};

static bool is_of_member(const struct census *census, const struct hl_cost *cost)
{
    const struct hl_profile *profile = hl_tree_profile(census->tree, census->p);
    return cost->thread != HL_NONE &&
           hl_map_get(&census->members, hl_thread_identity(&profile->threads.at[cost->thread])) !=
               HL_NONE;
}

static void find_members(struct census *census, struct tally *tally)
{
    struct hl_workers threads;
    hl_workers_make(&threads, &census->tree->figures[census->p], HL_AS_QUERIED, NULL,
                    HL_LEVEL_THREAD);
    HL_EACH (const struct hl_worker, thread, &threads.all) {
        if (thread->standing > HL_SERVICE)
            tally->running +=
                (thread->load[HL_LOAD_WORK] + thread->load[HL_LOAD_WAITING]) / census->repeats;
        if (thread->standing < HL_MEMBER)
            continue;
        *hl_map_slot(&census->members, hl_thread_identity(&thread->who)) = 0;
        tally->threads += 1 / census->repeats;
    }
    hl_workers_free(&threads);
}

/* A thread that waits for the end of another, or of a child, loses nothing: that one is at work. */
static bool awaits_an_end(struct hl_str name)
{
    static const char *const parts[] = { "wait4",      "wait3", "waitpid", "waitid",
                                         "sigsuspend", "vfork", "join" };
    for (size_t i = 0; i < HL_COUNT_OF(parts); i++) {
        if (hl_str_has(name, parts[i]))
            return true;
    }
    return false;
}

/* Returns false for a wait that does not count. */
static bool describe_wait(const struct census *census, struct hl_users_frames *users,
                          const struct hl_cost *cost, struct wait *wait)
{
    const struct hl_profile *profile = hl_tree_profile(census->tree, census->p);
    hl_node_id leaf = hl_function_at(profile, cost->site);
    hl_frame_id user = hl_users_frame(users, cost->callers);
    *wait = (struct wait){ .from = hl_calling_line_of(profile, user),
                           .is_users = user != HL_NONE,
                           .is_unplaced = profile->nodes.at[leaf].flags & HL_UNSAMPLED };
    wait->call = profile->nodes.at[leaf].name ? profile->nodes.at[leaf].name
                                              : hl_module_name(profile, &profile->nodes.at[leaf]);
    for (struct hl_frame at = { cost->site, cost->callers, 0 };;
         at = profile->frames.at[at.caller]) {
        hl_name name = profile->nodes.at[hl_function_at(profile, at.site)].name;
        if (awaits_an_end(hl_name_str(profile->names, name)))
            return false;
        wait->is_named |= name && !wait->is_unplaced;
        if (name && wait->is_users)
            wait->call = name;
        if (at.caller == user)
            break;
    }
    hl_node_id function =
        wait->is_users ? hl_function_at(profile, profile->frames.at[user].site) : leaf;
    wait->row = census->tree->row_of[census->p][function];
    return true;
}

static void add_wait(struct tally *tally, struct wait wait, double seconds)
{
    uint32_t *at = hl_map_slot(
        &tally->index, hl_hash(hl_calling_line_key(wait.from), hl_pair(wait.call, wait.row)));
    if (*at == HL_NONE) {
        *at = (uint32_t)tally->waits.count;
        HL_PUSH(&tally->waits, wait);
    }
    tally->waits.at[*at].seconds += seconds;
    tally->blocked += seconds;
}

/* With `any_thread`, the waits in the user's code count in threads that hardly run too. */
static void add_profile(struct census *census, struct tally *tally, bool any_thread)
{
    const struct hl_figures *figures = &census->tree->figures[census->p];
    struct hl_figures blocked = hl_figures_to_walk(figures, HL_EVENT_BLOCKED),
                      preempted = hl_figures_to_walk(figures, HL_EVENT_PREEMPTED);
    if (!blocked.event && !preempted.event)
        return;
    double scale = 1e-9 / census->repeats;
    struct hl_users_frames users = { .profile = figures->profile, .library = HL_NONE };
    find_members(census, tally);
    HL_EACH_COST (taken, &blocked, HL_AS_QUERIED) {
        struct wait wait;
        bool is_member = is_of_member(census, taken.cost);
        if ((is_member || any_thread) && describe_wait(census, &users, taken.cost, &wait) &&
            (is_member || wait.is_users))
            add_wait(tally, wait, scale * taken.weight.count);
    }
    HL_EACH_COST (taken, &preempted, HL_AS_QUERIED)
        tally->preempted += is_of_member(census, taken.cost) ? scale * taken.weight.count : 0;
    hl_users_frames_free(&users);
    hl_map_free(&census->members);
}

/* It stays empty unless the run is shown in CPU seconds. */
static struct tally tally_run(const struct hl_inquiry *inquiry, bool any_thread)
{
    const struct hl_tree *tree = inquiry->tree;
    const struct hl_run *run = inquiry->repeats;
    const struct hl_event *shown = inquiry->figures->event;
    struct tally tally = { 0 };
    for (uint32_t i = 0; shown && shown->total.time > 0 && i < run->profile_count; i++)
        add_profile(&(struct census){ .tree = tree,
                                      .p = run->first_profile + i,
                                      .repeats = run->profile_count },
                    &tally, any_thread);
    return tally;
}

static void free_tally(struct tally *tally)
{
    HL_VEC_FREE(&tally->waits);
    hl_map_free(&tally->index);
}

static double all_of(const struct tally *tally)
{
    return tally->running + tally->blocked + tally->preempted;
}

/* Of the threads' time. */
static bool is_notable(double seconds, double whole)
{
    return seconds >= fewest_seconds && 100 * seconds >= HL_NOTABLE * whole;
}

static void start_finding(struct hl_draft *draft, double seconds, double whole)
{
    draft->size = 100 * seconds / whole;
    draft->rank = hl_rank_of_share(draft->size);
    draft->inquiry->thread_time.told += seconds;
}

/* ---- Blocked ---- */

/* A wait without a name may be one for a thread's end, as in a stripped C library. So those count
 * only for the seconds in which nothing ran, and that no other wait accounts for. */
static void limit_nameless_waits(struct tally *tally, double idle)
{
    double named = 0;
    HL_EACH (const struct wait, wait, &tally->waits)
        named += wait->is_named ? wait->seconds : 0;
    double nameless = tally->blocked - named, kept = fmin(nameless, fmax(idle - named, 0));
    HL_EACH (struct wait, wait, &tally->waits)
        wait->seconds *= wait->is_named || kept == nameless ? 1 : kept / nameless;
    tally->blocked = named + kept;
}

static int longer_first(const void *first, const void *second)
{
    const struct wait *a = first, *b = second;
    return a->seconds != b->seconds ? HL_ORDER(b->seconds, a->seconds) : HL_ORDER(a->row, b->row);
}

/* "fsync from save (io.c:31)" */
static const char *word_for_wait(const struct hl_inquiry *inquiry, const struct wait *wait)
{
    struct hl_names *names = inquiry->tree->names;
    struct hl_buf text = { 0 };
    struct hl_str call = hl_name_str(names, hl_readable_name(names, wait->call)), version;
    hl_str_split(call, '@', &call, &version);
    hl_buf_puts(&text, wait->is_unplaced ? "unknown places"
                       : call.length     ? hl_word_for_text(inquiry, call, HL_SHORT_NAME)
                                         : "unknown code");
    if (wait->from.function) {
        hl_buf_puts(&text, " from ");
        hl_add_calling_line(&text, names, wait->from, false);
    } else if (wait->is_users) {
        hl_buf_printf(&text, " from %s", hl_word_for_row(inquiry, wait->row, HL_SHORT_NAME));
    }
    return hl_keep_word(inquiry, &text);
}

static void say_blocked(const struct hl_inquiry *inquiry, struct hl_draft *draft,
                        struct tally *tally)
{
    enum { MOST_LISTED = 3 };
    qsort(tally->waits.at, tally->waits.count, sizeof *tally->waits.at, longer_first);
    const struct wait *top = &tally->waits.at[0], *lead = top;
    while (!lead->is_users && lead < &HL_LAST(&tally->waits))
        lead++;
    lead = lead->is_users && lead->seconds >= top->seconds / 4 ? lead : top;
    start_finding(draft, tally->blocked, all_of(tally));
    draft->row = lead->row;
    draft->file = lead->from.file;
    draft->line = lead->from.line;
    hl_say(draft, "%.0f%% of the time is blocked, %s in %s.", draft->size,
           lead->seconds > tally->blocked / 2 ? "mostly" : "partly", word_for_wait(inquiry, lead));
    hl_explain(draft, "%s asleep or waiting for I/O for %s of %s:",
               tally->threads > 1 ? "Together, the threads at work are" : "The program is",
               hl_word_for_seconds(inquiry, tally->blocked),
               hl_word_for_seconds(inquiry, all_of(tally)));
    size_t count = 1;
    while (count < HL_MIN(tally->waits.count, MOST_LISTED) &&
           top[count].seconds >= tally->blocked / 20)
        count++;
    for (size_t i = 0; i < count; i++)
        hl_explain(draft, "%s in %s%s", hl_word_for_seconds(inquiry, top[i].seconds),
                   word_for_wait(inquiry, &top[i]), i + 1 < count ? "," : ".");
    hl_suggest(draft, "Open it with --event blocked to see every wait and its callers.");
}

void hl_rule_blocked(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    struct tally tally = tally_run(inquiry, false);
    double idle = hl_run_idle_time(inquiry->tree, inquiry->run) - tally.preempted;

    if (!is_notable(tally.blocked, all_of(&tally)) &&
        100 * idle >= HL_LARGE * hl_run_wall_time(inquiry->tree, inquiry->run).mean) {
        free_tally(&tally);
        tally = tally_run(inquiry, true);
        limit_nameless_waits(&tally, idle);
    }
    inquiry->thread_time.whole = all_of(&tally);
    inquiry->thread_time.preempted = tally.preempted;
    if (is_notable(tally.blocked, all_of(&tally)))
        say_blocked(inquiry, draft, &tally);
    free_tally(&tally);
}

/* ---- Waiting for a CPU ---- */

void hl_rule_preempted(struct hl_inquiry *inquiry, struct hl_draft *draft)
{
    double seconds = inquiry->thread_time.preempted, whole = inquiry->thread_time.whole;
    if (!is_notable(seconds, whole))
        return;
    start_finding(draft, seconds, whole);
    hl_say(draft, "%.0f%% of the time is waiting for a CPU.", draft->size);
    hl_explain(draft, "For %s of %s, threads were ready to run while others had their CPUs.",
               hl_word_for_seconds(inquiry, seconds), hl_word_for_seconds(inquiry, whole));
    hl_suggest(draft,
               "Check for other jobs on the node, for more threads than cores, and for several "
               "bound to one core.");
}

/* ---- Wall time that no row holds ---- */

static bool has_time_off_cpu(const struct hl_inquiry *inquiry)
{
    return hl_figures_to_walk(inquiry->figures, HL_EVENT_BLOCKED).event;
}

/* perf marks an event that leaves the kernel out with the modifier u, and without k. A clock that
 * comes with the time off the CPU has a row for the kernel all the same. */
static bool leaves_out_kernel(const struct hl_inquiry *inquiry)
{
    const struct hl_event *event = inquiry->figures->event;
    const char *name = event ? hl_name_text(inquiry->tree->names, event->name) : "";
    if (strstr(name, "-clock") && has_time_off_cpu(inquiry))
        return false;
    const char *modifiers = strrchr(name, strchr(name, '/') ? '/' : ':');
    return modifiers && strchr(modifiers, 'u') && !strchr(modifiers, 'k');
}

void hl_rule_not_running(struct hl_inquiry *inquiry, struct hl_draft *draft)
{

    double wall = hl_run_wall_time(inquiry->tree, inquiry->run).mean;
    double idle = hl_run_idle_time(inquiry->tree, inquiry->run);
    double missing = hl_known_or(idle, wall - hl_run_total(inquiry->tree, inquiry->run, HL_TIME));
    double share = 100 * missing / wall;
    if (!(share >= (hl_known(idle) ? HL_NOTABLE : HL_LARGE)) || missing < fewest_seconds ||
        inquiry->thread_time.told >= idle / 2 || inquiry->figures->narrowed)
        return;
    /* Such a recording was on throughout. Its waits have findings, and what it missed a note. */
    if (!hl_known(idle) && has_time_off_cpu(inquiry))
        return;
    draft->rank = hl_rank_of_share(share);
    draft->size = share;
    hl_say(draft, "%.0f%% of the wall time (%s of %s) %s.", share,
           hl_word_for_seconds(inquiry, missing), hl_word_for_seconds(inquiry, wall),
           !hl_known(idle)              ? "was not profiled"
           : leaves_out_kernel(inquiry) ? "is kernel time or waiting"
                                        : "is not running");
    if (hl_known(idle) && leaves_out_kernel(inquiry)) {
        hl_explain(draft,
                   "The event counts only user code, so no row holds page faults, system calls, "
                   "sleep or waiting for a CPU.");
        hl_suggest(draft, "Record with hotloop record, which tells them apart.");
    } else if (hl_known(idle)) {
        draft->gain = share;
        draft->gain_of = "wall time";
        hl_explain(draft,
                   "No thread got a sample then: all slept, or waited for I/O or a CPU. No row "
                   "holds that time.");
        hl_suggest(draft, has_time_off_cpu(inquiry)
                              ? "Open it with --event blocked to see every wait and its callers."
                              : "Record with hotloop record, which shows what they wait for.");
    } else {
        hl_explain(draft,
                   "The rows cover only the rest. The profiler was off, or no thread was running.");
    }
}
