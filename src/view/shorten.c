/* Names of functions and groups, made to fit. */
#include "hotloop/analysis/lookup.h"
#include "hotloop/base/text.h"
#include "hotloop/model/symbol.h"
#include "hotloop/view/format.h"
#include "view/cache.h"
#include "view/kernel_names.h"

#include <stdio.h>

enum { LONG_NAME = 1000 }; /* bytes */

/* No character has more columns than bytes. */
static bool fits(struct hl_str text, int width)
{
    return (int)text.length <= width || hl_text_head(text, width).length == text.length;
}

/* Appends the text with what stands within <> and () replaced by …. */
static void add_collapsed(struct hl_buf *out, struct hl_str text)
{
    if (hl_str_starts(text, "operator")) {
        size_t end = strlen("operator");
        while (end < text.length && text.at[end] == '<')
            end++;
        while (end < text.length && text.at[end] != '<')
            end++;
        hl_buf_add(out, hl_str_trim(hl_str_slice(text, 0, end)));
        return;
    }
    static const bool is_bracket[256] = { ['<'] = true, ['>'] = true, ['('] = true, [')'] = true };
    size_t depth = 0, opened = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.at[i];
        if (depth && !is_bracket[(unsigned char)c])
            continue;
        if (depth && (c == '>' || c == ')') && --depth == 0 && i > opened + 1)
            hl_buf_puts(out, "…");
        if (!depth)
            hl_buf_add(out, hl_str_slice(text, i, i + 1));
        if ((c == '<' || c == '(') && depth++ == 0)
            opened = i;
    }
    hl_buf_puts(out, depth ? "…" : ""); /* The input had cut the name. */
}

static void add_without_middle(struct hl_buf *out, struct hl_str text, int width)
{
    if (fits(text, width)) {
        hl_buf_add(out, text);
    } else if (width > 0) {
        int tail = (width - 1) * 2 / 5;
        hl_buf_add(out, hl_text_head(text, width - 1 - tail));
        hl_buf_puts(out, "…");
        hl_buf_add(out, hl_text_tail(text, tail));
    }
}

enum step { WITH_ARGUMENTS, WITH_TEMPLATES, WITH_SCOPE };

static void compose(struct hl_buf *text, const struct hl_name_parts *parts, enum step step,
                    int width)
{
    enum { SHORTEST_SUFFIX = 6 };
    void (*add)(struct hl_buf *, struct hl_str) = step == WITH_SCOPE ? add_collapsed : hl_buf_add;
    hl_buf_cut(text, 0);
    add(text, parts->scope);
    hl_buf_puts(text, parts->scope.length ? "::" : "");
    add(text, parts->base);
    if (step == WITH_ARGUMENTS)
        hl_buf_add(text, parts->arguments);
    hl_buf_puts(text, hl_str_starts(parts->suffix, ".") ? " " : "");
    /* A compiler's suffix gives way before the function's own name does. */
    int left =
        width - hl_text_width(hl_str_slice(parts->base, 0, hl_str_find_byte(parts->base, '<'))) - 1;
    /* Of a clone of a clone, the first suffix will do. */
    struct hl_str suffix =
        hl_str_slice(parts->suffix, 0, hl_str_find(parts->suffix, HL_STR("] [clone ")));
    add_without_middle(text, suffix, HL_MAX(left, SHORTEST_SUFFIX));
}

/* Of scopes that do not fit, the start of the innermost is worth more than a blank. */
static void add_lost_scope(struct hl_buf *out, struct hl_str scopes, struct hl_str rest, int width)
{
    enum { SHORTEST_SCOPE = 4 };
    struct hl_str last = hl_str_from(scopes, hl_str_find_last(scopes, ':') + 1);
    int room = width - hl_text_width(rest) - 1;
    if (room >= SHORTEST_SCOPE && !hl_str_has(hl_str_from(rest, 2), "::"))
        hl_buf_add(out, hl_text_head(hl_str_slice(last, 0, hl_str_find_byte(last, '<')), room));
    hl_buf_puts(out, "…");
}

