/* Packs of made-up runs. */
#ifndef HOTLOOP_TESTS_SUPPORT_PACKS_H
#define HOTLOOP_TESTS_SUPPORT_PACKS_H

#include "support/fixture.h"

/* Packs the lines of given_samples, with facts as "rank=0;ranks=2", into a scratch file whose path
 * it returns. */
const char *pack_of_samples(struct fixture *fixture, const char *name, const char *facts,
                            const char *lines);

#endif
