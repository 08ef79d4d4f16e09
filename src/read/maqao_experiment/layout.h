/* Where the files of an experiment lie. Paths written inside the files are of no use for this: they
 * belong to the machine that ran it. */
#ifndef HOTLOOP_SRC_READ_MAQAO_EXPERIMENT_LAYOUT_H
#define HOTLOOP_SRC_READ_MAQAO_EXPERIMENT_LAYOUT_H

#include "read/source.h"

#define HL_XP_FUNCTIONS "lprof_functions.csv"
#define HL_XP_LOOPS "lprof_loops.csv"

/* The folders of one run. */
struct hl_xp_folders {
    uint32_t number;    /* HL_NONE before MAQAO 2.15, which had no numbered runs */
    const char *tables; /* NULL for a table of functions on its own */
    const char *facts;  /* NULL if the tables lie in no experiment */
};

/* All zeros is empty. */
struct hl_xp_layout {
    const char *root;                  /* NULL if the tables lie in no experiment */
    HL_VEC(struct hl_xp_folders) runs; /* in order of number */
    struct hl_arena paths;
};

/* Finds the runs in an experiment, in its folder "shared" or in one folder of tables. Returns false
 * if the directory is none of these. */
bool hl_xp_find_runs(struct hl_xp_layout *layout, const char *directory);

/* The path of the experiment's page of functions and loops, or NULL. */
const char *hl_xp_find_page(struct hl_xp_layout *layout);

void hl_xp_layout_free(struct hl_xp_layout *layout);

#endif
