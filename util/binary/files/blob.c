#include "util/binary/files/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <lzma.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "util/base/file.h"

enum {
	/* Deflate cannot do better than 1032 to 1, and real DWARF is near 3 to 1. */
	MOST_EXPANSION = 1100,
	USUAL_EXPANSION = 8,
	MOST_XZ_MEMORY = 256 << 20,
};

enum outcome {
	UNPACKED,
	NEEDS_ROOM,
	CORRUPT,
};

int open_regular(const char *path, int flags)
{
	struct stat status;
	if (stat(path, &status))
		return -1;
	errno = EINVAL;
	if (!S_ISREG(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
}

bool blob_map(int fd, struct blob *ret)
{
	struct stat status;
	if (fstat(fd, &status))
		return false;
	void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return false;
	*ret = (struct blob){ bytes, status.st_size, BLOB_MAPPED };
	return true;
}

bool blob_open(const char *path, struct blob *ret)
{
	AUTO_CLOSE int fd = open_regular(path, 0);
	if (fd < 0)
		return false;
	if (strcmp(path, "/proc/kallsyms") != 0)
		return blob_map(fd, ret);
	AUTO_TEXT struct text contents = { 0 };
	AUTO(error_drop) struct error *error = file_read(path, &contents);
	if (error)
		return false;
	*ret = (struct blob){ (uint8_t *)STEAL(contents.at), contents.len, BLOB_HEAP };
	return true;
}

static enum outcome unpack_deflate(struct blob in, bool gzip, uint8_t *out, size_t *size)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
	if (!state)
		out_of_memory();
	enum libdeflate_result result =
		(gzip ? libdeflate_gzip_decompress
		      : libdeflate_zlib_decompress)(state, in.bytes, in.size, out, *size, size);
	libdeflate_free_decompressor(state);
	if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
		return NEEDS_ROOM;
	return result == LIBDEFLATE_SUCCESS ? UNPACKED : CORRUPT;
}

static enum outcome unpack_zstd(struct blob in, uint8_t *out, size_t *size)
{
	*size = ZSTD_decompress(out, *size, in.bytes, in.size);
	if (ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall)
		return NEEDS_ROOM;
	return ZSTD_isError(*size) ? CORRUPT : UNPACKED;
}

static enum outcome unpack_xz(struct blob in, uint8_t *out, size_t *size)
{
	uint64_t memory = MOST_XZ_MEMORY;
	size_t taken = 0, made = 0;
	lzma_ret result = lzma_stream_buffer_decode(&memory, 0, NULL, in.bytes, &taken, in.size,
						    out, &made, *size);
	*size = made;
	if (result == LZMA_BUF_ERROR)
		return NEEDS_ROOM;
	return result == LZMA_OK ? UNPACKED : CORRUPT;
}

static enum outcome unpack(struct blob in, enum packing method, uint8_t *out, size_t *size)
{
	if (method == PACKED_XZ)
		return unpack_xz(in, out, size);
	if (method == PACKED_ZSTD)
		return unpack_zstd(in, out, size);
	return unpack_deflate(in, method == PACKED_GZIP, out, size);
}

bool blob_decompress(struct blob packed, enum packing method, uint64_t size, struct blob *ret)
{
	for (size_t room = size ?: packed.size * USUAL_EXPANSION;
	     room && room <= packed.size * MOST_EXPANSION; room *= 2) {
		AUTO_FREE uint8_t *bytes = xmalloc(room);
		size_t made = room;
		enum outcome outcome = unpack(packed, method, bytes, &made);
		if (outcome == UNPACKED) {
			*ret = (struct blob){ STEAL(bytes), made, BLOB_HEAP };
			return true;
		}
		if (outcome == CORRUPT || size)
			break;
	}
	errno = EINVAL;
	return false;
}

void blob_park(struct blob blob, uint64_t offset, uint64_t size)
{
	if (blob.kind != BLOB_MAPPED || offset >= blob.size)
		return;
	uint64_t before = offset % getpagesize();
	madvise((void *)(blob.bytes + offset - before), before + MIN(size, blob.size - offset),
		MADV_DONTNEED);
}

void blob_release(struct blob *blob)
{
	if (blob->kind == BLOB_MAPPED)
		munmap((void *)blob->bytes, blob->size);
	else if (blob->kind == BLOB_HEAP)
		free((void *)blob->bytes);
	*blob = (struct blob){ 0 };
}
