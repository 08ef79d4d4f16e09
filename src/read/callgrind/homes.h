/* callgrind gives a function the file of its first instruction, which can be inlined code. */
#ifndef HOTLOOP_SRC_READ_CALLGRIND_HOMES_H
#define HOTLOOP_SRC_READ_CALLGRIND_HOMES_H

#include "hotloop/model/profile.h"

/* Moves each function that starts in a header, but ends in another file, to the likeliest of its
 * files. Functions are found by their files, so call it when all are read. */
void hl_callgrind_find_homes(struct hl_profile *profile);

#endif
