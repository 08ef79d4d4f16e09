/* The manglings that no library reads for us. Each function appends the readable name to an empty
 * buffer. It returns false, leaving any text there, if the symbol is not of its kind. */
#ifndef HOTLOOP_SRC_MODEL_DEMANGLERS_H
#define HOTLOOP_SRC_MODEL_DEMANGLERS_H

#include "hotloop/base/str.h"

/* Both manglings, and a legacy name that a C++ demangler has left with its hash. */
bool hl_demangle_rust(struct hl_buf *out, struct hl_str symbol);

/* A module procedure of gfortran, flang, Intel or Cray, as module::procedure. */
bool hl_demangle_fortran(struct hl_buf *out, struct hl_str symbol);

enum { HL_RUST_HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };

#endif
