/* Which type and field an instruction touches. Every function may be called on any thread. */
#pragma once

#include "util/binary/binary.h"
#include "util/binary/types/type.h"

/* Why an access has no type. */
enum type_gap {
	GAP_NONE,
	GAP_NO_ACCESS,
	GAP_STACK, /* push, pop, a spill or the stack guard */
	GAP_NO_DEBUG_INFO,
	GAP_NO_FUNCTION_INFO,
	GAP_ASSEMBLY,
	GAP_NO_CODE,
	GAP_NO_VARIABLE,
	GAP_PATHS_DISAGREE,
	GAP_VOID_POINTER,
	GAP_INCOMPLETE_TYPE,
	GAP_OUTSIDE_TYPE,
	GAP_UNKNOWN_INDEX,
	GAP_UNNAMED_GLOBAL,
	GAP_LINKER_TABLE,
	GAP_COUNT,
};

/* "(no memory access)", "(stack operation)", "(no debug info)" or "(unknown)". */
const char *type_gap_label(enum type_gap gap);
/* The first gap that has the same label. */
enum type_gap type_gap_first_alike(enum type_gap gap);
/* A stable word for JSON, such as "void-pointer". */
const char *type_gap_name(enum type_gap gap);
/* A few words for people. */
const char *type_gap_reason(enum type_gap gap);

enum storage {
	STORAGE_UNKNOWN, /* reached through a pointer */
	STORAGE_STACK,
	STORAGE_GLOBAL,
	STORAGE_THREAD,
	STORAGE_CONSTANT, /* a literal, a jump table, or a slot of the global offset table */
};

struct typed_access {
	/* The outermost type known, and never an array: that gives its element. null with a gap. */
	const struct data_type *type;
	enum type_gap gap;
	enum storage storage;
	uint64_t offset;      /* in `type`; for the field, see type_add_field_name() */
	uint32_t size;	      /* 0 if only the hardware knows */
	bool reads, writes;   /* set with a gap too */
	bool in_array;	      /* the object is known to be an element of an array of `type` */
	bool is_indexed;      /* in an array within `type`: `offset` is that of its first element */
	const char *variable; /* the global or stack variable, or null */
};

struct type_query {
	struct binary *binary; /* may be null: GAP_NO_DEBUG_INFO */
	uint64_t offset;
	bool steps_back; /* ask about the instruction that code_step_back() blames */
	/* The answer: */
	uint64_t blamed; /* that instruction's offset, else `offset` */
	struct typed_access access;
};

/* The first query about a function analyses all of it, and the answers are remembered. */
void binary_typed_query(struct type_query *query);
/* The same for many, in any order, in parallel. This remembers only the answers that it gives. */
void binary_typed_accesses(struct type_query *queries, size_t count);

/* Reads what queries about an address will need of its unit, so that other work can overlap. */
void binary_prepare_types(struct binary *binary, uint64_t address);

struct code;

/* What each instruction of a function that was decoded whole touches. Nothing is remembered. */
void binary_typed_code(const struct code *code, struct typed_access *ret);

struct typed_global {
	const char *name;
	const struct data_type *type; /* as declared: it may be an array */
	uint64_t address;
};

/* The global or static variable that covers a link-time address. */
bool binary_typed_global(struct binary *binary, uint64_t address, struct typed_global *ret);
