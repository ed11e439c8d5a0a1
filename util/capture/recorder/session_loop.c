/* The life of a recording: enable, wait and drain, stop, and outlast the command. */
#include <errno.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <sys/resource.h>

#include "util/base/clock.h"
#include "util/capture/open/refusal.h"
#include "util/capture/recorder/session.h"

enum {
	PASS_MS = 100,
	/* Early passes come sooner, to catch the files of a command that does not live long. */
	FIRST_PASS_MS = 4,
	FLUSH_MS = 400,
	DRAINING_NICE = -10,
	HUNG_UP = POLLHUP | POLLERR | POLLNVAL,
};

/* The first places in `fds`. Then come the rings. */
enum {
	WATCH_STOP,
	WATCH_COMMAND,
	WATCH_PROCESS,
	WATCH_RINGS
};

struct loop {
	struct session *session;
	VEC(struct pollfd) fds;
	VEC(int) process_fds; /* of the processes of -p that have not exited */
	bool processes_exited, hung_up;
	bool stopped;			       /* the rings are done with */
	bool interrupted;		       /* asked to stop since this was last cleared */
	uint64_t pass_ms, enable_at, flush_at; /* `enable_at` is 0 unless a delay is running */
};

static void loop_release(struct loop *loop)
{
	vec_for_each(fd, &loop->process_fds)
		close(*fd);
	vec_release(&loop->process_fds);
	vec_release(&loop->fds);
}

static uint64_t now_ms(void)
{
	return clock_now(CLOCK_MONOTONIC) / NANOSECONDS_PER_MS;
}

/* A process's events stay alive in its children, so they cannot tell when it exits. */
static void watch_processes(struct loop *loop)
{
	const struct target *target = &loop->session->target;
	if (target->kind != TARGET_PROCESSES)
		return;
	vec_for_each(pid, &target->tasks) {
		int fd = pidfd_open((pid_t)*pid, 0);
		if (fd >= 0) {
			vec_push(&loop->process_fds, fd);
		} else if (errno != ESRCH) {
			loop_release(loop);
			return;
		}
	}
}

static void add_watch(struct loop *loop, int fd)
{
	vec_push(&loop->fds, (struct pollfd){ .fd = fd, .events = POLLIN });
}

/* Any member wakes for the whole ring, so one each is enough, however many threads there are. */
static void list_watches(struct loop *loop)
{
	struct session *session = loop->session;
	const struct child *child = &session->child;
	loop->fds.len = 0;
	add_watch(loop, !session->job->live ? session->signals.fd
			: loop->stopped	    ? -1
					    : session->job->stop_fd);
	add_watch(loop, child->pid && !child->reaped ? child->exit_fd : -1);
	add_watch(loop, loop->process_fds.len ? *vec_last(&loop->process_fds) : -1);
	vec_for_each(ring, &session->recorder.rings) {
		bool alive = !loop->stopped && ring->watched < ring->members.len;
		add_watch(loop, alive ? ring->members.at[ring->watched].fd : -1);
	}
}

static void skip_exited_members(struct ring *ring)
{
	while (++ring->watched < ring->members.len) {
		struct pollfd next = { .fd = ring->members.at[ring->watched].fd };
		if (poll(&next, 1, 0) <= 0)
			return;
	}
}

static void wait_for_work(struct loop *loop)
{
	struct session *session = loop->session;
	uint64_t timeout = loop->pass_ms, now = now_ms();
	if (loop->enable_at)
		timeout = MIN(timeout, loop->enable_at - MIN(now, loop->enable_at));
	loop->pass_ms = MIN(2 * loop->pass_ms, PASS_MS);
	list_watches(loop);
	if (poll(loop->fds.at, loop->fds.len, (int)timeout) <= 0)
		return;

	if (loop->fds.at[WATCH_STOP].revents)
		loop->interrupted = session->job->live || stop_signals_take(&session->signals);
	if (loop->fds.at[WATCH_COMMAND].revents)
		child_reap(&session->child, true);
	if (loop->fds.at[WATCH_PROCESS].revents) {
		close(loop->process_fds.at[--loop->process_fds.len]);
		loop->processes_exited = !loop->process_fds.len;
	}
	vec_for_each(ring, &session->recorder.rings)
		if (loop->fds.at[WATCH_RINGS + ring->index].revents & HUNG_UP)
			skip_exited_members(ring);
}

static void make_pass(struct loop *loop)
{
	struct session *session = loop->session;
	if (!loop->stopped)
		session_drain(session);
	vec_for_each(part, &session->parts)
		CALL_HOOK(*part, pass, &session->recorder);
	if (session->taker)
		session->taker->hooks->take_round(session->taker);
	else
		recorder_end_round(&session->recorder);
	uint64_t now = now_ms();
	if (session->job->live || now >= loop->flush_at) {
		session_flush(session);
		loop->flush_at = now + FLUSH_MS;
	}
}

