/* What the explorer does between keys: the names that were put off, what keys will need, and a
 * reload. */
#include "app/explorer/explorer.h"
#include "hotloop/base/stopwatch.h"
#include "hotloop/model/regions.h"
#include "hotloop/model/symbol.h"

/* In seconds. Shorter work would only make the last line flicker. */
static const double shortest_batch = 0.03, worth_telling = 0.1;

static bool has_key(const struct hl_keyboard *keyboard)
{
    return keyboard && keyboard->has_key(keyboard->context);
}

static bool lacks_workers_callers(const struct hl_view *view)
{
    for (size_t p = 0; view->tree.query.is_hurried && p < view->study->profiles.count; p++) {
        if (hl_may_have_openmp_workers(view->study->profiles.at[p]))
            return true;
    }
    return false;
}

/* Takes one step at least, and builds the tree again. Returns false if nothing was left. */
static bool name_some(struct hl_app *app, double seconds, const struct hl_keyboard *keyboard)
{
    double start = hl_seconds_now();
    bool any = false, is_done = false;
    do {
        is_done = !hl_study_step(app->view.study, HL_NEED_NAMES);
        any |= !is_done;
    } while (!is_done && hl_seconds_now() - start < seconds && !has_key(keyboard));
    struct hl_query query = app->view.tree.query;
    any |= is_done && lacks_workers_callers(&app->view);
    query.is_hurried &= !is_done;
    app->is_naming = !is_done;
    if (any)
        hl_app_query(app, query);
    app->naming_seconds += hl_seconds_now() - start;
    return any;
}

bool hl_app_is_naming(struct hl_app *app)
{
    if (!app->is_naming)
        name_some(app, 0, NULL);
    return app->is_naming;
}

void hl_app_wait(struct hl_app *app, const char *what, void (*then)(struct hl_app *app))
{
    app->waiting = then;
    hl_app_say(app, "%s: reading names and lines first… Any key cancels.", what);
}

/* Once, what the first search and the first grouping would otherwise wait for: readable names, and
 * the costs of each command. */
static void prepare(struct hl_app *app, const struct hl_keyboard *keyboard)
{
    enum { NAMES_AT_ONCE = 1000, MOST_ENTRIES = 500000 }; /* No key can cut either short. */
    const struct hl_tree *tree = &app->view.tree;
    while (app->prepared.functions < tree->function_count && !has_key(keyboard)) {
        size_t end = HL_MIN(app->prepared.functions + NAMES_AT_ONCE, tree->function_count);
        while (app->prepared.functions < end)
            hl_readable_name(tree->names, hl_row_node(tree, app->prepared.functions++)->name);
    }
    while (app->prepared.profiles < tree->study->profiles.count && !has_key(keyboard)) {
        const struct hl_figures *figures = &tree->figures[app->prepared.profiles++];
        size_t entries = figures->profile->frames.count;
        HL_EACH (const struct hl_event, event, &figures->profile->events)
            entries += event->costs.count;
        if (entries <= MOST_ENTRIES)
            hl_prepare_parts(figures, HL_OF_COMMAND);
    }
}

/* Steps are many and short, and building the tree is not. A batch of them lasts at least as long as
 * a build, so that building takes at most half of the time. */
bool hl_app_work(struct hl_app *app, const struct hl_keyboard *keyboard)
{
    bool any = name_some(app, fmax(shortest_batch, app->build_seconds), keyboard);
    if (app->is_naming)
        return true;
    if (app->follow_up) {
        app->follow_up(app);
        app->follow_up = NULL; /* a tree that it built itself needs none */
        any = true;
    }
    void (*waiting)(struct hl_app *) = app->waiting;
    app->waiting = NULL;
    if (waiting) {
        hl_buf_cut(&app->message, 0);
        waiting(app);
    }
    if (!any && !waiting)
        prepare(app, keyboard);
    /* Not sooner: a profile cannot be freed while its debug data is being opened. */
    return hl_follow_reload(app) || any || waiting;
}

bool hl_app_is_busy(const struct hl_app *app)
{
    return app->is_naming || app->reload;
}

const char *hl_app_activity(const struct hl_app *app)
{
    if (app->reload)
        return "Reloading…";
    return app->is_naming && app->naming_seconds > worth_telling ? "Reading names…" : "";
}
