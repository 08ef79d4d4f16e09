/* MAQAO's source ranges: "grid.c:10-20,31,stdlib.h:483-483" or "/src/grid.c: 10-20". */
#ifndef HOTLOOP_SRC_READ_MAQAO_RANGES_H
#define HOTLOOP_SRC_READ_MAQAO_RANGES_H

#include "hotloop/model/profile.h"

struct hl_maqao_range {
    struct hl_str file;
    uint32_t first, last;
};

/* Takes the next range off a list that is separated by commas or line ends, passing over what is
 * no range. One without a file keeps the file already in `range`, so start with all zeros. */
bool hl_maqao_next_range(struct hl_str *list, struct hl_maqao_range *range);

/* The code's own file among the inlined ones, from its lowest to its highest line: a source file
 * before a header, then the file with most lines. Returns false if the list has no range. */
bool hl_maqao_own_range(struct hl_str list, struct hl_maqao_range *own);

/* Gives the node the file and lines of the list's own range, if it has one. */
void hl_maqao_locate(struct hl_names *names, struct hl_node *node, struct hl_str list);

#endif
