#include "tui/style.h"

#include "hotloop/base/number.h"

enum word_kind { ATTRIBUTE, COLOUR, ON };

static const struct style_word {
    const char *text;
    enum word_kind kind;
    short value;
} words[] = {
    { "plain", ATTRIBUTE, 0 },
    { "bold", ATTRIBUTE, HL_BOLD },
    { "dim", ATTRIBUTE, HL_DIM },
    { "italic", ATTRIBUTE, HL_ITALIC },
    { "underline", ATTRIBUTE, HL_UNDERLINE },
    { "reverse", ATTRIBUTE, HL_REVERSE },
    { "on", ON, 0 },
    { "default", COLOUR, HL_COLOUR_DEFAULT },
    { "black", COLOUR, 0 },
    { "red", COLOUR, 1 },
    { "green", COLOUR, 2 },
    { "yellow", COLOUR, 3 },
    { "blue", COLOUR, 4 },
    { "magenta", COLOUR, 5 },
    { "cyan", COLOUR, 6 },
    { "white", COLOUR, 7 },
    { "bright-black", COLOUR, 8 },
    { "bright-red", COLOUR, 9 },
    { "bright-green", COLOUR, 10 },
    { "bright-yellow", COLOUR, 11 },
    { "bright-blue", COLOUR, 12 },
    { "bright-magenta", COLOUR, 13 },
    { "bright-cyan", COLOUR, 14 },
    { "bright-white", COLOUR, 15 },
};

const char *hl_style_word(size_t index)
{
    return index < HL_COUNT_OF(words) ? words[index].text : NULL;
}

static bool read_word(struct hl_yaml *yaml, const struct hl_yaml_node *node, struct hl_str text,
                      struct style_word *word)
{
    static const struct hl_vocabulary vocabulary = { "colour or attribute", hl_style_word };
    size_t index = hl_vocabulary_find(&vocabulary, text);
    uint64_t number;
    if (index != HL_NOT_FOUND)
        *word = words[index];
    else if (hl_parse_uint(text, &number) && number <= UINT8_MAX)
        *word = (struct style_word){ .kind = COLOUR, .value = (short)number };
    else if (hl_is_digit(text.at[0]) || text.at[0] == '#')
        return hl_yaml_fail(yaml, node, "a colour is a name or a number from 0 to 255, not `%.*s`",
                            HL_STR_ARG(text));
    else
        return hl_yaml_refuse(yaml, node, &vocabulary, text);
    return true;
}

bool hl_style_read(struct hl_yaml *yaml, const struct hl_yaml_node *node, struct hl_style *style)
{
    *style = HL_PLAIN_STYLE;
    if (!hl_yaml_expect(yaml, node, HL_YAML_TEXT, "a style such as `bold red on 236`"))
        return false;
    short *colour = &style->foreground;
    for (struct hl_str rest = hl_str_of(node->text), text; hl_str_next_word(&rest, &text);) {
        struct style_word word = { 0 };
        if (!read_word(yaml, node, text, &word))
            return false;
        if (word.kind == ATTRIBUTE)
            style->attributes |= (unsigned)word.value;
        else if (word.kind == ON)
            colour = &style->background;
        else if (*colour == HL_COLOUR_UNSET)
            *colour = word.value;
        else
            return hl_yaml_fail(yaml, node, "`%.*s` is one colour too many; write `red on blue`",
                                HL_STR_ARG(text));
    }
    bool dangles = colour == &style->background && *colour == HL_COLOUR_UNSET;
    return !dangles || hl_yaml_fail(yaml, node, "expected a colour after `on`");
}

enum hl_palette hl_style_needs(struct hl_style style)
{
    int highest = HL_MAX(style.foreground, style.background);
    if (highest < 0)
        return HL_NO_COLOURS;
    return highest < 8 ? HL_8_COLOURS : highest < 16 ? HL_16_COLOURS : HL_256_COLOURS;
}

struct hl_style hl_style_over(struct hl_style top, struct hl_style below)
{
    if (top.foreground == HL_COLOUR_UNSET)
        top.foreground = below.foreground;
    if (top.background == HL_COLOUR_UNSET)
        top.background = below.background;
    top.attributes |= below.attributes;
    return top;
}
