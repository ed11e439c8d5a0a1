/* Everything that reaches the file passes here, and is counted. */
#include "util/base/file.h"
#include "util/binary/identity.h"
#include "util/capture/host/host_features.h"
#include "util/capture/keep/used_binaries.h"
#include "util/capture/recorder/session.h"
#include "util/data/record_build.h"

const struct event *session_event(const struct session *session, uint64_t id)
{
	const struct keymap *by_id = &session->events_by_id;
	uint32_t found = keymap_probe(by_id, &id, 1, keymap_hash(&id, 1));
	return session->recorder.events
		.at[found == KEYMAP_ABSENT ? 0 : *keymap_value(by_id, found)];
}

static void add_command_line(struct features *features)
{
	features_set(features, FEATURE_CMDLINE);
	AUTO_TEXT struct text own = {};
	error_free(file_read("/proc/self/cmdline", &own));
	const char *words = text_string(&own);
	for (size_t at = 0; at < own.len; at += strlen(words + at) + 1)
		vec_push(&features->command_line, arena_strdup(&features->arena, words + at));
}

static void write_id_index(struct recorder *recorder)
{
	AUTO_VEC VEC(struct id_place) places = {};
	vec_for_each(ring, &recorder->rings)
		vec_for_each(member, &ring->members)
			vec_push(&places, (struct id_place){ member->id, ring->index, ring->cpu,
							     member->tid });
	AUTO_TEXT struct text records = {};
	record_add_id_index(&records, places.at, places.len);
	recorder_write(recorder, records.at, records.len);
}

bool session_samples_kernel(const struct session *session)
{
	vec_for_each(spec, session->recorder.specs)
		if (!spec->attr.exclude_kernel)
			return true;
	return false;
}

struct error *session_start_output(struct session *session)
{
	struct recorder *recorder = &session->recorder;
	struct session_output *output = &session->output;
	vec_for_each(event, &recorder->events)
		vec_for_each(id, &(*event)->ids)
			*keymap_at(&session->events_by_id, id) = event - recorder->events.at;

	AUTO(features_release) struct features features = {};
	TRY(host_features_collect(&recorder->events, &features));
	add_command_line(&features);
	TRY(writer_start(output->writer, &recorder->events, &features));
	struct named_build_id kernel = { .path = "[kernel.kallsyms]", .kernel = true };
	if (session_samples_kernel(session) && build_id_of_kernel(&kernel.id))
		writer_add_build_id(output->writer, &kernel);

	struct used_binaries_options options = {
		.copy = !recorder->options->no_cache,
		.all = recorder->cache_all_binaries,
		.kernel_sampled = session_samples_kernel(session),
		.event = &recorder->events.at[0]->attr,
	};
	TRY(used_binaries_start(&options, &output->binaries));
	write_id_index(recorder);
	return STEAL(output->failure);
}

static void see_sample(struct session *session, const uint8_t *record)
{
	struct session_output *output = &session->output;
	struct sample *sample = &output->sample;
	const event_vec *events = &session->recorder.events;
	const struct event *event =
		events->len == 1 ? events->at[0] : session_event(session, load_u64(record + 8));
	if (event != sample->event)
		sample_reset(sample, event);
	if (event->internal || !sample_decode(sample, record))
		return;
	output->samples++;
	output->first_time =
		output->first_time ? MIN(output->first_time, sample->time) : sample->time;
	output->last_time = MAX(output->last_time, sample->time);
	/* A live reader finds the binaries itself, and their list would grow with every process. */
	if (!session->job->live)
		used_binaries_see_sample(output->binaries, sample);
}

static void see_record(struct session *session, const uint8_t *record)
{
	struct session_output *output = &session->output;
	switch (record_type(record)) {
	case PERF_RECORD_SAMPLE:
		see_sample(session, record);
		break;
	case PERF_RECORD_LOST:
		output->lost += load_u64(record + 16);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		output->lost += load_u64(record + 8);
		break;
	case PERF_RECORD_THROTTLE:
		output->throttled++;
		break;
	default:
		if (!session->job->live)
			used_binaries_see_record(
				output->binaries,
				session_event(session, load_u64(record + record_size(record) - 8)),
				record);
	}
}

void recorder_write(struct recorder *recorder, const void *records, size_t size)
{
	struct session *session = session_of(recorder);
	struct session_output *output = &session->output;
	HOLD(&output->lock);
	if (output->failure || !size)
		return;
	for_each_record(record, records, size)
		see_record(session, record);
	output->failure = writer_add(output->writer, records, size);
	output->unflushed = true;
}

void recorder_write_trace(struct recorder *recorder, const struct trace_header *header,
			  const struct iovec *pieces, size_t count)
{
	struct session_output *output = &session_of(recorder)->output;
	HOLD(&output->lock);
	output->failure =
		output->failure ?: writer_add_trace(output->writer, header, pieces, count);
	output->unflushed = true;
}

void recorder_end_round(struct recorder *recorder)
{
	struct session_output *output = &session_of(recorder)->output;
	HOLD(&output->lock);
	output->failure = output->failure ?: writer_end_round(output->writer);
	used_binaries_end_round(output->binaries);
}

void recorder_add_lost(struct recorder *recorder, uint64_t samples)
{
	const struct event *event = recorder->events.at[0];
	struct record_trailer trailer = { .event = event,
					  .id = event->ids.len ? event->ids.at[0] : 0 };
	AUTO_TEXT struct text record = {};
	record_add_lost(&record, samples, &trailer);
	recorder_write(recorder, record.at, record.len);
}

void session_deliver(struct session *session, const void *records, size_t size)
{
	if (session->taker && size)
		session->taker->hooks->take(session->taker, records, size);
	else
		recorder_write(&session->recorder, records, size);
}

void session_publish(struct session *session)
{
	struct session_output *output = &session->output;
	HOLD(&output->lock);
	output->failure = output->failure ?: writer_publish(output->writer);
}

void session_flush(struct session *session)
{
	struct session_output *output = &session->output;
	HOLD(&output->lock);
	for (struct named_build_id named; used_binaries_next_id(output->binaries, &named);) {
		writer_add_build_id(output->writer, &named);
		output->unflushed = true;
	}
	if (output->failure || !output->unflushed)
		return;
	writer_set_sample_times(output->writer, output->first_time, output->last_time);
	output->failure = writer_flush(output->writer);
	output->unflushed = false;
}

bool session_output_failed(struct session *session)
{
	HOLD(&session->output.lock);
	return session->output.failure;
}

struct error *session_finish_output(struct session *session)
{
	recorder_end_round(&session->recorder);
	/* The samples are safe before the copies are waited for. */
	session_flush(session);
	AUTO(error_drop) struct error *uncached = used_binaries_finish(session->output.binaries);
	if (uncached && !session->recorder.options->quiet && !session->output.failure)
		notice("not everything is in the build-id cache: %s", uncached->message);
	session_flush(session);
	return STEAL(session->output.failure);
}
