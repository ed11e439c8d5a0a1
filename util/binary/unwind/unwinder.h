/*
 * Turns registers and a copy of the stack into a call chain. Each address's row is reduced to a
 * rule that needs only the program counter and the stack and frame pointers, and rules are cached.
 */
#pragma once

#include "arch/arch.h"
#include "util/binary/binary.h"
#include "util/data/chain.h"
#include "util/data/sample.h"

enum {
	MOST_UNWOUND_FRAMES = 2048, /* with their markers, they fit in a record */
};

struct code_place {
	struct binary *binary; /* may be null for anonymous code */
	uint64_t offset;
};

/* What a process had mapped. */
struct code_map {
	uint32_t id; /* equal ids must give equal answers, for as long as the unwinder lives */
	/* False if the address is not in executable memory. */
	bool (*locate)(const struct code_map *map, uint64_t address, struct code_place *ret);
};

/* For one thread at a time. */
struct unwinder;

struct unwinder *unwinder_create(const struct arch *arch);
void unwinder_destroy(struct unwinder *unwinder);

struct unwind_result {
	enum stack_cut cut;
	uint64_t missed; /* for STACK_CUT_COPY, the address that could not be read */
};

/*
 * Appends the user part of a sample's chain, as util/data/chain.h describes it; nothing if the
 * sample has no user registers. It stops after `max_depth` frames.
 */
struct unwind_result unwind(struct unwinder *unwinder, const struct code_map *map,
			    const struct sample *sample, uint32_t max_depth, u64_vec *chain);

/* Whether the function at `pc` still has its return address in the link register. */
bool unwinder_returns_by_register(struct unwinder *unwinder, const struct code_map *map,
				  uint64_t pc);
