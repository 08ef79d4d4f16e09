#include "read/sampler/accounts.h"

#include "hotloop/base/stopwatch.h"

#include <linux/perf_event.h>

enum { MILLISECOND = 1000 * 1000, MOST_LISTED_THREADS = 1000 };

#define KERNEL_ROW "[kernel, not sampled]"
#define UNSEEN_ROW "[waits, place unknown]"
#define RUNNABLE_ROW "[waiting for a CPU]"

static hl_event_id add_event(struct perf_recording *recording, const char *name)
{
    struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
    hl_perf_recording_add_attr(recording, (struct hl_str){ (const char *)&attr, sizeof attr },
                               HL_STR(""));
    struct hl_event *event = &HL_LAST(&recording->profile->events);
    HL_LAST(&recording->attrs.all).name = hl_intern(recording->profile->names, hl_str_of(name));
    event->unit = hl_intern(recording->profile->names, HL_STR("nanoseconds"));
    event->seconds_per_count = 1e-9;
    return (hl_event_id)recording->attrs.all.count - 1;
}

void hl_accounts_init(struct accounts *accounts, struct perf_recording *recording, bool with_stacks)
{
    *accounts = (struct accounts){ .recording = recording,
                                   .with_stacks = with_stacks,
                                   .clock = HL_NONE,
                                   .period = 2 * MILLISECOND,
                                   .most_listed = MOST_LISTED_THREADS };
    for (hl_event_id event = 0; event < recording->attrs.all.count; event++) {
        const struct perf_attr *attr = &recording->attrs.all.at[event];
        if (accounts->clock == HL_NONE && hl_perf_likely_pace(attr) == HL_PACE_NANOSECONDS) {
            accounts->clock = event;
            accounts->period = attr->period;
            accounts->misses_kernel = hl_perf_leaves_out_kernel(attr);
        }
    }
    accounts->blocked = add_event(recording, HL_EVENT_BLOCKED);
    accounts->preempted = add_event(recording, HL_EVENT_PREEMPTED);
    recording->profile->events.at[accounts->blocked].has_stacks = with_stacks;
}

void hl_accounts_free(struct accounts *accounts)
{
    HL_EACH (struct account, account, &accounts->all)
        HL_VEC_FREE(&account->phases);
    HL_VEC_FREE(&accounts->all);
    hl_map_free(&accounts->by_tid);
}

struct account *hl_account_of(struct accounts *accounts, uint32_t pid, uint32_t tid)
{
    uint32_t *index = hl_map_slot(&accounts->by_tid, tid);
    if (*index == HL_NONE) {
        *index = (uint32_t)accounts->all.count;
        HL_PUSH(&accounts->all,
                (struct account){ .pid = pid, .tid = tid, .born = accounts->next_beat });
    }
    return &accounts->all.at[*index];
}

void hl_accounts_forget_the_ended(struct accounts *accounts)
{
    enum { FEW = 256 };
    struct perf_tasks *all = &accounts->recording->tasks, living = { 0 };
    if (all->all.count < 2 * accounts->all.count + FEW)
        return;
    hl_map_free(&accounts->by_tid);
    HL_EACH (const struct account, account, &accounts->all) {
        *hl_map_slot(&accounts->by_tid, account->tid) = (uint32_t)(account - accounts->all.at);
        struct perf_task *task = hl_perf_task(&living, account->pid, account->tid);
        const struct perf_task *known = hl_perf_task(all, account->pid, account->tid);
        task->command = known->command;
        task->thread = known->thread;
        struct perf_process *process = &living.processes.at[task->process];
        hl_perf_space_assign(&process->space, all->processes.at[known->process].space);
        process->program = all->processes.at[known->process].program;
    }
    hl_perf_tasks_free(all);
    hl_map_free(&accounts->recording->sites.chains);
    *all = living;
}

/* ---- Charging ---- */

/* The site has no module, since there is nothing to look up for it. */
void hl_charge_to_row(struct accounts *accounts, hl_event_id event, const char *row,
                      hl_thread_id thread, uint64_t count, uint64_t time)
{
    struct hl_profile *profile = accounts->recording->profile;
    if (!count)
        return;
    hl_module_id module =
        strcmp(row, KERNEL_ROW) == 0 ? hl_find_module(profile, HL_STR("[kernel]")) : HL_NONE;
    struct hl_node node = hl_function_node(module, hl_intern(profile->names, hl_str_of(row)));
    node.flags = HL_UNSAMPLED;
    struct hl_site site = { .module = HL_NONE,
                            .node = hl_find_function(profile, node),
                            .place = HL_NONE };
    struct hl_sample sample = { time,    (double)count, hl_find_site(profile, site),
                                HL_NONE, thread,        event };
    hl_clock_add(accounts->recording->clock, &sample);
}

/* What is gathered before it is charged: little enough for the timeline, at any length of run. */
static uint64_t piece_at(const struct accounts *accounts, uint64_t time)
{
    return HL_MAX((time - accounts->began) / 256, 5 * MILLISECOND);
}

