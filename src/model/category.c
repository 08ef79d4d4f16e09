#include "hotloop/model/category.h"

#include "hotloop/model/device.h"
#include "hotloop/model/habits.h"
#include "hotloop/model/symbol.h"
#include "model/repeats.h"

#include <fnmatch.h>

static const char *const category_names[HL_CODE_ROLES] = {
    "Exe",       "MPI",    "OMP",      "TBB",    "Math", "System",   "Pthread",
    "IO",        "String", "Memory",   "Others", "GPU",  "GPU-comm", "GPU-copy",
    "GPU-graph", "idle",   "Operator", "Range",  "Step", "Driver"
};

/* Words, each of which must be the whole name, or its start if it ends in '*'. */
struct clue {
    enum hl_code_role role;
    const char *words;
};

/* Of a library's name without "lib" and without its version. */
static const struct clue libraries[] = {
    { HL_CODE_MPI,
      "mpi mpi_* mpich* mpifort* mpicxx mpitrampoline open-pal open-rte pmi* mca_* ucp uct* "
      "ucs ucm ucc fabric psm* hcoll ibverbs mlx5" },
    { HL_CODE_OPENMP, "gomp omp iomp5 omptarget* nvomp craymp xlsmp" },
    { HL_CODE_TBB, "tbb tbb_debug tbbbind*" },
    { HL_CODE_MEMORY, "tbbmalloc* tcmalloc* jemalloc mimalloc memkind numa" },
    { HL_CODE_MATH,
      "m mvec imf svml amdlibm alm amath sleef* quadmath mkl* blas* cblas openblas* "
      "scipy_openblas* blis* flame flexiblas lapack* scalapack* fftw* armpl* sci_* gsl*" },
    { HL_CODE_PTHREAD, "pthread" },
    { HL_CODE_IO, "hdf5* netcdf* pnetcdf adios*" },
    { HL_CODE_SYSTEM, "c ld ld-linux* ld64 ld-musl* dl rt kernel vmlinux* [kernel] [guest*" },
};

/* Of the name of a function in the C library, without its leading underscores. */
static const struct clue c_functions[] = {
    { HL_CODE_MEMORY,
      "mem* wmem* bzero* bcopy* malloc* calloc realloc free cfree* posix_memalign "
      "aligned_alloc int_malloc int_free* int_realloc int_memalign unlink_chunk* tcache_* "
      "sysmalloc* brk sbrk mmap* munmap mremap madvise" },
    { HL_CODE_STRING, "str* stp* wcs* rawmemchr*" },
    { HL_CODE_PTHREAD, "pthread_* lll_* futex_* sem_* new_sem_* condvar_* start_thread" },
    { HL_CODE_IO,
      "IO_* read write pread* pwrite* readv writev open open64 close lseek* fsync fopen* "
      "fclose fread* fwrite* fflush* fget* fput* getc* putc* puts printf* fprintf* vfprintf* "
      "scanf* fscanf* vfscanf*" },
};

/* Runtimes that are often linked into the program itself. */
static const struct clue linked_functions[] = {
    { HL_CODE_MPI, "MPI_* PMPI_* MPIR_* MPID* ompi_* opal_*" },
    { HL_CODE_OPENMP, "__kmp* GOMP_* gomp_*" },
    { HL_CODE_MATH, "__svml_* __libm_* mkl_*" },
    { HL_CODE_MEMORY, "__intel_avx_rep_mem* _intel_fast_mem*" },
};

static bool word_fits(const char *word, struct hl_str name)
{
    size_t length = 0;
    while (length < name.length && word[length] == name.at[length] && word[length] > ' ' &&
           word[length] != '*')
        length++;
    return word[length] == '*' || (length == name.length && word[length] <= ' ');
}

static enum hl_code_role follow(const struct clue *clues, size_t count, struct hl_str name,
                                enum hl_code_role otherwise)
{
    for (size_t i = 0; name.length && name.at[0] > ' ' && i < count; i++) {
        const char *words = clues[i].words;
        for (const char *at = words; (at = strchr(at, name.at[0])); at++) {
            if ((at == words || at[-1] == ' ') && word_fits(at, name))
                return clues[i].role;
        }
    }
    return otherwise;
}

