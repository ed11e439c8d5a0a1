#include "util/data/read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/base/file.h"

enum {
	LEAST_ROOM = 32 << 10,
	FEW_SPARE = 8,
	MOST_SPARE = 64,
	PIPE_SIZE = 1 << 20, /* what any user may ask for */
};

struct chunk_storage {
	atomic_uint users;
	struct storage_pool *pool;
	size_t size;
	uint8_t bytes[];
};

static struct chunk_storage *storage_get(struct storage_pool *pool, size_t size)
{
	struct chunk_storage *storage = nullptr;
	if (size == CHUNK_SIZE) {
		HOLD(&pool->lock);
		if (pool->spare.len)
			storage = pool->spare.at[--pool->spare.len];
	}
	storage = storage ?: xmalloc(sizeof(*storage) + size);
	atomic_init(&storage->users, 1);
	pool->in_use += size;
	storage->pool = pool;
	storage->size = size;
	return storage;
}

static void storage_put(struct chunk_storage *storage)
{
	if (!storage || atomic_fetch_sub(&storage->users, 1) > 1)
		return;
	struct storage_pool *pool = storage->pool;
	pool->in_use -= storage->size;
	HOLD(&pool->lock);
	if (storage->size == CHUNK_SIZE && pool->spare.len < MOST_SPARE)
		vec_push(&pool->spare, storage);
	else
		free(storage);
}

void storage_pool_release(struct storage_pool *pool)
{
	vec_for_each(storage, &pool->spare)
		free(*storage);
	if (pool->spare.len > FEW_SPARE)
		malloc_trim(0);
	vec_release(&pool->spare);
}

struct chunk_storage *window_share(const struct window *window)
{
	if (window->storage)
		atomic_fetch_add(&window->storage->users, 1);
	return window->storage;
}

static void window_release(struct window *window)
{
	storage_put(window->storage);
	*window = (struct window){};
}

/* The free bytes after the window, which moves to a new buffer if there are few. */
static ZSTD_outBuffer window_room(struct window *window, struct storage_pool *pool)
{
	struct chunk_storage *storage = window->storage;
	size_t used = storage ? window->at + window->left - storage->bytes : 0;

	if (!storage || storage->size - used < LEAST_ROOM) {
		used = window->left;
		storage = storage_get(pool, MAX(2 * used, CHUNK_SIZE));
		if (used)
			memcpy(storage->bytes, window->at, used);
		window_release(window);
		*window = (struct window){ storage->bytes, used, storage };
	}
	return (ZSTD_outBuffer){ storage->bytes + used, storage->size - used };
}

void chunk_park(const struct chunk *chunk)
{
	if (chunk->storage)
		return;
	uintptr_t page = getpagesize();
	const uint8_t *end = chunk->bytes + chunk->size;
	const uint8_t *first = chunk->bytes - (uintptr_t)chunk->bytes % page;
	const uint8_t *last = end - (uintptr_t)end % page;
	if (first < last)
		madvise((void *)first, last - first, MADV_DONTNEED);
}

void chunk_free(struct chunk *chunk)
{
	if (!chunk)
		return;
	chunk_park(chunk);
	storage_put(chunk->storage);
	vec_release(&chunk->side);
	free(chunk);
}

static void exit_on_truncation(int signal)
{
	static const char message[] = "perch: a file was cut short while it was being read; try "
				      "again once it is complete\n";
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(STATUS_FAILED);
}

static struct error *map_file(struct source *source, size_t size)
{
	const uint8_t *map = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, source->fd, 0);
	if (map == MAP_FAILED)
		return error_errno(errno, "cannot map it");
	signal(SIGBUS, exit_on_truncation);
	source->map = map;
	source->map_size = source->end = size;
	source_rewind(source);
	return nullptr;
}

struct error *source_open(struct source *source, int fd, struct storage_pool *pool)
{
	*source = (struct source){ .fd = fd, .end = UINT64_MAX, .pool = pool };
	struct stat status;
	if (fstat(fd, &status))
		return error_errno(errno, "cannot examine it");
	source->modified = status.st_mtime;
	if (S_ISREG(status.st_mode) && status.st_size)
		return map_file(source, status.st_size);
	/* With the default size, writer and reader take turns instead of running together. */
	if (S_ISFIFO(status.st_mode))
		fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
	return nullptr;
}

