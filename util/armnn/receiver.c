#include "util/armnn/receiver.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "util/armnn/guardian.h"
#include "util/armnn/handshake.h"
#include "util/armnn/threads.h"
#include "util/base/clock.h"

enum {
	TICK_MS = 50,
	TICKS_TO_DECIDE = 20,
	READ_BYTES = 32768, /* fits one sample */
	READS_AT_THE_END = 256,
};

struct connection {
	int fd;
	uint32_t number;
	pid_t pid;
	/* A stranger gets no answer, and runs on unprofiled. To hang up would abort it. */
	enum {
		UNDECIDED,
		TARGET,
		STRANGER
	} standing;
	unsigned int ticks;
	struct armnn_handshake handshake;
	struct text threads; /* as last stored */
};

struct armnn_receiver {
	struct armnn_listener *listener;
	int socket, guardian, stop;
	pthread_t thread;
	bool started;
	VEC(struct connection) connections;
	uint32_t accepted;
	struct armnn_totals totals;
};

struct sockaddr_un armnn_address(void)
{
	return (struct sockaddr_un){ AF_UNIX, "\0gatord_namespace" };
}

static void store(struct armnn_receiver *receiver, const struct connection *connection,
		  enum armnn_note_kind kind, const void *bytes, size_t size)
{
	struct armnn_listener *listener = receiver->listener;
	struct armnn_note note = { kind, connection->number, connection->pid,
				   .bytes = cursor_over(bytes, size) };
	int64_t offset;
	bool related = listener->sample_clock(listener, &offset);
	note.now.of[ARMNN_CLOCK_MONOTONIC] = clock_now(CLOCK_MONOTONIC);
	note.now.of[ARMNN_CLOCK_RAW] = clock_now(CLOCK_MONOTONIC_RAW);
	note.now.sample = related ? note.now.of[ARMNN_CLOCK_RAW] + offset : 0;
	listener->store(listener, &note);
}