static void add_shortened(struct hl_buf *out, const struct hl_name_parts *parts, int width)
{
    struct hl_buf text = { 0 };
    for (enum step step = WITH_ARGUMENTS; step <= WITH_SCOPE; step++) {
        compose(&text, parts, step, width);
        if (fits(hl_buf_str(&text), width))
            break;
    }
    struct hl_str whole = hl_buf_str(&text), rest = whole;
    for (size_t cut; !fits(rest, width - (rest.at != whole.at)) &&
                     (cut = hl_str_find(hl_str_from(rest, 1), HL_STR("::"))) != HL_NOT_FOUND;)
        rest = hl_str_from(rest, cut + 1);
    /* What is left of a suffix is not worth the middle of the name. */
    if (!fits(rest, width + (rest.at != whole.at ? 2 : 0)) && parts->suffix.length) {
        struct hl_name_parts bare = *parts;
        bare.suffix.length = 0;
        add_shortened(out, &bare, width - 1);
        hl_buf_puts(out, width > 0 && !hl_str_ends(hl_buf_str(out), "…") ? "…" : "");
        hl_buf_free(&text);
        return;
    }
    struct hl_str scopes = { whole.at, (size_t)(rest.at - whole.at) };
    if (scopes.length && fits(rest, width - 1))
        add_lost_scope(out, scopes, rest, width);
    else if (scopes.length)
        hl_str_eat(&rest, "::");
    /* Nor are the brackets of a template. */
    if (!fits(rest, width))
        hl_str_eat_end(&rest, "<…>");
    add_without_middle(out, rest, width);
    hl_buf_free(&text);
}

void hl_shorten_name(struct hl_buf *out, struct hl_str name, int width)
{
    if (fits(name, width)) {
        hl_buf_add(out, name);
        return;
    }
    struct hl_name_parts parts = hl_split_name(name);
    /* A script's "app.js:(anonymous):22" has no arguments to give up. */
    if (hl_str_ends(parts.base, ":"))
        add_without_middle(out, name, width);
    else
        add_shortened(out, &parts, width);
}

static bool is_catch_all(const struct hl_node *node, struct hl_str name)
{
    return (node->flags & HL_UNNAMED) || hl_str_is(name, "unknown_function") ||
           hl_str_is(name, "Unknown function");
}

/* As "elementwise_kernel<MulFunctor>". The launcher gives way first. */
static void add_kernel(struct hl_buf *out, struct hl_str name, int width)
{
    struct hl_kernel_gist gist =
        fits(name, width) ? (struct hl_kernel_gist){ 0 } : hl_gist_of_kernel(name);
    int frame =
        (int)(strlen("<>") + (gist.instance.length ? strlen(" #") + gist.instance.length : 0));
    if (!gist.work.length || width < 2 * frame + 2) {
        hl_shorten_name(out, name, width);
        return;
    }
    int room = HL_MAX(width - frame - hl_text_width(gist.work), 1);
    struct hl_str launcher =
        fits(gist.launcher, room) ? gist.launcher : hl_text_head(gist.launcher, room - 1);
    bool is_cut = launcher.length < gist.launcher.length;
    hl_buf_printf(out, "%.*s%s<", HL_STR_ARG(launcher), is_cut ? "…" : "");
    add_without_middle(out, gist.work, width - frame - hl_text_width(launcher) - is_cut);
    hl_buf_printf(out, "%s%.*s>", gist.instance.length ? " #" : "", HL_STR_ARG(gist.instance));
}

/* As "relax [parallel]", whatever the compiler called it. Where the function has several regions,
 * their lines follow; without lines, only the compiler's names tell them apart. */
static void add_region(struct hl_buf *out, const struct hl_view *view, hl_row_id row,
                       struct hl_str name, int width)
{
    struct hl_name_parts parts = hl_split_name(name);
    struct hl_regions regions = hl_view_regions_beside(view, row);
    uint32_t line = hl_row_lines(&view->tree, row).first;
    if (!parts.suffix.length || (regions.count > 1 && !line)) {
        hl_shorten_name(out, name, width);
        return;
    }
    char number[sizeof ":4294967295"] = "";
    if (regions.differ_in_line)
        snprintf(number, sizeof number, ":%u", line);
    int left = width - (int)strlen(number), base = hl_text_width(parts.base);
    const char *mark = left - (int)strlen(HL_REGION_MARK) >= base ? HL_REGION_MARK : " [par…]";
    mark = left - hl_text_width(hl_str_of(mark)) >= HL_MIN(base, width / 2) ? mark : "";
    parts.suffix.length = parts.arguments.length = parts.result.length = 0;
    add_shortened(out, &parts, left > 0 ? left - hl_text_width(hl_str_of(mark)) : width);
    hl_buf_printf(out, "%s%s", mark, left > 0 ? number : "");
}

