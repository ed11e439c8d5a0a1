/* What one instruction does to what is known of the registers and of the stack. */
#pragma once

#include "arch/insn.h"
#include "util/binary/types/merge.h"

enum {
	/*
	 * A state is an array of value ids, 0 for unset: the integer registers, the first words of
	 * a few vector registers, through which compilers move pairs of pointers, and the stack
	 * slots.
	 */
	STATE_REGISTERS = 32,
	STATE_VECTORS = 8,
	STATE_FIRST_SLOT = STATE_REGISTERS + STATE_VECTORS,
	STATE_MOST_SLOTS = 224,
};

struct executor {
	const struct arch *arch;
	struct viewpoint view;
	struct keymap values;
	struct keymap slots; /* by frame symbol and offset */
	uint32_t width;	     /* of a state */
	uint32_t unknown;    /* the id of a value of which nothing is known */
	uint32_t *state;
};

/* `view` needs only what stays the same through the function. */
void executor_init(struct executor *executor, const struct arch *arch, struct viewpoint view,
		   uint32_t slots);
void executor_release(struct executor *executor);

uint32_t executor_intern(struct executor *executor, struct value value);

static inline struct value executor_value(const struct executor *executor, uint32_t id)
{
	struct value value;
	memcpy(&value, keymap_key(&executor->values, id), sizeof(value));
	return value;
}

/* Knows nothing but that the stack pointer is at `sp`. */
void executor_reset(struct executor *executor, struct value sp);
/* Moves the viewpoint to just before an instruction. The functions below need that. */
void executor_look_from(struct executor *executor, const struct insn *insn);
void executor_declare(struct executor *executor, const struct register_fact *fact);
void executor_describe(struct executor *executor, const struct insn *insn,
		       struct typed_access *ret);
/* Amends executor_describe() for undeclared data. `dispatches` is from graph_feeds_jump(). */
void executor_describe_implicit(struct executor *executor, const struct insn *insn, bool dispatches,
				struct typed_access *ret);
bool executor_can_type(struct executor *executor, const struct insn *insn);
/* Puts a fact in place of what was inferred, if that gives the instruction's access a type. */
bool executor_try_fact(struct executor *executor, const struct insn *insn,
		       const struct register_fact *fact);
/* `number` is unique to the instruction. `returns` is what a call is declared to give, or null. */
void executor_step(struct executor *executor, const struct insn *insn, uint32_t number,
		   const struct data_type *returns);
