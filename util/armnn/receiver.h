/* Listens where Arm NN looks for a profiler, on a thread of its own so that no packet is dropped.
 */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "util/armnn/note.h"
#include "util/base/error.h"

/* The functions are called on the receiver's thread. */
struct armnn_listener {
	bool timeline;
	/* Is asked again for a second if it says no. */
	bool (*is_target)(struct armnn_listener *listener, pid_t pid);
	/* What to add to CLOCK_MONOTONIC_RAW for the samples' clock; false if that is not known. */
	bool (*sample_clock)(struct armnn_listener *listener, int64_t *offset);
	void (*store)(struct armnn_listener *listener, const struct armnn_note *note);
};

struct armnn_totals {
	uint32_t runtimes, strangers;
	uint64_t bytes;
};

struct armnn_receiver;

/* All of `sun_path` counts, with its padding. */
struct sockaddr_un armnn_address(void);

/* Takes the socket's name. Clients wait until armnn_receiver_start(). */
struct error *armnn_receiver_open(struct armnn_listener *listener, struct armnn_receiver **ret);
struct error *armnn_receiver_start(struct armnn_receiver *receiver);
/* Stores what has arrived, and leaves the clients that remain to the guardian. */
struct armnn_totals armnn_receiver_close(struct armnn_receiver *receiver);
