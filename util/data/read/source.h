/*
 * Where the reader's bytes come from: a mapped file, a descriptor, and the zstd stream inside
 * either. Each shows its unread bytes as a window, from whose front chunks are cut without a copy.
 */
#pragma once

#include <zstd.h>

#include "util/base/error.h"
#include "util/base/workers.h"
#include "util/data/recording.h"

enum {
	CHUNK_SIZE = 256 << 10,
	/* The limits on decompression, which Documentation/reading.md states. */
	INFLATE_WINDOW_LOG = 27,
	INFLATE_MOST_RATIO = 4096,
	INFLATE_ALLOWANCE = 64 << 20,
};

/* Buffers whose chunks have all been freed. Fresh memory would cost a fault for every page. */
struct storage_pool {
	pthread_mutex_t lock;
	atomic_size_t in_use; /* bytes */
	VEC(struct chunk_storage *) spare;
};

void storage_pool_release(struct storage_pool *pool);

struct window {
	const uint8_t *at;
	size_t left;
	struct chunk_storage *storage; /* null in a mapped file */
};

/* Keeps a window's present bytes for a chunk. */
struct chunk_storage *window_share(const struct window *window);

struct inflater {
	ZSTD_DCtx *context;
	ZSTD_inBuffer input; /* in the source's window, which must not move meanwhile */
	bool busy;	     /* it may have more output */
	uint64_t offset;     /* of the record that holds the input */
	uint64_t taken, given;
	struct window window;
};

struct source {
	int fd;
	const uint8_t *map; /* the whole of a regular file; else null */
	size_t map_size;
	bool copied;	     /* records are changed in place, so the map is copied into buffers */
	uint64_t start, end; /* of the records; a pipe's end is UINT64_MAX */
	uint64_t offset;     /* of the window */
	struct window window;
	struct inflater inflater;
	struct storage_pool *pool;
	int64_t modified;
};

/* Takes over the descriptor, even if it fails. */
struct error *source_open(struct source *source, int fd, struct storage_pool *pool);
void source_close(struct source *source);
/* Turns a pipe into a mapped file, which starts with `head` and goes on with the unread bytes. */
struct error *source_spool(struct source *source, const void *head, size_t head_size);
void source_park(const struct source *source);
/* Goes to `start` in a mapped file. */
void source_rewind(struct source *source);

/* Reads until the window has `size` bytes or the input ends. Memory grows only as bytes arrive. */
struct error *source_want(struct source *source, uint64_t size);
bool source_readable(const struct source *source);

static inline void window_advance(struct window *window, size_t size)
{
	window->at += size;
	window->left -= size;
}

static inline void source_advance(struct source *source, size_t size)
{
	window_advance(&source->window, size);
	source->offset += size;
}

void source_inflate_begin(struct source *source, struct cursor compressed);
/* Adds to the inflater's window. Gives null, or the cause of damage. */
const char *source_inflate(struct source *source);
