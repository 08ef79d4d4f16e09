/* The source files of several runs, and which of their lines stand for each other. Runs can be
 * built from different versions of a file, so equal line numbers prove nothing. */
#ifndef HOTLOOP_ANALYSIS_VERSIONS_H
#define HOTLOOP_ANALYSIS_VERSIONS_H

#include "hotloop/analysis/source_file.h"
#include "hotloop/model/study.h"

/* How a version's lines find their counterparts in the one that came first. */
enum hl_pairing {
    HL_UNPAIRED,          /* they have none, as in the first version itself */
    HL_PAIRED_BY_TEXT,    /* both texts are at hand */
    HL_PAIRED_BY_POSITION /* within the function, which is as long in both */
};

struct hl_version {
    hl_name file;
    uint32_t profile; /* the first that was built from it */
    hl_module_id module;
    const uint8_t *md5;       /* or NULL */
    uint32_t line, last_line; /* of the function, if this is its own file; else 0 */
    struct hl_source_file source;
    uint32_t first; /* the first version of the same file; it can be this one */
    enum hl_pairing pairing;
    /* By text, for each line from 0: its counterpart or 0, and the line that it goes after. */
    uint32_t *counterparts, *anchors;
};

/* Set the first two fields. */
struct hl_versions {
    const struct hl_study *study;
    const struct hl_source_search *search;
    HL_VEC(struct hl_version) all;
    struct hl_map by_file; /* of a profile and a file */
    struct hl_map claimed; /* the first versions that each profile has a file for */
    struct hl_map by_name; /* the first version with each path, and with each base name */
};

/* A line of a version. */
struct hl_position {
    uint32_t version, number;
};

/* Names the file that holds the function in a profile; it must come before that profile's other
 * files. These are versions of one file whatever they are called. */
void hl_versions_add_function(struct hl_versions *versions, uint32_t profile,
                              const struct hl_node *function);

/* Where a profile's line shows: in the first version if it has a counterpart there, else in its
 * own. */
struct hl_position hl_versions_locate(struct hl_versions *versions, uint32_t profile,
                                      hl_module_id module, hl_name file, uint32_t number);

/* The line that a position goes right after, if it is merged into another version's listing; else
 * the position itself. */
struct hl_position hl_versions_anchor(const struct hl_versions *versions, struct hl_position at);

/* Whether its text can be shown. Of a later version, only a text that is known to be its own. */
static inline bool hl_version_has_text(const struct hl_versions *versions, uint32_t index)
{
    const struct hl_version *version = &versions->all.at[index];
    return version->first == index ? version->source.state != HL_SOURCE_MISSING
                                   : version->pairing == HL_PAIRED_BY_TEXT;
}

void hl_versions_free(struct hl_versions *versions);

#endif
