#include "util/capture/keep/jit_maps.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>

#include "util/capture/host/procfs.h"
#include "util/capture/keep/mapped_file.h"

enum {
	MOST_HELD = 128,
	MOST_MAP_BYTES = 1 << 30,
};

static char *map_path(pid_t pid)
{
	return xasprintf("/tmp/perf-%d.map", pid);
}

/*
 * The container's symlinks must not lead out of it. Nor may the map be one: its root may be the
 * host's, where perch can read more than the process can.
 */
static int open_in_root(pid_t tid, const char *path)
{
	AUTO_FREE char *root_path = xasprintf("/proc/%d/root", tid);
	AUTO_CLOSE int root = open(root_path, O_PATH | O_CLOEXEC);
	struct open_how how = { .flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	AUTO_CLOSE int place = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	return mapped_file_reopen(place);
}

bool jit_maps_hold(struct jit_maps *maps, pid_t pid)
{
	vec_for_each(map, &maps->held)
		if (map->pid == pid)
			return true;
	pid_t tid = procfs_live_thread(pid);
	struct task_status status;
	if (maps->held.len == MOST_HELD || !procfs_status(tid, &status))
		return true;
	pid_t inner_pid = status.inner_pid ?: pid;
	if (inner_pid == pid && mapped_file_in_sight("/tmp", tid))
		return true;
	AUTO_FREE char *path = map_path(inner_pid);
	int fd = open_in_root(tid, path);
	if (fd >= 0)
		vec_push(&maps->held, (struct jit_map){ pid, fd });
	return fd >= 0;
}

/* A new private file takes the name, so nothing is written through a link that lies there. */
static struct error *copy_map(const struct jit_map *map)
{
	AUTO_FREE char *path = map_path(map->pid);
	AUTO_FREE char *draft = xasprintf("%s.XXXXXX", path);
	AUTO_CLOSE int copy = mkostemp(draft, O_CLOEXEC);
	if (copy < 0)
		return error_errno(errno, "cannot create '%s'", path);
	if (sendfile(copy, map->fd, nullptr, MOST_MAP_BYTES) >= 0 && !rename(draft, path))
		return nullptr;
	int code = errno;
	unlink(draft);
	return error_errno(code, "cannot write '%s'", path);
}

struct error *jit_maps_copy(const struct jit_maps *maps)
{
	vec_for_each(map, &maps->held)
		TRY(copy_map(map));
	return nullptr;
}

void jit_maps_release(struct jit_maps *maps)
{
	vec_for_each(map, &maps->held)
		close(map->fd);
	vec_release(&maps->held);
}