static void add_function(struct hl_buf *out, const struct hl_view *view, hl_row_id row,
                         struct hl_str name, int width)
{
    const struct hl_tree *tree = &view->tree;
    hl_name module = hl_row_module(tree, row);
    if (module && is_catch_all(hl_row_node(tree, row), name)) {
        struct hl_buf text = { 0 };
        hl_buf_printf(&text, "%s in %s", name.at, hl_name_text(tree->names, module));
        /* The module tells more than the word for "unknown". */
        if (!fits(hl_buf_str(&text), width)) {
            hl_buf_cut(&text, 0);
            hl_buf_printf(&text, "? in %s", hl_name_text(tree->names, module));
        }
        add_without_middle(out, hl_buf_str(&text), width);
        hl_buf_free(&text);
    } else if (hl_row_node(tree, row)->role == HL_CODE_RANGE) {
        add_without_middle(out, name, width);
    } else if (hl_row_node(tree, row)->role == HL_CODE_GPU) {
        add_kernel(out, name, width);
    } else if (hl_row_is_region(tree, row)) {
        add_region(out, view, row, name, width);
    } else {
        hl_shorten_name(out, name, width);
    }
}

/* A name of kilobytes takes longer to shorten than the rest of its line to draw. */
static void add_long_function(struct hl_buf *out, const struct hl_view *view, hl_row_id row,
                              struct hl_str name, int width)
{
    struct hl_map *shortened = &view->cache->shortened;
    hl_name known = hl_map_get(shortened, hl_pair(row, width));
    if (known == HL_NONE) {
        struct hl_buf text = { 0 };
        add_function(&text, view, row, name, width);
        known = *hl_map_slot(shortened, hl_pair(row, width)) =
            hl_intern(view->tree.names, hl_buf_str(&text));
        hl_buf_free(&text);
    }
    hl_buf_add(out, hl_name_str(view->tree.names, known));
}

/* Whether the item is a function that stands for its source group. */
static bool is_joined(const struct hl_view *view, struct hl_item item)
{
    return item.row != HL_NONE && hl_item_equal(item, hl_view_top_item(view, item.group));
}

/* A function that has a line and no name is known by that line. */
static bool goes_by_its_line(const struct hl_view *view, struct hl_item item)
{
    return is_joined(view, item) && view->groups.all.at[item.group].key &&
           !hl_row_node(&view->tree, item.row)->name;
}

bool hl_format_place(struct hl_buf *out, const struct hl_view *view, struct hl_item item, int width)
{
    if (!is_joined(view, item) || goes_by_its_line(view, item))
        return false;
    const struct hl_group *group = &view->groups.all.at[item.group];
    struct hl_buf scratch = { 0 }, name = { 0 };
    struct hl_str place =
        hl_item_name(&view->groups, (struct hl_item){ item.group, HL_NONE }, &scratch);
    const struct hl_node *node = hl_row_node(&view->tree, item.row);
    bool tells_module = group->module && node->role != HL_CODE_PROGRAM &&
                        *hl_name_text(view->tree.names, node->name) != '[' &&
                        !is_catch_all(node, hl_row_name(&view->tree, item.row, &name));
    bool adds = (group->key || tells_module) && fits(place, width);
    if (adds)
        hl_buf_add(out, place);
    hl_buf_free(&scratch);
    hl_buf_free(&name);
    return adds;
}

/* The function that a loop was inlined from. A name without its middle would be no help there. */
static void add_origin(struct hl_buf *out, struct hl_str function, int width)
{
    struct hl_str base = hl_split_name(function).base;
    width -= (int)strlen(" in ");
    if (width > 0 && fits(hl_str_slice(base, 0, hl_str_find_byte(base, '<')), width)) {
        hl_buf_puts(out, " in ");
        hl_shorten_name(out, function, width);
    }
}

/* "loop a.c:40 > 7-9" becomes "loop a.c:40>7", and "loop a.c:40 > sum.h:7-9" becomes
 * "loop a.c:40>sum.h:7" or just "loop a.c:40". */
