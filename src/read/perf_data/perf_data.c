#include "read/reader.h"

static bool probe(const struct hl_source *source)
{
    (void)source;
    return false;
}

const struct hl_reader hl_perf_data_reader = { .name = "perf-data", .probe = probe };
