#include "util/capture/target/child.h"

#include <errno.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
	STATUS_NOT_RUN = 127,
};

/* The socket brings the word to start, and takes back the errno of a failed exec. */
[[noreturn]] static void wait_and_exec(const struct child_options *options, int control)
{
	char start;
	if (TEMP_FAILURE_RETRY(read(control, &start, 1)) != 1)
		_exit(STATUS_NOT_RUN);
	if (options->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (options->mask)
		sigprocmask(SIG_SETMASK, options->mask, nullptr);
	execvp(options->argv[0], options->argv);
	int code = errno;
	send(control, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(STATUS_NOT_RUN);
}

struct error *child_fork(const struct child_options *options, struct child *ret)
{
	const char *name = options->argv[0];
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno(errno, "cannot run '%s'", name);
	/* Were SIGCHLD ignored, the kernel would throw the exit status away. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	pid_t pid = fork();
	if (!pid) {
		signal(SIGCHLD, on_child);
		close(ends[0]);
		wait_and_exec(options, ends[1]);
	}
	int code = errno;
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return error_errno(code, "cannot run '%s'", name);
	}
	*ret = (struct child){ .pid = pid, .control = ends[0], .name = name };
	ret->exit_fd = pidfd_open(pid, 0);
	return ret->exit_fd < 0
		       ? error_errno(errno, "cannot watch '%s', which takes Linux 5.3", name)
		       : nullptr;
}

struct error *child_start(struct child *child)
{
	int code = 0;
	if (send(child->control, "", 1, MSG_NOSIGNAL) != 1)
		return error_errno(errno, "cannot run '%s'", child->name);
	if (TEMP_FAILURE_RETRY(read(child->control, &code, sizeof(code))) != sizeof(code)) {
		child->started = true;
		return nullptr;
	}
	if (code == ENOENT && !strchr(child->name, '/'))
		return error_format("cannot run '%s': it is not in PATH; a program in this folder "
				    "is './%s'",
				    child->name, child->name);
	/* A folder of PATH that cannot be searched gives this too. */
	if (code == EACCES && !strchr(child->name, '/'))
		return error_format(
			"cannot run '%s': no program of that name in PATH may be executed",
			child->name);
	return error_errno(code, "cannot run '%s'", child->name);
}

bool child_reap(struct child *child, bool wait)
{
	if (child->pid && !child->reaped)
		child->reaped = TEMP_FAILURE_RETRY(wait4(child->pid, &child->wait_status,
							 wait ? 0 : WNOHANG, &child->usage)) != 0;
	return !child->pid || child->reaped;
}

void child_signal(const struct child *child, int signal)
{
	if (child->pid && !child->reaped)
		kill(child->pid, signal);
}

int child_exit_status(const struct child *child)
{
	int status = child->wait_status;
	return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

void child_release(struct child *child)
{
	if (!child->pid)
		return;
	shutdown(child->control, SHUT_RDWR);
	child_reap(child, !child->started);
	fd_drop(&child->control);
	fd_drop(&child->exit_fd);
	*child = (struct child){};
}
