#include "read/maqao/tooltips.h"

#include "hotloop/base/number.h"
#include "read/source.h"

#include <libxml/entities.h>

enum { LONGEST_ENTITY = 8, FIRST_NON_ASCII = 128 };

/* Older pages leave quotes unescaped inside an entry, so entries are told apart by their lines. */
void hl_find_tooltips(hl_tooltips *tooltips, struct hl_str page)
{
    const struct hl_str opening = HL_STR("var tooltips_texts = [");
    size_t at = hl_str_find(page, opening);
    if (at == HL_NOT_FOUND)
        return;
    struct hl_str rest = hl_str_from(page, at + opening.length), line;
    const char *start = NULL;
    while (hl_next_line(&rest, &line)) {
        line = hl_str_trim(line);
        if (!start && !hl_str_eat(&line, "'"))
            return;
        start = start ? start : line.at;
        bool last = hl_str_eat_end(&line, "'];");
        if (last || hl_str_eat_end(&line, "',")) {
            HL_PUSH(tooltips, (struct hl_str){ start, (size_t)(line.at + line.length - start) });
            start = NULL;
        }
        if (last)
            return;
    }
}

/* The ASCII character of "lt" or "#39"; else 0. */
static char character_of(struct hl_str entity)
{
    uint64_t code = 0;
    if (hl_str_eat(&entity, "#x")) {
        hl_parse_hex(entity, &code);
    } else if (hl_str_eat(&entity, "#")) {
        hl_parse_uint(entity, &code);
    } else {
        xmlChar name[LONGEST_ENTITY + 1] = { 0 };
        memcpy(name, entity.at, entity.length);
        const xmlEntity *known = xmlGetPredefinedEntity(name);
        code = known ? known->content[0] : 0;
    }
    return (char)(code < FIRST_NON_ASCII ? code : 0);
}

/* Takes one character off text that starts with a backslash, & or <. */
static char take_escape(struct hl_str *text)
{
    if (hl_str_eat(text, "<br>") || hl_str_eat(text, "<br/>"))
        return '\n';
    struct hl_str entity, after;
    if (text->at[0] == '&' &&
        hl_str_split(hl_str_slice(*text, 1, LONGEST_ENTITY + 1), ';', &entity, &after)) {
        char character = character_of(entity);
        if (character) {
            *text = hl_str_from(*text, entity.length + strlen("&;"));
            return character;
        }
    }
    if (hl_str_starts(*text, "\\'") || hl_str_starts(*text, "\\\\"))
        *text = hl_str_from(*text, 1);
    char character = text->at[0];
    *text = hl_str_from(*text, 1);
    return character;
}

void hl_unescape_tooltip(struct hl_buf *out, struct hl_str tooltip)
{
    while (tooltip.length) {
        size_t plain = 0;
        while (plain < tooltip.length && tooltip.at[plain] != '&' && tooltip.at[plain] != '<' &&
               tooltip.at[plain] != '\\')
            plain++;
        hl_buf_add(out, hl_str_slice(tooltip, 0, plain));
        tooltip = hl_str_from(tooltip, plain);
        if (tooltip.length) {
            char character = take_escape(&tooltip);
            hl_buf_add(out, (struct hl_str){ &character, 1 });
        }
    }
}
