/* An arm64 ELF file as made-up SPE records see it: what its instructions are, and where they lie.
 */
#pragma once

#include "tests/spe/encode.h"
#include "util/base/error.h"
#include "util/base/vec.h"

constexpr uint64_t PROGRAM_BASE = 0xaaaaaaaa0000;

/* `class` and `subclass` are the operation packet's, without a vector length. */
struct program_insn {
	uint64_t address;
	uint8_t class, subclass;
	bool scalable;	/* it has a vector length */
	bool streaming; /* its function uses SME */
};

struct program_segment {
	uint64_t address, size, offset;
	uint32_t prot;
};

struct program {
	VEC(struct program_insn) insns; /* of every function with a size, but the next two */
	/* The atomics of `debit` and `credit`, and the address of `ledger`; else 0. */
	struct program_insn debit, credit;
	uint64_t ledger;
	VEC(struct program_segment) segments;
};

/* Addresses are those of the file loaded at PROGRAM_BASE. */
struct error *program_load(const char *path, struct program *ret);
void program_release(struct program *program);
