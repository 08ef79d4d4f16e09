/* Finds the file and line to give to the user's editor. */
#include "app/source/open.h"

static void ask_to_edit(struct hl_app *app, const struct hl_profile *profile, hl_module_id module,
                        hl_name file, uint32_t line)
{
    struct hl_source_file source;
    hl_source_file_find_on_disk(&source, profile, module, file, &app->view.options->sources);
    if (!hl_source_is_sound(&source)) {
        struct hl_buf doubt = { 0 };
        hl_source_explain(&doubt, &source, hl_str_base_name(hl_name_str(profile->names, file)));
        hl_app_warn(app, "%s", doubt.at);
        hl_buf_free(&doubt);
    }
    hl_buf_add(&app->edit_path, hl_buf_str(&source.path));
    app->edit_line = HL_MAX(line, 1);
    hl_source_file_free(&source);
}

/* The focused run's member that has a file; else any that has; else NULL. */
static const struct hl_member *located_member(const struct hl_app *app, hl_row_id row)
{
    const struct hl_tree *tree = &app->view.tree;
    const struct hl_member *members = hl_row_members(tree, row), *best = NULL;
    for (uint32_t i = 0; i < tree->rows.at[row].member_count; i++) {
        if (hl_member_node(tree, members[i])->file &&
            (!best || tree->run_of[members[i].profile] == hl_app_run(app)))
            best = &members[i];
    }
    return best;
}

void hl_edit_row(struct hl_app *app)
{
    const struct hl_tree *tree = &app->view.tree;
    bool is_naming = hl_app_is_naming(app);
    hl_row_id row = hl_app_row(app);
    const struct hl_member *member = row == HL_NONE ? NULL : located_member(app, row);
    const struct hl_member *own;
    /* The focused run's lines may be yet to come, and be of another file. */
    if (!member || (is_naming && tree->run_of[member->profile] != hl_app_run(app) &&
                    hl_row_members_in_run(tree, row, hl_app_run(app), &own))) {
        hl_app_say(app, is_naming ? "This row's source file is not known yet."
                                  : "The input does not tell this row's source file.");
        return;
    }
    struct hl_lines lines = hl_member_lines(tree, *member);
    ask_to_edit(app, hl_member_profile(tree, *member), hl_member_node(tree, *member)->module,
                lines.file, lines.first);
}

void hl_edit_line(struct hl_app *app, const struct hl_annotation *annotation, hl_line_id line)
{
    while (line != HL_NONE && annotation->lines.at[line].at.version == HL_NONE)
        line = annotation->lines.at[line].parent;
    if (line == HL_NONE) {
        hl_app_say(app, "This code has no source line.");
        return;
    }
    struct hl_position at = annotation->lines.at[line].at;
    const struct hl_version *version = &annotation->versions.all.at[at.version];
    ask_to_edit(app, app->view.study->profiles.at[version->profile], version->module, version->file,
                at.number);
}

void hl_app_edit(struct hl_app *app, hl_editor *editor)
{
    struct hl_error err;
    if (!editor(app->edit_path.at, app->edit_line, &err))
        hl_app_warn(app, "%s", err.text);
}
