#include "util/view/script/script.h"

#include "util/view/raw/values.h"
#include "util/view/script/printer.h"

/* What the text of an entry can depend on. Only the writer's thread uses it. */
struct history {
	const struct script_options *options;
	uint64_t origin;
	size_t widest;
};

struct script {
	const struct script_options *options;
	const struct script_format *format;
	bool filters;
	VEC(struct printer) printers;
	struct ordered *ordered;
	struct cgroup_paths cgroups;
	pthread_mutex_t cgroups_lock;
	WORKER_PADDING;
	struct history history;
};

static void script_release(struct script *script)
{
	if (script->ordered)
		ordered_destroy(script->ordered);
	vec_for_each(printer, &script->printers)
		printer_release(printer);
	vec_release(&script->printers);
	keymap_release(&script->cgroups.ids);
	arena_release(&script->cgroups.arena);
}

static void visit_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct script *script = context;
	struct printer *printer = &script->printers.at[scanner->worker];
	struct event_plan *plan = printer_plan(printer, sample->event);

	if (!plan->fields || (script->filters && !printer_wants(printer, scanner, sample)))
		return;
	script->format->sample(printer, plan, scanner, sample,
			       ordered_text(script->ordered, scanner->worker));
	ordered_commit(script->ordered, scanner->worker, scanner->moment, scanner->position);
}

static bool is_shown(const struct shown_records *show, uint32_t type)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return show->task;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return show->mmap;
	case PERF_RECORD_LOST:
		return show->lost;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return show->switches;
	case PERF_RECORD_NAMESPACES:
		return show->namespaces;
	case PERF_RECORD_CGROUP:
		return show->cgroup;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
		return show->bpf;
	case PERF_RECORD_TEXT_POKE:
		return show->text_poke;
	default:
		return false;
	}
}

static void find_subject(const uint8_t *record, struct sample *subject)
{
	struct cursor body = record_body(record);
	uint32_t type = record_type(record);
	bool is_task = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;

	if (!is_task && type != PERF_RECORD_COMM && type != PERF_RECORD_MMAP &&
	    type != PERF_RECORD_MMAP2 && type != PERF_RECORD_NAMESPACES)
		return;
	subject->pid = cursor_u32(&body);
	cursor_take(&body, is_task, sizeof(uint32_t)); /* the parent's pid */
	subject->tid = cursor_u32(&body);
}

static void visit_record(void *context, struct scanner *scanner, const uint8_t *record)
{
	struct script *script = context;
	const struct machine *machine = scanner->profile->machine;
	if (!is_shown(&script->options->show, record_type(record)))
		return;

	struct record_trailer trailer;
	recording_trailer(scanner->profile->recording, record, &trailer);
	struct side_event event = {
		.record = record,
		.sample = { .event = trailer.event,
			    .pid = trailer.pid,
			    .tid = trailer.tid,
			    .cpu = trailer.cpu,
			    .time = trailer.time,
			    .misc = record_misc(record) },
	};
	event.subject = event.sample;
	find_subject(record, &event.subject);
	if (!trailer.event->attr.sample_id_all) {
		event.subject.cpu = 0;
		event.sample = event.subject;
	}

	struct task task;
	struct comm_buffer buffer;
	struct comm_record comm;
	machine_task(machine, event.subject.pid, event.subject.tid, scanner->moment, &task);
	bool renames = record_type(record) == PERF_RECORD_COMM && comm_record_decode(record, &comm);
	event.comm = renames ? comm.comm : machine_comm(machine, task.comm, &buffer);

	script->format->record(&script->printers.at[scanner->worker], scanner, &event,
			       ordered_text(script->ordered, scanner->worker));
	ordered_commit(script->ordered, scanner->worker, scanner->moment, scanner->position);
}

static struct error *flush(void *context, uint64_t horizon)
{
	return ordered_flush(((struct script *)context)->ordered, horizon);
}

