#include "view/browser.h"

#include "view/screens.h"

/* The tree comes first: a short terminal drops the pane. */
static int pane_lines(const struct hl_app *app, int free_lines)
{
    enum { LEAST_TREE = 8, LEAST_PANE = 3 };
    int lines = HL_MIN(hl_pane_height(app), HL_MIN(free_lines / 2, free_lines - LEAST_TREE));
    return app->pane_closed || lines < LEAST_PANE ? 0 : lines;
}

void hl_browser_draw(struct hl_app *app, struct hl_canvas *canvas)
{
    enum { LEAST_FOR_HEADINGS = 4, LEAST_FOR_TOTALS = 9 };
    struct hl_outline *outline = &app->outline;
    app->table.highlight =
        hl_buf_str(app->view.filter.text.length ? &app->view.filter.text : &app->search);
    hl_draw_header(canvas, &app->header, &app->table);
    if (canvas->height >= LEAST_FOR_HEADINGS)
        hl_draw_headings(canvas, &app->table);
    if (canvas->height >= LEAST_FOR_TOTALS)
        hl_draw_totals(canvas, &app->table);

    int free_lines = canvas->height - (int)canvas->lines.count;
    int pane = pane_lines(app, free_lines);
    size_t end = hl_list_place(&outline->list, outline->lines.count, canvas, free_lines - pane);
    size_t top = outline->list.top;
    app->pane_showing = pane && outline->lines.count;
    if (!outline->lines.count) {
        hl_new_line(canvas);
        hl_puts(canvas, HL_ROLE_WARNING,
                hl_filter_is_set(&app->view.filter) ? "  Nothing passes the filter. Esc clears it."
                                                    : "  No cost here.");
        return;
    }
    hl_draw_lines(canvas, &app->table, &outline->lines.at[top], end - top,
                  outline->list.cursor - top);
    hl_skip_to_line(canvas, canvas->height - pane);
    if (pane)
        hl_draw_pane(canvas, app, pane);
}

const struct hl_hint *hl_browser_hints(const struct hl_app *app)
{
    static const struct hl_hint one_run[] = {
        { HL_DO_HELP, "help" },           { HL_DO_TOGGLE, "fold" },
        { HL_DO_SORT_RIGHT, "sort" },     { HL_DO_SEARCH, "find" },
        { HL_DO_CHECKLIST, "filter" },    { HL_DO_GROUPING, "group" },
        { HL_DO_INFO, "info" },           { HL_DO_CLOSE, "quit" },
        { HL_DO_HOT_PATH, "hot path" },   { HL_DO_NEXT_METRIC, "metric" },
        { HL_DO_FULL_NAME, "full name" }, { HL_ACTIONS, NULL },
    };
    static const struct hl_hint runs[] = {
        { HL_DO_HELP, "help" },
        { HL_DO_TOGGLE, "fold" },
        { HL_DO_NEXT_METRIC, "metric" },
        { HL_DO_NEXT_RUN, "run" },
        { HL_DO_BASELINE, "baseline" },
        { HL_DO_DELTA, "delta" },
        { HL_DO_SEARCH, "find" },
        { HL_DO_CLOSE, "quit" },
        { HL_DO_CHECKLIST, "filter" },
        { HL_DO_SORT_RIGHT, "sort" },
        { HL_DO_GROUPING, "group" },
        { HL_DO_INFO, "info" },
        { HL_ACTIONS, NULL },
    };
    return hl_view_runs(&app->view) == 1 ? one_run : runs;
}

static bool act_on_folds(struct hl_outline *outline, enum hl_action action)
{
    size_t *cursor = &outline->list.cursor;
    bool open = outline->lines.at[*cursor].open;
    switch (action) {
    case HL_DO_TOGGLE:
        (open ? hl_outline_fold : hl_outline_unfold)(outline, *cursor);
        return true;
    case HL_DO_UNFOLD:
        hl_outline_unfold(outline, *cursor);
        *cursor += open;
        return true;
    case HL_DO_FOLD:
        hl_outline_fold(outline, *cursor);
        *cursor = open ? *cursor : hl_outline_parent(outline, *cursor);
        return true;
    case HL_DO_UNFOLD_SUBTREE:
        hl_outline_unfold_subtree(outline, *cursor);
        return true;
    case HL_DO_UNFOLD_ALL:
    case HL_DO_FOLD_ALL:
        hl_outline_set_all(outline, action == HL_DO_UNFOLD_ALL);
        return true;
    case HL_DO_HOT_PATH:
        hl_outline_follow_heat(outline);
        return true;
    default:
        return false;
    }
}

bool hl_browser_act(struct hl_app *app, enum hl_action action)
{
    static void (*const openers[HL_ACTIONS + 1])(struct hl_app *) = {
        [HL_DO_INFO] = hl_open_info,
        [HL_DO_FULL_NAME] = hl_open_details,
        [HL_DO_CHECKLIST] = hl_open_checklist,
        [HL_DO_SAVE] = hl_ask_to_save,
    };
    struct hl_outline *outline = &app->outline;
    if (openers[action]) {
        hl_app_complete(app, HL_NEED_NAMES);
        openers[action](app);
        return true;
    }
    if (action == HL_DO_PANE) {
        app->pane_closed = !app->pane_closed;
        return true;
    }
    return hl_list_move(&outline->list, outline->lines.count, action) ||
           (outline->lines.count && act_on_folds(outline, action)) ||
           hl_act_on_filter(app, action) || hl_act_on_arrangement(app, action);
}
