#include "analysis/findings/ledger.h"

#include "hotloop/analysis/devices.h"
#include "hotloop/figures/waiting.h"
#include "hotloop/model/callers.h"
#include "hotloop/model/category.h"

/* ---- What a function is for ---- */

/* What the name of a function of Linux tells. Without stacks, there is nothing else to go by. */
enum clue {
    NOT_IN_KERNEL,
    FAULT,  /* it runs only to give a process pages or to take them back */
    PAGES,  /* it handles pages, for a process or for files */
    HELPER, /* all of the kernel calls it */
    UNRELATED,
    CLUES
};

static enum clue clue_in(struct hl_str name)
{
    static const char *const parts[UNRELATED] = {
        [FAULT] =
            "page_fault mm_fault addr_fault pte_fault do_fault do_mem_abort translation_fault "
            "anonymous_page do_pte_missing clear_page clear_huge_page folio_zero_user "
            "init_pages post_alloc_hook munmap madvise sys_brk sys_mmap",
        [PAGES] =
            "page folio pte pmd pud pgd memcg mem_cgroup charge lru rmap rmqueue vma mmap unmap "
            "zap_ tlb mas_ mtree_ nodemask _zone vmf_",
        [HELPER] = "spin_ rcu_ __list_ up_read down_read percpu_counter cond_resched sync_regs "
                   "error_entry _iret irqentry_ css_rstat",
    };
    for (enum clue clue = FAULT; clue < UNRELATED; clue++) {
        struct hl_str rest = hl_str_of(parts[clue]), part;
        while (hl_str_next_word(&rest, &part)) {
            if (hl_str_find(name, part) != HL_NOT_FOUND)
                return clue;
        }
    }
    return UNRELATED;
}

static bool allocates(const struct hl_node *function, struct hl_str name)
{
    /* The role also has what copies and fills. */
    if (function->role == HL_CODE_MEMORY && !hl_str_has(name, "bzero") &&
        !hl_str_has(name, "bcopy") && (!hl_str_has(name, "mem") || hl_str_has(name, "memalign")))
        return true;
    return hl_str_starts(name, "_Znw") || hl_str_starts(name, "_Zna") ||
           hl_str_starts(name, "_Zdl") || hl_str_starts(name, "_Zda") ||
           hl_str_starts(name, "operator new") || hl_str_starts(name, "operator delete");
}

/* One profile, as it is entered in the ledger. */
struct sheet {
    struct hl_ledger *ledger;
    const struct hl_figures *figures;
    const struct hl_profile *profile;
    uint32_t p; /* its index in the tree */
    const hl_row_id *row_of;
    struct nodes {
        hl_node_id *at;
        size_t count;
    } functions, charged; /* all, and those that have an account */
    uint32_t *of_module;  /* HL_USE_KERNEL, a library's account, or HL_NONE */
    uint8_t *clues;       /* by function */
    uint32_t *accounts;   /* by function; HL_NONE for the program's own */
    bool has_kernel;
    bool *is_in_a_fault; /* by frame; NULL unless stacks can tell more than functions do */
};

static uint32_t account_of_module(struct hl_ledger *ledger, const struct hl_module *module)
{
    struct hl_names *names = ledger->tree->names;
    struct hl_str name = hl_name_str(names, module->name);
    if (module->is_kernel)
        return HL_USE_KERNEL;
    if (!hl_str_has(name, ".so"))
        return HL_NONE;
    uint32_t *index = hl_map_slot(&ledger->library_index, hl_intern(names, hl_library_stem(name)));
    if (*index == HL_NONE) {
        *index = (uint32_t)ledger->accounts.count;
        HL_PUSH(&ledger->accounts, (struct hl_account){ .module = module->name });
    }
    return *index;
}

