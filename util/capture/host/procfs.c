#include "util/capture/host/procfs.h"

#include <dirent.h>
#include <errno.h>

#include "util/base/file.h"
#include "util/base/parse.h"

/* The last number on the line that starts with `label`, or 0. */
static uint64_t status_field(const char *status, const char *label, int base)
{
	const char *line = strstr(status, label);
	if (!line)
		return 0;
	const char *tab = memrchr(line, '\t', strchrnul(line + 1, '\n') - line);
	return tab ? strtoull(tab, nullptr, base) : 0;
}

bool procfs_status(pid_t tid, struct task_status *ret)
{
	AUTO_FREE char *status = file_read_string("/proc/%d/status", tid);
	if (!status)
		return false;
	*ret = (struct task_status){
		.pid = (pid_t)status_field(status, "\nTgid:", 10),
		.parent = (pid_t)status_field(status, "\nPPid:", 10),
		.inner_pid = (pid_t)status_field(status, "\nNStgid:", 10),
		.seccomp = status_field(status, "\nSeccomp:", 10),
		.capabilities = status_field(status, "\nCapEff:", 16),
	};
	return ret->pid > 0;
}

static void list_numbers(const char *path, u32_vec *numbers)
{
	DIR *directory = opendir(path);
	if (!directory)
		return;
	uint64_t number;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (parse_u64(entry->d_name, &number))
			vec_push(numbers, (uint32_t)number);
	closedir(directory);
}

void procfs_processes(u32_vec *pids)
{
	list_numbers("/proc", pids);
}

void procfs_threads(pid_t pid, u32_vec *tids)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);
	list_numbers(path, tids);
}

char *procfs_thread_name(pid_t pid, pid_t tid)
{
	return file_read_string("/proc/%d/task/%d/comm", pid, tid);
}

long procfs_kernel_setting(const char *name, long otherwise)
{
	AUTO_FREE char *value = file_read_string("/proc/sys/kernel/%s", name);
	return value ? strtol(value, nullptr, 10) : otherwise;
}

static bool shows_files(pid_t tid)
{
	AUTO_FREE char *root = xasprintf("/proc/%d/root", tid);
	char first;
	return readlink(root, &first, 1) >= 0 || errno != ENOENT;
}

pid_t procfs_live_thread(pid_t pid)
{
	if (shows_files(pid))
		return pid;
	/* The main thread has called pthread_exit(). */
	AUTO_VEC u32_vec tids = {};
	procfs_threads(pid, &tids);
	vec_for_each(tid, &tids)
		if (shows_files((pid_t)*tid))
			return (pid_t)*tid;
	return 0;
}
