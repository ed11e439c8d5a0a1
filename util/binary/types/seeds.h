/* Decides at which instructions each of DWARF's facts about a register is applied. */
#pragma once

#include "util/base/sort.h"
#include "util/binary/types/graph.h"

enum moment {
	BEFORE,
	AFTER,	    /* on the way to the next instruction only */
	IN_RESERVE, /* for the base register, in case the type that prevailed does not fit */
	MOMENTS,
};

/* All zeros is the first state. */
struct seeds {
	VEC(struct ranked) facts; /* an index of `locals->registers`, by instruction and moment */
	uint32_t *first;	  /* for each instruction and moment, and one more */
};

/* Adds to `locals` the facts that follow for registers that were copied. */
void seeds_place(struct seeds *seeds, const struct graph *graph, struct locals *locals);
void seeds_release(struct seeds *seeds);

/* Two indexes of `seeds->facts`: of the first fact that applies, and past the last. */
static inline const uint32_t *seeds_at(const struct seeds *seeds, uint32_t insn, enum moment moment)
{
	return &seeds->first[insn * MOMENTS + moment];
}
