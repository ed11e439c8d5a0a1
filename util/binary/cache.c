#include "util/binary/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/binary/files/blob.h"

/* An entry's file, and where its bytes come from: `fd`, or if that is negative, `blob`. */
struct addition {
	const char *path, *name;
	const struct build_id *id;
	int fd;
	struct blob blob;
};

static char *cache_root(const char *directory)
{
	directory = directory ?: getenv("PERF_BUILDID_DIR");
	if (directory && *directory)
		return xstrdup(directory);
	const char *home = getenv("HOME");
	return home && *home ? xasprintf("%s/.debug", home) : nullptr;
}

char *cache_path(const char *directory, const struct build_id *id, const char *name)
{
	AUTO_FREE char *root = cache_root(directory);
	if (!root || id->size < 2)
		return nullptr;
	struct build_id_text text = build_id_text(id);
	return xasprintf("%s/.build-id/%.2s/%s/%s", root, text.hex, text.hex + 2, name);
}

/* perf makes hard links, which change with the original: such an entry is replaced by a copy. */
static bool is_cached(const char *directory, const struct build_id *id, const char *name)
{
	AUTO_FREE char *path = cache_path(directory, id, name);
	struct stat status;
	return path && !stat(path, &status) && status.st_size && status.st_nlink == 1;
}

/* Creates and opens a folder below `root`, following no link and never going up. */
static int open_below(int root, const char *path)
{
	AUTO_FREE char *names = xstrdup(path);
	int at = fcntl(root, F_DUPFD_CLOEXEC, 0);
	for (char *rest = names, *name; at >= 0 && (name = strsep(&rest, "/"));) {
		if (!*name)
			continue;
		AUTO_CLOSE int parent = at;
		errno = EINVAL;
		if (!strcmp(name, "..") || (mkdirat(parent, name, 0700) && errno != EEXIST))
			return -1;
		at = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	return at;
}

static struct error *copy_file(int from, int to)
{
	if (!ioctl(to, FICLONE, from))
		return nullptr;
	for (off_t at = 0;;) {
		ssize_t sent = sendfile(to, from, &at, 1 << 30);
		if (!sent)
			return nullptr;
		if (sent < 0 && errno != EINTR)
			return error_errno(errno, "cannot copy it");
	}
}

static struct error *fill(int fd, const struct addition *addition)
{
	if (addition->fd < 0)
		return file_write_all(fd, addition->blob.bytes, addition->blob.size);
	TRY(copy_file(addition->fd, fd));
	struct build_id copied;
	bool is_digest;
	if (!identity_of_file(fd, &copied, &is_digest) || !build_id_same(&copied, addition->id))
		return error_format("it has changed since it was mapped");
	return nullptr;
}

/* A name for what is being made. Thread ids repeat among containers that share a cache. */
static char *unfinished_name(void)
{
	return xasprintf(".new.%08x%08x", arc4random(), arc4random());
}

static struct error *finish(int folder, const char *unfinished, const char *name)
{
	if (!renameat(folder, unfinished, folder, name))
		return nullptr;
	struct error *error = error_errno(errno, "cannot create '%s'", name);
	unlinkat(folder, unfinished, 0);
	return error;
}

static struct error *store_file(int root, const char *entry, const struct addition *addition)
{
	AUTO_CLOSE int folder = open_below(root, entry);
	if (folder < 0)
		return error_errno(errno, "cannot create its folder");
	AUTO_FREE char *unfinished = unfinished_name();
	AUTO_CLOSE int fd = openat(folder, unfinished, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(errno, "cannot create a file");
	struct error *error = fill(fd, addition);
	if (!error)
		return finish(folder, unfinished, addition->name);
	unlinkat(folder, unfinished, 0);
	return error;
}

static struct error *store_link(int root, const char *entry, const char *hex)
{
	AUTO_FREE char *index = xasprintf(".build-id/%.2s", hex);
	AUTO_CLOSE int folder = open_below(root, index);
	if (folder < 0)
		return error_errno(errno, "cannot create '%s'", index);
	AUTO_FREE char *target = xasprintf("../../%s", entry);
	AUTO_FREE char *unfinished = unfinished_name();
	if (symlinkat(target, folder, unfinished))
		return error_errno(errno, "cannot create a link");
	return finish(folder, unfinished, hex + 2);
}

static struct error *store(const char *root_path, const struct addition *addition)
{
	if (addition->id->size < 2)
		return error_format("it has no build id");
	TRY(file_make_directories(root_path, 0700));
	AUTO_CLOSE int root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (root < 0)
		return error_errno(errno, "cannot open the cache");
	struct build_id_text id = build_id_text(addition->id);
	AUTO_FREE char *entry =
		xasprintf("%s/%s", addition->path + strspn(addition->path, "/"), id.hex);
	TRY(store_file(root, entry, addition));
	return store_link(root, entry, id.hex);
}

static struct error *add(const char *directory, const struct addition *addition)
{
	AUTO_FREE char *root = cache_root(directory);
	if (!root)
		return error_format("cannot cache '%s': set HOME or PERF_BUILDID_DIR",
				    addition->path);
	return error_wrap(store(root, addition), "cannot cache '%s' in '%s'", addition->path, root);
}

struct error *cache_add_file(const char *directory, int fd, const char *path,
			     const struct build_id *id)
{
	if (is_cached(directory, id, "elf"))
		return nullptr;
	return add(directory, &(struct addition){ path, "elf", id, fd });
}

struct error *cache_add_vdso(const char *directory)
{
	struct build_id id;
	if (!build_id_of_vdso(&id) || is_cached(directory, &id, "vdso"))
		return nullptr;
	struct addition addition = { "[vdso]", "vdso", &id, -1 };
	addition.blob.bytes = running_vdso(&addition.blob.size);
	return add(directory, &addition);
}

/* The kernel shows zeros to those who may not see addresses. Per-CPU symbols come first. */
static bool shows_addresses(void)
{
	AUTO(stream_drop) FILE *stream = fopen("/proc/kallsyms", "re");
	char line[1024];
	for (int i = 0; i < 64 && stream && fgets(line, sizeof(line), stream); i++)
		if (strtoull(line, nullptr, 16))
			return true;
	return false;
}

struct error *cache_add_kallsyms(const char *directory)
{
	struct build_id id;
	if (!build_id_of_kernel(&id) || is_cached(directory, &id, "kallsyms") || !shows_addresses())
		return nullptr;
	AUTO(blob_release) struct blob symbols = {};
	if (!blob_open("/proc/kallsyms", &symbols))
		return error_errno(errno, "cannot read '/proc/kallsyms'");
	return add(directory,
		   &(struct addition){ "[kernel.kallsyms]", "kallsyms", &id, -1, symbols });
}
