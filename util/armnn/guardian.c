/* The guardian is forked from a process that may have threads, so it makes only system calls. */
#include "util/armnn/guardian.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
	MOST_HELD = 1000,
};

struct order {
	uint32_t connection;
	uint32_t size;
	char farewell[24];
};

union descriptor_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

/* Entry 0 is the receiver. */
struct ward {
	struct pollfd fds[1 + MOST_HELD];
	struct order orders[1 + MOST_HELD];
	nfds_t count;
};

/* False once the receiver has gone. */
static bool take_order(struct ward *ward)
{
	struct order order;
	union descriptor_space space;
	struct msghdr message = { .msg_iov = &(struct iovec){ &order, sizeof(order) },
				  .msg_iovlen = 1,
				  .msg_control = &space,
				  .msg_controllen = sizeof(space) };
	if (recvmsg(ward->fds[0].fd, &message, 0) <= 0)
		return false;
	if (CMSG_FIRSTHDR(&message) && ward->count <= MOST_HELD) {
		ward->fds[ward->count] = (struct pollfd){};
		memcpy(&ward->fds[ward->count].fd, CMSG_DATA(&space.header), sizeof(int));
		ward->orders[ward->count++] = order;
	}
	for (nfds_t i = 1; i < ward->count; i++)
		if (ward->orders[i].connection == order.connection)
			ward->orders[i] = order;
	return true;
}

static void take_over(struct ward *ward)
{
	ward->fds[0].fd = -1;
	for (nfds_t i = 1; i < ward->count; i++) {
		ward->fds[i].events = POLLIN;
		send(ward->fds[i].fd, ward->orders[i].farewell, ward->orders[i].size,
		     MSG_DONTWAIT | MSG_NOSIGNAL);
	}
}

[[noreturn]] static void guard(int receiver)
{
	sigset_t all;
	sigfillset(&all);
	sigdelset(&all, SIGTERM);
	sigprocmask(SIG_SETMASK, &all, nullptr);
	prctl(PR_SET_NAME, "perch-armnn");
	dup2(receiver, 0);
	closefrom(1);
	(void)!chdir("/");

	struct ward ward = { .fds = { { .fd = 0, .events = POLLIN } }, .count = 1 };
	while ((ward.fds[0].fd >= 0 || ward.count > 1) && poll(ward.fds, ward.count, -1) > 0) {
		for (nfds_t i = ward.count; --i;) {
			char discarded[4096];
			short events = ward.fds[i].revents;
			if (!events ||
			    (events == POLLIN &&
			     recv(ward.fds[i].fd, discarded, sizeof(discarded), MSG_DONTWAIT) > 0))
				continue;
			close(ward.fds[i].fd);
			ward.fds[i] = ward.fds[--ward.count];
			ward.orders[i] = ward.orders[ward.count];
		}
		if (ward.fds[0].revents && !take_order(&ward))
			take_over(&ward);
	}
	_exit(0);
}

struct error *guardian_start(int *ret)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_errno(errno, "cannot create a socket");
	AUTO_CLOSE int theirs = ends[1];
	*ret = ends[0];
	/* Twice, so that it is nobody's child and no signal to the terminal's job reaches it. */
	pid_t child = fork();
	if (!child) {
		setsid();
		pid_t guardian = fork();
		if (!guardian)
			guard(theirs);
		_exit(guardian < 0);
	}
	int status = 0;
	if (child < 0 || (waitpid(child, &status, 0) == child && status))
		return error_errno(EAGAIN, "cannot start a process");
	return nullptr;
}

void guardian_hold(int guardian, uint32_t connection, int fd)
{
	union descriptor_space space = { .bytes = {} };
	space.header = (struct cmsghdr){ CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(&space.header), &fd, sizeof(fd));
	struct order order = { connection };
	struct msghdr message = { .msg_iov = &(struct iovec){ &order, sizeof(order) },
				  .msg_iovlen = 1,
				  .msg_control = &space,
				  .msg_controllen = sizeof(space) };
	sendmsg(guardian, &message, MSG_NOSIGNAL);
}

void guardian_set_farewell(int guardian, uint32_t connection, const struct text *packets)
{
	struct order order = { connection, MIN(packets->len, sizeof(order.farewell)) };
	memcpy(order.farewell, packets->at, order.size);
	send(guardian, &order, sizeof(order), MSG_NOSIGNAL);
}
