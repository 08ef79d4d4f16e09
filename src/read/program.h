/* Telling the executable from the other modules, for formats that do not say. */
#ifndef HOTLOOP_SRC_READ_PROGRAM_H
#define HOTLOOP_SRC_READ_PROGRAM_H

#include "hotloop/model/profile.h"

/* Of the modules that could be the program, keeps the costliest under the default event. */
void hl_choose_program(struct hl_profile *profile);

#endif