static bool is_young(const struct accounts *accounts, const struct account *account, uint64_t time)
{
    return account->listing != HAS_OWN_ENTRY && time < account->born + piece_at(accounts, time);
}

/* It tells their process, unless that is young too. */
static struct hl_thread shared_entry(const struct accounts *accounts, const struct perf_task *task,
                                     uint64_t time)
{
    uint32_t first = hl_map_get(&accounts->by_tid, task->pid);
    bool has_process = first != HL_NONE && !is_young(accounts, &accounts->all.at[first], time);
    return (struct hl_thread){ has_process ? task->pid : HL_NONE, HL_NONE, HL_NONE,
                               .command = task->command };
}

hl_thread_id hl_account_entry(struct accounts *accounts, struct account *account, uint64_t time)
{
    struct perf_recording *recording = accounts->recording;
    struct perf_task *task = hl_perf_task(&recording->tasks, account->pid, account->tid);
    bool shares = recording->profile->threads.count >= accounts->most_listed &&
                  is_young(accounts, account, time);
    struct hl_thread own = { task->pid, task->tid, HL_NONE, .command = task->command };
    hl_thread_id entry =
        hl_find_thread(recording->profile, shares ? shared_entry(accounts, task, time) : own);
    if (shares)
        hl_clock_share_entry(recording->clock, entry);
    account->listing = shares ? SHARES_ENTRY : HAS_OWN_ENTRY;
    return task->thread = entry;
}

static void add_running(struct accounts *accounts, struct account *account, uint64_t length)
{
    struct phase *phase = &HL_LAST(&account->phases);
    accounts->on_cpu += length;
    phase->since_firing += length;
    account->owed += (int64_t)(phase->since_firing - phase->since_firing % accounts->period);
    phase->since_firing %= accounts->period;
}

/* A look finds a short wait only by chance, so that stands for others of its kind. */
static void add_blocked(struct accounts *accounts, struct account *account, uint64_t time,
                        bool ends)
{
    uint64_t length = time - account->since, whole = time - account->blocked_at;
    if (account->seen == SEEN_NOTHING || time <= account->looked_at) {
        account->unplaced += length;
        return;
    }
    if (ends && whole < account->stands_for) {
        uint64_t more = HL_MIN(account->stands_for - whole, account->unplaced);
        account->unplaced -= more;
        length += more;
    }
    if (account->seen == SEEN_AWAKE) {
        account->runnable += length;
        return;
    }
    struct hl_sample sample = { time,
                                (double)length,
                                account->site,
                                account->callers,
                                hl_account_entry(accounts, account, time),
                                accounts->blocked };
    hl_clock_add(accounts->recording->clock, &sample);
}

static void bring_up_to(struct accounts *accounts, struct account *account, uint64_t time,
                        bool state_ends)
{
    if (time <= account->since)
        return;
    if (account->state == STATE_RUNNING)
        add_running(accounts, account, time - account->since);
    else if (account->state == STATE_RUNNABLE)
        account->runnable += time - account->since;
    else if (account->state == STATE_BLOCKED)
        add_blocked(accounts, account, time, state_ends);
    account->since = time;
}

/* A sample can come a little later than the records of switches say that it should. And on each CPU
 * the clock that is off duty holds back half a period, on average. */
static void charge_firings(struct accounts *accounts, struct account *account, uint64_t time)
{
    int64_t period = (int64_t)accounts->period;
    int64_t grace = period + (int64_t)(account->phases.count + 1) / 2 * period;
    if (!accounts->misses_kernel || accounts->has_gaps)
        account->owed = HL_MIN(account->owed, grace);
    for (; account->owed > grace; account->owed -= period)
        hl_charge_to_row(accounts, accounts->clock, KERNEL_ROW,
                         hl_account_entry(accounts, account, time), accounts->period, time);
}

/* Some unplaced time is kept, for the short waits that the next looks find. */
static void beat(struct accounts *accounts, struct account *account, uint64_t time)
{
    enum { KEPT_UNPLACED = 200 * MILLISECOND };
    uint64_t piece = piece_at(accounts, time);
    bool awaits_look = !account->looked_at || time <= account->looked_at;
    if (account->state != STATE_BLOCKED || (!awaits_look && time >= account->since + piece))
        bring_up_to(accounts, account, time, false);
    charge_firings(accounts, account, time);
    if (account->runnable >= piece) {
        hl_charge_to_row(accounts, accounts->preempted, RUNNABLE_ROW,
                         hl_account_entry(accounts, account, time), account->runnable, time);
        account->runnable = 0;
    }
    if (account->unplaced >= KEPT_UNPLACED + piece) {
        hl_charge_to_row(accounts, accounts->blocked, UNSEEN_ROW,
                         hl_account_entry(accounts, account, time),
                         account->unplaced - KEPT_UNPLACED, time);
        account->unplaced = KEPT_UNPLACED;
    }
}

