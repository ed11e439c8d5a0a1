/* A function's control-flow graph, over all of its ranges: the cold parts too. */
#pragma once

#include "util/binary/code.h"
#include "util/binary/types/locals.h"

constexpr uint32_t NO_BLOCK = UINT32_MAX;

struct block {
	uint32_t first, end; /* instructions */
	uint32_t next, target;
	uint32_t predecessors;
	uint32_t rank; /* in `order`, or NO_BLOCK for padding that nothing reaches */
	/* Nothing known leads here, as with a landing pad. */
	bool is_root;
};

struct graph {
	const struct arch *arch;
	VEC(struct code *) codes;	/* those that it decoded itself */
	VEC(const struct insn *) insns; /* by address */
	VEC(struct block) blocks;
	uint32_t *block_of; /* for each instruction */
	/*
	 * Reverse postorder from the entry, then from each other root. So an edge that does not
	 * lead to a higher rank closes a loop, or leads from a root's blocks back to the others.
	 */
	u32_vec order;
	uint32_t rooted_at_entry; /* how many of them the entry reaches */
	/*
	 * An empty block that stands for jump tables: every indirect jump but a tail call leads to
	 * it, and it leads to the `cases`, which no direct edge reaches.
	 */
	uint32_t hub;
	u32_vec cases;
};

/* False if some of the code cannot be decoded. Sorts `spans`. `decoded` saves work if it is one. */
bool graph_decode(struct graph *graph, struct binary *binary, const struct code *decoded,
		  span_vec *spans);
/* `stops` marks, for each instruction, the calls that never return. */
void graph_link(struct graph *graph, uint32_t entry, const bool *stops);
void graph_release(struct graph *graph);

/* The constant that an instruction adds to the stack pointer. */
int64_t graph_stack_step(const struct graph *graph, uint32_t at);
/* Whether what an instruction loads goes into the target of the jump that ends its block. */
bool graph_feeds_jump(const struct graph *graph, uint32_t at);
/* The first instruction that does not start before an address. */
uint32_t graph_first_from(const struct graph *graph, uint64_t address);
/* The instruction that starts at an address, or CODE_NO_INDEX. */
uint32_t graph_find(const struct graph *graph, uint64_t address);
