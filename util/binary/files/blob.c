#include "util/binary/files/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "util/base/file.h"

enum {
	LEAST_KEPT_OPEN = 2 << 20,
	KEPT_SHARE = 4, /* of the descriptors; the rest are left to those who cannot do without */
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

static void keep_open(struct blob *blob, int fd)
{
	struct rlimit limit = {};
	getrlimit(RLIMIT_NOFILE, &limit);
	blob->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (blob->fd < 0)
		return;
	if ((rlim_t)blob->fd < limit.rlim_cur / KEPT_SHARE)
		blob->kind = BLOB_OPEN;
	else
		close(blob->fd);
}

bool blob_map(int fd, struct blob *ret)
{
	struct stat status;
	if (fstat(fd, &status))
		return false;
	void *bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return false;
	*ret = (struct blob){ bytes, status.st_size, BLOB_MAPPED };
	if (ret->size >= LEAST_KEPT_OPEN)
		keep_open(ret, fd);
	return true;
}

bool blob_open(const char *path, struct blob *ret)
{
	AUTO_CLOSE int fd = open_regular(path, 0);
	if (fd < 0)
		return false;
	if (strcmp(path, "/proc/kallsyms") != 0)
		return blob_map(fd, ret);
	AUTO_TEXT struct text contents = {};
	AUTO(error_drop) struct error *error = file_read(path, &contents);
	if (error)
		return false;
	*ret = (struct blob){ (uint8_t *)STEAL(contents.at), contents.len, BLOB_HEAP };
	return true;
}

size_t blob_copy(struct blob blob, uint64_t offset, size_t size, void *ret)
{
	if (offset >= blob.size)
		return 0;
	size = MIN(size, blob.size - offset);
	if (blob.kind != BLOB_OPEN) {
		memcpy(ret, blob.bytes + offset, size);
		return size;
	}
	ssize_t copied = TEMP_FAILURE_RETRY(pread(blob.fd, ret, size, offset));
	return MAX(copied, 0);
}

static bool is_mapped(struct blob blob)
{
	return blob.kind == BLOB_MAPPED || blob.kind == BLOB_OPEN;
}

void blob_park(struct blob blob)
{
	if (is_mapped(blob))
		madvise((void *)blob.bytes, blob.size, MADV_DONTNEED);
}

void blob_release(struct blob *blob)
{
	if (blob->kind == BLOB_OPEN)
		close(blob->fd);
	if (is_mapped(*blob))
		munmap((void *)blob->bytes, blob->size);
	else if (blob->kind == BLOB_HEAP)
		free((void *)blob->bytes);
	*blob = (struct blob){};
}
