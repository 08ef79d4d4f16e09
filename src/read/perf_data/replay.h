/* Replays a recording's records in time order: tasks and mappings change, and samples are charged.
 */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_REPLAY_H
#define HOTLOOP_SRC_READ_PERF_DATA_REPLAY_H

#include "read/perf_data/recording.h"

/* So many charges are still in the CPU's cache when the clock takes them. */
enum { FEW_CHARGES = 2048 };

/* Replays the records that are due, and appends to `charges` what they have for the clock. Returns
 * true if it has stopped early, since there are `most` of these. */
bool hl_perf_replay_due(struct perf_recording *recording, struct hl_charges *charges, size_t most);

/* Makes due all that the recording has queued. */
void hl_perf_end_rounds(struct perf_recording *recording);

/* Replays and charges one record, for a caller that takes them from the queue itself. */
void hl_perf_replay(struct perf_recording *recording, const struct perf_queued *queued);

#endif
