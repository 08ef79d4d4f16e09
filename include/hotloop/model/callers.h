/* Which of the user's lines a stack passes on its way into a library. */
#ifndef HOTLOOP_MODEL_CALLERS_H
#define HOTLOOP_MODEL_CALLERS_H

#include "hotloop/model/profile.h"

/* A line that makes a call. What is unknown is 0. */
struct hl_calling_line {
    hl_name function; /* of the source, so it may be an inlined one */
    hl_name file;
    uint32_t line;
    bool by_jump; /* `function` ended in a jump to the callee: the line is the one that called it */
};

/* Passes over inlined wrappers: those of installed headers, and those of one line. The frame may be
 * HL_NONE. */
struct hl_calling_line hl_calling_line_of(const struct hl_profile *profile, hl_frame_id frame);

/* The same for equal lines of any profile. */
uint64_t hl_calling_line_key(struct hl_calling_line line);

/* Appends "norm (cg.c:57)", or with `is_aside` "norm  cg.c:57"; after a jump, "via cg.c:57". */
void hl_add_calling_line(struct hl_buf *out, struct hl_names *names, struct hl_calling_line line,
                         bool is_aside);

/* Whether a function is the program's, or of a library that is not known as anyone else's. */
bool hl_is_users_function(const struct hl_profile *profile, hl_node_id function);

/* Whether its cost is worth tracing back to the user's lines. Without a module or with source
 * lines, an unknown library may well be the user's own; and where nothing has lines, nothing tells
 * which of two such is. */
bool hl_is_library_function(const struct hl_profile *profile, hl_node_id function);

/* The function's module, if that is a library of no known kind; else HL_NONE. */
hl_module_id hl_unknown_library_of(const struct hl_profile *profile, hl_node_id function);

/* Remembers the way to the user's lines. Start with `profile` and `library` set, and all else zero.
 */
struct hl_users_frames {
    const struct hl_profile *profile;
    hl_module_id library; /* whose code is not the user's; or HL_NONE */
    uint8_t *of_site;
    struct hl_map above; /* from some frames to their answers */
};

/* The nearest frame from there up that is on a line of the user's. Both can be HL_NONE. */
hl_frame_id hl_users_frame(struct hl_users_frames *users, hl_frame_id frame);
void hl_users_frames_free(struct hl_users_frames *users);

static inline hl_node_id hl_function_at(const struct hl_profile *profile, hl_site_id site)
{
    return hl_function_of(profile, profile->sites.at[site].node);
}

#endif
