/*
 * A timeline in the Trace Event format. Workers name each sample's frames; the thread that writes
 * gets them in time order, and hands them to tracks.h.
 */
#include "util/base/clock.h"
#include "util/profile/access.h"
#include "util/profile/armnn.h"
#include "util/view/armnn/summary.h"
#include "util/view/export/selection.h"
#include "util/view/export/tracks.h"
#include "util/view/json.h"

#define FRAME_STYLE (FIELD_BIT(SYM) | FIELD_BIT(DSO))

/* Starts an entry. A stack's frames follow, innermost first; any other's members, as JSON. */
struct entry_head {
	struct track_spot spot;
	uint64_t duration;
	enum phase {
		PHASE_STACK = 'B',
		PHASE_SPAN = 'X',
		PHASE_INSTANT = 'i',
		PHASE_COUNTER = 'C',
	} phase;
};

struct trace_writer {
	const struct export_options *options;
	const struct event *paced; /* whose samples are drawn as slices, or null */
	struct armnn_runtimes runtimes;
	armnn_mark_vec marks;
	WORKER_PADDING;
	struct tracks tracks;
	VEC(struct track_frame) frames;
};

static void trace_writer_release(struct trace_writer *writer)
{
	armnn_runtimes_release(&writer->runtimes);
	vec_release(&writer->marks);
	tracks_release(&writer->tracks);
	vec_release(&writer->frames);
}

/* Takes over the value. */
static void add_member(struct text *out, const char *key, json_t *value)
{
	text_printf(out, ",\"%s\":", key);
	text_add_json(out, value);
}

static void render_frame(const void *context, const struct place_facts *facts, uint32_t style,
			 struct text *out)
{
	const char *dso = facts->dso ? facts->dso->name : "[unknown]";
	AUTO_TEXT struct text unnamed = {};
	text_add_unnamed(&unnamed, dso);
	if (style & FIELD_BIT(SYM))
		add_member(out, "name", json_name(facts->symbol ?: text_string(&unnamed)));
	if (style & FIELD_BIT(DSO))
		add_member(out, "cat", json_name(dso));
}

static const struct place_text *sampled_frame(struct printer *printer, struct scanner *scanner,
					      const struct sample *sample)
{
	return place_text(&printer->places, scanner, sample->ip, sample_mode(sample), FRAME_STYLE);
}

static void push_frame(struct text *entry, const char *members, size_t size)
{
	text_add(entry, &(struct track_frame){ members, size }, sizeof(struct track_frame));
}

/* A function's text serves all of its places, unless they may have inlined calls. */
static void add_levels(struct printer *printer, struct scanner *scanner, uint64_t address,
		       unsigned int mode, uint32_t style, struct text *entry)
{
	const struct function_text *function =
		function_range(&printer->functions, scanner, address - !!(style & STYLE_RETURN),
			       mode, style & ~STYLE_RETURN)
			->text;
	if (function)
		return push_frame(entry, function->bytes,
				  function->name_size + function->rest_size);
	for (const struct place_text *level =
		     place_text(&printer->places, scanner, address, mode, style);
	     level; level = level->caller)
		push_frame(entry, level->bytes, level->size);
}

static void add_frames(const struct trace_writer *writer, struct printer *printer,
		       struct scanner *scanner, const struct sample *sample, struct text *entry)
{
	struct stack stack =
		stack_read(printer->stacks, scanner, sample, writer->options->rows.max_stack);
	if (!stack.depth)
		add_levels(printer, scanner, sample->ip, sample_mode(sample), FRAME_STYLE, entry);
	for (uint32_t i = 0; i < stack.depth; i++) {
		uint32_t style = FRAME_STYLE;
		uint64_t address = printer_frame_address(printer, sample, stack.frames[i], &style);
		add_levels(printer, scanner, address, stack.frames[i].mode, style, entry);
	}
}

static void add_instant(struct printer *printer, struct scanner *scanner,
			const struct sample *sample, struct text *entry)
{
	const struct event *event = sample->event;
	struct event_plan *plan = printer_plan(printer, event);
	if (!plan->name.len)
		text_add_json(&plan->name, json_name(event->name));
	text_puts(entry, ",\"s\":\"t\"");
	if (plan->fields & FIELD_BIT(TRACE)) {
		text_printf(entry, ",\"cat\":\"tracepoint\",\"name\":%s,\"args\":{\"trace\":",
			    text_string(&plan->name));
		printer->scratch.len = 0;
		printer_add_value(printer, scanner, sample, FIELD_TRACE, &printer->scratch);
		text_add_json(entry, json_name(text_string(&printer->scratch)));
	} else {
		const struct place_text *frame = sampled_frame(printer, scanner, sample);
		text_add(entry, frame->bytes, frame->size);
		text_puts(entry, ",\"args\":{\"event\":");
		text_add(entry, plan->name.at, plan->name.len);
		text_puts(entry, ",\"period\":");
		text_add_decimal(entry, sample->period, 0);
	}
	text_putc(entry, '}');
}

static void format_sample(void *context, struct printer *printer, struct scanner *scanner,
			  const struct sample *sample, struct text *entry)
{
	const struct trace_writer *writer = context;
	const struct event *event = sample->event;
	struct entry_head head = { { sample->time, sample->pid, sample->tid }, 0, PHASE_INSTANT };
	if (event == writer->paced) {
		head.phase = PHASE_STACK;
		head.duration = event_is_timer(event)
					? sample->period
					: NANOSECONDS_PER_SECOND / event->attr.sample_freq;
	}
	text_add(entry, &head, sizeof(head));
	if (head.phase == PHASE_STACK)
		add_frames(writer, printer, scanner, sample, entry);
	else
		add_instant(printer, scanner, sample, entry);
}

