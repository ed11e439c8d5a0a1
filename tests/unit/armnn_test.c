#include "tests/unit/unit.h"

#include <inttypes.h>
#include <perf/core.h>

#include "tests/unit/armnn_made_up.h"
#include "util/analysis/inferences.h"
#include "util/armnn/handshake.h"
#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/capture/open/clock_probe.h"
#include "util/profile/armnn.h"

#define AUTO_RUNTIME AUTO(armnn_runtime_release)
constexpr uint64_t LATE = UINT64_C(1) << 60;

/* Readings by which the client's clock is the raw one, and the samples' too. */
static const struct armnn_clocks late = { { LATE, 0 }, LATE };

static void read_shared(const char *name, struct text *contents)
{
	AUTO_FREE char *path = shared_path(name);
	assert_ok(file_read(path, contents));
}

static void receive(struct armnn_runtime *runtime, const struct text *stream, size_t step)
{
	armnn_runtime_init(runtime, 1);
	for (size_t at = 0; at < stream->len; at += step)
		armnn_runtime_add(runtime,
				  &(struct armnn_note){ NOTE_RECEIVED, .now = late,
							cursor_over(stream->at + at,
								    MIN(step, stream->len - at)) });
	armnn_runtime_finish(runtime);
}

static void receive_client(struct armnn_runtime *runtime, struct made_up_client *client)
{
	receive(runtime, &client->writer.bytes, 7);
	text_release(&client->writer.bytes);
}

PRINTF_LIKE(2) static void expect(struct text *expected, const char *format, ...)
{
	AUTO_TEXT struct text line = {};
	va_list args;
	va_start(args, format);
	text_vprintf(&line, format, args);
	va_end(args);
	if (!strstr(text_string(expected), text_string(&line)))
		fail_msg("not among the expected values: %s", line.at);
}

static void expect_span(struct text *expected, const struct armnn_span *span, const char *name)
{
	expect(expected, "\n  %" PRIu32 " %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu32 "\n",
	       span->inference, name, span->start, span->end, span->end - span->start, span->tid);
}

static void expect_timeline(struct text *expected, const struct armnn_runtime *runtime)
{
	const struct armnn_timeline *timeline = &runtime->timeline;
	expect(expected, "networks %" PRIu32 " layers %zu ", timeline->networks,
	       timeline->layers.len);
	expect(expected, "(complete %zu)", timeline->inferences.len);
	assert_int_equal(timeline->executions.len, 50);
	vec_for_each(span, &timeline->inferences)
		expect_span(expected, span, "(whole)");
	vec_for_each(span, &timeline->executions)
		expect_span(expected, span, armnn_layer_name(runtime, span->layer));

	AUTO(inference_times_release) struct inference_times times;
	inference_times_find(&times, timeline);
	expect(expected, "inference total_ns %" PRIu64 "\n", times.at->total);
	assert_int_equal(times.at->first, 22247874);
	assert_int_equal(times.at->median, 20706974);
	assert_int_equal(times.at->p99, 23019561);
	assert_int_equal(times.at->layers.len, 5);
	vec_for_each(layer, &times.at->layers)
		expect(expected,
		       "%-8s %-8s %5" PRIu64 " %12" PRIu64 " %10" PRIu64 " %10" PRIu64 " %6.2f%%\n",
		       armnn_layer_name(runtime, layer->layer),
		       armnn_layer_backend(runtime, layer->layer), layer->runs, layer->total,
		       layer->least, layer->most, layer->share);
}