static void add_relative_time(struct history *history, uint64_t time, struct text *out)
{
	const struct script_options *options = history->options;
	uint64_t elapsed = history->origin && time > history->origin ? time - history->origin : 0;

	if (options->delta_time || !history->origin)
		history->origin = time;
	for (uint64_t seconds = 10000;
	     !options->json && seconds > 1 && elapsed / 1000000000 < seconds; seconds /= 10)
		text_putc(out, ' ');
	text_add_seconds(out, elapsed, options->nanoseconds || options->json);
}

static void finish_entry(void *context, uint64_t moment, const char *entry, size_t size,
			 struct text *out)
{
	struct history *history = context;
	const char *end = entry + size;

	const char *time = memchr(entry, MARK_TIME, size);
	if (time) {
		text_add(out, entry, time - entry);
		add_relative_time(history, moment, out);
		entry = time + 1;
	}
	const char *column = memchr(entry, MARK_COLUMN_START, end - entry);
	if (column) {
		size_t width =
			(const char *)memchr(column, MARK_COLUMN_END, end - column) - column - 1;
		history->widest = MAX(history->widest, width);
		text_add(out, entry, column - entry);
		text_add(out, column + 1, width);
		text_repeat(out, ' ', history->widest - width);
		entry = column + width + 2;
	}
	text_add(out, entry, end - entry);
}

static void ignore_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
}

static void note_cgroup(void *context, struct scanner *scanner, const uint8_t *record)
{
	struct script *script = context;
	if (record_type(record) != PERF_RECORD_CGROUP)
		return;

	struct cursor body = record_body(record);
	uint64_t id = cursor_u64(&body);
	HOLD(&script->cgroups_lock);
	*keymap_at(&script->cgroups.ids, &id) =
		(uintptr_t)arena_strdup(&script->cgroups.arena, cursor_string(&body));
}

static field_set fields_in_use(const struct script_options *options,
			       const struct recording *recording)
{
	field_set fields = 0;
	vec_for_each(event, &recording->events)
		fields |= fields_of_event(&options->fields, recording, *event, true);
	return fields;
}

static bool shows_any(const struct shown_records *show)
{
	return memcmp(show, &(struct shown_records){}, sizeof(*show)) != 0;
}

struct error *script_print(struct profile *profile, const struct script_options *options,
			   FILE *stream)
{
	const struct recording *recording = profile->recording;
	bool relative = options->relative_time || options->delta_time;
	field_set fields = fields_in_use(options, recording);
	AUTO(script_release)
	struct script script = {
		.options = options,
		.format = options->json ? &script_json : &script_text,
		.filters = options->comms.len || options->dsos.len || options->symbols.len,
		.cgroups.ids = KEYMAP(1, 1),
		.history.options = options,
	};

	TRY(field_choice_check(&options->fields, recording));
	if (relative && !recording->timed)
		return error_format(
			"cannot show relative times: not every record of '%s' has a time",
			recording->path);
	if (fields & FIELD_BIT(CGROUP)) {
		profile_keep(profile);
		TRY(profile_scan(profile, &(struct visitor){ &script, ignore_sample, note_cgroup,
							     .wants_internal = true }));
	}

	bool pads = fields & FIELD_BIT(DATA_SRC) && !options->json;
	vec_resize(&script.printers, workers_count());
	vec_for_each(printer, &script.printers) {
		printer_init(printer, profile, options, script.format->render,
			     printer == script.printers.at ? nullptr : script.printers.at);
		printer->cgroups = &script.cgroups;
		printer->pads = pads;
	}
	script.ordered = ordered_create(&(struct ordered_options){
		stream, relative || pads ? finish_entry : nullptr, &script.history });
	if (options->extra)
		ordered_add_list(script.ordered, options->extra);

	struct visitor visitor = {
		.context = &script,
		.sample = visit_sample,
		.record = shows_any(&options->show) ? visit_record : nullptr,
		.batch_done = flush,
		.batch_output = ordered_batch_size(script.ordered),
	};
	return profile_scan(profile, &visitor);
}
