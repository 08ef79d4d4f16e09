/* Lets a profile be read on another thread, with a table of names of its own. */
#ifndef HOTLOOP_MODEL_RENAME_H
#define HOTLOOP_MODEL_RENAME_H

#include "hotloop/model/profile.h"

/* Moves a finished profile to another table of names. Its indexes are then stale: it can be read
 * and merged, but nothing may be looked up in it or added to it. */
void hl_profile_rename(struct hl_profile *profile, struct hl_names *names);

#endif