static uint64_t moment_of_mark(void *context, size_t index)
{
	return ((const struct trace_writer *)context)->marks.at[index].time;
}

static void add_counter(const struct armnn_mark *mark, struct text *entry)
{
	const struct armnn_counter *counter =
		&mark->runtime->counters.list.at[mark->capture->counter];
	AUTO_TEXT struct text name = {};
	text_add_counter(&name, counter);
	add_member(entry, "name", json_string(text_string(&name)));
	add_member(
		entry, "args",
		json_pack("{so?}", "value", json_real(counter->multiplier * mark->capture->value)));
}

static void add_span(const struct armnn_mark *mark, struct text *entry)
{
	const struct armnn_span *span = mark->span;
	bool is_layer = mark->kind == ARMNN_MARK_LAYER;
	const char *backend = is_layer ? armnn_layer_backend(mark->runtime, span->layer) : nullptr;
	add_member(
		entry, "name",
		json_name(is_layer ? armnn_layer_name(mark->runtime, span->layer) : "inference"));
	json_t *args = json_object();
	if (span->network != ARMNN_NONE)
		json_object_set_new(args, "network", json_integer(span->network + 1));
	if (span->inference != ARMNN_NONE)
		json_object_set_new(args, "inference", json_integer(span->inference));
	if (backend)
		json_object_set_new(args, "backend", json_name(backend));
	add_member(entry, "args", args);
}

static void format_mark(void *context, size_t index, struct text *entry)
{
	const struct armnn_mark *mark = &((const struct trace_writer *)context)->marks.at[index];
	uint32_t pid = mark->runtime->pid;
	struct entry_head head = { { mark->time, pid, pid }, 0, PHASE_COUNTER };
	if (mark->kind != ARMNN_MARK_COUNTER)
		head = (struct entry_head){ { mark->time, pid, mark->tid },
					    mark->span->end - mark->span->start,
					    PHASE_SPAN };
	text_add(entry, &head, sizeof(head));
	text_puts(entry, ",\"cat\":\"armnn\"");
	(head.phase == PHASE_SPAN ? add_span : add_counter)(mark, entry);
}

static void write_entry(void *context, uint64_t moment, const char *entry, size_t size,
			struct text *out)
{
	struct trace_writer *writer = context;
	struct entry_head head;
	memcpy(&head, entry, sizeof(head));
	entry += sizeof(head);
	size -= sizeof(head);
	if (head.phase == PHASE_SPAN)
		return tracks_add_span(&writer->tracks, head.spot, head.duration, entry, size, out);
	if (head.phase != PHASE_STACK)
		return tracks_add_point(&writer->tracks, head.spot, (char)head.phase, entry, size,
					out);

	const size_t width = sizeof(struct track_frame), depth = size / width;
	vec_reserve(&writer->frames, depth);
	for (size_t i = 0; i < depth; i++)
		memcpy(&writer->frames.at[depth - 1 - i], entry + i * width, width);
	tracks_add_stack(&writer->tracks, head.spot, head.duration, writer->frames.at, depth, out);
}

/* Only a sample that stands for a known time can be a slice, and a thread has room for one. */
static const struct event *find_paced(const struct recording *recording,
				      const struct export_options *options)
{
	vec_for_each(entry, &recording->events) {
		const struct event *event = *entry;
		const struct perf_event_attr *attr = &event->attr;
		bool is_steady = attr->freq && attr->sample_freq &&
				 attr->type != PERF_TYPE_SOFTWARE &&
				 attr->type != PERF_TYPE_TRACEPOINT;
		if (!event->internal && export_wants_event(options, event->name) &&
		    (event_is_timer(event) || is_steady))
			return event;
	}
	return nullptr;
}

static struct error *check_times(const struct recording *recording,
				 const struct export_options *options)
{
	vec_for_each(event, &recording->events)
		if (!(*event)->internal && export_wants_event(options, (*event)->name) &&
		    !((*event)->attr.sample_type & PERF_SAMPLE_TIME))
			return error_format("cannot draw a timeline: the samples of '%s' have no "
					    "times; record with -T",
					    (*event)->name);
	return nullptr;
}

struct error *export_trace_json(struct profile *profile, const struct export_options *options,
				FILE *out)
{
	TRY(check_times(profile->recording, options));
	AUTO(trace_writer_release)
	struct trace_writer writer = { options, find_paced(profile->recording, options),
				       .tracks = NO_TRACKS };
	if (recording_has_armnn(profile->recording)) {
		TRY(armnn_runtimes_load(profile, &writer.runtimes));
		armnn_list_marks(profile, &writer.runtimes, &writer.marks);
	}

	AUTO(selection_release) struct selection selection;
	selection_init(&selection, profile, options, render_frame);
	AUTO(ordered_drop)
	struct ordered *ordered =
		ordered_create(&(struct ordered_options){ out, write_entry, &writer });
	ordered_add_list(ordered, &(struct ordered_list){ writer.marks.len, moment_of_mark,
							  format_mark, &writer });
	fputs("{\"traceEvents\":[", out);
	TRY(selection_stream(&selection, ordered, format_sample, &writer));

	AUTO_TEXT struct text rest = {};
	tracks_finish(&writer.tracks, profile->machine, &rest);
	text_puts(&rest, "\n]}\n");
	text_flush(&rest, out);
	return nullptr;
}