static void add_short_loop(struct hl_buf *out, struct hl_str name, int width)
{
    size_t mark = hl_str_find(name, HL_STR(" > "));
    struct hl_buf text = { 0 };
    hl_buf_add(&text, hl_str_slice(name, 0, mark));
    if (mark != HL_NOT_FOUND) {
        struct hl_str inner = hl_str_from(name, mark + strlen(" > "));
        size_t colon = hl_str_find_last(inner, ':'), dash = hl_str_find_last(inner, '-');
        inner = hl_str_slice(inner, 0, colon == HL_NOT_FOUND || dash > colon ? dash : HL_NOT_FOUND);
        if (colon == HL_NOT_FOUND || fits(inner, width - 1 - hl_text_width(hl_buf_str(&text))))
            hl_buf_printf(&text, ">%.*s", HL_STR_ARG(inner));
    }
    /* The numbers tell loops apart, so the file gives way. */
    struct hl_str whole = hl_buf_str(&text);
    size_t colon = hl_str_find_last(whole, ':');
    int left = width - (int)(whole.length - colon);
    if (fits(whole, width) || colon == HL_NOT_FOUND || left <= (int)strlen("loop ")) {
        add_without_middle(out, whole, width);
    } else {
        hl_buf_add(out, hl_text_head(whole, left - 1));
        hl_buf_puts(out, "…");
        hl_buf_add(out, hl_str_from(whole, colon));
    }
    hl_buf_free(&text);
}

void hl_format_item(struct hl_buf *out, const struct hl_view *view, struct hl_item item, int width)
{
    struct hl_buf scratch = { 0 };
    if (goes_by_its_line(view, item))
        item.row = HL_NONE;
    struct hl_str name = hl_item_name(&view->groups, item, &scratch);
    if (item.row < view->tree.function_count) {
        (name.length > LONG_NAME ? add_long_function : add_function)(out, view, item.row, name,
                                                                     width);
    } else if (fits(name, width)) {
        hl_buf_add(out, name);
    } else if (item.row == HL_NONE && view->groups.grouping == HL_BY_SCOPE) {
        hl_shorten_name(out, name, width);
    } else if (item.row == HL_NONE && view->groups.grouping == HL_BY_FILE && width > 1) {
        hl_buf_puts(out, "…");
        hl_buf_add(out, hl_text_tail(name, width - 1));
    } else {
        /* A loop in inlined code ends in that function's name, which matters least. */
        size_t inlined = item.row == HL_NONE ? HL_NOT_FOUND : hl_str_find(name, HL_STR(" in "));
        struct hl_str own = hl_str_slice(name, 0, inlined);
        if (item.row != HL_NONE && !fits(own, width) && hl_str_starts(own, "loop "))
            add_short_loop(out, own, width);
        else
            add_without_middle(out, own, width);
        if (inlined != HL_NOT_FOUND)
            add_origin(out, hl_str_from(name, inlined + strlen(" in ")),
                       width - hl_text_width(own));
    }
    hl_buf_free(&scratch);
}

void hl_format_below_parent(struct hl_buf *out, const struct hl_view *view, struct hl_item item,
                            int width)
{
    const struct hl_tree *tree = &view->tree;
    hl_row_id parent = item.row == HL_NONE ? HL_NONE : tree->rows.at[item.row].parent;
    struct hl_buf scratch = { 0 }, text = { 0 };
    if (parent != HL_NONE && parent >= tree->function_count) {
        struct hl_lines own = hl_row_lines(tree, item.row), outer = hl_row_lines(tree, parent);
        struct hl_str name = hl_row_name(tree, item.row, &scratch);
        name = hl_str_slice(name, 0, hl_str_find(name, HL_STR(" in ")));
        struct hl_str inner = hl_str_from(name, hl_str_find(name, HL_STR(" > ")));
        if (!fits(name, width) && own.file == outer.file && own.first == outer.first &&
            hl_str_eat(&inner, " > ") && hl_str_has(inner, ":"))
            hl_buf_printf(&text, "loop %.*s", HL_STR_ARG(inner));
    }
    if (text.length)
        add_short_loop(out, hl_buf_str(&text), width);
    else
        hl_format_item(out, view, item, width);
    hl_buf_free(&scratch);
    hl_buf_free(&text);
}
