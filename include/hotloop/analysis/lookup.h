/* Finds the function that a user names on the command line. */
#ifndef HOTLOOP_ANALYSIS_LOOKUP_H
#define HOTLOOP_ANALYSIS_LOOKUP_H

#include "hotloop/compare/tree.h"

/* Lists the functions that fit best: by whole name or symbol; else by name without arguments,
 * namespaces or suffix; else the one function whose name holds the text. Fails if there is none. */
bool hl_find_functions(const struct hl_tree *tree, const char *name, hl_row_list *found,
                       struct hl_error *err);

#endif
