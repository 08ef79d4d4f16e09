/* Classifies AArch64 instructions by their bit patterns, which Capstone 4 lacks for SVE. */
#include "binary/bytes.h"
#include "binary/decoders.h"

enum { LENGTH = 4 };

static const struct transfer {
    uint32_t mask, value;
    enum hl_flow flow;
    unsigned shift, bits; /* where the distance to the target is, in instructions */
} transfers[] = {
    { 0xfc000000, 0x14000000, HL_JUMP, 0, 26 },         /* b */
    { 0xfc000000, 0x94000000, HL_CALL, 0, 26 },         /* bl */
    { 0xff000000, 0x54000000, HL_BRANCH, 5, 19 },       /* b.cond */
    { 0x7e000000, 0x34000000, HL_BRANCH, 5, 19 },       /* cbz, cbnz */
    { 0x7e000000, 0x36000000, HL_BRANCH, 5, 14 },       /* tbz, tbnz */
    { 0xfee00000, 0xd6000000, HL_INDIRECT_JUMP, 0, 0 }, /* br */
    { 0xfee00000, 0xd6200000, HL_CALL, 0, 0 },          /* blr */
    { 0xfee00000, 0xd6400000, HL_STOP, 0, 0 },          /* ret */
    { 0xffe0001f, 0xd4200000, HL_STOP, 0, 0 },          /* brk */
    { 0xffff0000, 0x00000000, HL_STOP, 0, 0 },          /* udf */
    { 0xffffffff, 0xd503201f, HL_PADDING, 0, 0 },       /* nop */
};

enum kind { OTHER, SCALAR, NEON, SVE };

/* The first row that matches counts. */
static const struct operation {
    uint32_t mask, value;
    enum kind kind;
} operations[] = {
    { 0xff200c00, 0x1e200800, SCALAR }, /* fadd, fmul, fdiv, fmax, ... */
    { 0xff000000, 0x1f000000, SCALAR }, /* fmadd, ... */
    { 0xff3ffc00, 0x1e21c000, SCALAR }, /* fsqrt */
    { 0xdf000400, 0x5f000000, SCALAR }, /* by an element of a vector */
    { 0x9f20fc00, 0x0e201c00, OTHER },  /* and, orr, eor, bsl */
    { 0x9f20f400, 0x0e203400, OTHER },  /* cmgt, cmge */
    { 0x9f20e400, 0x0e204400, OTHER },  /* shifts */
    { 0x9f20fc00, 0x0e208c00, OTHER },  /* cmeq, cmtst */
    { 0x9f20f400, 0x0e20e400, OTHER },  /* fcmeq, facge, ... */
    { 0x9f200400, 0x0e200400, NEON },   /* all else on three vectors of one type */
    { 0x9f200c00, 0x0e200000, NEON },   /* widening and narrowing */
    { 0x9f000400, 0x0f000000, NEON },   /* by an element */
    { 0xbfbffc00, 0x2ea1f800, NEON },   /* fsqrt */
    { 0x9f60f400, 0x0e402400, OTHER },  /* comparisons in half precision */
    { 0x9f60c400, 0x0e400400, NEON },   /* half precision */
    { 0x9f208400, 0x0e008400, NEON },   /* dot products, complex numbers */
    { 0xff206000, 0x65000000, SVE },    /* fadd, fmul, ..., with and without a predicate */
    { 0xff200000, 0x65200000, SVE },    /* fmla, ... */
    { 0xff3fe000, 0x650da000, SVE },    /* fsqrt */
    { 0xff3fe000, 0x65182000, SVE },    /* fadda */
    { 0xff000000, 0x64000000, SVE },    /* by an element, complex numbers */
    { 0xff38e000, 0x04180000, OTHER },  /* and, orr, eor */
    { 0xff00e000, 0x04000000, SVE },    /* add, mul, ..., with and without a predicate */
    { 0xff204000, 0x04004000, SVE },    /* mla, ... */
    { 0xff20e000, 0x04206000, SVE },    /* mul */
    { 0xff28c000, 0x2520c000, SVE },    /* add and mul by a constant */
};

static void classify_transfer(struct hl_instruction *instruction, uint32_t word)
{
    for (const struct transfer *row = transfers; row < transfers + HL_COUNT_OF(transfers); row++) {
        if ((word & row->mask) != row->value)
            continue;
        instruction->flow = (uint8_t)row->flow;
        if (row->bits)
            instruction->target =
                instruction->address + hl_sign_extend(word >> row->shift, row->bits) * LENGTH;
        return;
    }
}

static enum kind kind_of(uint32_t word)
{
    for (size_t i = 0; i < HL_COUNT_OF(operations); i++) {
        if ((word & operations[i].mask) == operations[i].value)
            return operations[i].kind;
    }
    return OTHER;
}

void hl_decode_aarch64(struct hl_instruction *instruction, struct hl_str bytes)
{
    instruction->length = (uint8_t)HL_MIN(bytes.length, LENGTH);
    if (bytes.length < LENGTH) {
        instruction->flow = HL_INVALID;
        return;
    }
    uint32_t word = (uint32_t)hl_little_endian(bytes.at, LENGTH);
    instruction->uses_vectors =
        (word & 0x0c000000) == 0x0c000000 || (word & 0x1e000000) == 0x04000000;
    if (!instruction->uses_vectors) {
        classify_transfer(instruction, word);
        return;
    }
    enum kind kind = kind_of(word);
    instruction->arithmetic = kind == OTHER    ? HL_NO_ARITHMETIC
                              : kind == SCALAR ? HL_SCALAR
                                               : HL_PACKED;
    if (kind == NEON)
        instruction->bits = word >> 30 & 1 ? 128 : 64;
}
