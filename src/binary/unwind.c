/* .eh_frame_hdr holds, after a header, the sorted starts of functions, each with the address of its
 * record. Every linker writes both as 32-bit distances from the section. */
#include "binary/unwind.h"
#include "hotloop/base/search.h"

#include <dwarf.h>

enum { HEADER = 12, ROW = 8, SIZE_IN_RECORD = 12 };

struct hl_unwind_index hl_unwind_index_of(const struct hl_elf *elf)
{
    static const char usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                  DW_EH_PE_datarel | DW_EH_PE_sdata4 };
    GElf_Shdr section;
    if (!hl_elf_section(elf, ".eh_frame_hdr", &section))
        return (struct hl_unwind_index){ 0 };
    struct hl_str bytes = hl_str_slice(hl_elf_bytes_at(elf, section.sh_addr), 0, section.sh_size);
    if (bytes.length < HEADER || memcmp(bytes.at, usual, sizeof usual) != 0)
        return (struct hl_unwind_index){ 0 };
    size_t stated = hl_little_endian(bytes.at + HEADER - 4, 4);
    return (struct hl_unwind_index){ section.sh_addr, bytes.at + HEADER,
                                     HL_MIN(stated, (bytes.length - HEADER) / ROW) };
}

static uint64_t function_start(const void *unwind_index, size_t row)
{
    const struct hl_unwind_index *index = unwind_index;
    return index->address + hl_displacement(index->rows + row * ROW, 4);
}

bool hl_unwind_extent(const struct hl_elf *elf, const struct hl_unwind_index *index,
                      uint64_t address, struct hl_symbol *extent)
{
    size_t after = hl_first_above(index, index->count, function_start, address);
    if (!after)
        return false;
    const char *row = index->rows + (after - 1) * ROW;
    struct hl_str record = hl_elf_bytes_at(elf, index->address + hl_displacement(row + 4, 4));
    if (record.length < SIZE_IN_RECORD + 4)
        return false;
    *extent = (struct hl_symbol){ .start = function_start(index, after - 1) };
    extent->end = extent->start + hl_little_endian(record.at + SIZE_IN_RECORD, 4);
    return extent->start <= address && address < extent->end;
}
