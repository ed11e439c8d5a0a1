#include "util/armnn/runtime.h"

#include <inttypes.h>

#define INFERENCE_COUNTER "Inferences run"

void armnn_runtime_init(struct armnn_runtime *runtime, uint32_t pid)
{
	*runtime = (struct armnn_runtime){ .pid = pid,
					   .counters = ARMNN_NO_COUNTERS,
					   .messages = ARMNN_NO_MESSAGES,
					   .clock_fits = { true, true },
					   .threads = KEYMAP(1, 1) };
}

/* Nothing is stamped after it was received, nor a capture before it was asked for. */
static void test_clocks(struct armnn_runtime *runtime, uint64_t time,
			const struct armnn_clocks *earliest)
{
	for (enum armnn_clock clock = 0; clock < ARMNN_CLOCKS; clock++)
		runtime->clock_fits[clock] &= time <= vec_last(&runtime->readings)->of[clock] &&
					      (!earliest || time >= earliest->of[clock]);
}

static bool take_packet(struct armnn_runtime *runtime, struct armnn_packet packet)
{
	struct cursor body = packet.body;
	switch (packet.kind) {
	case ARMNN_METADATA:
		return runtime->has_metadata =
			       runtime->has_metadata ||
			       armnn_metadata_decode(body, &runtime->arena, &runtime->metadata);
	case ARMNN_COUNTER_DIRECTORY:
		return armnn_counters_add_directory(&runtime->counters, body);
	case ARMNN_PERIODIC_SELECTION:
		runtime->period = cursor_u32(&body) ?: runtime->period;
		return true;
	case ARMNN_PERIODIC_CAPTURE:
	case ARMNN_CAPTURE_BEFORE_JOB:
	case ARMNN_CAPTURE_AFTER_JOB:
		if (body.left >= sizeof(uint64_t)) {
			test_clocks(runtime, cursor_u64(&body),
				    packet.kind == ARMNN_PERIODIC_CAPTURE ? &runtime->selected
									  : nullptr);
			runtime->captured = true;
		}
		return armnn_counters_add_capture(&runtime->counters, packet);
	case ARMNN_TIMELINE_DIRECTORY:
		return armnn_messages_add_directory(&runtime->messages, body);
	case ARMNN_TIMELINE_MESSAGES: {
		bool intact = armnn_messages_add(&runtime->messages, body);
		test_clocks(runtime, runtime->messages.latest, nullptr);
		return intact;
	}
	default:
		return true; /* a receiver's command, or a packet that is new to perch */
	}
}

static void receive(struct armnn_runtime *runtime, struct cursor bytes)
{
	armnn_framer_add(&runtime->framer, bytes.at, bytes.left);
	for (struct armnn_packet packet; armnn_framer_next(&runtime->framer, &packet);) {
		for (size_t i = 0; i < ARMNN_KINDS; i++)
			runtime->packets[i] += armnn_kinds[i].kind == packet.kind;
		if (!runtime->has_metadata || !armnn_metadata_too_new(&runtime->metadata))
			runtime->malformed += !take_packet(runtime, packet);
	}
}

void armnn_runtime_add(struct armnn_runtime *runtime, const struct armnn_note *note)
{
	vec_push(&runtime->readings, note->now);
	struct cursor bytes = note->bytes;
	if (note->kind == NOTE_RECEIVED)
		receive(runtime, bytes);
	else if (note->kind == NOTE_SELECTING && !runtime->captured)
		runtime->selected = note->now;
	while (note->kind == NOTE_THREADS && bytes.left >= 2 * sizeof(uint32_t)) {
		uint64_t *outer = keymap_at(&runtime->threads, KEY(cursor_u32(&bytes)));
		*outer = cursor_u32(&bytes);
	}
}

/* The clocks drift apart, so a time is converted by the readings on either side of it. */
static uint64_t to_sample_clock(const struct armnn_runtime *runtime, uint64_t time)
{
	const struct armnn_clocks *readings = runtime->readings.at;
	enum armnn_clock clock = runtime->clock;
	size_t later = PARTITION_POINT(runtime->readings.len - 1, i, readings[i].of[clock] < time);
	const struct armnn_clocks *after = &readings[later], *before = later ? after - 1 : after;
	uint64_t converted = time + after->sample - after->of[clock];
	if (time <= before->of[clock] || time >= after->of[clock])
		return converted;
	uint64_t between = after->of[clock] - before->of[clock];
	int64_t drift = (int64_t)(after->sample - before->sample - between);
	return converted - (uint64_t)((__int128)drift * (after->of[clock] - time) / between);
}

