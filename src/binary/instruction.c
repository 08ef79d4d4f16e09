#include "binary/decoders.h"
#include "hotloop/base/search.h"

#include <capstone/capstone.h>

struct hl_instruction hl_decode(enum hl_architecture architecture, struct hl_str bytes,
                                uint64_t address)
{
    struct hl_instruction instruction = { .address = address };
    if (architecture == HL_X86_64)
        hl_decode_x86(&instruction, bytes);
    else
        hl_decode_aarch64(&instruction, bytes);
    return instruction;
}

bool hl_decode_all(struct hl_instructions *out, enum hl_architecture architecture,
                   struct hl_str bytes, uint64_t address)
{
    bool valid = true;
    out->count = 0;
    HL_RESERVE(out, bytes.length / 3); /* few functions have shorter instructions on average */
    for (size_t at = 0; at < bytes.length; at += HL_LAST(out).length) {
        HL_PUSH(out, hl_decode(architecture, hl_str_from(bytes, at), address + at));
        valid &= HL_LAST(out).flow != HL_INVALID;
    }
    return valid;
}

static uint64_t instruction_address(const void *instructions, size_t index)
{
    return ((const struct hl_instruction *)instructions)[index].address;
}

uint32_t hl_instruction_at(const struct hl_instructions *instructions, uint64_t address)
{
    size_t after =
        hl_first_above(instructions->at, instructions->count, instruction_address, address);
    if (!after)
        return HL_NONE;
    const struct hl_instruction *last = &instructions->at[after - 1];
    return address - last->address < last->length ? (uint32_t)after - 1 : HL_NONE;
}

struct hl_disassembler {
    csh capstone;
    cs_insn *text; /* NULL if Capstone was built without the architecture */
};

struct hl_disassembler *hl_disassembler_new(enum hl_architecture architecture)
{
    struct hl_disassembler *disassembler = HL_NEW(struct hl_disassembler, 1);
    bool is_x86 = architecture == HL_X86_64;
    if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM,
                &disassembler->capstone) != CS_ERR_OK)
        return disassembler;
    if (is_x86)
        cs_option(disassembler->capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    disassembler->text = cs_malloc(disassembler->capstone);
    return disassembler;
}

void hl_disassembler_free(struct hl_disassembler *disassembler)
{
    if (disassembler && disassembler->text) {
        cs_free(disassembler->text, 1);
        cs_close(&disassembler->capstone);
    }
    free(disassembler);
}

void hl_disassemble(struct hl_buf *out, struct hl_disassembler *disassembler,
                    const struct hl_code *code, const struct hl_instruction *instruction)
{
    const uint8_t *bytes = (const uint8_t *)code->bytes.at + (instruction->address - code->address);
    const uint8_t *next = bytes;
    size_t left = instruction->length;
    uint64_t address = instruction->address;
    cs_insn *text = disassembler->text;
    /* Capstone 4 takes a few AVX-512 instructions for shorter ones. */
    if (text && cs_disasm_iter(disassembler->capstone, &next, &left, &address, text) && !left) {
        hl_buf_printf(out, "%s%s%s", text->mnemonic, text->op_str[0] ? " " : "", text->op_str);
        return;
    }
    for (size_t i = 0; i < instruction->length; i++)
        hl_buf_printf(out, "%s0x%02x", i ? ", " : ".byte ", bytes[i]);
}
