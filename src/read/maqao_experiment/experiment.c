#include "read/reader.h"

static bool probe(const struct hl_source *source)
{
    (void)source;
    return false;
}

const struct hl_reader hl_maqao_experiment_reader = { .name = "maqao-experiment", .probe = probe };
