#include "util/capture/record.h"

#include <errno.h>

#include "util/capture/armnn/part.h"
#include "util/capture/host/procfs.h"
#include "util/capture/keep/used_binaries.h"
#include "util/capture/recorder/record_attrs.h"
#include "util/capture/recorder/session.h"
#include "util/capture/spe/part.h"

enum {
	ALL_RINGS_BYTES = 256 << 20, /* unless -m asks for more */
	LEAST_SHARED_PAGES = 8,
	MOST_REFITS = 4,
};

static void close_events(struct recorder *recorder)
{
	rings_unmap(&recorder->rings);
	counters_drop(&recorder->counters);
	recorder->counters = nullptr;
}

static void session_release(struct session *session)
{
	struct session_output *output = &session->output;
	vec_for_each(part, &session->parts)
		(*part)->hooks->destroy(*part);
	vec_release(&session->parts);
	if (output->binaries)
		used_binaries_destroy(output->binaries);
	writer_drop(&output->writer);
	error_free(output->failure);
	close_events(&session->recorder);
	vec_for_each(event, &session->recorder.events)
		event_destroy(*event);
	vec_release(&session->recorder.events);
	keymap_release(&session->events_by_id);
	keymap_release(&session->sources);
	text_release(&session->wrapped);
	vec_release(&session->earlier_processes);
	child_release(&session->child);
	stop_signals_end(&session->signals);
	target_release(&session->target);
}

static void gather_parts(struct session *session)
{
	/* Each is null unless the options ask for it. */
	struct recorder_part *parts[] = { armnn_part_create(session->recorder.options),
					  spe_part_create(session->recorder.options),
					  call_graph_part_create(session->recorder.options) };
	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		if (parts[i])
			vec_push(&session->parts, parts[i]);
}

static struct error *configure_events(struct session *session)
{
	struct recorder *recorder = &session->recorder;
	TRY(record_attrs_apply_options(recorder));
	recorder->switch_events = recorder->options->switch_events;
	recorder->ring_pages = record_attrs_ring_pages(recorder->specs);
	gather_parts(session);
	vec_for_each(part, &session->parts)
		TRY(CALL_HOOK(*part, configure, recorder));
	vec_for_each(part, &session->parts)
		if ((*part)->hooks->take)
			session->taker = *part;
	return record_attrs_complete(recorder);
}

static struct error *map_rings(struct recorder *recorder)
{
	const struct counters *counters = recorder->counters;
	size_t asked = recorder->options->ring_pages, pages = recorder->ring_pages;
	size_t rings = recorder->target->per_thread ? counters->threads.len : counters->cpus.len;
	while (pages > LEAST_SHARED_PAGES && rings * pages * getpagesize() > ALL_RINGS_BYTES)
		pages /= 2;
	return rings_map(counters, asked ?: pages, asked ?: 1, &recorder->rings);
}

static struct error *open_events(struct session *session)
{
	struct recorder *recorder = &session->recorder;
	for (int refits = 0;; refits++) {
		TRY(counters_open(recorder->specs, recorder->target, COUNTERS_SAMPLE,
				  recorder->options->quiet, &recorder->counters));
		TRY(map_rings(recorder));
		bool edited = false;
		if (refits < MOST_REFITS)
			vec_for_each(part, &session->parts)
				edited |= CALL_HOOK(*part, refit, recorder);
		if (!edited)
			return nullptr;
		close_events(recorder);
	}
}

static void describe_events(struct recorder *recorder)
{
	event_vec *events = &recorder->events;
	vec_for_each(spec, recorder->specs)
		vec_push(events, event_create(&spec->attr, xstrdup(spec->name), events->len));
	for (uint32_t i = 0; i < events->len; i++) {
		const struct event_spec *spec = &recorder->specs->at[i];
		if (spec->leader == i)
			events_form_group(events, i, spec->members, spec->group_name);
	}
	vec_for_each(ring, &recorder->rings)
		vec_for_each(member, &ring->members)
			vec_push(&events->at[member->event]->ids, member->id);
}

static const char *output_path(const struct record_options *options)
{
	return options->output ?: "perf.data";
}

