/* The recorder's private state, shared by its files: record.c, session_*.c. */
#pragma once

#include "util/base/keymap.h"
#include "util/base/workers.h"
#include "util/capture/record.h"
#include "util/capture/recorder/recorder.h"
#include "util/capture/target/child.h"
#include "util/capture/target/stop_signals.h"
#include "util/data/sample.h"

/* The file, and what has gone into it. Any thread may write. */
struct session_output {
	pthread_mutex_t lock; /* over all of it */
	struct writer *writer;
	struct used_binaries *binaries;
	struct error *failure; /* of the first write that failed */
	bool unflushed;
	uint64_t samples, lost, throttled;
	uint64_t first_time, last_time;
	struct sample sample; /* reset for the event of the last one */
};

struct session {
	struct recorder recorder; /* first */
	const struct record_job *job;
	struct target target;
	struct stop_signals signals;
	struct child child;
	VEC(struct recorder_part *) parts;
	struct recorder_part *taker; /* the part with take(), or null */
	struct keymap events_by_id;  /* the value is an index in recorder.events */
	struct session_output output;

	u32_vec earlier_processes; /* on attaching, all that there were before the opening */
	struct keymap sources;	   /* see is_repeat() */
	struct text wrapped;	   /* a record that the ring's end splits */
	uint64_t ring_losses;	   /* the sum of the rings' LOST records */
	bool crowded;		   /* a ring has been so full that it may have lost records */
	bool ended_command;	   /* it was signalled, by perch or along with it */
};

static inline struct session *session_of(struct recorder *recorder)
{
	return (struct session *)recorder;
}

/* Gives null or false if the part lacks the hook. */
#define CALL_HOOK(part, hook, ...)                                                                 \
	((part)->hooks->hook ? (part)->hooks->hook(part, ##__VA_ARGS__) : 0)

/* session_output.c */

/* The event that has this id; the first if none has. */
const struct event *session_event(const struct session *session, uint64_t id);
bool session_samples_kernel(const struct session *session);
/* Writes the header, and starts to watch for binaries. */
struct error *session_start_output(struct session *session);
/* Sends whole records on their way: through the part that takes them, if there is one. */
void session_deliver(struct session *session, const void *records, size_t size);
void session_publish(struct session *session);
void session_flush(struct session *session);
bool session_output_failed(struct session *session);
/* Waits for the build-id cache, flushes, and gives the failure of any write. */
struct error *session_finish_output(struct session *session);

/* session_drain.c */

void session_drain(struct session *session);
/* Adds the losses that the kernel found no room to announce. After the last drain. */
void session_settle_losses(struct session *session);
/* Delivers the records of what exists already. Drains meanwhile, as it can take long. */
void session_synthesize(struct session *session);

/* session_loop.c */

/* Enables the events, starts the command, and drains until the recording is over. */
struct error *session_run(struct session *session);
