/* Runs with costs on source lines and instructions, written down in a few lines. */
#ifndef HOTLOOP_TESTS_SUPPORT_LINES_H
#define HOTLOOP_TESTS_SUPPORT_LINES_H

#include "support/fixture.h"

/* Writes a source file into the scratch directory, dated long ago. Returns its path. */
const char *given_source(struct fixture *fixture, const char *name, const char *text);

/* Adds a run, labelled A, B, C…, of the function "work" in that file. The first line gives the
 * function's lines. Each further one is a loop, or a line's cost in seconds and any x86 code:
 *
 *     1-9
 *     loop 3-5
 *     4 2.5 f20f58c1
 *     5>mix:20 1
 *
 * The last is line 20 of mix, inlined by line 5. Line 0 is none. A loop holds the loops and costs
 * that follow it, as long as they lie on its lines. Code starts at the address 0x1000. */
struct hl_profile *given_lines(struct fixture *fixture, const char *file, const char *lines);

#endif
