/* The bytes of a whole file: mapped, on the heap, or part of something that outlasts them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct blob {
	const uint8_t *bytes;
	size_t size;
	enum {
		BLOB_BORROWED,
		BLOB_MAPPED,
		BLOB_OPEN, /* mapped, and `fd` is open too */
		BLOB_HEAP
	} kind;
	int fd;
};

/* Opens a regular file, and nothing else: a recorded path may name a device or a FIFO. */
int open_regular(const char *path, int flags);

/* Each gives false, with errno, if there are no bytes to be had. */
bool blob_map(int fd, struct blob *ret);
/* Also for a file of /proc, which is read. */
bool blob_open(const char *path, struct blob *ret);
/*
 * Copies a range, and gives the number of bytes that there were. The kernel maps up to 2 MB of a
 * file for one byte that is read in place, so this is the way to read a little of a large one.
 */
size_t blob_copy(struct blob blob, uint64_t offset, size_t size, void *ret);
/* Takes a mapped file out of this process's memory until it is next read. */
void blob_park(struct blob blob);
void blob_release(struct blob *blob);

static inline struct blob blob_borrow(const void *bytes, size_t size)
{
	return (struct blob){ bytes, size, BLOB_BORROWED };
}

/* Takes a blob away from its guard. */
static inline struct blob blob_steal(struct blob *blob)
{
	struct blob stolen = *blob;
	*blob = (struct blob){};
	return stolen;
}
