/* The build ids of files, and of what this machine is running. Each gives false if there is none.
 */
#pragma once

#include <stddef.h>

#include "util/data/build_id.h"

bool build_id_of_file(int fd, struct build_id *ret);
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