static void forget_bytes(struct source *source)
{
	window_release(&source->window);
	window_release(&source->inflater.window);
	ZSTD_freeDCtx(source->inflater.context);
	source->inflater = (struct inflater){};
}

void source_close(struct source *source)
{
	forget_bytes(source);
	if (source->map)
		munmap((void *)source->map, source->map_size);
	close(source->fd);
}

void source_park(const struct source *source)
{
	if (source->map)
		madvise((void *)source->map, source->map_size, MADV_DONTNEED);
}

void source_rewind(struct source *source)
{
	forget_bytes(source);
	source->offset = source->start;
	if (!source->copied)
		source->window =
			(struct window){ source->map + source->start, source->end - source->start };
}

struct error *source_spool(struct source *source, const void *head, size_t head_size)
{
	AUTO_CLOSE int copy = memfd_create("perf.data", MFD_CLOEXEC);
	if (copy < 0)
		return error_errno(errno, "cannot keep it in memory");
	TRY(file_write_all(copy, head, head_size));

	size_t size = head_size;
	while (source->window.left) {
		TRY(file_write_all(copy, source->window.at, source->window.left));
		size += source->window.left;
		source_advance(source, source->window.left);
		TRY(source_want(source, 1));
	}
	struct source whole = { .fd = copy, .pool = source->pool, .modified = source->modified };
	TRY(map_file(&whole, size));
	copy = -1;
	source_close(source);
	*source = whole;
	return nullptr;
}

static ssize_t read_some(const struct source *source, void *bytes, size_t size, uint64_t offset)
{
	for (;;) {
		ssize_t got = source->map ? pread(source->fd, bytes, size, offset)
					  : read(source->fd, bytes, size);
		if (got >= 0 || (errno != EINTR && errno != EAGAIN))
			return got;
		poll(&(struct pollfd){ source->fd, POLLIN }, 1, -1);
	}
}

struct error *source_want(struct source *source, uint64_t size)
{
	struct window *window = &source->window;

	while (window->left < size && source->offset + window->left < source->end) {
		uint64_t offset = source->offset + window->left;
		ZSTD_outBuffer room = window_room(window, source->pool);
		ssize_t got =
			read_some(source, room.dst, MIN(room.size, source->end - offset), offset);
		if (got < 0)
			return error_errno(errno, "cannot read it");
		if (!got)
			source->end = offset;
		window->left += got;
	}
	return nullptr;
}

bool source_readable(const struct source *source)
{
	return source->end != UINT64_MAX || poll(&(struct pollfd){ source->fd, POLLIN }, 1, 0) > 0;
}

void source_inflate_begin(struct source *source, struct cursor compressed)
{
	struct inflater *inflater = &source->inflater;

	if (!inflater->context) {
		inflater->context = ZSTD_createDCtx();
		if (!inflater->context)
			out_of_memory();
		ZSTD_DCtx_setParameter(inflater->context, ZSTD_d_windowLogMax, INFLATE_WINDOW_LOG);
	}
	inflater->input = (ZSTD_inBuffer){ compressed.at, compressed.left };
	inflater->taken += compressed.left;
	inflater->busy = compressed.left;
}

const char *source_inflate(struct source *source)
{
	struct inflater *inflater = &source->inflater;
	ZSTD_outBuffer room = window_room(&inflater->window, source->pool);

	if (ZSTD_isError(ZSTD_decompressStream(inflater->context, &room, &inflater->input)))
		return "the compressed data is corrupt";
	inflater->window.left += room.pos;
	inflater->given += room.pos;
	inflater->busy = room.pos == room.size || inflater->input.pos < inflater->input.size;
	if (inflater->given > INFLATE_ALLOWANCE + inflater->taken * INFLATE_MOST_RATIO)
		return "the compressed data expands more than 4096 times, which is the limit";
	/* Without rounds, every chunk is held until the end. */
	if (source->pool->in_use > INFLATE_ALLOWANCE &&
	    source->pool->in_use / getpagesize() > (size_t)sysconf(_SC_PHYS_PAGES) / 2)
		return "the decompressed data fills half of this machine's memory, which is the "
		       "limit";
	return nullptr;
}
