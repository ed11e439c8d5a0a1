/* Where DWARF says that a function's variables are, inlined ones included, and what it calls. */
#pragma once

#include "arch/arch.h"
#include "arch/insn.h"
#include "util/binary/types/reader.h"

/* Code addresses. An empty span describes the moment before the instruction at `start`. */
struct span {
	uint64_t start, end;
};

typedef VEC(struct span) span_vec;

/* A register points `offset` bytes into an object. */
struct register_fact {
	struct span span;
	const struct data_type *type;
	int64_t offset;
	uint8_t reg;
	bool is_derived; /* the compiler computes the variable from the register */
	uint64_t owner;	 /* the inlined call that declares the variable, or 0 */
};

enum {
	ANCHOR_CFA = ARCH_NO_REG - 1,
};

/* A variable, or one piece of it, in the stack frame. */
struct stack_home {
	const struct data_type *type;
	const char *name;
	int64_t offset; /* from the anchor */
	uint64_t piece_start, size;
	uint8_t anchor;	  /* a register, or ANCHOR_CFA */
	bool is_spill;	  /* a scalar that is here only for a while */
	bool is_indirect; /* what is here is the variable's address */
	span_vec spans;
};

struct call_site {
	uint64_t return_address;
	Dwarf_Die callee;
};

/* Code that was inlined. */
struct header_code {
	struct span span;
	uint64_t file; /* as die_file() gives it; 0 for the function's own */
};

/* An inlined call none of whose parameters has a place. */
struct placeless_call {
	uint64_t entry;
	Dwarf_Die scope;
};

struct locals {
	VEC(struct register_fact) registers; /* outer scopes first */
	VEC(struct stack_home) homes;
	VEC(struct call_site) calls;
	VEC(struct header_code) inlined;      /* outer calls first */
	VEC(struct placeless_call) placeless; /* the same */
};

/* `entry` is the address at which the function starts. */
void locals_read(struct locals *locals, struct type_reader *reader, const struct arch *arch,
		 Dwarf_Die *function, uint64_t entry);
void locals_release(struct locals *locals);

/* What a fact after `mov` or `lea` says of the register that was copied. False for other code. */
bool fact_before_copy(const struct insn *insn, struct register_fact *fact);

/* The other file from which the code at an address was inlined, or 0. */
uint64_t locals_header_at(const struct locals *locals, uint64_t address);

/* Appends the address ranges of a function or a scope, in DWARF's order. */
void die_spans(Dwarf_Die *die, span_vec *spans);
/* Where a function or an inlined call starts; 0 if it has no code. */
uint64_t die_entry(Dwarf_Die *die);
