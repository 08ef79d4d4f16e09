/* Failures outside our own code, which would otherwise end in a crash or a wrong result. */
#ifndef HOTLOOP_BASE_MISHAPS_H
#define HOTLOOP_BASE_MISHAPS_H

/* From then on, a write past the user's limit on file size fails as any other write. A mapped file
 * that shrinks, and libdw running out of memory, end the program with a message and status 2. */
void hl_catch_mishaps(void);

/* Ends the program if a library has just been refused memory. libelf and libdw then carry on as if
 * the file or section were missing. */
void hl_check_memory(void);

#endif
