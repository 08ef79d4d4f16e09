/* The targets that name addresses, and that take machine code apart. */
#include "binary/nest.h"
#include "fuzz/fuzz.h"
#include "hotloop/binary/namer.h"

/* Makes a run that has cost all over a module whose file is the input. */
static void name_module(struct trial *trial, const char *path)
{
    enum { STRIDE = 23 };
    struct hl_builder builder = { .names = &trial->study.names };
    struct hl_profile *profile = hl_builder_begin(&builder, HL_STR("run"));
    hl_event_id event = hl_find_event(profile, HL_STR("cycles"));
    hl_module_id module = hl_find_module(profile, hl_str_of(path));
    hl_node_id unnamed = hl_find_unnamed(profile, module);
    for (uint64_t offset = 1; offset < trial->bytes.length; offset += STRIDE) {
        hl_site_id site =
            hl_find_site(profile, (struct hl_site){ offset, module, unnamed, HL_NONE });
        hl_charge(profile, event, (struct hl_cost){ site, HL_NONE, HL_NONE, .weight.count = 1 });
    }
    profile->format = "made up";
    scratch_write(&trial->scratch, path, trial->bytes);
    hl_name_sites(profile, &(struct hl_origin){ .symfs = scratch_path(&trial->scratch, ""),
                                                .recorded_at = INT32_MAX });
    hl_study_add(&trial->study, &builder);
    hl_builder_free(&builder);
}

void fuzz_elf(struct trial *trial)
{
    if (hl_str_starts(trial->bytes, ELFMAG))
        name_module(trial, "/program");
}

void fuzz_jit_map(struct trial *trial)
{
    if (trial->bytes.length > 1 && hl_str_find_byte(trial->bytes, '\0') == HL_NOT_FOUND)
        name_module(trial, "/tmp/perf-1.map");
}

/* The input is one function, with its jump tables. */
static void find_loops(struct trial *trial, unsigned machine)
{
    enum { START = 0x1000 };
    struct hl_binary binary = { .elf = { .machine = machine, .image = trial->bytes } };
    struct hl_symbol function = { .start = START, .end = START + trial->bytes.length };
    struct hl_flow_graph graph = { 0 };
    struct hl_nest nest = { 0 };
    HL_PUSH(&binary.elf.segments, (GElf_Phdr){ .p_vaddr = START, .p_filesz = trial->bytes.length });
    if (trial->bytes.length && hl_flow_graph_build(&graph, &binary, &function))
        hl_nest_build(&nest, &graph);
    hl_nest_free(&nest);
    hl_flow_graph_free(&graph);
    hl_binary_close(&binary);
}

void fuzz_x86_64(struct trial *trial)
{
    find_loops(trial, EM_X86_64);
}

void fuzz_aarch64(struct trial *trial)
{
    find_loops(trial, EM_AARCH64);
}
