/*
 * What hardware that follows one operation through the pipeline says about it, beyond the fields
 * of a sample. Nothing here names the source. All zeros means that nothing is known.
 */
#pragma once

#include "util/base/text.h"

enum operation_class {
	OPERATION_UNKNOWN,
	OPERATION_OTHER,
	OPERATION_LOAD,
	OPERATION_STORE,
	OPERATION_BRANCH,
};

enum operation_trait {
	TRAIT_CONDITIONAL = 1 << 0,
	TRAIT_FLOAT = 1 << 1,
	TRAIT_INDIRECT = 1 << 2,
	TRAIT_CALL = 1 << 3,
	TRAIT_RETURN = 1 << 4,
	TRAIT_ATOMIC = 1 << 5, /* it writes too, even where its class is a load */
	TRAIT_EXCLUSIVE = 1 << 6,
	TRAIT_ORDERED = 1 << 7,	  /* acquire or release */
	TRAIT_SCATTERED = 1 << 8, /* a gather or a scatter: the address is one lane's */
	TRAIT_COPY = 1 << 9,
	TRAIT_SET = 1 << 10,
	TRAIT_TAG = 1 << 11, /* of a memory tag, not of the data */
	TRAIT_SYSTEM_REGISTER = 1 << 12,
	TRAIT_GUARDED_STACK = 1 << 13,
	TRAIT_VECTOR_REGISTER = 1 << 14, /* to or from a SIMD&FP register: it may be a scalar */
};

/* Bit numbers in operation.events. The gaps are for vendors. */
enum operation_event {
	OP_EXCEPTION = 0,
	OP_RETIRED = 1,
	OP_L1D_ACCESS = 2,
	OP_L1D_MISS = 3,
	OP_TLB_ACCESS = 4,
	OP_TLB_WALK = 5,
	OP_NOT_TAKEN = 6,
	OP_MISPREDICT = 7,
	OP_LLC_ACCESS = 8,
	OP_LLC_MISS = 9,
	OP_REMOTE = 10,
	OP_MISALIGNED = 11,
	OP_TRANSACTION = 16,
	OP_PARTIAL_PREDICATE = 17, /* partial or empty */
	OP_EMPTY_PREDICATE = 18,
	OP_L2D_ACCESS = 19,
	OP_L2D_MISS = 20,
	OP_MODIFIED = 21,
	OP_RECENTLY_FETCHED = 22,
	OP_SNOOPED = 23,
	OP_STREAMING = 24,
	OP_SHARED_UNIT = 25,
	OP_NAMED_EVENTS,
};

enum latency_kind {
	LATENCY_TOTAL,
	LATENCY_ISSUE,
	LATENCY_TRANSLATION,
	LATENCY_KINDS,
};

enum vector_kind {
	VECTOR_NONE,
	VECTOR_ASE, /* Advanced SIMD, whose length is not reported */
	VECTOR_SVE,
	VECTOR_SME,
};

enum predicate {
	PREDICATE_NONE, /* the operation has none */
	PREDICATE_FULL,
	PREDICATE_PARTIAL,
	PREDICATE_EMPTY,
	PREDICATE_UNKNOWN,
};

/* The most bits that can be reported. */
enum {
	LONGEST_VECTOR = 2048,
	LONGEST_TILE = 262144,
};

struct vector_shape {
	uint32_t bits; /* rounded up to a power of two; 0 if it is not reported */
	bool longer;   /* the length is more than `bits` */
	enum vector_kind kind : 8;
	enum predicate predicate : 8;
};

struct operation {
	uint64_t events;
	uint64_t target, previous_target; /* of this branch and of the one before; else 0 */
	struct vector_shape vector;
	uint16_t latency[LATENCY_KINDS]; /* in cycles */
	uint8_t known_latencies;	 /* a bit for each kind */
	bool known_events;
	uint16_t traits;
	enum operation_class class : 8;
};

static inline bool operation_had(const struct operation *op, enum operation_event event)
{
	return op->events >> event & 1;
}

static inline bool operation_has_latency(const struct operation *op, enum latency_kind kind)
{
	return op->known_latencies >> kind & 1;
}

static inline bool operation_is_access(const struct operation *op)
{
	return op->class == OPERATION_LOAD || op->class == OPERATION_STORE;
}

static inline bool operation_writes(const struct operation *op)
{
	return op->class == OPERATION_STORE || op->traits & TRAIT_ATOMIC;
}

/* The most bytes that a contiguous vector access can touch; 0 if there is no such bound. */
static inline uint32_t operation_size_bound(const struct operation *op)
{
	bool bounded =
		operation_is_access(op) && !(op->traits & TRAIT_SCATTERED) && !op->vector.longer;
	return bounded ? op->vector.bits / 8 : 0;
}

/* Such as "l1d-miss"; null for a vendor's bit. */
const char *operation_event_name(unsigned int event);
/* Such as "total_lat". */
const char *operation_latency_name(enum latency_kind kind);

/* Each of these appends "-" where there is nothing to say. */

/* "load", "store atomic", "branch conditional". */
void text_add_operation(struct text *text, enum operation_class class, unsigned int traits);
/* "retired,l1d-access,l1d-miss,bit12". */
void text_add_operation_events(struct text *text, uint64_t events);
/* "SVE 256", "SME >262144". */
void text_add_vector_length(struct text *text, struct vector_shape vector);
/* "SVE partial", "ASE". */
void text_add_simd(struct text *text, struct vector_shape vector);
