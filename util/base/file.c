#include "util/base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

struct error *file_read(const char *path, struct text *contents)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno(errno, "cannot open '%s'", path);
	for (;;) {
		vec_reserve(contents, 4096);
		ssize_t got = read(fd, contents->at + contents->len, contents->cap - contents->len);
		if (!got)
			return nullptr;
		if (got > 0)
			contents->len += got;
		else if (errno != EINTR)
			return error_errno(errno, "cannot read '%s'", path);
	}
}

char *file_read_string(const char *path_format, ...)
{
	AUTO_TEXT struct text path = {};
	va_list args;
	va_start(args, path_format);
	text_vprintf(&path, path_format, args);
	va_end(args);

	AUTO_TEXT struct text contents = {};
	AUTO(error_drop) struct error *error = file_read(text_string(&path), &contents);
	if (error)
		return nullptr;
	while (contents.len && isspace((unsigned char)*vec_last(&contents)))
		contents.len--;
	return xstrndup(text_string(&contents), contents.len);
}

struct error *file_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
		if (wrote >= 0)
			done += wrote;
		else if (errno != EINTR)
			return error_errno(errno, "cannot write");
	}
	return nullptr;
}

struct error *file_make_directories(const char *path, mode_t mode)
{
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		AUTO_FREE char *parent = xstrndup(path, end - path);
		if (mkdir(parent, mode) && errno != EEXIST)
			return error_errno(errno, "cannot create '%s'", parent);
	}
	return nullptr;
}

const char *sysfs_root(void)
{
	return getenv("SYSFS_PATH") ?: "/sys";
}