static uint32_t account_of_function(struct sheet *sheet, hl_node_id id)
{
    const struct hl_node *function = &sheet->profile->nodes.at[id];
    if (function->role == HL_CODE_PROGRAM)
        return HL_NONE;
    if (hl_is_waiting(sheet->profile, id))
        return HL_USE_WAITING;
    struct hl_str name = hl_name_str(sheet->profile->names, function->name);
    /* Folded stacks often have no modules. */
    uint32_t account = function->module != HL_NONE       ? sheet->of_module[function->module]
                       : hl_str_ends(name, "page_fault") ? HL_USE_KERNEL
                                                         : HL_NONE;
    if (account == HL_USE_KERNEL) {
        sheet->clues[id] = (uint8_t)clue_in(name);
        sheet->has_kernel = true;
        return account;
    }
    if (allocates(function, name))
        return HL_USE_ALLOCATION;
    /* An unknown library with source lines is likely the user's own. */
    return function->role == HL_CODE_OTHER && function->file ? HL_NONE : account;
}

/* Functions that serve several ends go with the faults only where those plainly keep them busy. */
static void find_faults(struct sheet *sheet)
{
    const struct hl_profile *profile = sheet->profile;
    double sums[CLUES] = { 0 };
    for (hl_node_id id = 0; id < profile->nodes.count; id++) {
        if (sheet->clues[id])
            sums[sheet->clues[id]] += hl_known_or(hl_figure(sheet->figures, id, HL_COVERAGE), 0);
    }
    enum clue last = !(sums[FAULT] > sums[PAGES] / 5)                  ? FAULT
                     : sums[FAULT] + sums[PAGES] < 3 * sums[UNRELATED] ? PAGES
                                                                       : HELPER;
    sheet->ledger->names_faults |= sums[FAULT] > 0;
    for (hl_node_id id = 0; id < profile->nodes.count; id++) {
        if (sheet->clues[id] && sheet->clues[id] <= last)
            sheet->accounts[id] = HL_USE_FAULTS;
    }
    if (!sheet->figures->event || !sheet->figures->event->has_stacks)
        return;
    sheet->is_in_a_fault = HL_NEW(bool, profile->frames.count);
    for (hl_frame_id id = 0; id < profile->frames.count; id++) {
        struct hl_frame frame = profile->frames.at[id];
        sheet->is_in_a_fault[id] =
            (frame.caller != HL_NONE && sheet->is_in_a_fault[frame.caller]) ||
            sheet->clues[hl_function_at(profile, frame.site)] == FAULT;
    }
}

static void sheet_init(struct sheet *sheet, struct hl_ledger *ledger, uint32_t p)
{
    const struct hl_profile *profile = hl_tree_profile(ledger->tree, p);
    *sheet = (struct sheet){ .ledger = ledger,
                             .figures = &ledger->tree->figures[p],
                             .profile = profile,
                             .p = p,
                             .row_of = ledger->tree->row_of[p],
                             .of_module = HL_NEW(uint32_t, profile->modules.count),
                             .clues = HL_NEW(uint8_t, profile->nodes.count),
                             .accounts = hl_resize(NULL, profile->nodes.count, sizeof(uint32_t)) };
    for (hl_module_id id = 0; id < profile->modules.count; id++)
        sheet->of_module[id] = account_of_module(ledger, &profile->modules.at[id]);
    size_t count = profile->nodes.count, function_rows = ledger->tree->function_count;
    /* With HL_PUSH, the findings of a large tree take a sixth longer. */
    struct nodes functions = { hl_resize(NULL, 2 * count, sizeof(hl_node_id)), 0 },
                 charged = { functions.at + count, 0 };
    for (hl_node_id id = 0; id < count; id++) {
        /* Most nodes can be loops, which their rows tell far sooner. */
        hl_row_id row = sheet->row_of[id];
        if (row == HL_NONE ? profile->nodes.at[id].kind != HL_FUNCTION : row >= function_rows)
            continue;
        functions.at[functions.count++] = id;
        sheet->accounts[id] = account_of_function(sheet, id);
        if (sheet->accounts[id] != HL_NONE)
            charged.at[charged.count++] = id;
    }
    sheet->functions = functions;
    sheet->charged = charged;
    if (sheet->has_kernel)
        find_faults(sheet);
}

static void sheet_free(struct sheet *sheet)
{
    free(sheet->functions.at);
    free(sheet->of_module);
    free(sheet->clues);
    free(sheet->accounts);
    free(sheet->is_in_a_fault);
}

