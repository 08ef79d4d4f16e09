#include "hotloop/view/list.h"

#include "hotloop/base/text.h"

static size_t stepped(size_t from, ptrdiff_t step, size_t last)
{
    return step < 0 ? from - HL_MIN(from, (size_t)-step) : HL_MIN(from + (size_t)step, last);
}

bool hl_list_move(struct hl_list *list, size_t count, enum hl_action action)
{
    ptrdiff_t page = HL_MAX(list->height, 1), half = (page + 1) / 2, all = (ptrdiff_t)count;
    const ptrdiff_t steps[] = {
        [HL_DO_UP] = -1,          [HL_DO_DOWN] = 1,        [HL_DO_PAGE_UP] = -page,
        [HL_DO_PAGE_DOWN] = page, [HL_DO_HALF_UP] = -half, [HL_DO_HALF_DOWN] = half,
        [HL_DO_FIRST] = -all,     [HL_DO_LAST] = all,
    };
    if (action >= HL_COUNT_OF(steps))
        return false;
    size_t last = count ? count - 1 : 0;
    list->cursor = stepped(list->cursor, steps[action], last);
    if (action != HL_DO_UP && action != HL_DO_DOWN)
        list->top = stepped(list->top, steps[action], last);
    return true;
}

size_t hl_list_place(struct hl_list *list, size_t count, struct hl_canvas *canvas, int height)
{
    size_t lines = (size_t)HL_MAX(height, 1);
    list->height = (int)lines;
    list->first_line = canvas->scroll_top = (int)canvas->lines.count;
    canvas->scroll_end = list->first_line + list->height;
    list->cursor = HL_MIN(list->cursor, count ? count - 1 : 0);
    list->top = HL_MIN(HL_MIN(list->top, list->cursor), count > lines ? count - lines : 0);
    if (list->cursor >= list->top + lines)
        list->top = list->cursor + 1 - lines;
    return HL_MIN(list->top + lines, count);
}

size_t hl_list_entry_at(const struct hl_list *list, size_t count, int line)
{
    int offset = line - list->first_line;
    bool inside = offset >= 0 && offset < list->height && list->top + (size_t)offset < count;
    return inside ? list->top + (size_t)offset : HL_NOT_FOUND;
}

void hl_put_hints(struct hl_canvas *canvas, const struct hl_keymap *keymap,
                  const struct hl_hint *hints)
{
    struct hl_buf key = { 0 };
    for (; hints->word; hints++) {
        if (!keymap->keys[hints->action][0])
            continue;
        hl_buf_cut(&key, 0);
        hl_buf_puts(&key, hl_column_now(canvas) ? "  " : "");
        hl_key_name(&key, keymap->keys[hints->action][0]);
        if ((int)key.length + 1 + hl_text_width(hl_str_of(hints->word)) > hl_room(canvas))
            break;
        hl_put(canvas, HL_ROLE_KEY, hl_buf_str(&key));
        hl_putf(canvas, HL_ROLE_TEXT, " %s", hints->word);
    }
    hl_buf_free(&key);
}