static void saved_stream_gives_its_values_however_it_is_split(void **state)
{
	AUTO_TEXT struct text stream = {}, expected = {};
	read_shared("armnn/stream-20.08.bin", &stream);
	read_shared("armnn/stream-20.08.expected.txt", &expected);
	const size_t steps[] = { 1, 13, 4096, stream.len };
	for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
		AUTO_RUNTIME struct armnn_runtime runtime;
		receive(&runtime, &stream, steps[i]);
		const struct armnn_metadata *metadata = &runtime.metadata;
		expect(&expected,
		       "max_data_length %" PRIu32 " pid %" PRIu32
		       "\ninfo \"%s\" hardware \"%s\" software \"%s\" process \"%s\"\nversion "
		       "table: %" PRIu32 " ",
		       metadata->longest_packet, metadata->pid, metadata->info, metadata->hardware,
		       metadata->software, metadata->process, metadata->entries);
		expect(&expected, "period_us %" PRIu32 " ", runtime.period);
		for (size_t kind = 0; kind < ARMNN_KINDS; kind++)
			if (runtime.packets[kind])
				expect(&expected, "0x%04x0000 x%" PRIu64, armnn_kinds[kind].kind,
				       runtime.packets[kind]);
		const uint64_t *counts = runtime.messages.counts;
		expect(&expected,
		       "label %" PRIu64 ", entity %" PRIu64 ", event_class %" PRIu64
		       ", relationship %" PRIu64 ", event %" PRIu64 "\n",
		       counts[0], counts[1], counts[2], counts[3], counts[4]);
		assert_int_equal(runtime.counters.list.len, 5);
		vec_for_each(counter, &runtime.counters.list) {
			expect(&expected, "(%" PRIu64 " captures)", counter->captures);
			expect(&expected,
			       "uid %u %s \"%s\" units %s class %d interpolation 0 multiplier %g "
			       "sum %g last %" PRIu32 "\n",
			       counter->uid, counter->category, counter->name, counter->units,
			       counter->absolute, counter->multiplier, armnn_counter_total(counter),
			       counter->last);
		}
		expect_timeline(&expected, &runtime);
		AUTO_TEXT struct text gaps = {};
		armnn_runtime_describe_gaps(&runtime, &gaps);
		assert_string_equal(text_string(&gaps), "");
	}
}

static void metadata_is_encoded_as_arm_nn_does(void **state)
{
	AUTO_TEXT struct text stream = {};
	read_shared("armnn/stream-20.08.bin", &stream);
	struct made_up_client client = {};
	client_greet(&client, 8860, "client", 1);
	assert_int_equal(client.writer.bytes.len, 8 + load_u32((const uint8_t *)stream.at + 4));
	assert_memory_equal(client.writer.bytes.at, stream.at, client.writer.bytes.len);
	text_release(&client.writer.bytes);
}

static void send_network(struct made_up_client *client, bool load, bool replay)
{
	static const char *const names[] = { "a", "b", "c", nullptr };
	client_start_timeline(client);
	if (load)
		client_describe_network(client, names, false);
	if (replay)
		client_describe_network(client, names, true);
	client_infer(client, 9, (const uint64_t[]){ 100, 110, 130, 160 });
}

static void assert_network(const struct armnn_runtime *runtime)
{
	assert_int_equal(runtime->timeline.executions.len, 3);
	for (size_t i = 0; i < 3; i++) {
		const struct armnn_span *span = &runtime->timeline.executions.at[i];
		assert_int_equal(*armnn_layer_name(runtime, span->layer), 'a' + i);
		assert_int_equal(span->end - span->start, 10 * (i + 1));
	}
}

static void the_table_filters_nothing(void **state)
{
	struct armnn_version table[] = { { 0 },
					 { 0x10000 },
					 { 0x20000 },
					 { 0x30000 },
					 { 0x40000 },
					 { 0x4000000 },
					 { 0x7e000000, ARMNN_VERSION(9, 0, 0) } };
	for (size_t i = 0; i < 6; i++)
		table[i].version = ARMNN_VERSION(1, 2, 3);
	for (uint32_t entries = 6; entries <= 7; entries++) {
		struct made_up_client client = { .writer.swap = entries == 7 };
		armnn_metadata_encode(&(struct armnn_metadata){ ARMNN_VERSION(1, 0, 0), 4096, 1, "",
								"", "", "", table, entries },
				      &client.writer);
		client_list_counters(&client, entries == 6);
		armnn_begin(&client.writer, 0x7e00);
		armnn_put(&client.writer, 0, 1);
		armnn_end(&client.writer);
		client_capture(&client, ARMNN_PERIODIC_CAPTURE, 5, 3);
		client_capture(&client, ARMNN_CAPTURE_BEFORE_JOB, 6, 1);
		client_capture(&client, ARMNN_CAPTURE_AFTER_JOB, 7, 8);
		send_network(&client, true, false);
		AUTO_RUNTIME struct armnn_runtime runtime;
		receive_client(&runtime, &client);
		assert_network(&runtime);
		assert_string_equal(armnn_entry_name(&runtime.metadata, 5),
				    entries == 6 ? "periodic counter capture"
						 : "timeline message directory");
		const struct armnn_counter *counter = runtime.counters.list.at;
		assert_string_equal(counter->category, "Runtime");
		assert_true(counter->sum == 3 && counter->jobs == 1 && counter->job_change == 8);
		AUTO_TEXT struct text gaps = {};
		armnn_runtime_describe_gaps(&runtime, &gaps);
		assert_non_null(strstr(text_string(&gaps), "2 of 3 inferences are missing"));
		assert_int_equal(runtime.malformed, 0);
	}
}

