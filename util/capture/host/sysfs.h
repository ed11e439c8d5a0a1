/* The directories and one-value files of sysfs and tracefs. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vec.h"

/* Appends the names in a directory, but for hidden ones, with "cpu2" before "cpu10". */
void sysfs_list(const char *directory, struct arena *arena, string_vec *names);
/* The file's text, kept in the arena; NULL if it is unreadable. */
const char *sysfs_string(const char *directory, const char *name, struct arena *arena);
/* The file's number, or -1. */
int64_t sysfs_number(const char *directory, const char *name);
/* Reads a list such as "0-3,8"; gives an empty one for NULL or bad text. */
void sysfs_ranges(const char *list, u32_vec *ret);
/* The MIDR of the first online CPU; NULL unless it is an Arm one. */
const char *sysfs_midr(struct arena *arena);
