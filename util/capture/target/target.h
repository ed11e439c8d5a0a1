/* What is observed: a command, running processes or threads, or whole CPUs. */
#pragma once

#include <sys/types.h>

#include "util/base/options.h"

/* All zeros is the default: the command. */
struct target_options {
	const char *pids, *tids, *cpus;
	bool all_cpus;
	bool per_thread;	  /* each command lists this option itself: its help differs */
	bool no_inherit, inherit; /* at most one is set */
	uint64_t delay_ms;
};

/* -p, -t, -a, -C, -i and -D. */
extern const struct option_spec target_option_table[];

enum target_kind {
	TARGET_COMMAND,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_CPUS,
};

/* All zeros can be released. */
struct target {
	enum target_kind kind;
	u32_vec tasks; /* sorted process or thread ids; the command's, once it is forked */
	u32_vec cpus;  /* those of -C, else `online`; sorted */
	u32_vec online;
	bool per_thread;
	bool inherit;	    /* new threads and children are followed */
	bool inherit_asked; /* and not only by default */
};

struct target_thread {
	pid_t pid, tid; /* both -1 for whatever runs on a CPU */
};
typedef VEC(struct target_thread) target_thread_vec;

#define AUTO_TARGET AUTO(target_release)

/* Whether it is tasks that were running already. */
static inline bool target_is_attached(const struct target *target)
{
	return target->kind == TARGET_PROCESSES || target->kind == TARGET_THREADS;
}

/* With no command and no option the target is every CPU, as for perf. */
struct error *target_resolve(const struct target_options *options, bool has_command,
			     struct target *ret);
void target_release(struct target *target);
/* Makes `pid` the process of a TARGET_COMMAND. Does nothing to other kinds. */
void target_set_command(struct target *target, pid_t pid);
/* Appends the threads that the target has at this moment. */
void target_list_threads(const struct target *target, target_thread_vec *threads);
