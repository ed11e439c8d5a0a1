/* The things that a recording maps, each listed once. */
#pragma once

#include "util/base/strtab.h"
#include "util/binary/binary.h"
#include "util/data/features.h"
#include "util/data/record.h"

struct dso {
	const char *path;
	const char *name; /* perf's short name, such as libc.so.6; equal names have one address */
	enum binary_kind kind;
	struct binary *binary;
};

enum {
	DSO_UNKNOWN = 0, /* the id for addresses that nothing maps */
};

struct dsos {
	struct dso *at; /* by id */
	size_t len, cap;
	uint32_t kernel; /* DSO_UNKNOWN until it is mapped */

	const struct binary_options *options;
	const struct features *features;
	struct strtab strings;
	struct keymap ids;	 /* by path and contents */
	struct keymap build_ids; /* from a path to its entry in the features */
	size_t build_ids_seen;
};

void dsos_init(struct dsos *dsos, const struct binary_options *options,
	       const struct features *features);
void dsos_release(struct dsos *dsos);

/* Each gives the id of what a record maps, which is added if it is new. */
uint32_t dsos_add_user(struct dsos *dsos, const struct mmap_record *mmap);
uint32_t dsos_add_kernel(struct dsos *dsos, const struct mmap_record *mmap);
uint32_t dsos_add_ksymbol(struct dsos *dsos, const struct ksymbol_record *ksymbol);
