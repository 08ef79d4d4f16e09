#include "hotloop/model/fortran_names.h"

#include "model/demanglers.h"

/* Compilers link Fortran's names in lower case, which leaves the capitals free for their marks. */
static struct hl_str take_name(struct hl_str *rest)
{
    size_t end = 0;
    while (end < rest->length && hl_is_word_character(rest->at[end]) &&
           rest->at[end] == hl_lower(rest->at[end]))
        end++;
    struct hl_str name = hl_str_slice(*rest, 0, end);
    *rest = hl_str_from(*rest, end);
    return name;
}

static bool is_suffix(struct hl_str rest)
{
    return !rest.length || rest.at[0] == '.' || rest.at[0] == '@';
}

/* `suffix` is what follows the name, which only a compiler or the linker may have added. */
static bool add_procedure(struct hl_buf *out, struct hl_str module, struct hl_str name,
                          struct hl_str suffix)
{
    if (!module.length || !name.length || !is_suffix(suffix))
        return false;
    hl_buf_printf(out, "%.*s::%.*s%.*s", HL_STR_ARG(module), HL_STR_ARG(name), HL_STR_ARG(suffix));
    return true;
}

/* __module_MOD_name, where a submodule is module.submodule. */
static bool read_gfortran(struct hl_buf *out, struct hl_str symbol)
{
    size_t at = hl_str_find(symbol, HL_STR("_MOD_"));
    return at != HL_NOT_FOUND &&
           add_procedure(out, hl_str_slice(symbol, 0, at),
                         hl_str_from(symbol, at + strlen("_MOD_")), HL_STR(""));
}

/* After _Q come the Module, its Submodules, a host Function, a Block's number and the Procedure.
 * The main program is a host without a name. */
static bool read_flang(struct hl_buf *out, struct hl_str rest)
{
    if (hl_str_eat(&rest, "Qmain")) {
        hl_buf_printf(out, "MAIN__%.*s", HL_STR_ARG(rest));
        return is_suffix(rest);
    }
    while (rest.length && hl_str_find_byte(HL_STR("MSFBP"), rest.at[0]) != HL_NOT_FOUND) {
        char mark = rest.at[0];
        rest = hl_str_from(rest, 1);
        struct hl_str name = take_name(&rest);
        if (name.length && mark != 'B')
            hl_buf_printf(out, "%s%.*s",
                          !out->length  ? ""
                          : mark == 'S' ? "."
                                        : "::",
                          HL_STR_ARG(name));
        if (mark == 'P') {
            hl_buf_add(out, rest);
            return name.length && is_suffix(rest);
        }
    }
    return false;
}

/* module_mp_name_, or _MP_ under -standard-semantics. */
static bool read_intel(struct hl_buf *out, struct hl_str symbol)
{
    size_t at = hl_str_find(symbol, HL_STR("_MP_"));
    at = at == HL_NOT_FOUND ? hl_str_find(symbol, HL_STR("_mp_")) : at;
    if (at == HL_NOT_FOUND || !hl_is_letter(symbol.at[0]))
        return false;
    struct hl_str rest = hl_str_from(symbol, at + strlen("_mp_")), name = take_name(&rest);
    return hl_str_eat_end(&name, "_") &&
           add_procedure(out, hl_str_slice(symbol, 0, at), name, rest);
}

/* name$module_ */
static bool read_cray(struct hl_buf *out, struct hl_str rest)
{
    struct hl_str name = take_name(&rest);
    if (!hl_str_eat(&rest, "$"))
        return false;
    struct hl_str module = take_name(&rest);
    return hl_str_eat_end(&module, "_") && add_procedure(out, module, name, rest);
}

bool hl_demangle_fortran(struct hl_buf *out, struct hl_str symbol)
{
    if (hl_str_eat(&symbol, "__"))
        return read_gfortran(out, symbol);
    if (hl_str_eat(&symbol, "_Q"))
        return read_flang(out, symbol);
    return read_cray(out, symbol) || read_intel(out, symbol);
}

bool hl_may_be_intel_module_procedure(struct hl_str symbol)
{
    struct hl_str name = take_name(&symbol);
    return hl_str_eat_end(&name, "_") && hl_str_has(name, "_mp_") && is_suffix(symbol);
}

void hl_name_as_external(struct hl_names *names, struct hl_node *function)
{
    struct hl_str rest = hl_name_str(names, function->name), name = take_name(&rest);
    hl_str_eat_end(&name, "_");
    function->symbol = function->name;
    function->name = hl_internf(names, "%.*s%.*s", HL_STR_ARG(name), HL_STR_ARG(rest));
}

static bool is_by_gfortran_or_flang(const struct hl_names *names, const struct hl_node *function)
{
    struct hl_str name = hl_name_str(names, function->name);
    struct hl_str options = hl_name_str(names, function->options);
    return hl_str_has(name, "_MOD_") || hl_str_has(name, "_._omp_fn.") ||
           hl_str_starts(name, "_gfortran_") || hl_str_starts(name, "_Q") ||
           hl_str_has(name, "..omp_par") || hl_str_starts(options, "GNU Fortran");
}

void hl_settle_fortran_names(struct hl_profile *profile)
{
    HL_VEC(struct hl_node *) doubtful = { 0 };
    struct hl_map others = { 0 }; /* the modules in which those compilers' names were seen */
    HL_EACH (struct hl_node, node, &profile->nodes) {
        struct hl_str name = hl_name_str(profile->names, node->name);
        if (node->kind == HL_FUNCTION && !node->symbol && hl_may_be_intel_module_procedure(name))
            HL_PUSH(&doubtful, node);
    }
    for (size_t i = 0; doubtful.count && i < profile->nodes.count; i++) {
        if (is_by_gfortran_or_flang(profile->names, &profile->nodes.at[i]))
            *hl_map_slot(&others, profile->nodes.at[i].module) = true;
    }
    for (size_t i = 0; i < doubtful.count; i++) {
        if (hl_map_get(&others, doubtful.at[i]->module) != HL_NONE)
            hl_name_as_external(profile->names, doubtful.at[i]);
    }
    HL_VEC_FREE(&doubtful);
    hl_map_free(&others);
}
