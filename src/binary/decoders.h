/* hl_decode for each architecture. They fill an instruction that holds only its address. */
#ifndef HOTLOOP_SRC_BINARY_DECODERS_H
#define HOTLOOP_SRC_BINARY_DECODERS_H

#include "hotloop/binary/instruction.h"

void hl_decode_x86(struct hl_instruction *instruction, struct hl_str bytes);
void hl_decode_aarch64(struct hl_instruction *instruction, struct hl_str bytes);

#endif
