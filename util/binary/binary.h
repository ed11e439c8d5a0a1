/*
 * A binary is anything that code is mapped from: an ELF file, the kernel, a module, the vdso, or a
 * process's JIT code. Nothing is read until it is asked for, and every function may be called on
 * any thread.
 *
 * A place in a binary is an *offset*: the file offset for ELF and the vdso, the distance from the
 * start of the mapping for a module or a ksymbol, and the recorded address for the kernel and for
 * JIT code.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/build_id.h"

/* What the binaries of one recording share: its bundle, and the state of debuginfod's servers. */
struct binary_supply;

/* `recording` is the path of a recording or a bundle, or null. */
struct error *binary_supply_open(const char *recording, struct binary_supply **ret);
void binary_supply_close(struct binary_supply *supply);
/* A hint. Types need DWARF decompressed whole, so lines need not decompress it a second time. */
void binary_supply_expect_types(struct binary_supply *supply);

/* How the user wants files to be found. null means the default. */
struct binary_options {
	const char *symfs;
	const char *vmlinux;
	const char *kallsyms;
	const char *buildid_dir;
	bool no_demangle;
	bool offline;		      /* never ask debuginfod */
	struct binary_supply *supply; /* optional */
};

enum binary_kind {
	BINARY_ELF,
	BINARY_VDSO,
	BINARY_KERNEL,
	BINARY_MODULE,
	BINARY_JIT,	/* anonymous executable memory */
	BINARY_KSYMBOL, /* one function that the kernel made, such as a BPF program; `path` names it
			 */
	BINARY_NONE,	/* memory with no symbols: the heap, a stack, nothing mapped */
};

/* What a recording says about a binary. */
struct binary_origin {
	enum binary_kind kind;
	const char *path; /* as recorded */
	struct build_id build_id;
	struct build_id digest; /* if perch recorded a file with no build id */
	uint64_t inode;		/* 0 if it was not recorded */
	uint64_t generation;	/* of the inode; 0 if it was not recorded */
	uint32_t pid;		/* a process that mapped it */
	/* The kernel: the recorded address of this symbol, such as _text. A module: its start. */
	const char *anchor;
	uint64_t anchor_address;
	uint64_t size;			   /* of a ksymbol */
	const char *os_release, *hostname; /* of the recording; null if unknown */
	struct binary *kernel;		   /* for a module */
};

static inline const struct build_id *binary_identity(const struct binary_origin *origin)
{
	return origin->digest.size ? &origin->digest : &origin->build_id;
}

struct symbol {
	uint64_t start, size; /* as offsets */
	const char *name; /* as in the file. binary_symbol_name() demangles it, and maps no page */
};

struct binary;

/* Copies `origin`. `options` must outlive the binary. */
struct binary *binary_create(const struct binary_options *options,
			     const struct binary_origin *origin);
void binary_destroy(struct binary *binary);
/* Destroys the binary, and gives one of the same origin that has read nothing yet. */
struct binary *binary_unload(struct binary *binary);
const struct binary_origin *binary_origin(const struct binary *binary);

/* The kernel's name for a module, to be freed: "snd_pcm" for "[snd_pcm]" or "/lib/snd-pcm.ko.xz".
 */
char *module_name_of(const char *path);

/* Adds a jit-PID.dump that the process of a BINARY_JIT mapped. Call before any look-up. */
void binary_add_jitdump(struct binary *binary, const char *path);

/* The size that the files with a BINARY_JIT's symbols have now. */
uint64_t binary_jit_bytes(const struct binary *binary);

/* Loads the symbols now, so that several binaries can load in parallel. Optional. */
void binary_load_symbols(struct binary *binary);
/* The function at an offset, or null. It lasts as long as the binary, and its address is unique. */
const struct symbol *binary_symbol(struct binary *binary, uint64_t offset);
/*
 * JIT code can use an address again. This gives the offset of the code that was there at a time,
 * which is on CLOCK_MONOTONIC: the address, with a version in its top bits where there were
 * several.
 */
uint64_t binary_jit_offset(struct binary *binary, uint64_t address, uint64_t time);
/* Demangled on first use. Not escaped. */
const char *binary_symbol_name(struct binary *binary, const struct symbol *symbol);
/* Every function, by rising start. JIT code that has been replaced is included. */
const struct symbol *binary_symbols(struct binary *binary, size_t *count);

/* Why the binary has no symbols or few, with the cure; null if nothing is known to be wrong. */
const char *binary_trouble(struct binary *binary);