void hl_accounts_advance(struct accounts *accounts, uint64_t time)
{
    if (!accounts->began) {
        accounts->began = accounts->next_beat = accounts->last_look = time;
        hl_clock_witness(accounts->recording->clock, time);
    }
    for (; accounts->next_beat < time;
         accounts->next_beat += HL_MAX(accounts->period, MILLISECOND)) {
        HL_EACH (struct account, account, &accounts->all)
            beat(accounts, account, accounts->next_beat);
    }
}

/* ---- Changes of state ---- */

void hl_account_enter(struct accounts *accounts, struct account *account, enum thread_state state,
                      uint64_t time)
{
    bring_up_to(accounts, account, time, true);
    account->state = state;
    account->blocked_at = account->since;
    account->looked_at = 0;
    account->seen = SEEN_NOTHING;
}

void hl_account_runs(struct accounts *accounts, struct account *account, uint32_t cpu,
                     uint64_t time)
{
    hl_account_enter(accounts, account, STATE_RUNNING, time);
    size_t at = account->phases.count;
    while (at && account->phases.at[at - 1].cpu != cpu)
        at--;
    if (!at) {
        HL_PUSH(&account->phases, (struct phase){ cpu, 0 });
    } else {
        struct phase phase = account->phases.at[at - 1];
        account->phases.at[at - 1] = HL_LAST(&account->phases);
        HL_LAST(&account->phases) = phase;
    }
}

static void charge_leftover(struct accounts *accounts, int64_t least, uint64_t time)
{
    while (accounts->clock != HL_NONE && accounts->leftover >= least) {
        uint64_t count = HL_MIN((uint64_t)accounts->leftover, accounts->period);
        hl_charge_to_row(accounts, accounts->clock, HL_SHORT_ROW, HL_NONE, count, time);
        accounts->leftover -= (int64_t)count;
    }
}

/* A thread can get the sample that another has run for: when the kernel switches from one to the
 * other, it lets them trade their clocks. So what it leaves can be less than nothing. */
void hl_account_close(struct accounts *accounts, struct account *account, uint64_t time)
{
    hl_account_enter(accounts, account, STATE_UNKNOWN, time);
    hl_thread_id thread =
        hl_perf_task(&accounts->recording->tasks, account->pid, account->tid)->thread;
    int64_t left = account->owed;
    HL_EACH (const struct phase, phase, &account->phases)
        left += (int64_t)phase->since_firing;
    accounts->leftover += left;
    if (!account->was_sampled) {
        accounts->short_threads++;
        accounts->in_short_ones += (uint64_t)HL_MAX(left, 0);
    } else if (account->listing == SHARES_ENTRY) {
        accounts->unlisted_threads++;
        accounts->unlisted_processes += account->pid == account->tid;
    }
    charge_leftover(accounts, (int64_t)accounts->period, time);
    hl_charge_to_row(accounts, accounts->preempted, RUNNABLE_ROW, thread, account->runnable, time);
    hl_charge_to_row(accounts, accounts->blocked, UNSEEN_ROW, thread, account->unplaced, time);

    HL_VEC_FREE(&account->phases);
    *hl_map_slot(&accounts->by_tid, HL_LAST(&accounts->all).tid) =
        (uint32_t)(account - accounts->all.at);
    *hl_map_slot(&accounts->by_tid, account->tid) = HL_NONE;
    *account = accounts->all.at[--accounts->all.count];
}

void hl_accounts_finish(struct accounts *accounts, uint64_t time)
{
    hl_accounts_advance(accounts, time);
    while (accounts->all.count)
        hl_account_close(accounts, &HL_LAST(&accounts->all), time);
    charge_leftover(accounts, 1, time);
}

/* ---- Looks ---- */

/* If the thread moves meanwhile, the record of that switch comes before `looked_at`, which voids
 * what the look found. The program counter is past the call to the kernel. */
static void look(struct accounts *accounts, struct account *account, uint64_t time)
{
    struct perf_recording *recording = accounts->recording;
    struct hl_thread_state state;
    enum sighting seen = hl_look_at_thread(account->pid, account->tid, &accounts->memory, &state);
    if (seen == SEEN_BLOCKED) {
        if (account->state == STATE_UNKNOWN)
            hl_account_enter(accounts, account, STATE_BLOCKED, time);
        const struct perf_space *space = hl_perf_process(&recording->tasks, account->pid)->space;
        account->site = hl_perf_site(&recording->sites, space, MODE_USER,
                                     state.registers[hl_pc_of(state.architecture)] - 1);
        account->callers =
            accounts->with_stacks
                ? hl_perf_unwound_callers(&recording->sites, space, MODE_USER, HL_STR(""), &state)
                : HL_NONE;
    }
    account->seen = seen;
    account->looked_at = (uint64_t)(hl_seconds_now() * 1e9);
    account->stands_for = time - accounts->last_look;
}

size_t hl_accounts_look(struct accounts *accounts, uint64_t time)
{
    size_t count = 0;
    HL_EACH (struct account, account, &accounts->all) {
        if ((account->state == STATE_BLOCKED && !account->looked_at) ||
            account->state == STATE_UNKNOWN) {
            look(accounts, account, time);
            count++;
        }
    }
    accounts->last_look = time;
    return count;
}