static bool is_in_a_fault(const struct sheet *sheet, hl_frame_id frame)
{
    return sheet->is_in_a_fault && frame != HL_NONE && sheet->is_in_a_fault[frame];
}

/* The wait on whose behalf the kernel has a cost in that function, or HL_NONE. */
static hl_node_id wait_above(struct sheet *sheet, const struct hl_cost *cost, hl_node_id function)
{
    return sheet->clues[function] ? hl_wait_of(sheet->profile, cost) : HL_NONE;
}

static uint32_t account_of_cost(struct sheet *sheet, const struct hl_cost *cost,
                                hl_node_id function)
{
    return is_in_a_fault(sheet, cost->callers)            ? HL_USE_FAULTS
           : wait_above(sheet, cost, function) != HL_NONE ? HL_USE_WAITING
                                                          : sheet->accounts[function];
}

/* To walk the count of page faults. It has no event unless the profile counts them as a sideline.
 */
static struct hl_figures fault_counts(const struct sheet *sheet)
{
    HL_EACH (const struct hl_event, event, &sheet->profile->events) {
        struct hl_str name = hl_name_str(sheet->profile->names, event->name);
        if (event != sheet->figures->event && !event->in_percent &&
            (hl_str_starts(name, "page-faults") || hl_str_starts(name, "minor-faults") ||
             hl_str_starts(name, "faults")))
            return hl_figures_to_walk(sheet->figures, name.at);
    }
    return (struct hl_figures){ 0 };
}

/* ---- Sinks ---- */

static inline void add_to_sinks(const struct sheet *sheet, hl_node_id function, double coverage)
{
    static const enum hl_code_role runtimes[HL_IN_LOCKS] = {
        [HL_IN_OPENMP] = HL_CODE_OPENMP, [HL_IN_MPI] = HL_CODE_MPI, [HL_IN_TBB] = HL_CODE_TBB
    };
    const struct hl_profile *profile = sheet->profile;
    const struct hl_node *node = &profile->nodes.at[function];
    double *sinks = sheet->ledger->sinks;
    bool waits = sheet->accounts[function] == HL_USE_WAITING;
    if (!waits && !(node->flags & HL_SPLIT)) {
        sinks[HL_IN_PROGRAM] += node->role == HL_CODE_PROGRAM ? coverage : 0;
        return;
    }
    double own = coverage * hl_part_in_role(profile, function, HL_CODE_PROGRAM);
    double elsewhere = coverage - own;
    sinks[HL_IN_PROGRAM] += own;
    for (enum hl_sink sink = 0; sink < HL_IN_LOCKS; sink++) {
        double part = coverage * hl_part_in_role(profile, function, runtimes[sink]);
        sinks[sink] += part > 0 && (waits || !hl_is_runtime_work(profile, function)) ? part : 0;
        elsewhere -= part;
    }
    if (elsewhere > 0 && waits && !hl_is_asleep(profile, function))
        sinks[HL_IN_LOCKS] += elsewhere;
}

static void add_kernel_waits(struct sheet *sheet, double repeats)
{
    struct hl_ledger *ledger = sheet->ledger;
    HL_EACH_COST (taken, sheet->figures, HL_AS_QUERIED) {
        hl_node_id function = hl_function_of(sheet->profile, taken.node);
        hl_node_id wait = wait_above(sheet, taken.cost, function);
        if (wait == HL_NONE || sheet->row_of[function] == HL_NONE || !(taken.weight.count > 0))
            continue;
        double coverage = hl_weigh(sheet->figures, taken.weight, HL_COVERAGE) / repeats;
        if (!ledger->waited)
            ledger->waited = HL_NEW(double, ledger->tree->function_count);
        ledger->waited[sheet->row_of[function]] += coverage;
        add_to_sinks(sheet, hl_function_of(sheet->profile, wait), coverage);
    }
}

