/* The command to run. It is forked first and held, so that events can be opened before its exec. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "util/base/error.h"

enum {
	STATUS_SIGNALLED = 128,
};

/* All zeros is no child: every function but child_start() accepts that. */
struct child {
	pid_t pid;
	int exit_fd; /* polls readable once it has exited */
	int control;
	const char *name;
	bool started, reaped;
	int wait_status; /* these two once it is reaped */
	struct rusage usage;
};

#define AUTO_CHILD AUTO(child_release)

struct child_options {
	char *const *argv;
	const sigset_t *mask;  /* the signal mask to give it; null for the caller's */
	bool stdout_to_stderr; /* standard output carries the recording */
};

/* Call it before counters_open(), which may raise a limit that the child would inherit. */
struct error *child_fork(const struct child_options *options, struct child *ret);
/* Lets it exec, and returns when it has. Fails if the command cannot be run. */
struct error *child_start(struct child *child);
/* Whether it has ended, or never was. */
bool child_reap(struct child *child, bool wait);
void child_signal(const struct child *child, int signal);
/* As a shell gives it: 128 + N after signal N. */
int child_exit_status(const struct child *child);
/* A child that was never started exits without running the command. One that runs is left to. */
void child_release(struct child *child);
