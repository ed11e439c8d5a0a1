#include "util/capture/keep/mapped_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "util/base/clock.h"
#include "util/binary/identity.h"
#include "util/capture/open/clock_probe.h"

size_t mapped_file_name_length(const char *path)
{
	static const char mark[] = " (deleted)";
	size_t length = strlen(path), mark_length = strlen(mark);
	bool deleted = length > mark_length && !strcmp(path + length - mark_length, mark);
	return deleted ? length - mark_length : length;
}

int mapped_file_reopen(int place)
{
	struct stat status;
	if (place < 0 || fstat(place, &status) || !S_ISREG(status.st_mode))
		return -1;
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", place);
	return open(path, O_RDONLY | O_CLOEXEC);
}

/* Devices are not compared: overlayfs and btrfs show another one in a mapping than in stat(). */
static int open_if_mapped(const char *path, const struct mmap_record *mapping)
{
	AUTO_CLOSE int place = open(path, O_PATH | O_CLOEXEC);
	struct stat status;
	if (place < 0 || fstat(place, &status) ||
	    (!mapping->build_id.size && status.st_ino != mapping->inode))
		return -1;
	int fd = mapped_file_reopen(place);
	struct build_id id;
	if (fd < 0 || (mapping->build_id.size
			       ? build_id_of_file(fd, &id) && build_id_same(&id, &mapping->build_id)
			       : file_has_inode(fd, mapping->inode, mapping->generation)))
		return fd;
	close(fd);
	return -1;
}

int mapped_file_open(const struct mmap_record *mapping, pid_t tid)
{
	AUTO_FREE char *in_root = xasprintf("/proc/%d/root%s", tid, mapping->path);
	/* Only a privileged user may follow these links. */
	AUTO_FREE char *by_range = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
					     mapping->start, mapping->start + mapping->length);
	AUTO_FREE char *program = xasprintf("/proc/%d/exe", tid);
	const char *ways[] = { by_range, in_root, program, mapping->path };
	int fd = -1;
	for (size_t i = 0; fd < 0 && i < ARRAY_LEN(ways); i++)
		fd = open_if_mapped(ways[i], mapping);
	return fd;
}

bool mapped_file_in_sight(const char *path, pid_t tid)
{
	AUTO_FREE char *in_root = xasprintf("/proc/%d/root%s", tid, path);
	struct stat ours, theirs;
	return !stat(path, &ours) && !stat(in_root, &theirs) && ours.st_dev == theirs.st_dev &&
	       ours.st_ino == theirs.st_ino;
}

bool mapped_file_changed_since(int fd, uint64_t mapped_at, const struct recording_clock *clock)
{
	struct stat status;
	if (fstat(fd, &status))
		return true;
	/* `cp -p` sets the time of modification back. Deleting a file moves only the other one. */
	uint64_t changed_at = nanoseconds_of(status.st_nlink ? status.st_ctim : status.st_mtim);
	/* A time in the future is from a file server whose clock is ahead. */
	if (changed_at < clock->started_at || changed_at > clock_now(CLOCK_REALTIME))
		return false;
	uint64_t now;
	if (!event_clock_now(&clock->like, &now))
		return true;
	uint64_t age = now - MIN(mapped_at, now);
	/* The two clocks may drift apart, by less than a thousandth. */
	return changed_at + (age - age / 1000) > clock_now(CLOCK_REALTIME);
}
