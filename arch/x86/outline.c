/*
 * The bytes before an instruction's displacement and immediates decide its length and its flow, and
 * a program uses few of their combinations. So Zydis is asked about each of them once.
 */
#include "arch/x86/outline.h"

#include <stdatomic.h>

#include "util/base/cursor.h"

/* A slot of the memo holds 0, the number of the next node, or a leaf with these fields. */
enum {
	LEAF = 1 << 15,
	LENGTH_SHIFT = 0,
	FLOW_SHIFT = 4,
	DISTANCE_SHIFT = 8, /* the size of the distance to the target, which ends the instruction */
	FIELD_MASK = 15,
};

enum insn_flow x86_flow_of(const ZydisDecodedInstruction *insn)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return FLOW_STOP;
	case ZYDIS_MNEMONIC_XEND:
	case ZYDIS_MNEMONIC_XABORT:
		return FLOW_NEXT;
	default:
		break;
	}
	switch (insn->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSRET:
		return FLOW_RETURN;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		return FLOW_SYSTEM_CALL;
	default:
		return FLOW_NEXT;
	}
}

uint64_t x86_target_of(const ZydisDecodedInstruction *insn, uint64_t address)
{
	return insn->raw.imm[0].is_relative ? address + insn->length + insn->raw.imm[0].value.u : 0;
}

static uint16_t recall(struct outline_memo *memo, const uint8_t *bytes)
{
	uint16_t slot = 0;
	do
		slot = atomic_load_explicit(&memo->nodes[slot][*bytes++], memory_order_relaxed);
	while (slot && !(slot & LEAF));
	return slot;
}

static struct insn_outline outline_of(uint16_t leaf, const uint8_t *bytes, uint64_t address)
{
	struct insn_outline outline = { .length = leaf >> LENGTH_SHIFT & FIELD_MASK,
					.flow = leaf >> FLOW_SHIFT & FIELD_MASK };
	unsigned int distance_size = leaf >> DISTANCE_SHIFT & FIELD_MASK;
	const uint8_t *distance = bytes + outline.length - distance_size;
	if (distance_size)
		outline.target = address + outline.length +
				 (distance_size == 1 ? (int8_t)*distance
						     : (int32_t)le32toh(load_u32(distance)));
	return outline;
}

/* The node that a slot leads to, which is added if there is room; else 0. */
static uint16_t node_at(struct outline_memo *memo, _Atomic uint16_t *slot)
{
	uint16_t node = *slot;
	if (node || memo->last_node >= ARRAY_LEN(memo->nodes))
		return node;
	uint32_t fresh = ++memo->last_node;
	return fresh < ARRAY_LEN(memo->nodes) && atomic_compare_exchange_strong(slot, &node, fresh)
		       ? fresh
		       : node;
}

static void remember(struct outline_memo *memo, const uint8_t *bytes,
		     const ZydisDecodedInstruction *insn)
{
	unsigned int distance_size = insn->raw.imm[0].is_relative ? insn->raw.imm[0].size / 8 : 0;
	/* 3DNow! has its opcode last. */
	if (insn->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW || distance_size == 2)
		return;
	size_t deciding = insn->raw.disp.size	  ? insn->raw.disp.offset
			  : insn->raw.imm[0].size ? insn->raw.imm[0].offset
						  : insn->length;
	uint16_t node = 0;
	for (size_t i = 0; i + 1 < deciding; i++) {
		node = node_at(memo, &memo->nodes[node][bytes[i]]);
		if (!node || node & LEAF)
			return;
	}
	memo->nodes[node][bytes[deciding - 1]] = LEAF | insn->length << LENGTH_SHIFT |
						 x86_flow_of(insn) << FLOW_SHIFT |
						 distance_size << DISTANCE_SHIFT;
}

struct insn_outline x86_outline(struct outline_memo *memo, const uint8_t *bytes, size_t size,
				uint64_t address)
{
	uint16_t leaf = memo && size >= INSN_MOST_BYTES ? recall(memo, bytes) : 0;
	if (leaf)
		return outline_of(leaf, bytes, address);
	ZydisDecoder decoder;
	ZydisDecodedInstruction insn;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes, size, &insn)))
		return (struct insn_outline){ 0, 1, FLOW_STOP };
	if (memo)
		remember(memo, bytes, &insn);
	return (struct insn_outline){ x86_target_of(&insn, address), insn.length,
				      x86_flow_of(&insn) };
}