static double coverage_in_loops(const struct sheet *sheet, hl_node_id function)
{
    const struct hl_tree *tree = sheet->ledger->tree;
    const struct hl_row *row = &tree->rows.at[sheet->row_of[function]];
    double sum = 0;
    for (uint32_t child = 0; child < row->child_count; child++) {
        const struct hl_member *members;
        for (size_t i = hl_row_members_in(tree, row->first_child + child, sheet->p, &members);
             i--;) {
            const struct hl_node *node = hl_member_node(tree, members[i]);
            if (node->kind == HL_LOOP && node->parent == function)
                sum += fmax(hl_figure(sheet->figures, members[i].node, HL_COVERAGE), 0);
        }
    }
    return sum;
}

static void fill_sinks(struct sheet *sheet, double repeats)
{
    const struct hl_tree *tree = sheet->ledger->tree;
    bool has_loops = tree->rows.count > tree->function_count;
    HL_EACH (const hl_node_id, id, &sheet->functions) {
        double coverage = hl_figure(sheet->figures, *id, HL_COVERAGE) / repeats;
        if (coverage > 0)
            add_to_sinks(sheet, *id, coverage);
        if (has_loops && sheet->row_of[*id] != HL_NONE)
            sheet->ledger->sinks[HL_IN_LOOPS] += coverage_in_loops(sheet, *id) / repeats;
    }
    if (sheet->is_in_a_fault)
        add_kernel_waits(sheet, repeats);
}

/* ---- Accounts ---- */

static inline void enter(struct hl_ledger *ledger, uint32_t index, uint32_t repeat, double amount)
{
    if (index == HL_NONE || !(amount > 0))
        return;
    struct hl_account *account = &ledger->accounts.at[index];
    while (account->repeats.count <= repeat)
        HL_PUSH(&account->repeats, 0);
    account->repeats.at[repeat] += amount;
}

static void fill_accounts(struct sheet *sheet, enum hl_side side, uint32_t repeat)
{
    struct hl_ledger *ledger = sheet->ledger;
    const struct hl_figures *figures = sheet->figures;
    if (sheet->is_in_a_fault) {
        HL_EACH_COST (taken, figures, HL_AS_QUERIED)
            enter(ledger,
                  account_of_cost(sheet, taken.cost, hl_function_of(sheet->profile, taken.node)),
                  repeat, hl_weigh(figures, taken.weight, ledger->tree->amount));
    } else {
        HL_EACH (const hl_node_id, id, &sheet->charged)
            enter(ledger, sheet->accounts[*id], repeat,
                  hl_figure(figures, *id, ledger->tree->amount));
    }
    struct hl_figures faults = fault_counts(sheet);
    ledger->has_fault_counts[side] |= faults.event != NULL;
    HL_EACH_COST (taken, &faults, HL_AS_QUERIED)
        enter(ledger, HL_FAULT_COUNT, repeat, taken.weight.count);
}

static void enter_run(struct hl_ledger *ledger, enum hl_side side)
{
    const struct hl_run *run = &ledger->tree->study->runs.at[ledger->runs[side]];
    for (uint32_t repeat = 0; repeat < run->profile_count; repeat++) {
        struct sheet sheet;
        sheet_init(&sheet, ledger, run->first_profile + repeat);
        fill_accounts(&sheet, side, repeat);
        if (side == HL_AFTER)
            fill_sinks(&sheet, run->profile_count);
        sheet_free(&sheet);
    }
    HL_EACH (struct hl_account, account, &ledger->accounts) {
        while (account->repeats.count < run->profile_count)
            HL_PUSH(&account->repeats, 0);
        account->of[side] = hl_moments_of(account->repeats.at, run->profile_count);
        HL_VEC_FREE(&account->repeats);
    }
}

void hl_ledger_make(struct hl_ledger *ledger, const struct hl_tree *tree, uint32_t baseline,
                    uint32_t run)
{
    *ledger = (struct hl_ledger){ .tree = tree, .runs = { baseline, run } };
    while (ledger->accounts.count < HL_USE_LIBRARY)
        HL_PUSH(&ledger->accounts, (struct hl_account){ 0 });
    if (baseline != run)
        enter_run(ledger, HL_BEFORE);
    enter_run(ledger, HL_AFTER);
    /* A library that the baseline lacks had nothing in each of its repeats. */
    HL_EACH (struct hl_account, account, &ledger->accounts)
        account->of[HL_BEFORE].count = tree->study->runs.at[baseline].profile_count;
}

