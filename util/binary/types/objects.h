/* What values point at: finds the variable or object, and checks an access against its layout. */
#pragma once

#include "util/binary/types/linkage.h"
#include "util/binary/types/locals.h"
#include "util/binary/types/value.h"

/* The function, and the point in it, from which values are seen. */
struct viewpoint {
	struct type_reader *reader;
	uint64_t unit;
	const struct linkage *linkage;
	const struct locals *locals;
	uint64_t address;
	/* What the registers hold that stack variables are placed from. */
	struct value sp, fp;
	uint8_t sp_reg, fp_reg;
	bool wants_float; /* the instruction there takes its operand for a floating-point number */
};

/* Fills in the type and what goes with it, or the gap. */
void object_access(const struct viewpoint *view, struct value address, uint32_t size,
		   struct typed_access *ret);
/* The value that an 8-byte load gives, as far as declarations tell. */
struct value object_load(const struct viewpoint *view, struct value address);
/* A pointer to the variable that a unit declares for an ELF symbol. */
struct value object_of_symbol(const struct viewpoint *view, const char *name);

/* What a register holds where two paths meet. `loops` means that `arriving` came round a loop. */
struct value object_join(const struct viewpoint *view, struct value known, struct value arriving,
			 bool loops);
/* Reconciles what was inferred with what a declaration says of the same value. */
struct value object_refine(const struct viewpoint *view, struct value inferred,
			   struct value declared, bool is_derived);
