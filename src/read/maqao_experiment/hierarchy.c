/* static_data/hierarchy/fct_MODULE_ID.json: how the loops of one function nest.
 *
 *     {"__fct": {"loops": {"_1": {"_0": {...},
 *                                 "src_regions": [{"path": "/src/a.c", "regions": [[8, 12]]}]}}}}
 *
 * Some versions write trailing commas, which JSON forbids and YAML allows. */
#include "read/maqao_experiment/experiment.h"

#include <yaml.h>

enum { LARGEST_FILE = 256 << 20, DEEPEST_VALUE = HL_XP_DEEPEST_NEST + 10 };

struct walk {
    struct hl_xp *xp;
    hl_name module;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    int depth;          /* of the mappings and lists that are open after it */
    const char *problem;
};

static bool advance(struct walk *walk)
{
    yaml_event_delete(&walk->event);
    if (walk->problem)
        return false;
    if (!yaml_parser_parse(&walk->parser, &walk->event)) {
        walk->problem = walk->parser.problem ? walk->parser.problem : "out of memory";
        return false;
    }
    yaml_event_type_t type = walk->event.type;
    walk->depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    walk->depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
    if (walk->depth > DEEPEST_VALUE)
        walk->problem = "loops nest deeper than the limit of 200";
    return !walk->problem && type != YAML_STREAM_END_EVENT && type != YAML_NO_EVENT;
}

/* Empty unless the current event is a scalar. */
static struct hl_str scalar(const struct walk *walk)
{
    if (walk->event.type != YAML_SCALAR_EVENT)
        return HL_STR("");
    return (struct hl_str){ (const char *)walk->event.data.scalar.value,
                            walk->event.data.scalar.length };
}

/* Moves to the next event within the value that opened `depth`. */
static bool advance_within(struct walk *walk, int depth)
{
    return advance(walk) && walk->depth >= depth;
}

/* Moves to the next key of the mapping that opened `depth`, past whatever is left of the last
 * value. The caller must then advance to the key's value. */
static bool next_key(struct walk *walk, int depth)
{
    while (advance_within(walk, depth)) {
        if (walk->depth == depth && walk->event.type == YAML_SCALAR_EVENT)
            return true;
    }
    return false;
}

/* Appends a list of [first, last] as "first-last,first-last,". */
static void read_lines(struct walk *walk, struct hl_buf *lines)
{
    bool first = true;
    for (int depth = walk->depth; advance_within(walk, depth);) {
        if (walk->event.type != YAML_SCALAR_EVENT)
            continue;
        hl_buf_add(lines, scalar(walk));
        hl_buf_puts(lines, first ? "-" : ",");
        first = !first;
    }
}

/* Appends one {"path", "regions"} in the form of MAQAO's source ranges. */
static void read_region(struct walk *walk, struct hl_buf *ranges)
{
    struct hl_buf lines = { 0 };
    size_t start = ranges->length;
    for (int depth = walk->depth; next_key(walk, depth);) {
        bool is_path = hl_str_is(scalar(walk), "path");
        bool is_lines = hl_str_is(scalar(walk), "regions");
        advance(walk);
        if (is_path)
            hl_buf_add(ranges, scalar(walk));
        else if (is_lines && walk->event.type == YAML_SEQUENCE_START_EVENT)
            read_lines(walk, &lines);
    }
    if (ranges->length > start) {
        hl_buf_puts(ranges, ":");
        hl_buf_add(ranges, hl_buf_str(&lines));
        hl_buf_puts(ranges, "\n");
    }
    hl_buf_free(&lines);
}

static void read_regions(struct walk *walk, hl_xp_code_id loop)
{
    struct hl_buf ranges = { 0 };
    for (int depth = walk->depth; advance_within(walk, depth);) {
        if (walk->event.type == YAML_MAPPING_START_EVENT)
            read_region(walk, &ranges);
    }
    if (!walk->problem)
        hl_xp_locate(walk->xp->names, &walk->xp->catalog.code.at[loop], hl_buf_str(&ranges));
    hl_buf_free(&ranges);
}

/* Reads the mapping that the current event opens: that of `loop`, or one above all loops. */
static void read_mapping(struct walk *walk, hl_xp_code_id loop)
{
    struct hl_xp_catalog *catalog = &walk->xp->catalog;
    for (int depth = walk->depth; next_key(walk, depth);) {
        struct hl_str key = scalar(walk);
        bool is_regions = hl_str_is(key, "src_regions");
        bool is_wrapper = hl_str_is(key, "__fct") || hl_str_is(key, "loops");
        uint32_t number = hl_str_eat(&key, "_") ? hl_xp_parse_id(key) : HL_NONE;
        advance(walk);
        bool is_mapping = walk->event.type == YAML_MAPPING_START_EVENT;
        if (is_mapping && number != HL_NONE) {
            hl_xp_code_id inner = hl_xp_enter(catalog, hl_xp_loop_key(walk->module, number));
            if (hl_xp_place_loop(catalog, inner, loop))
                read_mapping(walk, inner);
        } else if (is_mapping && is_wrapper) {
            read_mapping(walk, loop);
        } else if (is_regions && loop != HL_NONE && walk->event.type == YAML_SEQUENCE_START_EVENT) {
            read_regions(walk, loop);
        }
    }
}

/* Indentation is most of a file, and libyaml takes it a character at a time. */
static bool read_unindented(struct hl_source *source, struct hl_buf *text, struct hl_error *err)
{
    for (struct hl_str line; hl_source_next_line(source, &line);) {
        hl_buf_add(text, hl_str_trim(line));
        hl_buf_add(text, HL_STR("\n"));
        if (text->length > LARGEST_FILE)
            return hl_source_fail(source, err, "larger than the limit of 256 MiB");
    }
    return hl_source_finish(source, err);
}

/* What comes before any damage is sound, and is kept. */
static bool parse(struct walk *walk, struct hl_str text, const char *path, struct hl_error *err)
{
    if (!yaml_parser_initialize(&walk->parser))
        hl_fatal("out of memory");
    yaml_parser_set_input_string(&walk->parser, (const unsigned char *)text.at, text.length);
    while (advance(walk)) {
        if (walk->event.type == YAML_MAPPING_START_EVENT)
            read_mapping(walk, HL_NONE);
    }
    if (walk->problem)
        hl_fail(err, "%s:%zu: %s", path, walk->parser.mark.line + 1, walk->problem);
    yaml_event_delete(&walk->event);
    yaml_parser_delete(&walk->parser);
    return !walk->problem;
}

void hl_xp_read_hierarchy(struct hl_xp *xp, struct hl_profile *profile, struct hl_xp_key function)
{
    struct hl_str module = hl_str_base_name(hl_name_str(xp->names, function.module));
    const char *name = hl_arena_printf(&xp->layout.paths, "static_data/hierarchy/fct_%.*s_%u.json",
                                       HL_STR_ARG(module), function.number);
    struct hl_source *source =
        hl_xp_open(profile, (struct hl_xp_file){ xp->layout.root, name, NULL });
    if (!source)
        return;
    struct walk walk = { .xp = xp, .module = function.module };
    struct hl_buf text = { 0 };
    struct hl_error err;
    if (!read_unindented(source, &text, &err) ||
        !parse(&walk, hl_buf_str(&text), hl_source_path(source), &err))
        hl_xp_note_damage(profile, &err);
    hl_buf_free(&text);
    hl_source_close(source);
}
