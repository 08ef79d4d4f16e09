/* An annotated function's instructions in one run, with their cost and their lines. */
#ifndef HOTLOOP_ANALYSIS_ASSEMBLY_H
#define HOTLOOP_ANALYSIS_ASSEMBLY_H

#include "hotloop/analysis/annotation.h"
#include "hotloop/binary/instruction.h"

/* What is known of an instruction besides its bytes. */
struct hl_instruction_facts {
    const struct hl_code *code;
    hl_line_id line; /* the innermost; HL_NONE if it has none */
    hl_node_id node; /* the innermost loop or copy, else the function */
    uint32_t cost;   /* in `costs`, or HL_NONE */
};

struct hl_assembly {
    const struct hl_annotation *annotation;
    uint32_t run, profile; /* the code is that of the run's first repeat that has it */
    uint32_t repeats;      /* how many ran this build; costs are their mean */
    struct hl_instructions instructions; /* by rising address; empty if the code cannot be had */
    struct hl_instruction_facts *facts;
    HL_VEC(struct hl_spent) costs;
    struct hl_spent unlisted; /* in code that could not be had */
    struct hl_disassembler *disassembler;
};

void hl_assembly_make(struct hl_assembly *assembly, const struct hl_annotation *annotation,
                      uint32_t run);
void hl_assembly_free(struct hl_assembly *assembly);

const struct hl_spent *hl_instruction_spent(const struct hl_assembly *assembly, uint32_t index);

/* Appends its text, with the name of a function that it calls in place of the address. */
void hl_instruction_text(struct hl_buf *out, const struct hl_assembly *assembly, uint32_t index);

/* Whether the run has addresses in the function, but no code for them. */
bool hl_assembly_lacks_binary(const struct hl_assembly *assembly);

/* Appends a sentence on why there are no instructions, and what the user can do. */
void hl_explain_no_assembly(struct hl_buf *out, const struct hl_assembly *assembly);

#endif
