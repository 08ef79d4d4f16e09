/* Copies a function's code from its binary into the profile. */
#ifndef HOTLOOP_SRC_BINARY_FETCH_H
#define HOTLOOP_SRC_BINARY_FETCH_H

#include "binary/module.h"

/* Adds nothing if the site is in no known function, or its binary cannot be had or decoded. */
void hl_fetch_code(struct hl_module_work *module, struct hl_naming *naming, hl_site_id site);

#endif
