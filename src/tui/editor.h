/* The user's editor. */
#ifndef HOTLOOP_SRC_TUI_EDITOR_H
#define HOTLOOP_SRC_TUI_EDITOR_H

#include "hotloop/base/str.h"

/* Runs $VISUAL, else $EDITOR, else vi, at a line, and waits for it. No shell is involved: the
 * variable is split at white space, and the path is one argument. It must be absolute, so that it
 * cannot pass for an option. */
bool hl_run_editor(const char *path, uint32_t line, struct hl_error *err);

#endif
