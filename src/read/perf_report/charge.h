/* Turns the rows of a listing into the costs of a profile. */
#ifndef HOTLOOP_SRC_READ_PERF_REPORT_CHARGE_H
#define HOTLOOP_SRC_READ_PERF_REPORT_CHARGE_H

#include "hotloop/model/builder.h"
#include "read/perf_report/listing.h"

/* Makes one series of the listing an event of the profile, which must not have it yet. Each file
 * of a diff gets the nodes of all rows, so that a function has one id in all of them.
 * `namesakes` leads from a function of the profile to the next of the same name and module. */
void hl_perf_charge_series(const struct hl_perf_listing *listing, size_t series,
                           struct hl_profile *profile, struct hl_map *namesakes);

#endif
