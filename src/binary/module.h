/* The naming of one module's sites. It has two stages, since the first is quick and the second is
 * not: functions from symbols, and then the details of each function: its lines and loops. */
#ifndef HOTLOOP_SRC_BINARY_MODULE_H
#define HOTLOOP_SRC_BINARY_MODULE_H

#include "binary/loop_nodes.h"
#include "binary/remarks/remarks.h"
#include "binary/shortfalls.h"
#include "binary/spares.h"

/* What all modules of a profile share. */
struct hl_naming {
    struct hl_profile *profile;
    struct hl_search search;
    struct hl_spares *spares;
    struct hl_kernel kernel;
    struct hl_shortfalls shortfalls;
    struct hl_remarking remarking;
    double total;       /* cost of the default event */
    size_t debug_limit; /* see struct hl_origin */
    bool is_late;       /* see hl_name_lacking */
};

struct hl_search hl_search_for(const struct hl_profile *profile, const struct hl_origin *origin);

/* A function that has sites. */
struct hl_hit_function {
    struct hl_symbol extent; /* without its name, which goes when the binary is closed */
    hl_node_id node;
    uint32_t first_hit, hit_count;
    uint32_t first_stretch, stretch_count;
    double share;
    bool is_whole; /* no symbol lies within its extent */
    bool has_details;
};

enum hl_module_kind { HL_IN_FILE, HL_IN_KERNEL, HL_IN_JIT_CODE, HL_IN_NOTHING };

struct hl_module_work {
    hl_module_id id;
    enum hl_module_kind kind;
    struct hl_hit *hits; /* in order of offset */
    size_t hit_count;
    double share; /* of the default event's cost, as a part of 1 */

    /* These start as zeros. */
    bool was_sought, has_foreign_id; /* these and `located` are by hl_module_open */
    enum hl_located located;
    bool has_functions;
    HL_VEC(struct hl_hit_function) functions; /* the costliest first */
    uint64_t *starts;                         /* of those */
    size_t next_function;                     /* those before it have their details */
    HL_VEC(struct hl_function_loops) ahead;   /* the machine loops of the functions from */
    size_t first_ahead;                       /* this one on, as far as they are found */
    struct hl_stretches stretches;
    struct hl_binary binary;
};

/* Looks for the binary and reads its symbols, unless that has been done. It needs no hits and only
 * reads the profile, so it can be done ahead of the first stage, and for modules side by side. */
void hl_module_open(struct hl_module_work *module, const struct hl_naming *naming);

/* The first stage. For the kernel, one call does only a part of it. */
void hl_module_name_functions(struct hl_module_work *module, struct hl_naming *naming);

/* Gives details to further functions with at least `least_share`, until it has read about `effort`
 * bytes. Closes the binary after the last. While large debug data is being opened, it only waits a
 * moment. */
void hl_module_add_details(struct hl_module_work *module, struct hl_naming *naming,
                           double least_share, size_t effort);

/* Adds to the profile the machine code of the function that holds a site, unless the binary is
 * gone. */
void hl_module_fetch_code(struct hl_module_work *module, struct hl_naming *naming, hl_site_id site);

void hl_module_work_free(struct hl_module_work *module);

/* ---- call_targets.c ---- */

/* Sets the `callee` of the module's sites. Its binary must be open, and its hits have addresses. */
void hl_name_call_targets(struct hl_module_work *module, struct hl_profile *profile);

/* ---- fetch.c ---- */

/* The module's binary is open. Adds nothing if the code cannot be decoded. */
void hl_fetch_code(struct hl_profile *profile, struct hl_module_work *module,
                   struct hl_debug_info *info, const struct hl_hit_function *function);

#endif
