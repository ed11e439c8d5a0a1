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

/* A value, as a place in an object of known type. */
struct located {
	struct value value; /* a VALUE_OBJECT */
	enum storage storage;
	const char *variable;
	const struct stack_home *home;
};

enum type_gap object_locate(const struct viewpoint *view, struct value address,
			    struct located *ret);
/* Whether an access at exactly this address has a type. */
bool object_fits(const struct viewpoint *view, struct value address, uint32_t size);
/* Whether a VALUE_OBJECT points at nothing in its struct: it is outside, or beside an array. */
bool object_is_astray(struct value object);

/* Fills in the type and what goes with it, or the gap. */
void object_access(const struct viewpoint *view, struct value address, uint32_t size,
		   struct typed_access *ret);
/* The value that an 8-byte load gives, as far as declarations tell. */
struct value object_load(const struct viewpoint *view, struct value address);
/* What a word must be for code to store it at an address, as far as declarations tell. */
struct value object_stored(const struct viewpoint *view, struct value address);
/* A pointer to the variable that a unit declares for an ELF symbol. */
struct value object_of_symbol(const struct viewpoint *view, const char *name);
