#include "hotloop/model/callers.h"

#include "hotloop/model/symbol.h"

static bool is_installed(const struct hl_profile *profile, hl_name file)
{
    struct hl_str path = hl_name_str(profile->names, file);
    return hl_str_starts(path, "/usr/include/") || hl_str_starts(path, "/usr/lib/") ||
           hl_str_has(path, "/include/c++/");
}

static struct hl_calling_line line_at(const struct hl_profile *profile, hl_site_id site)
{
    hl_name function = profile->nodes.at[hl_function_at(profile, site)].name;
    struct hl_calling_line line = { .function = function };
    if (profile->sites.at[site].place == HL_NONE)
        return line;
    const struct hl_place *place = &profile->places.at[profile->sites.at[site].place];
    while (place->caller != HL_NONE &&
           (place->line == place->inlined_line || is_installed(profile, place->file)))
        place = &profile->places.at[place->caller];
    line.function = place->inlined ? place->inlined : line.function;
    line.file = place->line ? place->file : 0;
    line.line = place->file ? place->line : 0;
    return line;
}

struct hl_calling_line hl_calling_line_of(const struct hl_profile *profile, hl_frame_id frame)
{
    if (frame == HL_NONE || profile->frames.at[frame].flags & HL_FRAME_CUT)
        return (struct hl_calling_line){ 0 };
    return line_at(profile, profile->frames.at[frame].site);
}

uint64_t hl_calling_line_key(struct hl_calling_line line)
{
    return hl_hash(hl_hash(0, line.function), hl_pair(line.file, line.line));
}

void hl_add_calling_line(struct hl_buf *out, struct hl_names *names, struct hl_calling_line line,
                         bool is_aside)
{
    struct hl_name_parts name =
        hl_split_name(hl_name_str(names, hl_readable_name(names, line.function)));
    /* Of the scopes only the innermost, and that only if it is a plain word. */
    size_t start = name.scope.length;
    while (start && !strchr(":>)}", name.scope.at[start - 1]))
        start--;
    if (start < name.scope.length)
        hl_buf_printf(out, "%.*s::", HL_STR_ARG(hl_str_from(name.scope, start)));
    /* Template arguments go; Python's <module> and Java's Grid.<init> have none. */
    size_t bracket = hl_str_find_byte(name.base, '<');
    if (bracket && bracket != HL_NOT_FOUND && hl_is_word_character(name.base.at[bracket - 1]) &&
        !hl_str_starts(name.base, "operator"))
        name.base.length = bracket;
    hl_buf_add(out, line.function ? name.base : HL_STR("an unknown caller"));
    if (line.line)
        hl_buf_printf(out, is_aside ? "  %s%.*s:%u" : " (%s%.*s:%u)", line.by_jump ? "via " : "",
                      HL_STR_ARG(hl_str_base_name(hl_name_str(names, line.file))), line.line);
}

bool hl_is_users_function(const struct hl_profile *profile, hl_node_id function)
{
    static const char *const runtimes[] = { "libstdc++", "libc++",    "libgcc_s", "libgfortran",
                                            "libflang",  "libifcore", "[" };
    const struct hl_node *node = &profile->nodes.at[function];
    if (node->role != HL_CODE_OTHER)
        return node->role == HL_CODE_PROGRAM;
    struct hl_str module = hl_name_str(profile->names, hl_module_name(profile, node));
    for (size_t i = 0; i < HL_COUNT_OF(runtimes); i++) {
        if (hl_str_starts(module, runtimes[i]))
            return false;
    }
    return true;
}

hl_module_id hl_unknown_library_of(const struct hl_profile *profile, hl_node_id function)
{
    const struct hl_node *node = &profile->nodes.at[function];
    return node->module != HL_NONE &&
                   (node->role == HL_CODE_OTHER || profile->modules.at[node->module].holds_program)
               ? node->module
               : HL_NONE;
}

bool hl_is_library_function(const struct hl_profile *profile, hl_node_id function)
{
    return !hl_is_users_function(profile, function) ||
           (hl_unknown_library_of(profile, function) != HL_NONE &&
            !profile->nodes.at[function].file && profile->places.count);
}

static bool is_on_users_line(struct hl_users_frames *users, struct hl_frame frame)
{
    enum { NOT_ASKED, USERS, OTHERS };
    const struct hl_profile *profile = users->profile;
    if (!users->of_site)
        users->of_site = HL_NEW(uint8_t, profile->sites.count);
    if (users->of_site[frame.site] == NOT_ASKED) {
        hl_node_id function = hl_function_at(profile, frame.site);
        bool is_users =
            !(frame.flags & HL_FRAME_CUT) &&
            (users->library == HL_NONE || profile->nodes.at[function].module != users->library) &&
            hl_is_users_function(profile, function) &&
            !is_installed(profile, line_at(profile, frame.site).file);
        users->of_site[frame.site] = is_users ? USERS : OTHERS;
    }
    return users->of_site[frame.site] == USERS;
}

/* Most ways are short. Of a long one, a frame now and then keeps the answer, where later walks
 * stop. */
hl_frame_id hl_users_frame(struct hl_users_frames *users, hl_frame_id frame)
{
    enum { ONE_IN = 16 };
    const struct hl_frame *frames = users->profile->frames.at;
    size_t known = users->above.entries.count;
    for (; frame != HL_NONE && !is_on_users_line(users, frames[frame]);
         frame = frames[frame].caller) {
        if (hl_hash(0, frame) % ONE_IN)
            continue;
        size_t before = users->above.entries.count;
        const uint32_t *answer = hl_map_slot(&users->above, frame);
        if (users->above.entries.count == before) {
            frame = *answer;
            break;
        }
    }
    for (; known < users->above.entries.count; known++)
        users->above.entries.at[known].value = frame;
    return frame;
}

void hl_users_frames_free(struct hl_users_frames *users)
{
    free(users->of_site);
    hl_map_free(&users->above);
}
