/* Where records come from: the rings, and /proc for what happened before them. */
#include "util/base/parse.h"
#include "util/capture/host/procfs.h"
#include "util/capture/recorder/session.h"
#include "util/capture/recorder/synthesize.h"

enum {
	LARGEST_RECORD = 1 << 16,
	MOST_SOURCES = 1 << 18,
	THREADS_PER_DRAIN = 256,
};

struct origin {
	const struct event *event;
	uint64_t id;
	uint32_t tid;
};

/* False for a record that is not about a thread. Every event has IDENTIFIER, IP and TID. */
static bool find_origin(const struct session *session, const uint8_t *record, struct origin *ret)
{
	const uint8_t *end = record + record_size(record);
	switch (record_type(record)) {
	case PERF_RECORD_SAMPLE:
		ret->id = load_u64(record + 8);
		ret->event = session_event(session, ret->id);
		ret->tid = load_u32(record + 28);
		return true;
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_SWITCH:
		ret->id = load_u64(end - 8);
		ret->event = session_event(session, ret->id);
		ret->tid = load_u32(end - record_trailer_size(&ret->event->attr) + 4);
		return true;
	default:
		return false;
	}
}

/*
 * A thread that was opened late may also have inherited the event, and then so do its children.
 * Each copy has an id of its own. For each thread, event and ring, the first id seen is the
 * source, and records with any other are repeats. A thread id that is used again starts afresh.
 */
static bool is_repeat(struct session *session, const struct ring *ring, const uint8_t *record)
{
	struct keymap *sources = &session->sources;
	struct origin origin;
	if (!find_origin(session, record, &origin) || origin.tid == SAMPLE_NO_ID)
		return false;
	if (sources->len >= MOST_SOURCES)
		keymap_clear(sources);
	uint64_t *source = keymap_at(sources, KEY(origin.tid, ring->index, origin.event->index));
	*source = *source ?: origin.id;
	if (*source != origin.id)
		return true;

	struct task_record task;
	if (record_type(record) == PERF_RECORD_FORK && task_record_decode(record, &task))
		for (size_t index = 0; index < session->recorder.rings.len; index++)
			for (size_t event = 0; event < session->recorder.specs->len; event++) {
				uint32_t old = keymap_find(sources, KEY(task.tid, index, event));
				if (old != KEYMAP_ABSENT)
					*keymap_value(sources, old) = 0;
			}
	return false;
}

static void inspect(struct session *session, const struct ring *ring, const uint8_t *record)
{
	if (record_type(record) == PERF_RECORD_LOST)
		session->ring_losses += load_u64(record + 16);
	vec_for_each(part, &session->parts)
		CALL_HOOK(*part, inspect, ring, record);
}

/* Delivers the whole records at the start of the bytes, and gives their size. */
static size_t deliver_records(struct session *session, const struct ring *ring,
			      const uint8_t *bytes, size_t size)
{
	const struct counters *counters = session->recorder.counters;
	bool may_repeat = counters->first_late < counters->threads.len;
	size_t run = 0, at = 0;
	while (size - at >= sizeof(struct perf_event_header)) {
		const uint8_t *record = bytes + at;
		size_t length = record_size(record);
		if (length < sizeof(struct perf_event_header) || length > size - at)
			break;
		if (may_repeat && is_repeat(session, ring, record)) {
			session_deliver(session, bytes + run, at - run);
			run = at + length;
		} else if (record_type(record) != PERF_RECORD_SAMPLE) {
			inspect(session, ring, record);
		}
		at += length;
	}
	session_deliver(session, bytes + run, at - run);
	return at;
}