/* In one write, since the client throws on a short read. */
static void send_packets(const struct connection *connection, const struct text *packets)
{
	if (packets->len)
		send(connection->fd, packets->at, packets->len, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void note_threads(struct armnn_receiver *receiver, struct connection *connection)
{
	if (connection->handshake.client_pid == (uint32_t)connection->pid)
		return;
	AUTO_TEXT struct text pairs = {};
	armnn_list_threads(connection->pid, &pairs);
	pairs.len = MIN(pairs.len, READ_BYTES);
	if (!pairs.len || (pairs.len == connection->threads.len &&
			   !memcmp(pairs.at, connection->threads.at, pairs.len)))
		return;
	store(receiver, connection, NOTE_THREADS, pairs.at, pairs.len);
	connection->threads.len = 0;
	text_add(&connection->threads, pairs.at, pairs.len);
}

static void take(struct armnn_receiver *receiver, struct connection *connection, const void *bytes,
		 size_t size)
{
	store(receiver, connection, NOTE_RECEIVED, bytes, size);
	receiver->totals.bytes += size;
	struct armnn_handshake *handshake = &connection->handshake;
	bool greeted = handshake->acknowledged || handshake->refused;
	AUTO_TEXT struct text replies = {};
	if (armnn_handshake_reply(handshake, bytes, size, &replies))
		store(receiver, connection, NOTE_SELECTING, nullptr, 0);
	if (!greeted && handshake->refused)
		notice("the '%s' packet of Arm NN in pid %d has a major version that perch does "
		       "not know; it runs unprofiled",
		       handshake->refused, connection->pid);
	if (!greeted && handshake->acknowledged) {
		AUTO_TEXT struct text farewell = {};
		armnn_handshake_stop(handshake, &farewell);
		guardian_set_farewell(receiver->guardian, connection->number, &farewell);
		note_threads(receiver, connection);
	}
	send_packets(connection, &replies);
}

/* The bytes that were read: 0 at the end of the stream, and negative if none are waiting. */
static ssize_t drain(struct armnn_receiver *receiver, struct connection *connection)
{
	char bytes[READ_BYTES];
	ssize_t size = recv(connection->fd, bytes, sizeof(bytes), MSG_DONTWAIT);
	if (size > 0 && connection->standing == TARGET)
		take(receiver, connection, bytes, size);
	return size < 0 && errno != EAGAIN && errno != EINTR ? 0 : size;
}

static void decide(struct armnn_receiver *receiver, struct connection *connection, bool last_chance)
{
	if (connection->standing != UNDECIDED)
		return;
	if (receiver->listener->is_target(receiver->listener, connection->pid)) {
		connection->standing = TARGET;
		receiver->totals.runtimes++;
	} else if (last_chance) {
		connection->standing = STRANGER;
		receiver->totals.strangers++;
	}
}

static void accept_all(struct armnn_receiver *receiver)
{
	for (int fd; (fd = accept4(receiver->socket, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
		struct ucred peer = {};
		getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
		struct connection connection = { fd, receiver->accepted++, peer.pid };
		connection.handshake.timeline = receiver->listener->timeline;
		guardian_hold(receiver->guardian, connection.number, fd);
		decide(receiver, vec_push(&receiver->connections, connection), false);
	}
}

static void tick(struct armnn_receiver *receiver, struct connection *connection)
{
	decide(receiver, connection, ++connection->ticks >= TICKS_TO_DECIDE);
	if (!connection->handshake.acknowledged)
		return;
	AUTO_TEXT struct text packet = {};
	armnn_handshake_nudge(&connection->handshake, &packet);
	send_packets(connection, &packet);
	note_threads(receiver, connection);
}

static void hang_up(struct armnn_receiver *receiver, size_t index)
{
	struct connection *connection = &receiver->connections.at[index];
	close(connection->fd);
	armnn_handshake_release(&connection->handshake);
	text_release(&connection->threads);
	*connection = receiver->connections.at[--receiver->connections.len];
}

/* False once it is told to stop. */
static bool serve(struct armnn_receiver *receiver)
{
	AUTO_VEC VEC(struct pollfd) fds = {};
	size_t count = receiver->connections.len;
	vec_for_each(connection, &receiver->connections)
		vec_push(&fds,
			 (struct pollfd){ connection->standing == UNDECIDED ? -1 : connection->fd,
					  POLLIN });
	vec_push(&fds, (struct pollfd){ receiver->socket, POLLIN });
	vec_push(&fds, (struct pollfd){ receiver->stop, POLLIN });
	poll(fds.at, fds.len, count ? TICK_MS : -1);
	for (size_t i = count; i--;)
		if (fds.at[i].revents && !drain(receiver, &receiver->connections.at[i]))
			hang_up(receiver, i);
	if (fds.at[count].revents)
		accept_all(receiver);
	return !vec_last(&fds)->revents;
}

static void *receive(void *argument)
{
	struct armnn_receiver *receiver = argument;
	for (uint64_t next_tick = 0; serve(receiver);) {
		uint64_t now = clock_now(CLOCK_MONOTONIC);
		if (now < next_tick)
			continue;
		next_tick = now + TICK_MS * NANOSECONDS_PER_MS;
		vec_for_each(connection, &receiver->connections)
			tick(receiver, connection);
	}

	accept_all(receiver);
	while (receiver->connections.len) {
		struct connection *connection = vec_last(&receiver->connections);
		decide(receiver, connection, true);
		for (int reads = 0; reads < READS_AT_THE_END && drain(receiver, connection) > 0;)
			reads++;
		hang_up(receiver, receiver->connections.len - 1);
	}
	return nullptr;
}

static struct error *listen_for_clients(struct armnn_receiver *receiver)
{
	TRY(guardian_start(&receiver->guardian));
	receiver->stop = eventfd(0, EFD_CLOEXEC);
	receiver->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = armnn_address();
	if (receiver->stop >= 0 && receiver->socket >= 0 &&
	    !bind(receiver->socket, (struct sockaddr *)&address, sizeof(address)) &&
	    !listen(receiver->socket, SOMAXCONN))
		return nullptr;
	if (errno == EADDRINUSE)
		return error_format(
			"the socket @gatord_namespace is taken; stop the gatord or perch that has "
			"it ('ss -xlp' names it), or run under 'unshare -n'. Also, " ARMNN_OPT_IN);
	return error_errno(errno, "cannot listen on @gatord_namespace");
}

struct error *armnn_receiver_open(struct armnn_listener *listener, struct armnn_receiver **ret)
{
	struct armnn_receiver *receiver = xmalloc(sizeof(*receiver));
	*receiver = (struct armnn_receiver){ listener, -1, -1, -1 };
	struct error *error = listen_for_clients(receiver);
	if (error)
		armnn_receiver_close(receiver);
	else
		*ret = receiver;
	return error;
}

struct error *armnn_receiver_start(struct armnn_receiver *receiver)
{
	int failure = pthread_create(&receiver->thread, nullptr, receive, receiver);
	receiver->started = !failure;
	return failure ? error_errno(failure, "cannot start a thread") : nullptr;
}

struct armnn_totals armnn_receiver_close(struct armnn_receiver *receiver)
{
	if (receiver->started) {
		eventfd_write(receiver->stop, 1);
		pthread_join(receiver->thread, nullptr);
	}
	fd_drop(&receiver->socket);
	fd_drop(&receiver->guardian);
	fd_drop(&receiver->stop);
	vec_release(&receiver->connections);
	struct armnn_totals totals = receiver->totals;
	free(receiver);
	return totals;
}
