/* The explorer's state, and what its screens share. */
#ifndef HOTLOOP_SRC_APP_EXPLORER_EXPLORER_H
#define HOTLOOP_SRC_APP_EXPLORER_EXPLORER_H

#include "app/explorer/moves.h"
#include "hotloop/app/app.h"
#include "hotloop/view/header.h"

/* A screen: the tree, or one that opens over it. Each kind has this as its first member. It may
 * keep items and rows, which its `rebuilt` hook brings up to date. */
struct hl_screen {
    const struct hl_screen_kind *kind;
    struct hl_screen *below;
    struct hl_list list; /* of its lines */
    size_t count;        /* of entries in the list */
};

struct hl_screen_kind {
    /* Draws all but the last line of the terminal, which the canvas leaves out. */
    void (*draw)(struct hl_screen *screen, struct hl_app *app, struct hl_canvas *canvas);
    /* May be NULL. Returns false to leave the key to the app, which moves in the list, closes the
     * screen, focuses runs and opens the help. `action` is HL_ACTIONS for a key without one. */
    bool (*act)(struct hl_screen *screen, struct hl_app *app, enum hl_action action, hl_key key);
    /* Called, from the lowest screen up, when the tree has been built again. It must not read the
     * old tree, and keeps the user's place if it can. Returning false closes the screen and those
     * over it, since what it showed is gone. */
    bool (*rebuilt)(struct hl_screen *screen, struct hl_app *app, const struct hl_moves *moves);
    /* May be NULL. Releases what the screen holds; the app frees the screen itself. */
    void (*release)(struct hl_screen *screen);
    const struct hl_hint *hints;
};

/* A question in the last line. */
struct hl_prompt {
    const char *question; /* NULL while there is none */
    struct hl_buf answer;
    void (*changed)(struct hl_app *app, struct hl_str answer); /* may be NULL */
    /* May be NULL. Not `accepted` means cancelled. */
    void (*done)(struct hl_app *app, struct hl_str answer, bool accepted);
};

/* Seeks the app's `search` on the topmost screen, or says that it is not there. */
typedef void hl_searcher(struct hl_app *app, enum hl_seek seek);

struct hl_app {
    struct hl_view view;
    struct hl_outline outline;
    struct hl_table table; /* its `focus` is the focused run */
    struct hl_header header;
    const struct hl_keymap *keymap;
    struct hl_load_options load;
    struct hl_screen *screen; /* the topmost; NULL for the tree */
    struct hl_prompt prompt;
    struct hl_buf message; /* in the last line, until the next key */
    enum hl_role message_role;
    struct hl_buf search;
    hl_searcher *searcher;
    struct hl_buf edit_path; /* of a file that waits for the editor; else empty */
    uint32_t edit_line;
    bool pane_closed, pane_showing;
    int pane_height; /* the most that a row has needed, so that its edge does not jump about */
    bool untouched;  /* no key has been pressed */
    int width;       /* of the last canvas */
    bool ascii;

    double build_seconds;                  /* what building the tree again last took */
    bool is_naming;                        /* the last batch of work left some names to read */
    double naming_seconds;                 /* spent on them so far */
    void (*waiting)(struct hl_app *app);   /* a key that waits for them, or NULL */
    void (*follow_up)(struct hl_app *app); /* the same for a screen, which no key cancels */
    struct hl_reload *reload;              /* under way, or NULL */
    struct {
        uint32_t functions, profiles;
    } prepared; /* for keys to come, so far */
};

/* The focused run. */
static inline uint32_t hl_app_run(const struct hl_app *app)
{
    return app->table.focus == HL_NONE ? 0 : app->table.focus;
}

/* The cursor's row; of a group, its hottest function. HL_NONE if there are no lines. */
hl_row_id hl_app_row(struct hl_app *app);
/* Whether there are runs to compare. If not, it tells the user. */
bool hl_app_compares(struct hl_app *app);

/* Takes over a screen that was allocated with HL_NEW. */
void hl_app_open(struct hl_app *app, struct hl_screen *screen, const struct hl_screen_kind *kind);
/* Closes the topmost screen, which frees it. */
void hl_app_close(struct hl_app *app);

HL_PRINTF(2, 3) void hl_app_say(struct hl_app *app, const char *format, ...);
HL_PRINTF(2, 3) void hl_app_warn(struct hl_app *app, const char *format, ...);
void hl_app_ask(struct hl_app *app, struct hl_prompt prompt, struct hl_str first_answer);
/* The keys that ask for a text and go to its matches. Returns false for any other action. */
bool hl_act_on_search(struct hl_app *app, enum hl_action action, hl_searcher *searcher);

/* These keep the cursor on its row. All but the last make earlier items invalid. The first two
 * tell the open screens; hl_app_regroup is for when there is none. */
void hl_app_query(struct hl_app *app, struct hl_query query);
/* Reads the costs by thread that the readers put off. */
void hl_app_read_threads(struct hl_app *app);
/* Swaps each of the profiles that is not NULL with the study's at its index. */
void hl_app_replace(struct hl_app *app, struct hl_profile **newer);
/* Takes the next grouping that the input has keys for. */
void hl_app_regroup(struct hl_app *app);
/* After a change of the sort or of the filter. */
void hl_app_rearrange(struct hl_app *app, bool filter_changed);

/* Keys act at once on what is known, and screens follow as names and lines arrive. A key that could
 * only say "not found" or the like asks this first. It can build the tree again. */
bool hl_app_is_naming(struct hl_app *app);
/* Calls `then` when all names are there, unless another key comes first. */
void hl_app_wait(struct hl_app *app, const char *what, void (*then)(struct hl_app *app));
/* A few words on what goes on between keys, or "". */
const char *hl_app_activity(const struct hl_app *app);

/* Begins to read what running jobs have saved meanwhile. */
void hl_start_reload(struct hl_app *app);
/* Takes that in, if it is read within a moment. Returns false if no reload was under way. */
bool hl_follow_reload(struct hl_app *app);
void hl_drop_reload(struct hl_app *app);

/* Draws the first line of a screen. */
HL_PRINTF(2, 3) void hl_draw_screen_title(struct hl_canvas *canvas, const char *format, ...);

/* ---- Editing the answer to a question ---- */

/* Returns false for a key that is not for editing. */
bool hl_prompt_key(struct hl_app *app, hl_key key);
/* Adds to the newest line. */
void hl_prompt_draw(const struct hl_prompt *prompt, struct hl_canvas *canvas);

#endif
