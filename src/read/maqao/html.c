#include "read/reader.h"

static bool probe(const struct hl_source *source)
{
    (void)source;
    return false;
}

const struct hl_reader hl_maqao_html_reader = { .name = "maqao-html", .probe = probe };