void hl_ledger_free(struct hl_ledger *ledger)
{
    HL_VEC_FREE(&ledger->accounts);
    hl_map_free(&ledger->library_index);
    free(ledger->waited);
}

/* ---- Payers ---- */

/* By frame: the program's innermost function from there up, or HL_NONE. Release it with free(). */
static hl_node_id *find_payers(const struct sheet *sheet)
{
    const struct hl_profile *profile = sheet->profile;
    hl_node_id *payers = HL_NEW(hl_node_id, profile->frames.count);
    for (hl_frame_id id = 0; id < profile->frames.count; id++) {
        struct hl_frame frame = profile->frames.at[id];
        hl_node_id function = hl_function_at(profile, frame.site);
        const struct hl_node *node = &profile->nodes.at[function];
        bool pays =
            node->role == HL_CODE_PROGRAM || (node->module == HL_NONE && !is_in_a_fault(sheet, id));
        payers[id] = pays ? function : frame.caller == HL_NONE ? HL_NONE : payers[frame.caller];
    }
    return payers;
}

/* A count of faults falls on the instruction that touched the page, and so needs no stack. */
static hl_node_id payer_of(struct sheet *sheet, const hl_node_id *payers,
                           const struct hl_taken *taken, enum hl_use use)
{
    hl_node_id function = hl_function_of(sheet->profile, taken->node);
    const struct hl_node *node = &sheet->profile->nodes.at[function];
    hl_frame_id callers = taken->cost->callers;
    if (use == HL_FAULT_COUNT ? node->flags & HL_UNSAMPLED
                              : account_of_cost(sheet, taken->cost, function) != use)
        return HL_NONE;
    if (use == HL_FAULT_COUNT && (callers == HL_NONE || node->role == HL_CODE_PROGRAM))
        return function;
    return callers == HL_NONE ? HL_NONE : payers[callers];
}

/* Adds what each function pays in a run, times `sign`. */
static void charge_payers(struct hl_ledger *ledger, enum hl_side side, enum hl_use use, double sign,
                          double *paid)
{
    const struct hl_run *run = &ledger->tree->study->runs.at[ledger->runs[side]];
    for (uint32_t repeat = 0; repeat < run->profile_count; repeat++) {
        struct sheet sheet;
        sheet_init(&sheet, ledger, run->first_profile + repeat);
        hl_node_id *payers = find_payers(&sheet);
        struct hl_figures figures = use == HL_FAULT_COUNT ? fault_counts(&sheet) : *sheet.figures;
        HL_EACH_COST (taken, &figures, HL_AS_QUERIED) {
            hl_node_id payer = payer_of(&sheet, payers, &taken, use);
            if (payer == HL_NONE || sheet.row_of[payer] == HL_NONE)
                continue;
            double amount = use == HL_FAULT_COUNT
                                ? taken.weight.count
                                : hl_weigh(&figures, taken.weight, ledger->tree->amount);
            paid[sheet.row_of[payer]] += sign * amount / run->profile_count;
        }
        free(payers);
        sheet_free(&sheet);
    }
}

struct hl_payer hl_main_payer(struct hl_ledger *ledger, enum hl_use use, bool of_change)
{
    const struct hl_account *account = &ledger->accounts.at[use];
    double whole = of_change ? hl_account_change(account) : account->of[HL_AFTER].mean;
    double *paid = HL_NEW(double, ledger->tree->function_count);
    if (of_change)
        charge_payers(ledger, HL_BEFORE, use, -1, paid);
    charge_payers(ledger, HL_AFTER, use, 1, paid);
    struct hl_payer main = { .row = HL_NONE, .part = 0.1 };
    for (hl_row_id row = 0; row < ledger->tree->function_count; row++) {
        if (paid[row] / whole > main.part)
            main = (struct hl_payer){ row, paid[row] / whole };
    }
    free(paid);
    return main;
}
