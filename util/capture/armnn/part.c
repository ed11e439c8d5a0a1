#include "util/capture/armnn/part.h"

#include <inttypes.h>

#include "util/armnn/receiver.h"
#include "util/base/clock.h"
#include "util/base/keymap.h"
#include "util/base/workers.h"
#include "util/capture/host/procfs.h"
#include "util/capture/open/clock_probe.h"
#include "util/data/record_build.h"

/* The kernel counts its ids up from 1. */
constexpr uint64_t EVENT_ID = UINT64_C(1) << 62;

enum {
	PROBE_INTERVAL_MS = 100,
};

struct armnn_part {
	struct recorder_part part;
	struct armnn_listener listener;
	struct recorder *recorder;
	struct armnn_receiver *receiver;
	struct armnn_totals totals;
	const struct event *event;

	pthread_mutex_t lock;
	/* The target's processes, and those seen to be forked, whoever their parent is now. */
	struct keymap family;

	struct clock_probe *probe;
	uint64_t probed_at;
	int64_t offset;
	bool offset_known;
};

static struct armnn_part *of_listener(struct armnn_listener *listener)
{
	return (struct armnn_part *)((char *)listener - offsetof(struct armnn_part, listener));
}

static bool is_target(struct armnn_listener *listener, pid_t pid)
{
	struct armnn_part *self = of_listener(listener);
	if (self->recorder->target->kind == TARGET_CPUS)
		return pid > 0;
	HOLD(&self->lock);
	for (struct task_status status; keymap_find(&self->family, KEY(pid)) == KEYMAP_ABSENT;
	     pid = status.parent)
		if (pid <= 0 || !procfs_status(pid, &status))
			return false;
	return true;
}

static bool sample_clock(struct armnn_listener *listener, int64_t *offset)
{
	struct armnn_part *self = of_listener(listener);
	const struct perf_event_attr *attr = &self->event->attr;
	uint64_t now = clock_now(CLOCK_MONOTONIC_RAW);
	if (attr->use_clockid) {
		*offset = attr->clockid == CLOCK_MONOTONIC_RAW
				  ? 0
				  : (int64_t)(clock_now(attr->clockid) - now);
		return true;
	}
	if (!self->probed_at)
		self->probe = clock_probe_open(attr);
	if (!self->probed_at || now - self->probed_at > PROBE_INTERVAL_MS * NANOSECONDS_PER_MS) {
		self->probed_at = now;
		self->offset_known |= self->probe && clock_probe_offset(self->probe, &self->offset);
	}
	*offset = self->offset;
	return self->offset_known;
}

/* The sample's own time stays 0: it is written outside the rounds, and must not disturb them. */
static void store(struct armnn_listener *listener, const struct armnn_note *note)
{
	struct armnn_part *self = of_listener(listener);
	AUTO_TEXT struct text raw = {}, record = {};
	armnn_note_encode(note, &raw);
	record_add_sample(&record, &(struct sample){ .event = self->event,
						     .id = EVENT_ID,
						     .pid = note->pid,
						     .tid = note->pid,
						     .misc = PERF_RECORD_MISC_USER,
						     .raw = cursor_over(raw.at, raw.len) });
	recorder_write(self->recorder, record.at, record.len);
}

/* Samples on the clock of Arm NN 20.08 need no conversion. An AUX trace has no choice of clock. */
static void choose_clock(struct event_specs *specs)
{
	vec_for_each(spec, specs)
		if (spec->has_aux || spec->attr.use_clockid)
			return;
	vec_for_each(spec, specs) {
		spec->attr.use_clockid = 1;
		spec->attr.clockid = CLOCK_MONOTONIC_RAW;
	}
}

static struct error *configure(struct recorder_part *part, struct recorder *recorder)
{
	struct armnn_part *self = (struct armnn_part *)part;
	self->recorder = recorder;
	choose_clock(recorder->specs);
	return error_wrap(armnn_receiver_open(&self->listener, &self->receiver), "--armnn");
}

static struct error *prepare(struct recorder_part *part, struct recorder *recorder)
{
	const struct perf_event_attr *first = &recorder->events.at[0]->attr;
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = first->size,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.read_format = first->read_format,
		.sample_id_all = 1,
		.use_clockid = first->use_clockid,
		.clockid = first->clockid,
	};
	struct event *event = event_create(&attr, xstrdup(ARMNN_EVENT_NAME), recorder->events.len);
	vec_push(&event->ids, EVENT_ID);
	((struct armnn_part *)part)->event = *vec_push(&recorder->events, event);
	return nullptr;
}

static struct error *start(struct recorder_part *part, struct recorder *recorder)
{
	struct armnn_part *self = (struct armnn_part *)part;
	vec_for_each(thread, &recorder->counters->threads)
		keymap_add(&self->family, KEY(thread->pid));
	return armnn_receiver_start(self->receiver);
}

static void inspect(struct recorder_part *part, const struct ring *ring, const uint8_t *record)
{
	struct armnn_part *self = (struct armnn_part *)part;
	struct task_record fork;
	if (record_type(record) != PERF_RECORD_FORK || !task_record_decode(record, &fork))
		return;
	HOLD(&self->lock);
	keymap_add(&self->family, KEY(fork.pid));
}

static void finish(struct recorder_part *part, struct recorder *recorder)
{
	struct armnn_part *self = (struct armnn_part *)part;
	self->totals = armnn_receiver_close(STEAL(self->receiver));
	if (recorder->options->quiet)
		return;
	if (self->totals.strangers)
		notice("%" PRIu32
		       " Arm NN runtimes outside the target connected, and were left unprofiled",
		       self->totals.strangers);
	if (!self->totals.runtimes)
		notice("no Arm NN runtime connected: " ARMNN_OPT_IN
		       ", and create the runtime while perch records");
}

static void describe(const struct recorder_part *part, struct text *line)
{
	uint32_t runtimes = ((const struct armnn_part *)part)->totals.runtimes;
	text_printf(line, ", %" PRIu32 " Arm NN runtime%s", runtimes, runtimes == 1 ? "" : "s");
}

static void destroy(struct recorder_part *part)
{
	struct armnn_part *self = (struct armnn_part *)part;
	if (self->receiver)
		armnn_receiver_close(self->receiver);
	if (self->probe)
		clock_probe_close(self->probe);
	keymap_release(&self->family);
	free(self);
}

struct recorder_part *armnn_part_create(const struct record_options *options)
{
	static const struct recorder_hooks hooks = { .configure = configure,
						     .prepare = prepare,
						     .start = start,
						     .inspect = inspect,
						     .finish = finish,
						     .describe = describe,
						     .destroy = destroy };
	if (options->armnn == ARMNN_OFF)
		return nullptr;
	struct armnn_part *self = xmalloc(sizeof(*self));
	*self = (struct armnn_part){
		.part = { &hooks },
		.listener = { options->armnn == ARMNN_TIMELINE, is_target, sample_clock, store },
		.family = KEYMAP(1, 0),
	};
	return &self->part;
}
