/* What /proc tells about tasks, and about the kernel's rules for perf events. */
#pragma once

#include <sys/types.h>

#include "util/base/vec.h"

struct task_status {
	pid_t pid, parent; /* of its process */
	pid_t inner_pid;   /* the process's id in its own pid namespace */
	bool seccomp;
	uint64_t capabilities;
};

/* False if there is no such thread. */
bool procfs_status(pid_t tid, struct task_status *ret);
/* Each appends ids, and none for what has exited. Processes come in rising order. */
void procfs_processes(u32_vec *pids);
void procfs_threads(pid_t pid, u32_vec *tids);
/* For the caller to free; null if there is no such thread. */
char *procfs_thread_name(pid_t pid, pid_t tid);
/* The setting kernel.NAME, or `otherwise`. */
long procfs_kernel_setting(const char *name, long otherwise);
/* A thread whose /proc folder shows the process's memory and files; 0 if there is none. */
pid_t procfs_live_thread(pid_t pid);
