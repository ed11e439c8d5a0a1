/*
 * A gzipped pprof file, written as it is made. Protobuf messages that follow each other read as
 * one, so each part is a Profile of its own with a few fields set.
 */
#pragma once

#include <zlib.h>

#include "util/base/error.h"
#include "util/base/strtab.h"
#include "util/base/text.h"
#include "util/view/export/pprof.pb-c.h"

struct pprof_file {
	gzFile stream;
	struct strtab strings;
	struct text scratch;
};

/* Release the file even if this fails. */
struct error *pprof_file_open(struct pprof_file *file, FILE *out);
/* The index of a name, which is made printable. null is "". */
int64_t pprof_file_string(struct pprof_file *file, const char *name);
void pprof_file_add(struct pprof_file *file, const Pprof__Profile *part);
/* Adds the strings, and gives any error since the file was opened. */
struct error *pprof_file_finish(struct pprof_file *file);
void pprof_file_release(struct pprof_file *file);
