/* The commands, options and values, as each shell's completion takes them. */
#include "generate.h"

#include <stdio.h>

enum paths { NO_PATHS, FILES, DIRECTORIES, PATH_KINDS };

/* Told by the name that the help gives the argument. */
static enum paths paths_of(const struct hl_option *option)
{
    struct hl_str name = hl_str_of(option->argument);
    if (hl_str_is(name, "DIR"))
        return DIRECTORIES;
    return hl_str_has(name, "FILE") || hl_str_is(name, "THEME") ? FILES : NO_PATHS;
}

static void print_words(const struct hl_option *option)
{
    for (size_t i = 0; option_word(option, i); i++)
        printf("%s%s", i ? " " : "", option_word(option, i));
}

/* For use between double quotes, in any of the shells. `special` also gets a backslash. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr("\"$\\", *text) || strchr(special, *text))
            putchar('\\');
        putchar(*text);
    }
}

static void print_bash_options(enum hl_command command)
{
    const struct hl_option *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        if (option->only && hl_command_takes(command, option))
            printf(" --%s", option->name);
    }
}

static void print_bash_argument(const struct hl_option *option)
{
    static const char *const names[PATH_KINDS] = { "none", "files", "directories" };
    printf("    --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    printf(") paths=%s words='", names[paths_of(option)]);
    print_words(option);
    puts("' ;;");
}

void print_bash_tables(void)
{
    const struct hl_option *option;
    fputs("    commands=(", stdout);
    for (enum hl_command command = HL_BROWSE + 1; command < HL_COMMANDS; command++)
        printf(" %s", hl_command_info(command)->name);
    fputs(" )\n    options=(", stdout);
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        if (!option->only)
            printf(" --%s", option->name);
    }
    puts(" )\n    case ${COMP_WORDS[1]} in");
    /* Browsing has no name, so it comes last, as the default. */
    for (enum hl_command command = HL_COMMANDS; command-- > 0;) {
        printf("    %s) options+=(", command == HL_BROWSE ? "*" : hl_command_info(command)->name);
        print_bash_options(command);
        puts(" ) ;;");
    }
    puts("    esac\n    case $previous in");
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        if (option->argument)
            print_bash_argument(option);
    }
    puts("    esac");
}

/* In the language of _arguments. */
static void print_zsh_option(const struct hl_option *option)
{
    static const char *const actions[PATH_KINDS] = { " ", "_files", "_files -/" };
    const char *equals = option->argument ? "=" : "";
    if (option->letter)
        printf("'*'{-%c,--%s%s}\"[", option->letter, option->name, equals);
    else
        printf("\"*--%s%s[", option->name, equals);
    print_quoted(option->help, "`[]");
    putchar(']');
    if (option->argument) {
        putchar(':');
        print_quoted(option->argument, ":");
        putchar(':');
        if (option_word(option, 0)) {
            fputs(paths_of(option) == NO_PATHS ? "(" : "_hotloop_word_or_file ", stdout);
            print_words(option);
            fputs(paths_of(option) == NO_PATHS ? ")" : "", stdout);
        } else {
            fputs(actions[paths_of(option)], stdout);
        }
    }
    putchar('"');
}

void print_zsh_tables(void)
{
    for (enum hl_command command = HL_BROWSE + 1; command < HL_COMMANDS; command++) {
        printf("subcommands+=(\"%s:", hl_command_info(command)->name);
        print_quoted(hl_command_info(command)->help, "`");
        puts("\")");
    }
    const struct hl_option *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        fputs("_hotloop_option '", stdout);
        for (enum hl_command command = 0; option->only && command < HL_COMMANDS; command++) {
            if (hl_command_takes(command, option))
                printf("<%s>", hl_command_info(command)->name);
        }
        fputs("' ", stdout);
        print_zsh_option(option);
        putchar('\n');
    }
}

static void print_fish_option(const struct hl_option *option)
{
    printf("complete -c hotloop -l %s", option->name);
    if (option->letter)
        printf(" -s %c", option->letter);
    if (option->only) {
        fputs(" -n \"__hotloop_command_is", stdout);
        for (enum hl_command command = 0; command < HL_COMMANDS; command++) {
            if (hl_command_takes(command, option))
                printf(" '%s'", hl_command_info(command)->name);
        }
        putchar('"');
    }
    if (option->argument)
        fputs(paths_of(option) == FILES ? " -r" : " -x", stdout);
    if (paths_of(option) == DIRECTORIES)
        fputs(" -a '(__fish_complete_directories)'", stdout);
    if (option_word(option, 0)) {
        fputs(" -a '", stdout);
        print_words(option);
        putchar('\'');
    }
    fputs(" -d \"", stdout);
    print_quoted(option->help, "");
    puts("\"");
}

void print_fish_tables(void)
{
    for (enum hl_command command = HL_BROWSE + 1; command < HL_COMMANDS; command++) {
        printf("__hotloop_add_command %s \"", hl_command_info(command)->name);
        print_quoted(hl_command_info(command)->help, "");
        puts("\"");
    }
    for (size_t i = 0; hl_option_at(i); i++)
        print_fish_option(hl_option_at(i));
}
