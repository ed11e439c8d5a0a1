#include "util/data/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "util/base/alloc.h"
#include "util/base/workers.h"

enum {
	SLOW_TO_DELETE = 4 << 20,
};

/* The standard descriptor that a link such as /dev/stdout leads to, or -1. */
static int standard_stream_at(const char *path, const struct stat *target)
{
	struct stat link;
	if (lstat(path, &link) || !S_ISLNK(link.st_mode))
		return -1;
	static const int streams[] = { STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO };
	for (size_t i = 0; i < ARRAY_LEN(streams); i++) {
		struct stat stream;
		if (!fstat(streams[i], &stream) && stream.st_dev == target->st_dev &&
		    stream.st_ino == target->st_ino)
			return streams[i];
	}
	return -1;
}

static struct error *adopt_stream(struct output *output, int fd)
{
	output->fd = fd;
	output->stream = true;
	if (fd < 0)
		return error_errno(errno, "cannot open '%s'", output->path);
	if (isatty(fd))
		return error_usage("will not write a recording to a terminal; pipe it to "
				   "'perch report -i -', or name a file with -o");
	return nullptr;
}

static int duplicate(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

/* The only way to a file that has no name. */
static char *path_of_descriptor(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

/* Such a file vanishes with the process. NFS has none, and naming one later takes /proc. */
static int create_nameless(const char *draft)
{
	AUTO_FREE char *copy = xstrdup(draft);
	int fd = open(dirname(copy), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	AUTO_FREE char *link = path_of_descriptor(fd);
	if (!access(link, F_OK))
		return fd;
	fd_drop(&fd);
	return -1;
}

static struct error *create_draft(struct output *output)
{
	const char *slash = strrchr(output->path, '/');
	int directory = slash ? (int)(slash + 1 - output->path) : 0;
	if (!output->path[directory])
		return error_usage("'%s' is not a file's name; give one with -o", output->path);
	AUTO_FREE char *draft = xasprintf("%.*s.perch-%08x", directory, output->path, arc4random());
	output->fd = create_nameless(draft);
	output->nameless = output->fd >= 0;
	if (!output->nameless)
		output->fd = open(draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	if (output->fd < 0)
		return error_errno(errno, "cannot create '%s' (choose another place with -o)",
				   output->path);
	output->draft = STEAL(draft);
	return nullptr;
}

struct error *output_open(struct output *output, const char *path, int fd)
{
	*output = (struct output){ .fd = -1, .path = xstrdup(path ?: "-") };
	if (!path)
		return adopt_stream(output, fd);
	if (!strcmp(path, "-"))
		return adopt_stream(output, duplicate(STDOUT_FILENO));
	struct stat previous;
	if (stat(path, &previous))
		return errno == ENAMETOOLONG ? error_errno(errno, "cannot create '%s'", path)
					     : create_draft(output);
	if (S_ISDIR(previous.st_mode))
		return error_format("'%s' is a directory; name a file with -o", path);
	if (!S_ISREG(previous.st_mode))
		return adopt_stream(output, open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
	int standard = standard_stream_at(path, &previous);
	return standard >= 0 ? adopt_stream(output, duplicate(standard)) : create_draft(output);
}

static void *close_discarded(void *output)
{
	close(((struct output *)output)->discarded);
	return nullptr;
}

/*
 * Freeing a large file's pages takes long enough for rings to overflow, and happens at its last
 * close, so another thread does that. Unlinking it first also spares the write-back that ext4
 * starts when a rename replaces a file.
 */
static void discard(struct output *output, const char *path)
{
	struct stat file;
	bool large = !lstat(path, &file) && file.st_size >= SLOW_TO_DELETE;
	output->discarded = large ? open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
	unlink(path);
	if (output->discarded < 0)
		return;
	output->discarding =
		!thread_start_without_signals(&output->discarder, close_discarded, output);
	if (!output->discarding)
		close(output->discarded);
}

/* A link cannot replace a file, so it is made under the draft's name. */
static struct error *name_draft(struct output *output)
{
	AUTO_FREE char *link = path_of_descriptor(output->fd);
	if (output->nameless && linkat(AT_FDCWD, link, AT_FDCWD, output->draft, AT_SYMLINK_FOLLOW))
		return error_errno(errno, "cannot create '%s'", output->path);
	output->nameless = false;
	return nullptr;
}

struct error *output_replace(struct output *output)
{
	if (!output->draft)
		return nullptr;
	TRY(name_draft(output));
	if (rename(output->draft, output->path))
		return error_errno(errno, "cannot create '%s'", output->path);
	free(STEAL(output->draft));
	return nullptr;
}

struct error *output_publish(struct output *output)
{
	if (!output->draft)
		return nullptr;
	TRY(name_draft(output));
	struct stat previous;
	if (!lstat(output->path, &previous) && previous.st_size) {
		AUTO_FREE char *old = xasprintf("%s.old", output->path);
		discard(output, old);
		if (rename(output->path, old))
			return error_errno(errno, "cannot move '%s' to '%s'", output->path, old);
	}
	return output_replace(output);
}

void output_close(struct output *output)
{
	if (output->discarding)
		pthread_join(output->discarder, nullptr);
	if (output->draft && !output->nameless)
		unlink(output->draft);
	fd_drop(&output->fd);
	free(output->draft);
	free(output->path);
}