static void drain_ring(struct session *session, struct ring *ring)
{
	struct iovec pieces[2];
	size_t size = ring_peek(ring, pieces);
	if (!size)
		return;
	const uint8_t *first = pieces[0].iov_base, *second = pieces[1].iov_base;
	size_t done = deliver_records(session, ring, first, pieces[0].iov_len);
	size_t begun = pieces[0].iov_len - done, rest = 0;
	/* Records are aligned to 8 bytes, so a header is never split. */
	if (begun && record_size(first + done) > begun) {
		rest = MIN(record_size(first + done) - begun, pieces[1].iov_len);
		session->wrapped.len = 0;
		text_add(&session->wrapped, first + done, begun);
		text_add(&session->wrapped, second, rest);
		deliver_records(session, ring, (const uint8_t *)session->wrapped.at, begun + rest);
	}
	deliver_records(session, ring, second + rest, pieces[1].iov_len - rest);
	session->crowded |= ring_peek(ring, pieces) + LARGEST_RECORD > ring->size;
	ring_consume(ring, size);
}

void session_drain(struct session *session)
{
	vec_for_each(ring, &session->recorder.rings)
		drain_ring(session, ring);
}

void session_settle_losses(struct session *session)
{
	const struct counters *counters = session->recorder.counters;
	if (!session->crowded)
		return;
	uint64_t lost = 0;
	struct counter_reading value;
	for (size_t event = 0; event < counters->specs->len; event++)
		for (size_t row = 0; row < counters->cpus.len; row++)
			for (size_t column = 0; column < counters->threads.len; column++)
				if (counters_read(counters, event, row, column, &value))
					lost += value.lost;
	if (lost > session->ring_losses)
		recorder_add_lost(&session->recorder, lost - session->ring_losses);
}

/* No round ends meanwhile, so a reader still sees these records before any sample. */
static void deliver_synthesis(struct session *session, struct synthesis *synthesis)
{
	session_deliver(session, synthesis->records.at, synthesis->records.len);
	synthesis->records.len = 0;
	session_drain(session);
}

static void synthesize_process(struct session *session, struct synthesis *synthesis, pid_t pid)
{
	AUTO_VEC u32_vec tids = {};
	procfs_threads(pid, &tids);
	for (size_t i = 0; i < tids.len; i++) {
		synthesize_thread(synthesis, pid, (pid_t)tids.at[i], nullptr);
		if (i % THREADS_PER_DRAIN == THREADS_PER_DRAIN - 1)
			deliver_synthesis(session, synthesis);
	}
	synthesize_mappings(synthesis, pid);
	deliver_synthesis(session, synthesis);
}

static void list_processes(const struct session *session, u32_vec *pids)
{
	if (session->target.kind == TARGET_CPUS) {
		procfs_processes(pids);
		return;
	}
	AUTO(keymap_release) struct keymap seen = KEYMAP(1, 0);
	vec_for_each(thread, &session->recorder.counters->threads)
		if (keymap_add(&seen, KEY(thread->pid)) == pids->len)
			vec_push(pids, thread->pid);

	/* A child forked between the opening and the enabling has the events, and no FORK record.
	 */
	AUTO_VEC u32_vec now = {};
	procfs_processes(&now);
	struct task_status status;
	vec_for_each(pid, &now)
		if (!ranges_contain(&session->earlier_processes, *pid) &&
		    procfs_status((pid_t)*pid, &status) &&
		    keymap_find(&seen, KEY(status.parent)) != KEYMAP_ABSENT &&
		    keymap_add(&seen, KEY(*pid)) == pids->len)
			vec_push(pids, *pid);
}

void session_synthesize(struct session *session)
{
	const struct recorder *recorder = &session->recorder;
	AUTO(synthesis_release)
	struct synthesis synthesis = SYNTHESIS(recorder->events.at[recorder->tracking]);
	if (session_samples_kernel(session) && !synthesize_kernel(&synthesis) &&
	    !recorder->options->quiet)
		notice("the kernel's addresses are hidden, so its samples will have no names; run "
		       "'sudo sysctl kernel.kptr_restrict=0'");

	AUTO_VEC u32_vec pids = {};
	pid_t command = session->child.pid;
	if (session->target.kind == TARGET_COMMAND)
		synthesize_thread(&synthesis, command, command, basename(session->child.name));
	else
		list_processes(session, &pids);
	deliver_synthesis(session, &synthesis);
	vec_for_each(pid, &pids)
		synthesize_process(session, &synthesis, (pid_t)*pid);
}