#define FOLLOW(clues, name, otherwise) follow((clues), HL_COUNT_OF(clues), (name), (otherwise))

const char *hl_builtin_category(size_t index)
{
    return index < HL_CODE_ROLES ? category_names[index] : NULL;
}

/* perf's text calls ext4.ko "[ext4]", as it does the areas of a process that have no file. */
static bool is_loadable_module(struct hl_str module)
{
    static const struct clue areas[] = {
        { HL_CODE_OTHER, "unknown] Unknown] vdso* vsyscall] vvar* heap] stack* anon* JIT* uprobes] "
                         "sigpage] vectors] guest*" },
    };
    if (hl_str_eat(&module, "["))
        return !hl_str_has(module, " ") && !hl_str_has(module, ".") &&
               FOLLOW(areas, module, HL_CODE_SYSTEM) == HL_CODE_SYSTEM;
    return hl_str_ends(module, ".ko") || hl_str_has(module, ".ko.");
}

bool hl_is_kernel_module(struct hl_str name)
{
    return hl_str_is(name, "[kernel]") || hl_str_starts(name, "vmlinux") ||
           is_loadable_module(name);
}

bool hl_looks_like_program(struct hl_str module)
{
    static const struct clue others[] = {
        { HL_CODE_OTHER, "[* kernel vmlinux* unknown anon perf-* jitted-* ???" },
    };
    return module.length && !hl_str_ends(module, ".so") && !hl_str_has(module, ".so.") &&
           !hl_str_ends(module, ".dylib") && !hl_str_has_nocase(module, ".dll") &&
           !is_loadable_module(module) &&
           FOLLOW(others, module, HL_CODE_PROGRAM) == HL_CODE_PROGRAM;
}

struct hl_str hl_library_stem(struct hl_str module)
{
    size_t end = 0;
    while (end < module.length && module.at[end] != '.' &&
           !(module.at[end] == '-' && end + 1 < module.length && hl_is_digit(module.at[end + 1])))
        end++;
    return hl_str_slice(module, 0, end);
}

/* What a module's name tells: the role of its functions, unless their own names tell more. */
struct module_kind {
    enum hl_code_role role;
    bool is_c_library;
};

static struct module_kind kind_of(struct hl_str module, bool is_program)
{
    if (is_program)
        return (struct module_kind){ HL_CODE_PROGRAM, false };
    struct hl_str stem = hl_library_stem(module);
    hl_str_eat(&stem, "lib");
    enum hl_code_role otherwise = is_loadable_module(module) ? HL_CODE_SYSTEM : HL_CODE_OTHER;
    return (struct module_kind){ FOLLOW(libraries, stem, otherwise), hl_str_is(stem, "c") };
}

static enum hl_code_role guess(struct module_kind module, struct hl_str function)
{
    if (module.is_c_library) {
        while (hl_str_eat(&function, "_") || hl_str_eat(&function, "GI_") ||
               hl_str_eat(&function, "libc_"))
            continue;
        return FOLLOW(c_functions, function, HL_CODE_SYSTEM);
    }
    /* Most names cannot be a runtime's, and there may be a million of them. */
    bool may_be_linked = (module.role == HL_CODE_PROGRAM || module.role == HL_CODE_OTHER) &&
                         hl_str_find_byte(hl_str_slice(function, 0, 6), '_') != HL_NOT_FOUND &&
                         strchr("MPGgom_", function.at[0]) && !hl_str_starts(function, "_Z");
    return may_be_linked ? FOLLOW(linked_functions, function, module.role) : module.role;
}

enum hl_code_role hl_guess_role(struct hl_str module, bool is_program, struct hl_str function)
{
    return guess(kind_of(module, is_program), function);
}

enum hl_interpreter hl_interpreter_of(struct hl_str module)
{
    struct hl_str stem = hl_library_stem(module);
    hl_str_eat(&stem, "lib");
    if (hl_str_is(stem, "python") || hl_str_is(stem, "python2") || hl_str_is(stem, "python3"))
        return HL_PYTHON;
    if (hl_str_is(stem, "R") || hl_str_is(stem, "Rscript"))
        return HL_R;
    return hl_str_is(stem, "julia") || hl_str_starts(stem, "julia-") ? HL_JULIA : HL_INTERPRETERS;
}

