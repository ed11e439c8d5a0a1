/* The directories and one-value files of sysfs and tracefs. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vec.h"

/* Appends the names in a directory, but for hidden ones, with "cpu2" before "cpu10". */
void sysfs_list(const char *directory, struct arena *arena, string_vec *names);
/* The file's text, kept in the arena; null if it is unreadable. */
const char *sysfs_string(const char *directory, const char *name, struct arena *arena);
/* The file's number, or -1. */
int64_t sysfs_number(const char *directory, const char *name);
/* Reads a list such as "0-3,8"; gives an empty one for null or bad text. */
void sysfs_ranges(const char *list, u32_vec *ret);
/* The list of online CPUs, for the caller to free. Without sysfs, it is made from their number. */
char *sysfs_online_cpus(void);
/* A CPU's MIDR; 0 unless it is an Arm one. */
uint64_t sysfs_midr(uint32_t cpu);
/* That of the first CPU that is online. */
uint64_t sysfs_first_midr(void);