static bool rings_hung_up(const struct recorder *recorder)
{
	vec_for_each(ring, &recorder->rings)
		if (ring->watched < ring->members.len)
			return false;
	return true;
}

static bool target_exited(const struct loop *loop)
{
	const struct session *session = loop->session;
	if (session->child.reaped || loop->processes_exited)
		return true;
	return session->target.kind != TARGET_COMMAND && rings_hung_up(&session->recorder);
}

/* The kernel takes the events off a process that gains privileges, and it runs on. */
static void notice_escape(struct loop *loop)
{
	const struct session *session = loop->session;
	if (loop->hung_up || target_exited(loop) || !rings_hung_up(&session->recorder))
		return;
	loop->hung_up = true;
	if (refusal_of(&HARMLESS_ATTR(), session->child.pid, -1) == EACCES &&
	    !session->recorder.options->quiet)
		notice("'%s' has gained privileges, which ends its sampling; run perch with sudo",
		       session->child.name);
}

static void enable_events(struct loop *loop)
{
	struct recorder *recorder = &loop->session->recorder;
	uint64_t delay = recorder->options->target.delay_ms;
	for (size_t i = 0; i < recorder->specs->len; i++) {
		const struct event_spec *spec = &recorder->specs->at[i];
		if (spec->leader == i && !spec->attr.enable_on_exec &&
		    (!delay || i == recorder->tracking))
			counters_enable_event(recorder->counters, i);
	}
	recorder->sampling = !delay;
}

static void sample_until_stopped(struct loop *loop)
{
	struct session *session = loop->session;
	struct recorder *recorder = &session->recorder;
	if (!recorder->sampling)
		loop->enable_at = now_ms() + MIN(recorder->options->target.delay_ms, INT64_MAX);
	while (!loop->interrupted && !target_exited(loop) && !session_output_failed(session)) {
		wait_for_work(loop);
		notice_escape(loop);
		if (loop->enable_at && now_ms() >= loop->enable_at) {
			counters_enable(recorder->counters);
			recorder->sampling = true;
			loop->enable_at = 0;
		}
		make_pass(loop);
	}
}

static void stop_sampling(struct loop *loop)
{
	struct session *session = loop->session;
	counters_disable(session->recorder.counters);
	session->recorder.sampling = false;
	loop->enable_at = loop->flush_at = 0;
	make_pass(loop);
	loop->stopped = true;
	session_settle_losses(session);
}

/* A command that is being profiled is not harmed for perch's own trouble. A mere timer is ended. */
static void end_command(struct loop *loop)
{
	struct session *session = loop->session;
	session->ended_command = loop->interrupted;
	if (child_reap(&session->child, false))
		return;
	if (loop->interrupted || target_is_attached(&session->target) || session->job->live) {
		child_signal(&session->child, SIGTERM);
		session->ended_command = true;
	} else if (session_output_failed(session)) {
		notice("the recording has stopped; waiting for '%s' (Ctrl-C ends it)",
		       session->child.name);
	}
}

/* Passes go on, without the rings, while the command runs. Only a further signal cuts that short.
 */
static void outlast_command(struct loop *loop)
{
	struct session *session = loop->session;
	end_command(loop);
	while (!session->job->live && !child_reap(&session->child, false)) {
		loop->interrupted = false;
		wait_for_work(loop);
		make_pass(loop);
		if (loop->interrupted && session->ended_command)
			break;
		if (loop->interrupted)
			end_command(loop);
	}
}

struct error *session_run(struct session *session)
{
	AUTO(loop_release) struct loop loop = { session, .pass_ms = FIRST_PASS_MS };
	watch_processes(&loop);
	/* Enabled first, so that nothing falls between /proc and the rings. */
	enable_events(&loop);
	session_synthesize(session);

	/* Where it is allowed, so that a burst of busy threads does not starve the draining. */
	int niceness = getpriority(PRIO_PROCESS, 0);
	setpriority(PRIO_PROCESS, 0, MIN(niceness, DRAINING_NICE));
	struct error *error = session->child.pid ? child_start(&session->child) : nullptr;
	if (!error) {
		session_publish(session);
		sample_until_stopped(&loop);
	}
	stop_sampling(&loop);
	setpriority(PRIO_PROCESS, 0, niceness);
	if (!error)
		outlast_command(&loop);
	vec_for_each(part, &session->parts)
		CALL_HOOK(*part, finish, &session->recorder);
	return error ?: session_finish_output(session);
}