static void convert_spans(const struct armnn_runtime *runtime, armnn_span_vec *spans)
{
	bool other_namespace = runtime->threads.len;
	vec_for_each(span, spans) {
		uint64_t duration = span->end - span->start;
		span->start = to_sample_clock(runtime, span->start);
		span->end = span->start + duration;
		uint32_t id = keymap_find(&runtime->threads, KEY(span->tid));
		if (other_namespace)
			span->tid = id == KEYMAP_ABSENT ? ARMNN_NONE
							: *keymap_value(&runtime->threads, id);
	}
}

void armnn_runtime_finish(struct armnn_runtime *runtime)
{
	armnn_timeline_build(&runtime->timeline, &runtime->messages);
	if (!runtime->readings.len)
		return;
	const uint64_t *first = runtime->readings.at->of;
	runtime->clocks_apart = MAX(first[0], first[1]) - MIN(first[0], first[1]);
	runtime->clock =
		runtime->clock_fits[ARMNN_CLOCK_RAW] ? ARMNN_CLOCK_RAW : ARMNN_CLOCK_MONOTONIC;
	runtime->joinable = runtime->clock_fits[runtime->clock] && runtime->readings.at->sample;
	if (!runtime->joinable)
		return;
	convert_spans(runtime, &runtime->timeline.inferences);
	convert_spans(runtime, &runtime->timeline.executions);
	vec_for_each(capture, &runtime->counters.captures)
		capture->time = to_sample_clock(runtime, capture->time);
}

void armnn_runtime_release(struct armnn_runtime *runtime)
{
	armnn_timeline_release(&runtime->timeline);
	armnn_counters_release(&runtime->counters);
	armnn_messages_release(&runtime->messages);
	armnn_framer_release(&runtime->framer);
	vec_release(&runtime->readings);
	keymap_release(&runtime->threads);
	arena_release(&runtime->arena);
}

void armnn_runtime_describe_clock(const struct armnn_runtime *runtime, struct text *text)
{
	const bool *fits = runtime->clock_fits;
	if (fits[ARMNN_CLOCK_RAW] && fits[ARMNN_CLOCK_MONOTONIC])
		text_printf(
			text,
			"CLOCK_MONOTONIC_RAW or CLOCK_MONOTONIC (both fit; they are %.3f ms apart)",
			(double)runtime->clocks_apart / 1e6);
	else
		text_puts(text, fits[ARMNN_CLOCK_RAW]	      ? "CLOCK_MONOTONIC_RAW"
				: fits[ARMNN_CLOCK_MONOTONIC] ? "CLOCK_MONOTONIC"
							      : "unknown");
}

static uint64_t inferences_missing(const struct armnn_runtime *runtime)
{
	const struct armnn_timeline *timeline = &runtime->timeline;
	uint64_t started = timeline->inferences.len + timeline->open_inferences;
	/* With the timeline off, none is expected. */
	if (!timeline->networks && !started)
		return 0;
	vec_for_each(counter, &runtime->counters.list)
		if (!strcmp(counter->name, INFERENCE_COUNTER))
			started = MAX(started, counter->sum);
	return started - timeline->inferences.len;
}

void armnn_runtime_describe_gaps(const struct armnn_runtime *runtime, struct text *lines)
{
#define LINE(format, ...)                                                                          \
	text_printf(lines, "Arm NN, pid %" PRIu32 ": " format "\n", runtime->pid, ##__VA_ARGS__)
	const char *too_new =
		runtime->has_metadata ? armnn_metadata_too_new(&runtime->metadata) : nullptr;
	if (too_new)
		LINE("its '%s' packet has a major version that perch does not know; update perch",
		     too_new);
	if (runtime->framer.failure)
		LINE("the rest of the stream is unreadable: %s", runtime->framer.failure);
	if (runtime->malformed)
		LINE("%" PRIu64 " packets are malformed", runtime->malformed);
	if (runtime->messages.outdated)
		LINE("its timeline has a form from before Arm NN 20.08; only its counters are "
		     "shown");
	uint64_t missing = inferences_missing(runtime);
	if (missing)
		LINE("%" PRIu64 " of %" PRIu64
		     " inferences are missing: the runtime dropped packets or ended "
		     "abruptly, or they ran before the timeline was on",
		     missing, missing + runtime->timeline.inferences.len);
	if (runtime->timeline.paired_by_order)
		LINE("a network was loaded before the timeline was on, so its layers are matched "
		     "by order; set m_TimelineEnabled");
	if (!runtime->joinable && runtime->timeline.executions.len)
		LINE("its clock cannot be related to the samples', so no sample has a layer");
#undef LINE
}
