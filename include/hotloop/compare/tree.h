/* The functions and loops of all runs, lined up in rows. A tree never changes: build another. */
#ifndef HOTLOOP_COMPARE_TREE_H
#define HOTLOOP_COMPARE_TREE_H

#include "hotloop/figures/figures.h"
#include "hotloop/model/derived.h"
#include "hotloop/model/study.h"

typedef uint32_t hl_row_id;
typedef HL_VEC(hl_row_id) hl_row_list;

/* A node of one of the tree's profiles: see hl_tree_profile. */
struct hl_member {
    uint32_t profile;
    hl_node_id node;
};

struct hl_row {
    hl_row_id parent;                    /* HL_NONE for a function */
    hl_row_id first_child;               /* a row's loops stand together */
    uint32_t first_member, member_count; /* in order of profile; at least one */
    uint32_t child_count;
    uint8_t paired_by; /* the weakest evidence that the row rests on: see hl_row_why */
};

struct hl_tree {
    const struct hl_study *study;
    struct hl_names *names;
    const struct hl_metrics *metrics; /* the study's */
    struct hl_query query;
    const struct hl_profile **profiles; /* see hl_tree_profile */
    struct hl_derived **derived;        /* of each profile; NULL where the study's own serves */
    uint64_t derived_from;              /* a hash of all that those depend on */
    bool has_mpi_calls;                 /* the query asks for them, and all runs can have them */
    struct hl_figures *figures;         /* of each profile, in the main event */
    struct hl_bindings *bindings;       /* those of other events, made on first use */
    struct hl_setup *setups;            /* of each profile, likewise: see setups.h */
    hl_row_list *heavy;                 /* and these: see hl_heavy_rows */
    HL_VEC(struct hl_row) rows;         /* the functions, then the loops */
    size_t function_count;
    HL_VEC(struct hl_member) members;
    hl_row_id **row_of; /* [profile][node]; HL_NONE for a node without cost, and for a copy */
    uint32_t *run_of;   /* [profile]; HL_NONE for an unplaced one */
    HL_VEC(uint32_t) unplaced; /* those profiles */
    struct hl_identities *identities;
    /* What runs are compared in: the first that all have of seconds, CPU or GPU seconds, one
     * event's counts, and shares. */
    enum hl_metric amount;
    bool on_devices;           /* all profiles are of GPUs */
    bool has_replaced_kernels; /* see devices.h */
};

/* Builds the tree in place of an earlier one of the study, or of all zeros. It keeps the derived
 * profiles if only the event, the threads or the range of time have changed. */
void hl_tree_build(struct hl_tree *tree, struct hl_study *study, const struct hl_query *query);
void hl_tree_free(struct hl_tree *tree);

/* A profile with the query's inlined functions split off and its calls of MPI gathered, and with
 * whole stacks for OpenMP's workers. Rows, figures and costs refer to its nodes, sites, places and
 * frames, and not to those of the study's own profile. */
static inline const struct hl_profile *hl_tree_profile(const struct hl_tree *tree, size_t profile)
{
    return tree->profiles[profile];
}

static inline const struct hl_profile *hl_member_profile(const struct hl_tree *tree,
                                                         struct hl_member member)
{
    return hl_tree_profile(tree, member.profile);
}

static inline const struct hl_node *hl_member_node(const struct hl_tree *tree,
                                                   struct hl_member member)
{
    return &hl_member_profile(tree, member)->nodes.at[member.node];
}

static inline const struct hl_member *hl_row_members(const struct hl_tree *tree, hl_row_id row)
{
    return &tree->members.at[tree->rows.at[row].first_member];
}

/* The node that stands for a row: that of the first run that has it. */
static inline const struct hl_node *hl_row_node(const struct hl_tree *tree, hl_row_id row)
{
    return hl_member_node(tree, *hl_row_members(tree, row));
}

/* Names a row in any tree built later. Its `node` is only good for hl_row_of_key. */
struct hl_member hl_row_key(const struct hl_tree *tree, hl_row_id row);
/* HL_NONE if this tree has no such row. */
hl_row_id hl_row_of_key(const struct hl_tree *tree, struct hl_member key);

/* The row's members in one profile. Returns how many. */
size_t hl_row_members_in(const struct hl_tree *tree, hl_row_id row, uint32_t profile,
                         const struct hl_member **first);
/* The same in all repeats of a run. */
size_t hl_row_members_in_run(const struct hl_tree *tree, hl_row_id row, uint32_t run,
                             const struct hl_member **first);

/* The first of the row's nodes that has a source file, or else hl_row_node. */
const struct hl_node *hl_row_located_node(const struct hl_tree *tree, hl_row_id row);

/* The lines that the user knows a node by; 0 where they are unknown. For a loop of a folded inlined
 * function, that is the user's line that calls it. */
struct hl_lines {
    hl_name file;
    uint32_t first, last;
};

struct hl_lines hl_member_lines(const struct hl_tree *tree, struct hl_member member);
/* Those of hl_row_located_node. */
struct hl_lines hl_row_lines(const struct hl_tree *tree, hl_row_id row);

/* The first of the row's members that has a module, or else its first. */
struct hl_member hl_row_member_in_module(const struct hl_tree *tree, hl_row_id row);

hl_row_id hl_row_function(const struct hl_tree *tree, hl_row_id row);
hl_name hl_row_module(const struct hl_tree *tree, hl_row_id row);

#define HL_HEAVY_COVERAGE 1.0

/* A short list with every row that has that much of some repeat of either run, and some that come
 * near it. Empties `out` first. */
void hl_heavy_rows(const struct hl_tree *tree, uint32_t run, uint32_t other_run, hl_row_list *out);

/* The whole, demangled name. It is valid until `scratch` changes. NUL-terminated. */
struct hl_str hl_row_name(const struct hl_tree *tree, hl_row_id row, struct hl_buf *scratch);

/* Why the row's cells stand together, as "same source line"; NULL if that needs no saying. */
const char *hl_row_why(const struct hl_tree *tree, hl_row_id row);

/* A weight of one profile in a metric that adds; unknown in any other. */
double hl_weigh(const struct hl_figures *figures, struct hl_weight weight, hl_measure measure);

static inline bool hl_compares_seconds(const struct hl_tree *tree)
{
    return hl_metric_info(tree->amount)->unit == HL_UNIT_SECONDS;
}

/* A run's total of a metric that adds, over its repeats as the measure says, or a formula of such
 * totals; else unknown. */
double hl_run_total(const struct hl_tree *tree, uint32_t run, hl_measure measure);

/* The figures of a run's first repeat. */
static inline const struct hl_figures *hl_run_figures(const struct hl_tree *tree, uint32_t run)
{
    return &tree->figures[tree->study->runs.at[run].first_profile];
}

/* How many repeats a run has, whether loaded one by one or stated by its input. */
uint32_t hl_run_repeats(const struct hl_tree *tree, uint32_t run);

/* Whether the run, or one of its repeats, was cut short or lacks ranks or rows. */
bool hl_run_is_partial(const struct hl_tree *tree, uint32_t run);

/* Whether any row of any run can have a figure for the measure. */
bool hl_tree_has(const struct hl_tree *tree, hl_measure measure);

/* Whether the measure tells nothing new: own cost where there are no loops, or the count of an
 * event that is the main one, has no cost, has a metric under its exact name, or is a GPU's. */
bool hl_tree_repeats(const struct hl_tree *tree, hl_measure measure);

#endif
