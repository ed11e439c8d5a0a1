/*
 * The build-id cache, in perf's layout: DIRECTORY/PATH/ID/elf (or vdso, or kallsyms), and a link to
 * that folder from DIRECTORY/.build-id/. Entries are private copies, and appear whole or not at
 * all. Adding what is already there costs one stat().
 *
 * A null `directory` means $PERF_BUILDID_DIR, else ~/.debug.
 */
#pragma once

#include "util/base/error.h"
#include "util/binary/identity.h"

/* Copies the open file, which is known as `path`. Fails if the copy's identity is not `id`. */
struct error *cache_add_file(const char *directory, int fd, const char *path,
			     const struct build_id *id);
/* This machine's vdso. */
struct error *cache_add_vdso(const char *directory);
/* The running kernel's symbols, unless their addresses are hidden. Takes about 50 ms, once. */
struct error *cache_add_kallsyms(const char *directory);

/* Where the file `name` of an entry would be, to be freed; null if there is no cache. */
char *cache_path(const char *directory, const struct build_id *id, const char *name);
