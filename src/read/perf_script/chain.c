#include "read/perf_script/chain.h"

#include "read/perf_report/words.h"
#include "read/perf_script/line.h"

/* Stands in `known` for a text that is no frame. */
static const struct hl_script_link no_frame = { .known = HL_NONE };

static struct hl_script_link link_of(struct hl_script_chain *chain, struct hl_str line)
{
    struct hl_script_frame frame;
    if (!hl_script_parse_frame(line, &frame))
        return no_frame;
    return (struct hl_script_link){ .address = frame.address,
                                    .name = hl_intern(chain->profile->names, frame.function),
                                    .module = hl_find_module(chain->profile, frame.object),
                                    .site = HL_NONE,
                                    .known = (uint32_t)chain->known.count,
                                    .is_inlined = frame.is_inlined };
}

bool hl_script_add_frame(struct hl_script_chain *chain, struct hl_str line)
{
    /* Junk has ever new addresses, which are not worth keeping. */
    if (hl_str_ends(line, " [unknown] ([unknown])"))
        line = HL_STR("0");
    hl_name text = hl_intern(&chain->texts, line);
    if (text > chain->known.count) {
        struct hl_script_link link = link_of(chain, line);
        HL_PUSH(&chain->known, link);
    }
    if (!text || chain->known.at[text - 1].known == HL_NONE)
        return false;
    HL_PUSH(&chain->links, chain->known.at[text - 1]);
    return true;
}

bool hl_script_add_source_line(struct hl_script_chain *chain, struct hl_str line)
{
    if (!chain->links.count)
        return false;
    struct hl_script_link *link = &HL_LAST(&chain->links);
    struct hl_str file;
    uint32_t number;
    line = hl_str_trim(line);
    link->is_inlined |= hl_str_eat_end(&line, " (inlined)");
    if (!hl_perf_parse_line(line, &file, &number)) /* "??:0", "libc.so.6[2724a]", "solve+12" */
        return hl_str_ends(line, ":0") || hl_str_ends(line, "]") ||
               hl_str_find_byte(line, ' ') == HL_NOT_FOUND;
    link->file = hl_intern(chain->profile->names, file);
    link->line = number;
    return true;
}

static hl_site_id function_site(struct hl_script_chain *chain, const struct hl_script_link *link)
{
    struct hl_profile *profile = chain->profile;
    hl_site_id *site = &chain->known.at[link->known].site;
    if (*site == HL_NONE) {
        hl_node_id node =
            link->name ? hl_find_function(profile, hl_function_node(link->module, link->name))
                       : hl_find_unnamed(profile, link->module);
        *site = hl_find_site_in(profile, node, HL_NONE);
    }
    return *site;
}

/* Takes the outermost frame off the chain, with the calls that were inlined at its address. Their
 * cost is the function's own, as in perf's report. */
static hl_site_id take_outermost(struct hl_script_chain *chain)
{
    struct hl_profile *profile = chain->profile;
    const struct hl_script_link *outer = &chain->links.at[--chain->links.count], *link = outer;
    hl_site_id site = outer->site != HL_NONE ? outer->site : function_site(chain, outer);
    struct hl_place place = { .file = outer->file, .line = outer->line, .caller = HL_NONE };
    while (chain->links.count && link[-1].is_inlined && link[-1].address == outer->address) {
        link = &chain->links.at[--chain->links.count];
        place = (struct hl_place){ .file = link->file,
                                   .line = link->line,
                                   .inlined = link->name,
                                   .caller = hl_find_place(profile, place) };
    }
    if (!place.line && !place.inlined)
        return site;
    return hl_find_site_in(profile, profile->sites.at[site].node, hl_find_place(profile, place));
}

struct hl_call_path hl_script_take_path(struct hl_script_chain *chain)
{
    if (!chain->links.count)
        hl_script_add_frame(chain, HL_STR("0"));
    struct hl_call_path path = { .leaf = take_outermost(chain), .callers = HL_NONE };
    while (chain->links.count) {
        path.callers = hl_find_unwound_frame(chain->profile, path.callers, path.leaf);
        path.leaf = take_outermost(chain);
    }
    return path;
}

void hl_script_chain_free(struct hl_script_chain *chain)
{
    HL_VEC_FREE(&chain->links);
    HL_VEC_FREE(&chain->known);
    hl_names_free(&chain->texts);
}
