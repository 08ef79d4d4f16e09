/* The checklist of categories and modules, with their shares in the focused run. */
#include "app/explorer/screens.h"
#include "hotloop/base/sort.h"

struct entry {
    const struct hl_groups *groups;
    uint32_t group;
    hl_name key; /* the group's, which outlasts the tree */
};

struct checklist {
    struct hl_screen screen;
    struct hl_groups modules;
    HL_VEC(struct entry) entries;
};

static struct hl_item item_of(struct entry entry)
{
    return (struct hl_item){ entry.group, HL_NONE };
}

static void add_entries(struct checklist *list, const struct hl_groups *groups)
{
    struct hl_keyed *order = HL_NEW(struct hl_keyed, groups->all.count);
    for (uint32_t i = 0; i < groups->all.count; i++) {
        double share = hl_item_largest(groups, (struct hl_item){ i, HL_NONE }, HL_COVERAGE);
        order[i] = (struct hl_keyed){ hl_sort_key(share, true), i };
    }
    hl_sort_keyed(order, groups->all.count);
    for (size_t i = 0; i < groups->all.count; i++)
        HL_PUSH(&list->entries,
                (struct entry){ groups, order[i].item, groups->all.at[order[i].item].key });
    free(order);
}

static void list_entries(struct checklist *list, const struct hl_app *app)
{
    hl_groups_free(&list->modules);
    hl_groups_make(&list->modules, &app->view.tree, HL_BY_MODULE);
    list->entries.count = 0;
    add_entries(list, &app->header.categories);
    add_entries(list, &list->modules);
    list->screen.count = list->entries.count;
}

static void draw_entry(struct hl_canvas *canvas, struct hl_app *app, const struct checklist *list,
                       size_t index)
{
    enum { KIND_END = 10, WIDEST_NAME = 52, SHARE_WIDTH = 9, WIDEST_BAR = 40 };
    struct entry entry = list->entries.at[index];
    bool is_module = entry.groups == &list->modules;
    bool ticked = hl_filter_is_ticked(&app->view.filter, entry.groups, entry.group);
    struct hl_buf text = { 0 };
    struct hl_str name = hl_item_name(entry.groups, item_of(entry), &text);
    enum hl_role role = !ticked ? HL_ROLE_FAINT : is_module ? HL_ROLE_TEXT : hl_category_role(name);
    int name_end = HL_MIN(WIDEST_NAME, canvas->width - SHARE_WIDTH);

    hl_new_list_line(canvas, index == list->screen.list.cursor);
    if (index == list->screen.list.top || list->entries.at[index - 1].groups != entry.groups)
        hl_puts(canvas, HL_ROLE_HEADING, is_module ? "Module" : "Category");
    hl_pad_to(canvas, KIND_END);
    hl_puts(canvas, HL_ROLE_TEXT, ticked ? " [x] " : " [ ] ");
    hl_put_cut(canvas, role, name, name_end - hl_column_now(canvas));

    double share = hl_item_value(entry.groups, item_of(entry), hl_app_run(app), HL_COVERAGE);
    hl_buf_cut(&text, 0);
    hl_format_figure(&text, share, 2, SHARE_WIDTH - 2);
    hl_buf_puts(&text, hl_known(share) ? "% " : "  ");
    hl_put_right(canvas, ticked ? HL_ROLE_TEXT : role, hl_buf_str(&text), name_end + SHARE_WIDTH);
    hl_put_bar(canvas, role, share / 100, HL_MIN(hl_room(canvas), WIDEST_BAR));
    hl_buf_free(&text);
}

static void draw(struct hl_screen *screen, struct hl_app *app, struct hl_canvas *canvas)
{
    struct hl_view *view = &app->view;
    hl_draw_screen_title(canvas, "Categories and modules");
    hl_putf(canvas, HL_ROLE_TEXT, "   showing %zu of %zu functions, %.2f%% of the run",
            hl_view_count_shown(view), view->tree.function_count,
            hl_known_or(hl_view_subtotal(view, hl_app_run(app), HL_COVERAGE), 0));
    size_t end = hl_list_place(&screen->list, screen->count, canvas, canvas->height - 1);
    for (size_t i = screen->list.top; i < end; i++)
        draw_entry(canvas, app, (struct checklist *)screen, i);
}

static bool act(struct hl_screen *screen, struct hl_app *app, enum hl_action action, hl_key key)
{
    const struct checklist *list = (struct checklist *)screen;
    struct hl_filter *filter = &app->view.filter;
    if (action == HL_DO_CHECKLIST) {
        hl_app_close(app);
        return true;
    }
    if (!screen->count)
        return false;
    struct entry own = list->entries.at[screen->list.cursor];
    if (action == HL_DO_TOGGLE || key == ' ') {
        hl_filter_tick(filter, own.groups, own.group,
                       !hl_filter_is_ticked(filter, own.groups, own.group));
    } else if (action == HL_DO_ONLY_MODULE || action == HL_DO_UNFOLD_ALL) {
        HL_EACH (const struct entry, entry, &list->entries)
            hl_filter_tick(filter, entry->groups, entry->group,
                           action == HL_DO_UNFOLD_ALL || entry->groups != own.groups ||
                               entry->group == own.group);
    } else {
        return false;
    }
    hl_app_rearrange(app, true);
    return true;
}

static bool rebuilt(struct hl_screen *screen, struct hl_app *app, const struct hl_moves *moves)
{
    struct checklist *list = (struct checklist *)screen;
    struct entry own = screen->count ? list->entries.at[screen->list.cursor] : (struct entry){ 0 };
    (void)moves;
    list_entries(list, app);
    for (size_t i = 0; i < list->entries.count; i++) {
        if (list->entries.at[i].groups == own.groups && list->entries.at[i].key == own.key)
            screen->list.cursor = i;
    }
    return true;
}

static void release(struct hl_screen *screen)
{
    struct checklist *list = (struct checklist *)screen;
    hl_groups_free(&list->modules);
    HL_VEC_FREE(&list->entries);
}

void hl_open_checklist(struct hl_app *app)
{
    static const struct hl_hint hints[] = {
        { HL_DO_TOGGLE, "show or hide" },
        { HL_DO_ONLY_MODULE, "only this" },
        { HL_DO_UNFOLD_ALL, "show all" },
        { HL_DO_BACK, "close" },
        { HL_ACTIONS, NULL },
    };
    static const struct hl_screen_kind kind = { draw, act, rebuilt, release, hints };
    struct checklist *list = HL_NEW(struct checklist, 1);
    list_entries(list, app);
    hl_app_open(app, &list->screen, &kind);
}
