#include "hotloop/binary/namer.h"

#include "binary/symbols.h"
#include "hotloop/model/builder.h"

static void name_module(struct hl_profile *profile, hl_module_id module, const struct hl_elf *elf)
{
    struct hl_symbols symbols = { 0 };
    if (!hl_symbols_add_elf(&symbols, elf, ".symtab"))
        hl_symbols_add_elf(&symbols, elf, ".dynsym");
    hl_symbols_settle(&symbols);
    HL_EACH (struct hl_site, site, &profile->sites) {
        uint64_t address;
        if (site->module != module || !hl_elf_address_of(elf, site->offset, &address))
            continue;
        const struct hl_symbol *symbol = hl_symbols_find(&symbols, address);
        if (symbol)
            site->node = hl_find_function(
                profile,
                hl_function_node(module, hl_intern(profile->names, hl_str_of(symbol->name))));
    }
    hl_symbols_free(&symbols);
}

void hl_name_sites(struct hl_profile *profile, const struct hl_origin *origin)
{
    for (hl_module_id id = 0; id < profile->modules.count; id++) {
        const struct hl_module *module = &profile->modules.at[id];
        struct hl_elf elf;
        if (!hl_elf_open(&elf, hl_name_text(profile->names, module->path)))
            continue;
        struct hl_buf build_id = { 0 };
        hl_elf_build_id(&build_id, &elf);
        if (module->build_id
                ? hl_str_equal(hl_buf_str(&build_id), hl_name_str(profile->names, module->build_id))
                : elf.modified_at <= origin->recorded_at)
            name_module(profile, id, &elf);
        hl_buf_free(&build_id);
        hl_elf_close(&elf);
    }
}