static struct error *open_output(struct session *session)
{
	const struct record_options *options = session->recorder.options;
	struct writer_options where = {
		.path = session->job->live ? nullptr : output_path(options),
		.fd = session->job->output_fd,
		.compression = (int)options->compression,
		.cpu_domain_count = options->cpu_domain_count,
	};
	return writer_open(&where, &session->output.writer);
}

static struct error *fork_command(struct session *session)
{
	struct child_options options = {
		.argv = session->job->command,
		.mask = session->signals.active ? &session->signals.original : nullptr,
		.stdout_to_stderr = !strcmp(output_path(session->recorder.options), "-"),
	};
	TRY(child_fork(&options, &session->child));
	target_set_command(&session->target, session->child.pid);
	return nullptr;
}

static struct error *set_up(struct session *session)
{
	struct recorder *recorder = &session->recorder;
	const struct record_job *job = session->job;
	bool has_command = job->command && job->command[0];
	TRY(open_output(session));
	TRY(target_resolve(&recorder->options->target, has_command, &session->target));
	if (!job->live)
		TRY(stop_signals_begin(&session->signals));
	if (has_command)
		TRY(fork_command(session));
	TRY(configure_events(session));
	if (target_is_attached(&session->target))
		procfs_processes(&session->earlier_processes);
	TRY(open_events(session));
	describe_events(recorder);
	vec_for_each(part, &session->parts)
		TRY(CALL_HOOK(*part, prepare, recorder));
	TRY(session_start_output(session));
	vec_for_each(part, &session->parts)
		TRY(CALL_HOOK(*part, start, recorder));
	if (stop_signals_take(&session->signals))
		return error_format("interrupted before the recording started");
	return nullptr;
}

static void describe_samples(const struct session *session, struct text *line)
{
	const struct recorder *recorder = &session->recorder;
	size_t events = recorder->specs->len - recorder->dummy_tracking;
	uint64_t samples = session->output.samples;
	/* An AUX area's samples are not counted until they are decoded. */
	if (samples || !recorder->specs->at[0].has_aux)
		text_printf(line, "%lu sample%s of ", samples, samples == 1 ? "" : "s");
	if (events == 1)
		text_puts(line, recorder->specs->at[0].name);
	else
		text_printf(line, "%zu events", events);
}

static void print_closing_line(struct session *session)
{
	const struct session_output *output = &session->output;
	const char *path = output_path(session->recorder.options);
	AUTO_TEXT struct text line = {};
	describe_samples(session, &line);
	text_printf(&line, " to %s (%.3f MB)", strcmp(path, "-") ? path : "standard output",
		    (double)writer_size(output->writer) / (1 << 20));
	vec_for_each(part, &session->parts)
		CALL_HOOK(*part, describe, &line);
	if (output->lost)
		text_printf(
			&line, ", lost %lu (%.1f%%; use a larger -m or a lower rate)", output->lost,
			100.0 * (double)output->lost / (double)(output->lost + output->samples));
	if (output->throttled)
		text_printf(&line, ", throttled %lu time%s (use a lower rate)", output->throttled,
			    output->throttled == 1 ? "" : "s");
	notice("wrote %s", text_string(&line));
}

/* Dying of the signal that stopped the recording is no failure. */
static int command_status(const struct session *session)
{
	int status = child_exit_status(&session->child), signal = status - STATUS_SIGNALLED;
	bool stopped = signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
	return stopped && session->ended_command ? 0 : status;
}

struct error *record_run(struct record_options *options, const struct record_job *job,
			 struct record_result *ret)
{
	AUTO(session_release)
	struct session session = {
		.recorder = { .options = options,
			      .target = &session.target,
			      .specs = &options->events },
		.job = job,
		.events_by_id = KEYMAP(1, 1),
		.sources = KEYMAP(3, 1),
		.output.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	TRY(set_up(&session));
	AUTO(error_drop) struct error *error = session_run(&session);
	if (error && !(job->live && error->code == EPIPE))
		return STEAL(error);
	if (!options->quiet && !job->live)
		print_closing_line(&session);
	*ret = (struct record_result){
		.status = command_status(&session),
		.samples = session.output.samples,
	};
	return nullptr;
}
