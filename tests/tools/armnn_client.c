/*
 * usage: armnn_client MODE [FILE]
 * A made-up Arm NN client for `perch record --armnn`. Like the real one, it aborts if the receiver
 * hangs up. It runs two layers, each in a function of its own, and prints the commands it got.
 *
 *   swapped    big-endian, on CLOCK_MONOTONIC
 *   garbled    sends a packet that cannot be framed, and then much more
 *   dying      is killed inside a packet
 *   future     announces packets of version 2
 *   stranger   is not answered, and goes on for a while
 *   replay     sends FILE, a byte at a time
 */
#include <assert.h>
#include <signal.h>
#include <sys/socket.h>

#include "tests/unit/armnn_made_up.h"
#include "util/armnn/receiver.h"
#include "util/base/clock.h"
#include "util/base/file.h"

#define SPIN(layer, ms)                                                                            \
	static __attribute__((noinline)) uint64_t layer(uint64_t start)                            \
	{                                                                                          \
		while (clock_now(CLOCK_MONOTONIC) < start + (ms) * NANOSECONDS_PER_MS)             \
			for (volatile int i = 0; i < 5000;)                                        \
				i++;                                                               \
		return clock_now(CLOCK_MONOTONIC);                                                 \
	}
SPIN(heavy_work, 6)
SPIN(light_work, 2)

static void flush(int fd, struct made_up_client *client)
{
	if (file_write_all(fd, client->writer.bytes.at, client->writer.bytes.len))
		abort();
	client->writer.bytes.len = 0;
}

/* Prints each command until one of a kind comes. False if none does for two seconds. */
static bool await(int fd, struct armnn_framer *framer, enum armnn_kind kind)
{
	for (;;) {
		for (struct armnn_packet packet; armnn_framer_next(framer, &packet);) {
			puts(armnn_kind_name(packet.kind));
			if (packet.kind == kind)
				return true;
		}
		char byte;
		ssize_t got = read(fd, &byte, 1);
		assert(got);
		if (got < 0)
			return false;
		armnn_framer_add(framer, &byte, 1);
	}
}

static void replay(int fd, const char *path)
{
	AUTO_TEXT struct text stream = {};
	if (file_read(path, &stream))
		abort();
	for (size_t i = 0; i < stream.len; i++)
		if (file_write_all(fd, stream.at + i, 1))
			abort();
}

static void infer(int fd, struct made_up_client *client, const char *mode)
{
	client_start_timeline(client);
	client_describe_network(client, (const char *[]){ "heavy", "</script>\033[2J", nullptr },
				false);
	for (int i = 0; i < 40; i++) {
		client_capture(client, ARMNN_PERIODIC_CAPTURE, clock_now(CLOCK_MONOTONIC), 1);
		flush(fd, client);
		uint64_t times[3] = { clock_now(CLOCK_MONOTONIC) };
		times[1] = heavy_work(times[0]);
		times[2] = light_work(times[1]);
		client_infer(client, gettid(), times);
		if (i == 20 && !strcmp(mode, "dying")) {
			client->writer.bytes.len /= 2;
			flush(fd, client);
			raise(SIGKILL);
		}
		if (i >= 20 && !strcmp(mode, "garbled"))
			text_repeat(&client->writer.bytes, -1, 100000);
	}
	flush(fd, client);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	struct sockaddr_un address = armnn_address();
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return 1;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 2 }, sizeof(struct timeval));
	if (!strcmp(mode, "replay")) {
		replay(fd, argv[2]);
		return 0;
	}

	struct made_up_client client = { .writer.swap = !strcmp(mode, "swapped") };
	AUTO(armnn_framer_release)
	struct armnn_framer framer = { .order_known = true, .swap = client.writer.swap };
	client_greet(&client, getpid(), "made-up", strcmp(mode, "future") ? 1 : 2);
	flush(fd, &client);
	if (await(fd, &framer, ARMNN_ACKNOWLEDGE)) {
		client_list_counters(&client, false);
		flush(fd, &client);
		await(fd, &framer, ARMNN_PERIODIC_SELECTION);
		infer(fd, &client, mode);
	}
	text_release(&client.writer.bytes);
	puts("finished");
	return 0;
}
