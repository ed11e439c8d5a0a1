/* Whole files, and the small ones of /proc and /sys. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

/* Appends the file's contents. Works where the size is not known in advance. */
struct error *file_read(const char *path, struct text *contents);
/* The file without its trailing white space, for the caller to free; null if unreadable. */
PRINTF_LIKE(1) char *file_read_string(const char *path_format, ...);
/* Writes all of the bytes, or fails. */
struct error *file_write_all(int fd, const void *bytes, size_t size);
/* Creates a directory and its missing parents. */
struct error *file_make_directories(const char *path, mode_t mode);

/* Where sysfs is mounted: SYSFS_PATH, as for perf, or /sys. */
const char *sysfs_root(void);
