/* The experiment's own fcts_and_loops.html. Up to MAQAO 2.16 the hierarchy is a Lua program, and up
 * to 2.15 no table has the compile options, but the page shows both. */
#include "read/maqao_experiment/experiment.h"

#include "read/reader.h"

hl_name hl_xp_program_of_page(struct hl_xp *xp)
{
    struct hl_str path = hl_str_of(hl_xp_find_page(&xp->layout));
    if (!hl_str_eat_end(&path, "_one_html/fcts_and_loops.html"))
        return 0;
    return hl_intern(xp->names, hl_str_base_name(path));
}

static hl_xp_code_id enter_loop(struct hl_xp *xp, const struct hl_profile *page, hl_node_id id)
{
    const struct hl_node *node = &page->nodes.at[id];
    if (node->kind == HL_FUNCTION)
        return HL_NONE;
    return hl_xp_enter(&xp->catalog, hl_xp_loop_key(hl_module_name(page, node), node->number));
}

static void take_loop(struct hl_xp *xp, const struct hl_profile *page, hl_node_id id)
{
    const struct hl_node *node = &page->nodes.at[id];
    if (node->number == HL_NONE || node->flags & HL_PARENT_UNKNOWN)
        return;
    hl_xp_code_id outer = enter_loop(xp, page, node->parent), loop = enter_loop(xp, page, id);
    if (!hl_xp_place_loop(&xp->catalog, loop, outer) || !node->file)
        return;
    struct hl_xp_code *code = &xp->catalog.code.at[loop];
    code->file = node->file;
    code->line = node->line;
    code->last_line = node->last_line;
}

static void take_page(struct hl_xp *xp, const struct hl_profile *page)
{
    for (hl_node_id id = 0; id < page->nodes.count; id++) {
        const struct hl_node *node = &page->nodes.at[id];
        if (node->kind == HL_LOOP)
            take_loop(xp, page, id);
        else if (node->options)
            *hl_map_slot(&xp->page_options, hl_pair(hl_module_name(page, node), node->name)) =
                node->options;
    }
}

void hl_xp_read_page(struct hl_xp *xp, struct hl_profile *profile)
{
    const char *path = xp->page_read ? NULL : hl_xp_find_page(&xp->layout);
    xp->page_read = true;
    if (!path)
        return;
    struct hl_error err;
    struct hl_builder scratch = { .names = xp->names };
    struct hl_source *source = hl_xp_open_path(path, &err);
    if (source && hl_read_source(source, &scratch, &err)) {
        for (size_t i = 0; i < scratch.profiles.count; i++)
            take_page(xp, scratch.profiles.at[i]);
    } else {
        hl_xp_note_damage(profile, &err);
    }
    hl_source_close(source);
    hl_builder_free(&scratch);
}
