/*
 * Sort keys for tracepoints: `trace`, the whole text, and any field by its name, as FIELD or
 * EVENT.FIELD. A value is the hash of its text, which a worker makes once for each distinct input.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/analysis/sort_key.h"
#include "util/profile/tracepoint_names.h"

enum {
	COMMON_FIELDS_SIZE = 8,
};

struct trace_worker {
	struct tracepoints *tracepoints;
	struct keymap by_input; /* from the hash of an event's bytes to that of their text */
	struct keymap texts;	/* from that hash to the text */
	struct arena arena;
	struct text text, whole;
	WORKER_PADDING;
};

struct trace_state {
	VEC(struct trace_worker) workers;
	u32_vec fields; /* for each event, the index of the field */
	bool by_field;	/* else by the whole text */
};

/* Whether `name` starts with the event's name, with or without its system. */
static bool names_event(const char *name, size_t length, const struct event *event)
{
	const char *colon = strchr(event->name, ':');
	const char *wanted = colon && !memchr(name, ':', length) ? colon + 1 : event->name;
	return strlen(wanted) == length && !strncmp(wanted, name, length);
}

static uint32_t field_named(const struct tracepoints *tracepoints, const struct event *event,
			    const char *name)
{
	const char *dot = strrchr(name, '.');
	if (dot && !names_event(name, dot - name, event))
		return TRACEPOINT_NO_FIELD;
	return tracepoints_find_field(tracepoints, event, dot ? dot + 1 : name);
}

static bool claims_field(const struct profile *profile, const char *name)
{
	AUTO(tracepoints_drop)
	struct tracepoints *tracepoints = tracepoints_create(profile->recording, nullptr);
	vec_for_each(event, &profile->recording->events)
		if (field_named(tracepoints, *event, name) != TRACEPOINT_NO_FIELD)
			return true;
	return false;
}

static struct error *open_trace(struct key_context *context)
{
	const struct recording *recording = context->profile->recording;
	struct tracepoints *first = tracepoints_create(recording, nullptr);
	if (!first)
		return error_format("cannot sort by 'trace': '%s' has no tracepoints; record one, "
				    "as with -e sched:sched_switch",
				    recording->path);

	struct trace_state *state = context->state = xcalloc(1, sizeof(*state));
	for (unsigned int i = 0; i < workers_count(); i++)
		vec_push(&state->workers,
			 (struct trace_worker){ i ? tracepoints_create(recording, first) : first,
						KEYMAP(2, 2), KEYMAP(2, 1) });
	for (size_t i = 0; context->argument && i < recording->events.len; i++)
		vec_push(&state->fields,
			 field_named(first, recording->events.at[i], context->argument));
	vec_for_each(field, &state->fields)
		state->by_field |= *field != TRACEPOINT_NO_FIELD;
	return nullptr;
}

static void close_trace(struct key_context *context)
{
	struct trace_state *state = context->state;
	if (!state)
		return;
	vec_for_each(worker, &state->workers) {
		tracepoints_destroy(worker->tracepoints);
		keymap_release(&worker->by_input);
		keymap_release(&worker->texts);
		arena_release(&worker->arena);
		text_release(&worker->text);
		text_release(&worker->whole);
	}
	vec_release(&state->workers);
	vec_release(&state->fields);
	free(state);
}

/* A number is shown as the event's own text shows it after "NAME=": a state as S, not as 1. */
static void add_field(struct trace_worker *worker, struct scanner *scanner,
		      const struct sample *sample, const struct tracepoint_field *field)
{
	if (field->kind != TRACEPOINT_STRING) {
		AUTO_FREE char *label = xasprintf(" %s=", field->name);
		worker->whole.len = 0;
		text_putc(&worker->whole, ' ');
		scanner_print_tracepoint(scanner, worker->tracepoints, sample, &worker->whole);
		const char *shown = strstr(text_string(&worker->whole), label);
		if (shown && !strstr(shown + 1, label)) {
			shown += strlen(label);
			text_add(&worker->text, shown, strcspn(shown, " "));
		}
	}
	if (!worker->text.len)
		text_add_tracepoint_field(&worker->text, field);
}

static void keep_text(struct trace_worker *worker, uint64_t *hash)
{
	XXH128_hash_t both = XXH3_128bits(text_string(&worker->text), worker->text.len);
	hash[0] = both.low64 | 1;
	hash[1] = both.high64;
	uint64_t *text = keymap_at(&worker->texts, hash);
	if (!*text)
		*text = (uintptr_t)arena_strdup(&worker->arena, worker->text.at);
	worker->text.len = 0;
}

static void take_trace(const struct key_context *context, struct scanner *scanner,
		       const struct sample *sample, uint64_t *value)
{
	const struct trace_state *state = context->state;
	struct trace_worker *worker = &state->workers.at[scanner->worker];
	uint32_t index = sample->event->index;
	struct tracepoint_field field = { .bytes = sample->raw };

	value[0] = value[1] = 0;
	if (sample->event->attr.type != PERF_TYPE_TRACEPOINT)
		return;
	if (!state->by_field)
		cursor_take(&field.bytes, 1, COMMON_FIELDS_SIZE);
	else if (index >= state->fields.len ||
		 !tracepoints_field(worker->tracepoints, sample, state->fields.at[index], &field))
		return;

	XXH128_hash_t input = XXH3_128bits_withSeed(field.bytes.at, field.bytes.left, index);
	uint64_t *hash = keymap_at(&worker->by_input, KEY(input.low64, input.high64));
	if (!hash[0]) {
		if (state->by_field)
			add_field(worker, scanner, sample, &field);
		else
			scanner_print_tracepoint(scanner, worker->tracepoints, sample,
						 &worker->text);
		keep_text(worker, hash);
	}
	value[0] = hash[0];
	value[1] = hash[1];
}

static void print_trace(const struct key_context *context, const uint64_t *value, struct text *text)
{
	const struct trace_state *state = context->state;

	vec_for_each(worker, &state->workers) {
		uint32_t id = keymap_find(&worker->texts, value);
		if (id != KEYMAP_ABSENT)
			return text_puts(
				text, (const char *)(uintptr_t)*keymap_value(&worker->texts, id));
	}
	text_puts(text, "N/A");
}

static const struct facet facet_trace = {
	.words = 2, .take = take_trace, .open = open_trace, .close = close_trace
};

const struct sort_key tracepoint_keys[] = {
	{ .name = "trace",
	  .header = "Trace output",
	  .facet = &facet_trace,
	  .print = print_trace,
	  .claims = claims_field },
	{},
};
