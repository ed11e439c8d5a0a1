#include "util/view/armnn/lines.h"

#include <inttypes.h>

#include "util/base/clock.h"
#include "util/view/armnn/summary.h"
#include "util/view/json.h"
#include "util/view/script/printer.h"

static uint64_t moment_of(void *context, size_t index)
{
	return ((const struct armnn_lines *)context)->marks.at[index].time;
}

static const char *kind_of(const struct armnn_mark *mark)
{
	static const char *const names[] = { [ARMNN_MARK_INFERENCE] = "inference",
					     [ARMNN_MARK_LAYER] = "layer",
					     [ARMNN_MARK_COUNTER] = "counter" };
	return names[mark->kind];
}

static const char *job_phase(const struct armnn_capture *capture)
{
	return capture->kind == ARMNN_CAPTURE_BEFORE_JOB  ? "before"
	       : capture->kind == ARMNN_CAPTURE_AFTER_JOB ? "after"
							  : nullptr;
}

static json_t *number_json(uint32_t number, uint32_t first)
{
	return number == ARMNN_NONE ? json_null() : json_integer(number + first);
}

/* What a mark says beyond its time and thread. Both forms print these members. */
static json_t *details_of(const struct armnn_mark *mark)
{
	if (mark->kind != ARMNN_MARK_COUNTER) {
		const struct armnn_span *span = mark->span;
		json_t *details = json_pack("{sososI}", "network", number_json(span->network, 1),
					    "inference", number_json(span->inference, 0),
					    "duration_ns", (json_int_t)(span->end - span->start));
		if (mark->kind == ARMNN_MARK_LAYER)
			json_object_set_new(
				details, "name",
				json_name(armnn_layer_name(mark->runtime, span->layer)));
		return details;
	}
	const struct armnn_counter *counter =
		&mark->runtime->counters.list.at[mark->capture->counter];
	AUTO_TEXT struct text name = {};
	text_add_counter(&name, counter);
	json_t *details = json_pack("{sfss}", "value", counter->multiplier * mark->capture->value,
				    "name", text_string(&name));
	if (job_phase(mark->capture))
		json_object_update_new(details,
				       json_pack("{sIss}", "job", (json_int_t)mark->capture->job,
						 "phase", job_phase(mark->capture)));
	return details;
}

static void format_json(void *context, size_t index, struct text *out)
{
	const struct armnn_mark *mark = &((const struct armnn_lines *)context)->marks.at[index];
	text_printf(out,
		    "{\"type\":\"armnn:%s\",\"pid\":%" PRIu32 ",\"tid\":%" PRId32
		    ",\"time\":%" PRIu64 ".%09" PRIu64 ",\"details\":",
		    kind_of(mark), mark->runtime->pid, (int32_t)mark->tid,
		    mark->time / NANOSECONDS_PER_SECOND, mark->time % NANOSECONDS_PER_SECOND);
	text_add_json(out, details_of(mark));
	text_puts(out, "}\n");
}

static void add_time(const struct script_options *options, uint64_t time, struct text *out)
{
	if (options->relative_time || options->delta_time) {
		text_putc(out, MARK_TIME);
		return;
	}
	uint64_t fraction = time % NANOSECONDS_PER_SECOND;
	text_printf(out, "%5" PRIu64 ".%0*" PRIu64 ": ", time / NANOSECONDS_PER_SECOND,
		    options->nanoseconds ? 9 : 6,
		    options->nanoseconds ? fraction : fraction / 1000);
}

/* The line starts with a space, so that tools that fold stacks do not take it for a sample. */
static void format_text(void *context, size_t index, struct text *out)
{
	const struct armnn_lines *lines = context;
	const struct armnn_mark *mark = &lines->marks.at[index];
	AUTO_TEXT struct text comm = {};
	text_add_name(&comm, mark->runtime->metadata.process ?: "");
	text_printf(out, " %15s %7" PRId32 " ", text_string(&comm), (int32_t)mark->tid);
	add_time(lines->options, mark->time, out);
	text_printf(out, "armnn:%s", kind_of(mark));
	json_t *details = details_of(mark), *value;
	const char *key;
	json_object_foreach(details, key, value) {
		text_printf(out, " %s=", key);
		if (json_is_real(value))
			text_printf(out, "%.12g", json_real_value(value));
		else
			text_add_json(out, json_incref(value));
	}
	json_decref(details);
	text_putc(out, '\n');
}

struct error *armnn_lines_add(struct armnn_lines *lines, struct profile *profile,
			      struct script_options *options)
{
	if (!recording_has_armnn(profile->recording) || options->comms.len || options->dsos.len ||
	    options->symbols.len)
		return nullptr;
	TRY(armnn_runtimes_load(profile, &lines->runtimes));
	armnn_list_marks(profile, &lines->runtimes, &lines->marks);
	lines->options = options;
	lines->list = (struct ordered_list){ lines->marks.len, moment_of,
					     options->json ? format_json : format_text, lines };
	options->extra = &lines->list;
	return nullptr;
}

void armnn_lines_release(struct armnn_lines *lines)
{
	armnn_runtimes_release(&lines->runtimes);
	vec_release(&lines->marks);
}
