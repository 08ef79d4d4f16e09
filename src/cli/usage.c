#include "cli/usage.h"

#include "cli/options.h"
#include "hotloop/base/text.h"

enum { WIDTH = 79 };

static void print_wrapped(FILE *file, const struct hl_buf *text)
{
    struct hl_str rest = hl_buf_str(text), line;
    while (hl_text_next_wrapped(&rest, WIDTH - 2, &line))
        fprintf(file, "  %.*s\n", HL_STR_ARG(line));
}

/* The common options get a line each, and the others are named. */
void hl_print_usage(FILE *file)
{
    struct hl_buf text = { 0 }, others = { 0 };
    fputs("Explore performance profiles: MAQAO results, perf.data, perf's text and more.\n", file);
    for (enum hl_command command = 0; command < HL_COMMANDS; command++) {
        const struct hl_command_info *info = hl_command_info(command);
        hl_buf_cut(&text, 0);
        hl_buf_printf(&text, "%s%s%s", info->name, *info->name ? " " : "", info->usage);
        fprintf(file, "  hotloop %-33s %s\n", text.at, info->help);
    }
    fputs("Options:\n", file);
    const struct hl_option *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        hl_buf_cut(&text, 0);
        hl_buf_printf(&text, "--%s %s", option->name, option->argument ? option->argument : "");
        if (option->is_common)
            fprintf(file, "  %-18s %s\n", text.at, option->help);
        else if (hl_command_takes(HL_BROWSE, option))
            hl_buf_printf(&others, "%s--%s", others.length ? " " : "", option->name);
    }
    print_wrapped(file, &others);
    fputs("In the explorer, h lists the keys. `man hotloop` has the rest.\n", file);
    hl_buf_free(&text);
    hl_buf_free(&others);
}
