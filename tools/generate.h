/* The parts of the manual and the completions that are written from the program's own tables. */
#ifndef HOTLOOP_TOOLS_GENERATE_H
#define HOTLOOP_TOOLS_GENERATE_H

#include "cli/options.h"

/* Each prints whole lines to standard output. */
void print_manual_synopsis(void);
void print_manual_commands(void);
void print_manual_options(void);
void print_manual_keys(void);
void print_manual_metrics(void);
void print_bash_tables(void);
void print_zsh_tables(void);
void print_fish_tables(void);

/* The words that an option's argument can be; NULL past the last. */
const char *option_word(const struct hl_option *option, size_t index);

#endif
