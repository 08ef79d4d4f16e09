/* Machine code as instructions: what each one does, and its text. No binary is needed. */
#ifndef HOTLOOP_BINARY_INSTRUCTION_H
#define HOTLOOP_BINARY_INSTRUCTION_H

#include "hotloop/model/code.h"

enum hl_flow {
    HL_GOES_ON,
    HL_PADDING, /* goes on, and does nothing */
    HL_CALL,
    HL_BRANCH, /* goes to its target or on */
    HL_JUMP,
    HL_INDIRECT_JUMP,
    HL_STOP,   /* returns, traps, or leaves for a library's function */
    HL_INVALID /* not an instruction */
};

/* Floating-point arithmetic, and that on vectors of integers. Moves, shuffles, conversions,
 * comparisons and bit operations are not arithmetic. */
enum hl_arithmetic { HL_NO_ARITHMETIC, HL_SCALAR, HL_PACKED };

struct hl_instruction {
    uint64_t address;
    uint64_t target;    /* of a call, branch or jump that states one; else 0 */
    uint8_t length;     /* in bytes; at least 1 */
    uint8_t flow;       /* enum hl_flow */
    uint8_t arithmetic; /* enum hl_arithmetic */
    bool uses_vectors;  /* touches a vector or floating-point register in any way */
    uint16_t bits;      /* the width of packed arithmetic; 0 where the processor decides (SVE) */
};

/* The instruction at the start of `bytes`, which are not empty. */
struct hl_instruction hl_decode(enum hl_architecture architecture, struct hl_str bytes,
                                uint64_t address);

/* All zeros is empty. */
struct hl_instructions {
    struct hl_instruction *at;
    size_t count, capacity;
};

/* Replaces `out` with the instructions of `bytes`. Returns false if any of them is invalid. */
bool hl_decode_all(struct hl_instructions *out, enum hl_architecture architecture,
                   struct hl_str bytes, uint64_t address);

/* The index of the instruction that holds an address, or HL_NONE. */
uint32_t hl_instruction_at(const struct hl_instructions *instructions, uint64_t address);

/* Writes instructions as text. That takes far longer than decoding: ask only for those shown. */
struct hl_disassembler;
struct hl_disassembler *hl_disassembler_new(enum hl_architecture architecture);
void hl_disassembler_free(struct hl_disassembler *disassembler);

/* Appends the mnemonic, a space and the operands of an instruction of `code`; x86 is in AT&T
 * syntax, as perf and objdump have it. One that Capstone does not know comes as ".byte 0x62, ...".
 */
void hl_disassemble(struct hl_buf *out, struct hl_disassembler *disassembler,
                    const struct hl_code *code, const struct hl_instruction *instruction);

#endif