/* Whether it is a library of no known kind, and not one that serves programs of every kind. */
static bool may_hold_program(const struct hl_profile *profile, const struct hl_module *module)
{
    static const struct clue common[] = {
        { HL_CODE_SYSTEM, "stdc++ c++* gcc_s gfortran flang* ifcore* intlc irc* pg* nv* cu* hip* "
                          "hsa* amdhip* roc* nccl OpenCL z zstd lz4 lzma bz2 deflate crypto ssl "
                          "xml2 sqlite3 jvm node perl ruby* lua* tcl* asan tsan ubsan" },
    };
    struct hl_str name = hl_name_str(profile->names, module->name), stem = hl_library_stem(name);
    return hl_str_eat(&stem, "lib") && kind_of(name, module->is_program).role == HL_CODE_OTHER &&
           FOLLOW(common, stem, HL_CODE_OTHER) == HL_CODE_OTHER;
}

static struct hl_str folder_of(const struct hl_profile *profile, const struct hl_module *module)
{
    struct hl_str path = hl_name_str(profile->names, module->path);
    return hl_str_slice(path, 0, path.length - hl_str_base_name(path).length);
}

/* Whether it is known to have more than that part. The first few costs mostly tell. */
static bool has_cost_in_executable(const struct hl_profile *profile, double part)
{
    const struct hl_event *event = hl_default_event(profile);
    double left = part * event->total.count;
    for (size_t i = 0; left >= 0 && i < event->costs.count; i++) {
        hl_module_id module = profile->sites.at[event->costs.at[i].site].module;
        if (module != HL_NONE && profile->modules.at[module].is_program)
            left -= event->costs.at[i].weight.count;
    }
    return event->total.count > 0 && left < 0;
}

/* Where the executable has next to no cost, the program is its costliest library of no known kind,
 * with the others of that folder unless it is the system's. A script is no such program. */
static void find_programs_libraries(struct hl_profile *profile)
{
    const double least_of_run = 0.02, most_in_executable = 0.02;
    struct hl_module *modules = profile->modules.at;
    if (has_cost_in_executable(profile, most_in_executable))
        return;
    double *parts = hl_parts_by_module(profile), own = 0;
    hl_module_id best = HL_NONE;
    bool is_script = false;
    for (hl_module_id id = 0; id < profile->modules.count; id++) {
        own += modules[id].is_program ? parts[id] : 0;
        is_script |=
            hl_interpreter_of(hl_name_str(profile->names, modules[id].name)) != HL_INTERPRETERS;
        if ((best == HL_NONE || parts[id] > parts[best]) && may_hold_program(profile, &modules[id]))
            best = id;
    }
    bool is_found = best != HL_NONE && !is_script && parts[best] > least_of_run &&
                    own <= most_in_executable * parts[best];
    struct hl_str folder = is_found ? folder_of(profile, &modules[best]) : HL_STR("");
    bool is_own_folder =
        folder.length && !hl_str_starts(folder, "/usr/lib") && !hl_str_starts(folder, "/lib");
    for (hl_module_id id = 0; is_found && id < profile->modules.count; id++)
        modules[id].holds_program =
            id == best ||
            (is_own_folder && hl_str_equal(folder_of(profile, &modules[id]), folder) &&
             may_hold_program(profile, &modules[id]));
    free(parts);
}

/* The role of a built-in category, or `otherwise`. */
static enum hl_code_role role_named(struct hl_str category, enum hl_code_role otherwise)
{
    for (enum hl_code_role role = 0; category.length && role < HL_CODE_ROLES; role++) {
        if (category.at[0] == category_names[role][0] && hl_str_is(category, category_names[role]))
            return role;
    }
    return otherwise;
}

