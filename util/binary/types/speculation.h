/*
 * GCC guesses the target of an indirect call, and inlines it behind `if (pointer == guess)`. DWARF
 * then has no place for the inlined variables. But the arguments are ready for the call that a
 * wrong guess makes, so they are where the function's own copy has them on entry.
 */
#pragma once

#include "util/binary/types/graph.h"

/* Adds to `locals` what follows for the calls in `locals->placeless`. The graph must be linked. */
void speculation_add_facts(struct locals *locals, struct type_reader *reader,
			   const struct graph *graph);
