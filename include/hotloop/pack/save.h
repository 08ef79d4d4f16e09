/* Writing a file so that its name never stands for a part of it. */
#ifndef HOTLOOP_PACK_SAVE_H
#define HOTLOOP_PACK_SAVE_H

#include "hotloop/base/str.h"

/* Unless `replace`, it fails if the name is taken. The temporary file beside `path` has a name that
 * starts with a dot, and signals wait for as long as it exists. */
bool hl_save_whole(const char *path, struct hl_str bytes, bool replace, struct hl_error *err);

#endif
