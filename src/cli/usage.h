/* What --help and --version print. */
#ifndef HOTLOOP_SRC_CLI_USAGE_H
#define HOTLOOP_SRC_CLI_USAGE_H

#include <stdio.h>

#define HL_VERSION "0.1.0"

/* It fits a terminal of 80x24, with a line left for the prompt. */
void hl_print_usage(FILE *file);

#endif
