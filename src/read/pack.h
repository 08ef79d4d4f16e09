#ifndef HOTLOOP_SRC_READ_PACK_H
#define HOTLOOP_SRC_READ_PACK_H

#include "hotloop/pack/pack.h"
#include "read/source.h"

/* Takes all of the source, which must stay open and untouched until the pack is closed. */
struct hl_pack *hl_open_pack_in(struct hl_source *source, struct hl_error *err);

#endif