static void a_replay_does_not_confuse_layers(void **state)
{
	for (int load = 0; load < 2; load++) {
		struct made_up_client client = {};
		client_greet(&client, 1, "", 1);
		send_network(&client, load, true);
		AUTO_RUNTIME struct armnn_runtime runtime;
		receive_client(&runtime, &client);
		assert_network(&runtime);
		assert_int_equal(runtime.timeline.paired_by_order, !load);
	}
}

/* The monotonic clock is 1,000 ahead of the raw one. The samples' gains 100 on both in between. */
static void the_clock_is_worked_out(void **state)
{
	const struct armnn_clocks before = { { 50, 1050 }, 7050 }, after = { { 250, 1250 }, 7350 };
	for (uint64_t base = 0; base <= 2000; base += 1000) {
		struct made_up_client client = {};
		client_greet(&client, 1, "", 1);
		client_list_counters(&client, false);
		client_capture(&client, ARMNN_PERIODIC_CAPTURE, base + 150, 1);
		AUTO_RUNTIME struct armnn_runtime runtime;
		armnn_runtime_init(&runtime, 1);
		armnn_runtime_add(&runtime, &(struct armnn_note){ NOTE_SELECTING, .now = before });
		armnn_runtime_add(&runtime,
				  &(struct armnn_note){ NOTE_RECEIVED, .now = after,
							cursor_over(client.writer.bytes.at,
								    client.writer.bytes.len) });
		armnn_runtime_finish(&runtime);
		text_release(&client.writer.bytes);
		assert_int_equal(runtime.clock_fits[ARMNN_CLOCK_RAW], base == 0);
		assert_int_equal(runtime.clock_fits[ARMNN_CLOCK_MONOTONIC], base == 1000);
		assert_int_equal(runtime.joinable, base < 2000);
		if (runtime.joinable)
			assert_int_equal(runtime.counters.captures.at->time, 7200);
	}
}

static void a_late_answer_asks_for_a_replay(void **state)
{
	struct made_up_client client = {};
	for (int i = 0; i < 4; i++)
		client_greet(&client, 1, "", 1);
	AUTO_TEXT struct text replies = {};
	AUTO(armnn_handshake_release) struct armnn_handshake handshake = { .timeline = true };
	armnn_handshake_reply(&handshake, client.writer.bytes.at, client.writer.bytes.len,
			      &replies);
	text_release(&client.writer.bytes);
	const uint32_t expected[] = { 0x10000, 0, 0x60000, 0, 0x70000, 0, 0x60000, 0 };
	assert_int_equal(replies.len, sizeof(expected));
	assert_memory_equal(replies.at, expected, sizeof(expected));
}

static void mutated_streams_are_survived(void **state)
{
	AUTO_TEXT struct text stream = {};
	read_shared("armnn/stream-20.08.bin", &stream);
	uint64_t seed = 4, noticed = 0;
	for (int round = 0; round < 300; round++) {
		AUTO_TEXT struct text copy = {};
		text_add(&copy, stream.at, 9000);
		for (int i = 0; i < 6; i++)
			copy.at[next_random(&seed) % copy.len] = (char)next_random(&seed);
		AUTO_RUNTIME struct armnn_runtime runtime;
		receive(&runtime, &copy, 1000);
		noticed += runtime.malformed || runtime.framer.failure;
	}
	assert_in_range(noticed, 50, 299);
}

static void the_probe_reads_an_event_clock(void **state)
{
	libperf_init(nullptr);
	struct clock_probe *probe = clock_probe_open(
		&(struct perf_event_attr){ .use_clockid = 1, .clockid = CLOCK_REALTIME });
	if (!probe && !getenv("CI")) {
		print_message("# skip: the kernel refuses perf events\n");
		skip();
	}
	assert_non_null(probe);
	int64_t offset;
	uint64_t before = clock_now(CLOCK_REALTIME), raw = clock_now(CLOCK_MONOTONIC_RAW);
	assert_true(clock_probe_offset(probe, &offset));
	clock_probe_close(probe);
	assert_in_range(raw + offset, before - NANOSECONDS_PER_MS, clock_now(CLOCK_REALTIME));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_stream_gives_its_values_however_it_is_split),
		cmocka_unit_test(metadata_is_encoded_as_arm_nn_does),
		cmocka_unit_test(the_table_filters_nothing),
		cmocka_unit_test(a_replay_does_not_confuse_layers),
		cmocka_unit_test(the_clock_is_worked_out),
		cmocka_unit_test(a_late_answer_asks_for_a_replay),
		cmocka_unit_test(mutated_streams_are_survived),
		cmocka_unit_test(the_probe_reads_an_event_clock),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
