#include "read/maqao_experiment/layout.h"

#include "hotloop/base/directory.h"
#include "read/maqao_experiment/table.h"

static bool holds_tables(struct hl_xp_layout *layout, const char *directory)
{
    return hl_is_regular_file(hl_arena_printf(&layout->paths, "%s/" HL_XP_FUNCTIONS, directory));
}

/* The directory above, if this one is really called "shared"; else NULL. */
static const char *above_shared(struct hl_xp_layout *layout, const char *directory)
{
    char *real = realpath(directory, NULL);
    struct hl_str path = hl_str_of(real);
    const char *root = hl_str_eat_end(&path, "/shared")
                           ? hl_arena_printf(&layout->paths, "%.*s", HL_STR_ARG(path))
                           : NULL;
    free(real);
    return root;
}

/* The N of "lprof_npsu_run_N", or HL_NONE. */
static uint32_t run_number(const char *folder)
{
    struct hl_str stem, number;
    return hl_str_split_last(hl_str_of(folder), '_', &stem, &number) && hl_str_ends(stem, "_run")
               ? hl_xp_parse_id(number)
               : HL_NONE;
}

static void add_run(struct hl_xp_layout *layout, const char *tables, uint32_t number)
{
    const char *facts = layout->root;
    if (facts && number != HL_NONE)
        facts = hl_arena_printf(&layout->paths, "%s/shared/run_%u", layout->root, number);
    HL_PUSH(&layout->runs, (struct hl_xp_folders){ number, tables, facts });
}

/* Other folders there, such as a user's lprof_npsu_run_0.old, are no runs. */
static bool is_unnumbered_run(const char *folder)
{
    return hl_str_is(hl_str_of(folder), "lprof") || hl_str_is(hl_str_of(folder), "lprof_npsu");
}

/* A run that lacks its table is listed, so that the reader can tell the user of it. */
static bool find_runs_in(struct hl_xp_layout *layout, const char *shared)
{
    struct hl_directory folders = hl_directory_list(shared);
    bool any = false;
    HL_EACH (const char *, folder, &folders.names) {
        if (!hl_str_starts(hl_str_of(*folder), "lprof"))
            continue;
        const char *tables = hl_arena_printf(&layout->paths, "%s/%s", shared, *folder);
        uint32_t number = run_number(*folder);
        if (number != HL_NONE || (is_unnumbered_run(*folder) && holds_tables(layout, tables))) {
            add_run(layout, tables, number);
            any = any || holds_tables(layout, tables);
        }
    }
    hl_directory_free(&folders);
    if (!any)
        layout->runs.count = 0;
    return any;
}

bool hl_xp_find_runs(struct hl_xp_layout *layout, const char *directory)
{
    struct hl_str given = hl_str_of(directory);
    while (given.length > 1 && hl_str_eat_end(&given, "/"))
        continue;
    directory = hl_arena_printf(&layout->paths, "%.*s", HL_STR_ARG(given));

    layout->root = directory;
    if (find_runs_in(layout, hl_arena_printf(&layout->paths, "%s/shared", directory)))
        return true;
    if (!holds_tables(layout, directory)) {
        layout->root = above_shared(layout, directory);
        return find_runs_in(layout, directory);
    }
    layout->root = above_shared(layout, hl_arena_printf(&layout->paths, "%s/..", directory));
    char *real = realpath(directory, NULL);
    add_run(layout, directory, run_number(real));
    free(real);
    return true;
}

const char *hl_xp_find_page(struct hl_xp_layout *layout)
{
    if (!layout->root)
        return NULL;
    const char *results = hl_arena_printf(&layout->paths, "%s/RESULTS", layout->root), *page = NULL;
    struct hl_directory folders = hl_directory_list(results);
    for (size_t i = 0; i < folders.names.count && !page; i++) {
        const char *path = hl_arena_printf(&layout->paths, "%s/%s/fcts_and_loops.html", results,
                                           folders.names.at[i]);
        if (hl_str_ends(hl_str_of(folders.names.at[i]), "_html") && hl_is_regular_file(path))
            page = path;
    }
    hl_directory_free(&folders);
    return page;
}

void hl_xp_layout_free(struct hl_xp_layout *layout)
{
    HL_VEC_FREE(&layout->runs);
    hl_arena_free(&layout->paths);
}
