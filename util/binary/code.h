/*
 * A function's instructions, decoded forwards from a known boundary: its symbol or, in a stripped
 * binary, its unwind entry. Addresses are the linker's.
 */
#pragma once

#include "arch/insn.h"
#include "util/binary/binary.h"

constexpr uint32_t CODE_NO_INDEX = UINT32_MAX;

enum {
	CODE_MOST_BYTES = 2 << 20, /* a longer function is not decoded */
};

/* Where an instruction lies, and how it is joined to the others. */
struct code_links {
	uint32_t offset : 30; /* from the code's start */
	bool falls_through : 1;
	bool many_jumps_here : 1;
	/* Each is an index, or CODE_NO_INDEX. */
	uint32_t target;    /* where its direct jump or branch leads, if that is in this code */
	uint32_t jump_here; /* the last instruction that jumps or branches here */
};

struct code {
	const struct arch *arch;
	struct binary *binary; /* null for bytes from elsewhere */
	uint64_t address, size;
	const uint8_t *bytes;
	uint32_t count;
	struct code_links *links; /* for each instruction */
	struct insn *insns;	  /* likewise; null in an outline */
};

enum code_detail {
	CODE_OUTLINE, /* a tenth of the memory; code_insn() decodes when it is asked */
	CODE_WHOLE,
};

/*
 * The outline of the function that holds an offset. It is made once, lasts as long as the binary,
 * and may be asked for on any thread. null if the function has no bytes, no boundary or no decoder.
 */
const struct code *binary_code(struct binary *binary, uint64_t offset);

/* A range that is known to start with an instruction, whole, for the caller to free. */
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
			 uint64_t address, enum code_detail detail);
void code_free(struct code *code);
DEFINE_DROP(code, code_free)

struct insn code_insn(const struct code *code, uint32_t index);

static inline uint64_t code_address(const struct code *code, uint32_t index)
{
	return code->address + code->links[index].offset;
}

/* The instruction that starts at an address, or CODE_NO_INDEX. */
uint32_t code_index(const struct code *code, uint64_t address);

/* Whether control can pass from an instruction straight to the one after it. */
static inline bool flow_falls_through(enum insn_flow flow)
{
	return flow != FLOW_JUMP && flow != FLOW_RETURN && flow != FLOW_STOP;
}

static inline bool insn_falls_through(const struct insn *insn)
{
	return flow_falls_through(insn->flow);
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
