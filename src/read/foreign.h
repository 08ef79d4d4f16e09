/* Inputs that no reader takes, but whose kind can be told. */
#ifndef HOTLOOP_SRC_READ_FOREIGN_H
#define HOTLOOP_SRC_READ_FOREIGN_H

#include "read/source.h"

/* What the file or directory is, and how to get a profile from it; NULL if that is not known. */
const char *hl_explain_foreign(const struct hl_source *source);

#endif
