/* What loading needs to know of `hotloop annotate`. */
#ifndef HOTLOOP_SRC_CLI_ANNOTATE_H
#define HOTLOOP_SRC_CLI_ANNOTATE_H

#include "hotloop/model/study.h"

/* Whether each profile has a function of just that name, so that annotating it need not wait for
 * the names of modules that hardly count. */
bool hl_all_profiles_name(struct hl_study *study, const char *function);

#endif
