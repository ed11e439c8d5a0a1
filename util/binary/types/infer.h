/*
 * Types every memory access of one function. DWARF's locations seed what the registers point to,
 * and a forward data-flow analysis carries that through the control-flow graph.
 */
#pragma once

#include "util/binary/types/graph.h"

struct inferred_access {
	uint64_t address;
	struct typed_access access;
};

typedef VEC(struct inferred_access) inferred_access_vec;

/* Appends them by address; none if the code cannot be read. `decoded` is some part of it. */
void infer_function(struct type_reader *reader, uint64_t unit, Dwarf_Die *function,
		    const struct code *decoded, inferred_access_vec *accesses);

/* What the instruction alone tells. The gap is `otherwise` for a memory access off the stack. */
struct typed_access access_without_type(const struct arch *arch, const struct insn *insn,
					enum type_gap otherwise);
