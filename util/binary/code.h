/*
 * A function's instructions, decoded forwards from a known boundary: its symbol or, in a stripped
 * binary, its unwind entry. Each function is decoded once, lasts as long as the binary, and may be
 * asked for on any thread. Addresses are the linker's.
 */
#pragma once

#include "arch/insn.h"
#include "util/binary/binary.h"

#define CODE_NO_INDEX UINT32_MAX

enum {
	CODE_MOST_BYTES = 2 << 20, /* a longer function is not decoded */
};

/* How an instruction is joined to the others. Each is an index, or CODE_NO_INDEX. */
struct code_links {
	uint32_t target;    /* where its direct jump or branch leads, if that is in this code */
	uint32_t jump_here; /* the last instruction that jumps or branches here */
	uint32_t next_jump; /* the one before this that has the same target */
};

struct code {
	const struct arch *arch;
	uint64_t address, size;
	const uint8_t *bytes;
	uint32_t count;
	struct insn *insns;
	struct code_links *links; /* for each instruction */
};

/* The function that holds an offset. NULL if it has no bytes, no boundary or no decoder. */
const struct code *binary_code(struct binary *binary, uint64_t offset);
/* The same for a range that is known to start with an instruction. */
const struct code *binary_code_range(struct binary *binary, uint64_t address, uint64_t size);

/* The same, but the caller owns it and the binary does not keep it. */
struct code *binary_decode_range(struct binary *binary, uint64_t address, uint64_t size);

/* The range that binary_code() decodes. */
bool binary_function_bounds(struct binary *binary, uint64_t offset, uint64_t *address,
			    uint64_t *size);

/*
 * Whether the function at an offset stands for one atomic instruction, as outline atomics do. In a
 * binary's code, a call of such a function has the access that it makes.
 */
bool binary_is_helper(struct binary *binary, const struct arch *arch, uint64_t offset);

/* For bytes from elsewhere, which must outlive the result. */
struct code *code_decode(const struct arch *arch, const uint8_t *bytes, size_t size,
			 uint64_t address);
void code_free(struct code *code);
DEFINE_DROP(code, code_free)

/* The instruction that starts at an address, or CODE_NO_INDEX. */
uint32_t code_index(const struct code *code, uint64_t address);

/* Whether control can pass from an instruction straight to the one after it. */
static inline bool insn_falls_through(const struct insn *insn)
{
	return insn->flow != FLOW_JUMP && insn->flow != FLOW_RETURN && insn->flow != FLOW_STOP;
}

/* Whether it is a loop's way back, and not the return of a block that was moved out of line. */
bool code_closes_loop(const struct code *code, uint32_t jump);

/* The instruction that most likely ran just before one, or CODE_NO_INDEX. */
uint32_t code_predecessor(const struct code *code, uint32_t index);

/*
 * An interrupt is taken after the slow instruction retires. Given the sampled instruction, this is
 * the one that cost the time: its predecessor, or the compare that is fused with that. It is
 * CODE_NO_INDEX at a function's entry, after a call, and where the way here is in doubt. A string
 * instruction can be interrupted part way, and so is its own answer.
 */
uint32_t code_step_back(const struct code *code, uint32_t index);
