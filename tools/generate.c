/* Copies standard input to standard output, writing anew the lines between each
 * "BEGIN generated PART" and the next "END generated". */
#include "generate.h"

#include "hotloop/tui/theme.h"

#include <stdio.h>

static const struct {
    const char *name;
    void (*print)(void);
} parts[] = {
    { "synopsis", print_manual_synopsis }, { "commands", print_manual_commands },
    { "options", print_manual_options },   { "keys", print_manual_keys },
    { "metrics", print_manual_metrics },   { "bash", print_bash_tables },
    { "zsh", print_zsh_tables },           { "fish", print_fish_tables },
};

const char *option_word(const struct hl_option *option, size_t index)
{
    if (option->choice)
        return option->choice(index);
    return strcmp(option->name, "theme") == 0 ? hl_theme_name(index) : NULL;
}

static bool print_part(struct hl_str name)
{
    for (size_t i = 0; i < HL_COUNT_OF(parts); i++) {
        if (hl_str_is(name, parts[i].name)) {
            parts[i].print();
            return true;
        }
    }
    fprintf(stderr, "generate: no part is called \"%.*s\"\n", HL_STR_ARG(name));
    return false;
}

int main(void)
{
    static const char begin[] = "BEGIN generated ";
    char *text = NULL;
    size_t capacity = 0;
    bool ok = true, in_part = false;
    while (ok && getline(&text, &capacity, stdin) > 0) {
        struct hl_str line = hl_str_of(text);
        if (in_part && !hl_str_has(line, "END generated"))
            continue;
        fputs(text, stdout);
        size_t at = hl_str_find(line, hl_str_of(begin));
        in_part = at != HL_NOT_FOUND;
        if (in_part)
            ok = print_part(hl_str_trim(hl_str_from(line, at + strlen(begin))));
    }
    free(text);
    if (ok && in_part)
        fputs("generate: the last part has no END\n", stderr);
    return ok && !in_part && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