double hl_part_in_role(const struct hl_profile *profile, hl_node_id function,
                       enum hl_code_role role)
{
    const struct hl_share *shares;
    size_t count = hl_shares_of(profile->splits.at, profile->splits.count, function, &shares);
    double part = !count && profile->nodes.at[function].role == role;
    for (size_t i = 0; i < count; i++) {
        if (role_named(hl_name_str(profile->names, shares[i].key), HL_CODE_OTHER) == role)
            part += shares[i].fraction;
    }
    return part;
}

static bool rule_holds(const struct hl_category_rule *rule, struct hl_profile *profile,
                       const struct hl_node *function)
{
    struct hl_names *names = profile->names;
    if (rule->module &&
        fnmatch(rule->module, hl_name_text(names, hl_module_name(profile, function)), 0) != 0)
        return false;
    return !rule->function ||
           fnmatch(rule->function, hl_name_text(names, hl_readable_name(names, function->name)),
                   0) == 0;
}

/* The stated parts of a function keep their roles, unless the rule gives it a built-in category.
 * Only the input knows what ran on a GPU or launched work there, so no rule changes that. */
static void apply_rule(const struct hl_category_rule *rule, struct hl_profile *profile,
                       hl_node_id id)
{
    struct hl_node *function = &profile->nodes.at[id];
    enum hl_code_role role = role_named(hl_str_of(rule->category), HL_CODE_ROLES);
    function->category = hl_intern(profile->names, hl_str_of(rule->category));
    function->flags &= (uint8_t)~HL_SPLIT;
    if (role == HL_CODE_ROLES || (role >= HL_CODE_GPU) != (function->role >= HL_CODE_GPU) ||
        hl_runs_on_device(role) != hl_runs_on_device(function->role))
        return;
    function->role = (uint8_t)role;
    const struct hl_share *shares;
    size_t count = hl_shares_of(profile->splits.at, profile->splits.count, id, &shares);
    for (size_t i = 0; i < count; i++)
        profile->splits.at[&shares[i] - profile->splits.at].key = function->category;
}

/* That of its category, if the input states a built-in one; else the guess. */
static enum hl_code_role role_of(const struct hl_names *names, const struct module_kind *kinds,
                                 const struct hl_node *function)
{
    enum hl_code_role role = role_named(hl_name_str(names, function->category), HL_CODE_ROLES);
    if (role != HL_CODE_ROLES)
        return role;
    return guess(function->module == HL_NONE ? (struct module_kind){ HL_CODE_OTHER, false }
                                             : kinds[function->module],
                 hl_name_str(names, function->name));
}

void hl_categorise(struct hl_profile *profile, hl_node_id first,
                   const struct hl_category_rule *rules, size_t rule_count)
{
    struct hl_names *names = profile->names;
    hl_name builtin[HL_CODE_ROLES];
    for (size_t i = 0; i < HL_CODE_ROLES; i++)
        builtin[i] = hl_intern(names, hl_str_of(category_names[i]));
    if (!first && profile->events.count)
        find_programs_libraries(profile);
    profile->roles = first ? profile->roles : 0;
    struct module_kind *kinds = HL_NEW(struct module_kind, profile->modules.count);
    for (size_t i = 0; i < profile->modules.count; i++) {
        struct hl_module *module = &profile->modules.at[i];
        struct hl_str name = hl_name_str(names, module->name);
        kinds[i] = kind_of(name, module->is_program || module->holds_program);
        module->is_kernel = hl_is_kernel_module(name);
    }

    for (hl_node_id id = first; id < profile->nodes.count; id++) {
        struct hl_node *node = &profile->nodes.at[id];
        if (node->kind != HL_FUNCTION)
            continue;
        node->role = (uint8_t)role_of(names, kinds, node);
        /* With no module, only a runtime's own name tells anything. */
        if (!node->category && (node->module != HL_NONE || node->role != HL_CODE_OTHER))
            node->category = builtin[node->role];
        size_t rule = 0;
        while (rule < rule_count && !rule_holds(&rules[rule], profile, node))
            rule++;
        if (rule < rule_count)
            apply_rule(&rules[rule], profile, id);
        node->habits = hl_habits_of(names, node);
        profile->roles |= 1U << node->role;
    }
    free(kinds);
}
