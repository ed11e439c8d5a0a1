/*
 * The addresses that the instructions around a sampled one use, given the sampled registers.
 * Pushes, pops, calls and returns are left out, unless they are blamed.
 */
#pragma once

#include "util/base/keymap.h"
#include "util/binary/code.h"

struct registers {
	uint64_t known; /* a bit for each value */
	uint64_t values[ARCH_MAX_REGS];
	uint64_t load_bias; /* where the code runs, less where it was linked */
};

enum {
	RECIPE_MOST_TERMS = 3,
	MOST_BEHIND = 4,
	MOST_AHEAD = 16,
};

/* What one thread has lately learned about outlines, which must outlive it. All zeros is empty. */
struct code_notes {
	struct noted_insn {
		const struct code_links *of;
		struct insn insn;
		bool spill_sought;
		uint8_t spill_source;
	} *insns;
	struct keymap branches;
};

/* code_insn() for what is asked again and again. Valid until the notes are used again. */
const struct insn *code_notes_insn(struct code_notes *notes, const struct code *code,
				   uint32_t index);
void code_notes_release(struct code_notes *notes);

/* The address of an access that has already happened, as a sum of sampled registers. */
struct recipe {
	uint32_t insn;
	bool solved;	/* else it depends on a value that has been overwritten */
	bool relocated; /* add the load bias */
	uint8_t count;
	struct recipe_term {
		int32_t scale;
		uint8_t reg;
		enum insn_extend extend : 8;
	} terms[RECIPE_MOST_TERMS];
	uint64_t constant;
};

/*
 * Recipes for the accesses that led up to the instruction `sampled`, latest first, and their
 * number. If code_step_back() blames an access, that is the first, solved or not.
 */
unsigned int recipes_behind(const struct code *code, uint32_t sampled, struct code_notes *notes,
			    struct recipe ret[MOST_BEHIND]);
/* 0 if the recipe is not solved, or needs a register that was not sampled. */
uint64_t recipe_address(const struct recipe *recipe, const struct registers *registers);

struct operands_ahead {
	struct {
		uint64_t address;
		uint32_t insn;
	} at[MOST_AHEAD];
	unsigned int count;
	unsigned int near; /* the rest are reached only once a running loop ends */
};

/*
 * Runs forwards from the instruction `sampled`, on `registers`, which it spoils. It stops at a
 * call, and at a branch that the registers cannot decide unless that closes or leaves a loop: to
 * guess at any other would invent accesses.
 */
void operands_look_ahead(const struct code *code, uint32_t sampled, struct registers *registers,
			 struct code_notes *notes, struct operands_ahead *ret);
