/* The build ids of files, and of what this machine is running. Each gives false if there is none.
 */
#pragma once

#include <stddef.h>

#include "util/binary/files/blob.h"
#include "util/data/build_id.h"

bool build_id_of_file(int fd, struct build_id *ret);
/*
 * An ELF file that has no build id is known by a hash of its bytes, which then serves as one in the
 * cache. This gives the build id if there is one, and else that digest.
 */
bool identity_of_file(int fd, struct build_id *ret, bool *is_digest);
struct build_id digest_of(struct blob blob);
/* What a recording lists a mapped file's digest under, to be freed. */
char *digest_name(const char *path, uint64_t inode, uint64_t generation);
/* Whether a file is the one that was mapped. A `generation` of 0 is unknown. */
bool file_has_inode(int fd, uint64_t inode, uint64_t generation);

bool build_id_of_kernel(struct build_id *ret);
/* `name` is as in /proc/modules. */
bool build_id_of_module(const char *name, struct build_id *ret);
bool build_id_of_vdso(struct build_id *ret);

/* Searches the contents of a note segment. */
bool build_id_in_notes(const void *notes, size_t size, bool swap, struct build_id *ret);
/* False if either is unknown. Allows for the zeros that old recordings pad a short id with. */
bool build_id_same(const struct build_id *a, const struct build_id *b);

struct build_id_text {
	char hex[2 * sizeof(((struct build_id *)0)->bytes) + 1];
};

struct build_id_text build_id_text(const struct build_id *id);

/* The vdso that this process has; 0 bytes if it has none. */
const void *running_vdso(size_t *size);
