/* Makes up what a CPU might say about the instructions of a program. */
#pragma once

#include "tests/spe/program.h"

constexpr uint64_t MODEL_HEAP = 0xffff80000000;
constexpr uint64_t MODEL_HEAP_SIZE = UINT64_C(1) << 32;

/* What threads do to `ledger`, in a fifth of the records. */
enum sharing {
	SHARING_FALSE, /* even threads debit and odd ones credit */
	SHARING_TRUE,  /* all debit */
	SHARING_NONE,  /* thread 0 does both, and the others neither */
};

struct model {
	const struct program *program;
	uint64_t seed;
	uint64_t vector_bits, tile_bits;
	enum sharing sharing;
};

/* Fills all but the context and the time. Each thread has a part of the heap to itself. */
struct made_record model_next(struct model *model, unsigned int thread, uint64_t midr);
