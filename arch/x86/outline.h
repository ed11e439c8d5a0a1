/* An instruction's length, and where control goes from it. */
#pragma once

#include <Zydis/Zydis.h>

#include "arch/insn.h"

enum insn_flow x86_flow_of(const ZydisDecodedInstruction *insn);
/* 0 unless it jumps, branches or calls directly. */
uint64_t x86_target_of(const ZydisDecodedInstruction *insn, uint64_t address);

struct insn_outline x86_outline(struct outline_memo *memo, const uint8_t *bytes, size_t size,
				uint64_t address);
