#include "util/data/trace/tracepoints.h"

#include "util/base/parse.h"
#include "util/data/trace/formats.h"

struct format {
	struct trace_format loaded;
	VEC(struct tep_format_field *) fields;
	uint32_t own_fields;
};

struct tracepoints {
	struct trace_formats library;
	bool swap;
	trust_vec trust;	    /* by the event's index */
	VEC(struct format) formats; /* by the event's index */
	struct trace_seq line;
	uint8_t *padded;
	kernel_namer *namer;
	void *namer_context;
};

static void list_fields(struct trace_format loaded, struct format *ret)
{
	const struct tep_event *event = loaded.event;
	ret->loaded = loaded;
	if (!event)
		return;
	for (struct tep_format_field *field = event->format.fields; field; field = field->next)
		vec_push(&ret->fields, field);
	ret->own_fields = ret->fields.len;
	for (struct tep_format_field *field = event->format.common_fields; field;
	     field = field->next)
		vec_push(&ret->fields, field);
}

static char *resolve_function(void *context, unsigned long long *address, char **module)
{
	const struct tracepoints *tracepoints = context;
	uint64_t start = *address;
	const char *name = tracepoints->namer(tracepoints->namer_context, &start);

	*address = start;
	*module = nullptr;
	return (char *)name;
}

static bool has_tracepoint(const struct recording *recording)
{
	vec_for_each(event, &recording->events)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

/*
 * The lines are `ADDRESS : "TEXT"`. The library's own reader runs past the end of a damaged line.
 * It also looks for an escaped newline at the end of a text, however short, and removes one.
 */
static void add_kernel_strings(struct tep_handle *tep, struct cursor lines)
{
	AUTO_FREE char *copy = xstrndup((const char *)lines.at, lines.left);
	char *rest = copy;
	for (char *line; (line = strtok_r(rest, "\n", &rest));) {
		char *string;
		uint64_t address = strtoull(line, &string, 16);
		if (!starts_with(string, " : \""))
			continue;
		string = strchr(string, '"');
		int length = (int)strlen(string);
		if (length < 2 || string[length - 1] != '"')
			continue;
		AUTO_FREE char *padded = length < (int)strlen("\"ab\"")
						 ? xasprintf("%.*s\\n\"", length - 1, string)
						 : nullptr;
		tep_register_print_string(tep, padded ?: string, address);
	}
}

struct tracepoints *tracepoints_create(const struct recording *recording,
				       const struct tracepoints *sibling)
{
	if (!has_tracepoint(recording))
		return nullptr;
	AUTO(tracing_data_release) struct tracing_data data;
	tracing_data_parse(recording->features.tracing_data, &data);

	struct tracepoints *tracepoints = xcalloc(1, sizeof(*tracepoints));
	tracepoints->library = trace_formats_create(&data);
	struct tep_handle *tep = tracepoints->library.events;
	tracepoints->swap = data.big_endian;
	tracepoints->padded = xcalloc(1, TRACE_RECORD_ROOM);
	trace_seq_init(&tracepoints->line);
	tep_set_function_resolver(tep, resolve_function, tracepoints);
	if (data.printk_formats.left)
		add_kernel_strings(tep, data.printk_formats);

	vec_resize(&tracepoints->formats, recording->events.len);
	if (sibling)
		vec_append(&tracepoints->trust, sibling->trust.at, sibling->trust.len);
	else
		trace_formats_vet(&data, &recording->events, &tracepoints->trust);
	for (size_t i = 0; i < tracepoints->trust.len; i++)
		list_fields(trace_formats_load(&tracepoints->library, &data,
					       recording->events.at[i], tracepoints->trust.at[i]),
			    &tracepoints->formats.at[i]);
	return tracepoints;
}

void tracepoints_destroy(struct tracepoints *tracepoints)
{
	if (!tracepoints)
		return;
	vec_for_each(format, &tracepoints->formats)
		vec_release(&format->fields);
	vec_release(&tracepoints->formats);
	vec_release(&tracepoints->trust);
	trace_seq_destroy(&tracepoints->line);
	trace_formats_release(&tracepoints->library);
	free(tracepoints->padded);
	free(tracepoints);
}

static const struct format *format_of(const struct tracepoints *tracepoints,
				      const struct event *event)
{
	if (!tracepoints || event->index >= tracepoints->formats.len ||
	    !tracepoints->formats.at[event->index].loaded.event)
		return nullptr;
	return &tracepoints->formats.at[event->index];
}

uint32_t tracepoints_find_field(const struct tracepoints *tracepoints, const struct event *event,
				const char *name)
{
	const struct format *format = format_of(tracepoints, event);
	for (uint32_t i = 0; format && i < format->fields.len; i++)
		if (!strcmp(format->fields.at[i]->name, name))
			return i;
	return TRACEPOINT_NO_FIELD;
}

uint32_t tracepoints_own_fields(const struct tracepoints *tracepoints, const struct event *event)
{
	const struct format *format = format_of(tracepoints, event);
	return format ? format->own_fields : 0;
}

static struct cursor range_of(struct cursor raw, uint64_t offset, uint64_t size)
{
	cursor_take(&raw, offset, 1);
	return cursor_split(&raw, size);
}

static struct cursor field_bytes(const struct tep_format_field *field, struct cursor raw)
{
	uint64_t offset = (unsigned int)field->offset, size = (unsigned int)field->size;
	struct cursor bytes = range_of(raw, offset, size);

	if (!size && !bytes.overrun)
		return range_of(raw, offset, raw.left - offset);
	if (!(field->flags & TEP_FIELD_IS_DYNAMIC) || bytes.overrun)
		return bytes;
	uint32_t location = cursor_u32(&bytes);
	uint64_t base = field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0;
	return bytes.overrun ? bytes : range_of(raw, base + (location & 0xffff), location >> 16);
}

static void read_number(const struct tep_format_field *field, struct tracepoint_field *ret)
{
	struct cursor c = ret->bytes;
	unsigned int spare_bits = 64 - 8 * c.left;

	ret->number = c.left == 1   ? cursor_u8(&c)
		      : c.left == 2 ? cursor_u16(&c)
		      : c.left == 4 ? cursor_u32(&c)
				    : cursor_u64(&c);
	if (field->flags & TEP_FIELD_IS_POINTER) {
		ret->kind = TRACEPOINT_POINTER;
	} else if (field->flags & TEP_FIELD_IS_SIGNED) {
		ret->kind = TRACEPOINT_SIGNED;
		ret->number = (int64_t)(ret->number << spare_bits) >> spare_bits;
	}
}

bool tracepoints_field(const struct tracepoints *tracepoints, const struct sample *sample,
		       uint32_t index, struct tracepoint_field *ret)
{
	const struct format *format = format_of(tracepoints, sample->event);
	if (!format || index >= format->fields.len)
		return false;

	const struct tep_format_field *field = format->fields.at[index];
	struct cursor raw = sample->raw;
	raw.swap = tracepoints->swap;
	*ret = (struct tracepoint_field){ field->name, TRACEPOINT_UNSIGNED, 0,
					  field_bytes(field, raw) };

	size_t size = ret->bytes.left;
	bool is_array = field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC);
	/* The library takes any array of bytes for a string. */
	if (field->flags & TEP_FIELD_IS_STRING && strstr(field->type, "char") &&
	    !strstr(field->type, "unsigned")) {
		ret->kind = TRACEPOINT_STRING;
		ret->bytes.left = size ? strnlen((const char *)ret->bytes.at, size) : 0;
	} else if (is_array || !size || size > 8 || !powerof2(size)) {
		ret->kind = TRACEPOINT_BYTES;
	} else {
		read_number(field, ret);
	}
	return !ret->bytes.overrun;
}

