#include "binary/describe.h"

#include <dwarf.h>

static struct hl_place declaration_of(struct hl_source_map *map, Dwarf_Die *function)
{
    const char *file = hl_die_file(function, DW_AT_decl_file);
    return (struct hl_place){ .file =
                                  hl_path_in_unit(map->info, map->profile->names, map->unit, file),
                              .line = hl_die_number(function, DW_AT_decl_line) };
}

static bool is_written_function(Dwarf_Die *function)
{
    struct hl_str name = hl_str_of(hl_die_text(function, DW_AT_name));
    Dwarf_Attribute attribute;
    bool is_lambda = hl_str_starts(name, "operator()") &&
                     !dwarf_attr_integrate(function, DW_AT_external, &attribute);
    return name.length && name.at[0] != '.' && !hl_str_starts(name, "__omp_") && !is_lambda &&
           !dwarf_attr_integrate(function, DW_AT_artificial, &attribute);
}

/* The function that starts last before a directive. The instances of a template all start on one
 * line; the name is then the template's, since nothing says whose body this is. */
static struct hl_str function_around(struct hl_source_map *map, const struct hl_node *body)
{
    struct hl_str name = { 0 };
    uint32_t best = 0;
    HL_EACH (Dwarf_Die, function, &map->unit->functions) {
        uint32_t line = hl_die_number(function, DW_AT_decl_line);
        if (line < best || line > body->line || !is_written_function(function) ||
            declaration_of(map, function).file != body->file)
            continue;
        struct hl_str symbol = hl_str_of(hl_die_symbol(function));
        if (line == best && !hl_str_equal(symbol, name)) {
            symbol = hl_str_of(hl_die_text(function, DW_AT_name));
            symbol = hl_str_slice(symbol, 0, hl_str_find_byte(symbol, '<'));
        }
        name = symbol;
        best = line;
    }
    return name;
}

/* Without optimisation, only the wrapper of clang's body is on the directive's line. */
static uint32_t line_of_wrapper(struct hl_source_map *map, struct hl_place body)
{
    uint32_t best = 0;
    HL_EACH (Dwarf_Die, function, &map->unit->functions) {
        uint32_t line = hl_die_number(function, DW_AT_decl_line);
        if (line > best && line <= body.line && !hl_is_openmp_wrapped(function) &&
            hl_str_has(hl_str_of(hl_die_text(function, DW_AT_name)), ".omp_outlined") &&
            declaration_of(map, function).file == body.file)
            best = line;
    }
    return best ? best : body.line;
}

static bool is_fortran(struct hl_debug_unit *unit)
{
    int language = dwarf_srclang(&unit->content);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static struct hl_str main_program(struct hl_debug_unit *unit)
{
    HL_EACH (Dwarf_Die, function, &unit->functions) {
        if (dwarf_hasattr_integrate(function, DW_AT_main_subprogram))
            return hl_str_of(hl_die_text(function, DW_AT_name));
    }
    return HL_STR("");
}

/* Outside modules, Fortran's `sweep` is linked as sweep_, and the main program as MAIN__. */
static struct hl_str fortran_name(struct hl_debug_unit *unit, struct hl_str stem)
{
    if (hl_str_is(stem, "MAIN__"))
        return main_program(unit);
    bool in_module = hl_str_has(stem, "_MOD_") || hl_str_has(stem, "_mp_");
    return !in_module && hl_str_eat_end(&stem, "_") ? stem : HL_STR("");
}

static void name_as_in_source(struct hl_source_map *map, struct hl_node *function)
{
    struct hl_names *names = map->profile->names;
    struct hl_str symbol = hl_name_str(names, function->name), stem = { 0 };
    size_t suffix = hl_str_find_byte(symbol, '.');
    if (hl_str_starts(symbol, ".omp_outlined"))
        stem = function_around(map, function);
    else if (is_fortran(map->unit))
        stem = fortran_name(map->unit, hl_str_slice(symbol, 0, suffix));
    if (!stem.length)
        return;
    function->symbol = function->name;
    function->name =
        hl_internf(names, "%.*s%.*s", HL_STR_ARG(stem), HL_STR_ARG(hl_str_from(symbol, suffix)));
}

void hl_describe_function(struct hl_source_map *map, struct hl_node *function)
{
    struct hl_place start = { 0 };
    if (map->has_entry && !(function->flags & HL_PARALLEL))
        start = declaration_of(map, &map->entry);
    if (!start.file || !start.line)
        start = hl_entry_line(map);
    if (map->has_entry && hl_is_openmp_wrapped(&map->entry))
        start.line = line_of_wrapper(map, start);
    function->file = start.file;
    function->line = start.line;
    uint32_t last_line = hl_last_line(map, start.file);
    function->last_line = HL_MAX(start.line, last_line);
    function->options =
        hl_intern(map->profile->names, hl_str_of(hl_die_text(&map->unit->content, DW_AT_producer)));
    name_as_in_source(map, function);
}
