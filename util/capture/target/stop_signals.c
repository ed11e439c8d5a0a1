#include "util/capture/target/stop_signals.h"

#include <errno.h>
#include <sys/signalfd.h>

static sigset_t stopping_signals(void)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	struct sigaction hangup;
	if (!sigaction(SIGHUP, nullptr, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	return set;
}

static sigset_t blocked_signals(void)
{
	sigset_t set = stopping_signals();
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	return set;
}

struct error *stop_signals_begin(struct stop_signals *ret)
{
	sigset_t stopping = stopping_signals(), blocked = blocked_signals();
	ret->fd = signalfd(-1, &stopping, SFD_CLOEXEC | SFD_NONBLOCK);
	if (ret->fd < 0)
		return error_errno(errno, "cannot watch for signals");
	pthread_sigmask(SIG_BLOCK, &blocked, &ret->original);
	ret->active = true;
	return nullptr;
}

int stop_signals_take(const struct stop_signals *signals)
{
	struct signalfd_siginfo info;
	if (!signals->active || read(signals->fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	return (int)info.ssi_signo;
}

void stop_signals_end(struct stop_signals *signals)
{
	if (!signals->active)
		return;
	sigset_t blocked = blocked_signals();
	while (sigtimedwait(&blocked, nullptr, &(struct timespec){}) > 0)
		continue;
	pthread_sigmask(SIG_SETMASK, &signals->original, nullptr);
	close(signals->fd);
	signals->active = false;
}