void text_add_tracepoint_field(struct text *text, const struct tracepoint_field *field)
{
	switch (field->kind) {
	case TRACEPOINT_UNSIGNED:
		return text_add_decimal(text, field->number, 0);
	case TRACEPOINT_SIGNED:
		return text_add_signed(text, field->number, 0);
	case TRACEPOINT_POINTER:
		text_puts(text, "0x");
		return text_add_hex(text, field->number, 0);
	case TRACEPOINT_STRING: {
		AUTO_FREE char *string = xstrndup(
			field->bytes.left ? (const char *)field->bytes.at : "", field->bytes.left);
		return text_add_name(text, string);
	}
	case TRACEPOINT_BYTES:
		text_puts(text, "ARRAY[");
		for (size_t i = 0; i < field->bytes.left; i++)
			text_printf(text, "%s%02x", i ? ", " : "", field->bytes.at[i]);
		return text_putc(text, ']');
	}
}

static bool matches_format(const struct tracepoints *tracepoints, const struct format *format,
			   struct cursor raw)
{
	raw.swap = tracepoints->swap;
	vec_for_each(field, &format->fields)
		if (field_bytes(*field, raw).overrun)
			return false;
	/* The library picks the format by the record's own first field. */
	return cursor_u16(&raw) == format->loaded.event->id;
}

static void print_fields(const struct tracepoints *tracepoints, const struct sample *sample,
			 struct text *text)
{
	struct tracepoint_field field;

	text_puts(text, "[the print format is unusable]");
	for (uint32_t i = 0; i < tracepoints_own_fields(tracepoints, sample->event) &&
			     tracepoints_field(tracepoints, sample, i, &field);
	     i++) {
		text_putc(text, ' ');
		text_add_name(text, field.name);
		text_putc(text, '=');
		text_add_tracepoint_field(text, &field);
	}
}

void tracepoints_print(struct tracepoints *tracepoints, const struct sample *sample,
		       kernel_namer *namer, void *context, struct text *text)
{
	const struct format *format = format_of(tracepoints, sample->event);
	if (!format)
		return text_puts(text, "[the recording has no usable format for this event]");
	if (!matches_format(tracepoints, format, sample->raw))
		return text_puts(text, "[the record does not match its format]");

	struct trace_seq *line = &tracepoints->line;
	struct tep_record record = {
		.data = memcpy(tracepoints->padded, sample->raw.at, sample->raw.left),
		.size = sample->raw.left,
		.cpu = sample->cpu,
	};
	tracepoints->namer = namer;
	tracepoints->namer_context = context;
	trace_seq_reset(line);
	bool printed = trace_format_print(&format->loaded, &record, line);
	memset(tracepoints->padded, 0, sample->raw.left);
	if (!printed)
		return print_fields(tracepoints, sample, text);
	while (line->len && line->buffer[line->len - 1] == '\n')
		line->len--;
	trace_seq_terminate(line);
	text_add_name(text, line->buffer);
}
