/* What a data address is in, and which memory it is. */
#pragma once

#include "util/profile/scan.h"

/*
 * Memory, as opposed to a virtual address: equal for two samples only if they touch the same
 * bytes. It is the physical address if that was sampled, the backing object and offset in a shared
 * mapping, else the address space and address. Divide `offset` by the line size to name a line.
 */
struct memory_id {
	uint64_t owner; /* never 0 */
	uint64_t offset;
};

/* `physical` is 0 if it is unknown. */
struct memory_id scanner_memory(struct scanner *scanner, uint64_t address, uint64_t physical);

enum object_kind {
	OBJECT_UNKNOWN, /* nothing that was recorded maps it */
	OBJECT_GLOBAL,	/* in a binary's own segments, .bss included */
	OBJECT_HEAP,	/* the heap, or other private anonymous memory */
	OBJECT_STACK,
	OBJECT_SHARED, /* anonymous, POSIX or System V shared memory */
	OBJECT_FILE,
	OBJECT_KERNEL, /* the kernel's memory, other than a named global */
};

struct data_object {
	enum object_kind kind;
	uint32_t dso; /* a global's binary; else what is mapped there, or DSO_UNKNOWN */
	/* For a global, the address as it was linked; else the offset in the mapped object. */
	uint64_t offset;
	const struct symbol *variable; /* of a global that has a name */
};

/*
 * What an address was in, given a sample's task (only its layouts count). It reads symbols, so call
 * it once for each distinct address; any thread may. A thread's stack is plain anonymous memory,
 * and is known only by a `stack_pointer` that was sampled in it; pass 0 without one.
 */
struct data_object data_object_at(const struct profile *profile, const struct task *task,
				  uint64_t address, uint64_t stack_pointer);

/* "heap", "global", "mapped file" and so on. */
const char *object_kind_name(enum object_kind kind);
/* The variable's or the file's name, not escaped; null if it has none. */
const char *data_object_name(const struct profile *profile, const struct data_object *object);
