/*
 * What a binary's files hold. An *address* here is a virtual address as the file was linked, which
 * is what symbols, DWARF and unwind tables use. Every function may be called on any thread, and
 * what it gives lasts as long as the binary. A binary with no usable file gives false, 0 or null.
 */
#pragma once

#include <gelf.h>

#include "util/base/cursor.h"
#include "util/base/workers.h"
#include "util/binary/binary.h"

/*
 * The kernel has addresses only if a vmlinux was found; they undo KASLR. A module's are made up,
 * and its code has no bytes, since it is not linked.
 */
bool binary_address(struct binary *binary, uint64_t offset, uint64_t *ret);
/* The reverse. An address with no bytes in the file, as in .bss, has no offset. */
bool binary_offset(struct binary *binary, uint64_t address, uint64_t *ret);

/* The file's bytes from an address to the end of its segment; empty if it has none. */
struct cursor binary_bytes(struct binary *binary, uint64_t address);

struct section {
	const uint8_t *bytes; /* decompressed */
	size_t size;
	uint64_t address;
};

/* From the main file, else from the debug file. */
bool binary_section(struct binary *binary, const char *name, struct section *ret);

/*
 * Call after reading about this many bytes of the binary's files. Now and then it takes their pages
 * out of this process's memory, until they are next read.
 */
void binary_note_reading(struct binary *binary, uint64_t bytes);

/* EM_X86_64, EM_AARCH64 and so on; EM_NONE without a file. */
uint16_t binary_machine(struct binary *binary);

/*
 * The file that was mapped. Any thread may read its headers. Only unwind/row.c may make libelf load
 * more of it, which is not safe on two threads.
 */
Elf *binary_elf(struct binary *binary);

/* The global variable at an address, .bss included. Unlike a function's, `start` is an address. */
const struct symbol *binary_variable(struct binary *binary, uint64_t address);
