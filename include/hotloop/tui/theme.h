/* Themes: how each role of a canvas looks, on terminals with many, few and no colours. */
#ifndef HOTLOOP_TUI_THEME_H
#define HOTLOOP_TUI_THEME_H

#include "hotloop/view/canvas.h"

enum hl_attribute {
    HL_BOLD = 1 << 0,
    HL_DIM = 1 << 1,
    HL_ITALIC = 1 << 2,
    HL_UNDERLINE = 1 << 3,
    HL_REVERSE = 1 << 4
};

/* A colour is a number of the terminal's palette, or one of these. */
enum {
    HL_COLOUR_DEFAULT = -1, /* the terminal's own */
    HL_COLOUR_UNSET = -2    /* that of whatever lies below */
};

struct hl_style {
    short foreground, background;
    unsigned attributes;
};

/* What a terminal can show. */
enum hl_palette { HL_NO_COLOURS, HL_8_COLOURS, HL_16_COLOURS, HL_256_COLOURS, HL_PALETTES };

struct hl_theme {
    struct hl_style styles[HL_PALETTES][HL_ROLES];
};

/* The names of the built-in themes; NULL past the last. */
const char *hl_theme_name(size_t index);

/* Whether `choice` is the path of a file rather than a built-in theme's name. */
bool hl_theme_is_path(const char *choice);

/* `choice` is a name or a path. */
bool hl_theme_load(struct hl_theme *theme, const char *choice, struct hl_error *err);

/* A role as the file of a theme spells it; NULL past the last. */
const char *hl_role_name(size_t index);

/* A role's style over that of plain text. On the cursor's line the cursor's style lies on top,
 * unless the role has a background of its own. No colour is left unset. */
struct hl_style hl_theme_style(const struct hl_theme *theme, enum hl_palette palette,
                               enum hl_role role, bool on_cursor);

#endif
