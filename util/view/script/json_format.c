/* One JSON object a line. The keys are the names of the fields, and what is unknown is left out. */
#include <inttypes.h>

#include "util/data/branch.h"
#include "util/view/json.h"
#include "util/view/raw/record_text.h"
#include "util/view/script/printer.h"

#define HAS(name) (fields & FIELD_BIT(name))

static void add_key(struct text *out, const char *key)
{
	text_puts(out, ",\"");
	text_puts(out, key);
	text_puts(out, "\":");
}

static void add_name(struct text *out, const char *key, const char *name)
{
	add_key(out, key);
	text_add_json(out, json_name(name));
}

static void add_number(struct text *out, const char *key, int64_t number)
{
	add_key(out, key);
	text_add_signed(out, number, 0);
}

static void add_address(struct text *out, const char *key, uint64_t address)
{
	add_key(out, key);
	text_puts(out, "\"0x");
	text_add_hex(out, address, 0);
	text_putc(out, '"');
}

static void add_flag(struct text *out, const char *key, bool value)
{
	add_key(out, key);
	text_puts(out, value ? "true" : "false");
}

/* Every member starts with a comma. This turns the first since `start` into the opening. */
static void close_since(struct text *out, size_t start, const char *brackets)
{
	if (out->len == start)
		text_putc(out, brackets[0]);
	out->at[start] = brackets[0];
	text_putc(out, brackets[1]);
}

static void render_place(const void *context, const struct place_facts *facts, uint32_t fields,
			 struct text *out)
{
	const struct script_options *options = context;

	if (HAS(SYM) && facts->symbol)
		add_name(out, "sym", facts->symbol);
	if (HAS(SYMOFF) && facts->symbol)
		add_number(out, "symoff", facts->symbol_offset);
	if (HAS(DSO) && facts->dso)
		add_name(out, "dso", facts->dso_path);
	if (HAS(DSOFF) && facts->dso)
		add_address(out, "dsoff", facts->dso_offset);
	if (facts->file) {
		AUTO_TEXT struct text srcline = {};
		text_add_srcline(&srcline, facts, options->full_paths);
		add_name(out, "srcline", text_string(&srcline));
	}
	if (facts->inlined)
		add_flag(out, "inlined", true);
}

static void add_field(struct printer *printer, struct scanner *scanner, const struct sample *sample,
		      enum script_field field, struct text *out)
{
	const struct field_spec *spec = &field_specs[field];
	struct text *value = &printer->scratch;

	value->len = 0;
	printer_add_value(printer, scanner, sample, field, value);
	if (!value->len || (field >= FIELD_OP && !strcmp(text_string(value), "-")))
		return;
	add_key(out, spec->name);
	if (spec->kind == FIELD_IS_TEXT)
		return text_add_json(out, json_string(text_string(value)));
	text_repeat(out, '"', spec->kind == FIELD_IS_WORD);
	text_add(out, value->at, value->len);
	text_repeat(out, '"', spec->kind == FIELD_IS_WORD);
}

static void add_fields(struct printer *printer, field_set fields, struct scanner *scanner,
		       const struct sample *sample, struct text *out)
{
	for (; fields; fields &= fields - 1)
		add_field(printer, scanner, sample, __builtin_ctzll(fields), out);
}

static void add_place(struct text *out, uint64_t address, const struct place_text *place)
{
	size_t start = out->len;
	add_address(out, "ip", address);
	text_add(out, place->bytes, place->size);
	close_since(out, start, "{}");
}

static void add_frames(struct printer *printer, uint32_t style, struct scanner *scanner,
		       const struct sample *sample, struct stack stack, struct text *out)
{
	for (uint32_t i = 0; i < stack.depth; i++) {
		struct shown_frame frame =
			printer_frame(printer, scanner, sample, stack.frames[i], style);
		for (const struct place_text *level = frame.text; level; level = level->caller) {
			text_putc(out, ',');
			add_place(out, frame.address, level);
			if (printer_stops_at(printer, level))
				return;
		}
	}
}

static void add_stack(struct printer *printer, uint32_t style, struct scanner *scanner,
		      const struct sample *sample, struct text *out)
{
	struct stack stack =
		stack_read(printer->stacks, scanner, sample, printer->options->max_stack);

	add_key(out, "stack");
	size_t start = out->len;
	add_frames(printer, style, scanner, sample, stack, out);
	close_since(out, start, "[]");
	if (stack.cut)
		add_flag(out, "stack_cut", true);
}

static void add_branches(struct printer *printer, field_set fields, struct scanner *scanner,
			 const struct sample *sample, struct text *out)
{
	uint32_t style = (fields & FIELD_RANGE(DSO, DSOFF)) |
			 (HAS(BRSTACKSYM) ? FIELD_RANGE(SYM, SYMOFF) : 0) |
			 (HAS(BRSTACKOFF) ? FIELD_BIT(DSOFF) : 0);

	add_key(out, "brstack");
	size_t list = out->len;
	for (uint32_t i = 0; i < branch_count(sample); i++) {
		struct branch branch = branch_at(sample, i);
		text_putc(out, ',');
		size_t start = out->len;
		for (int end = 0; end < 2; end++) {
			uint64_t address = end ? branch.to : branch.from;
			add_key(out, end ? "to" : "from");
			add_place(out, address,
				  place_text(&printer->places, scanner, address,
					     scanner_mode_of(scanner, address), style));
		}
		add_number(out, "cycles", branch.cycles);
		if (branch.predicted || branch.mispredicted)
			add_flag(out, "mispredicted", branch.mispredicted);
		if (*branch.kind)
			text_printf(out, ",\"kind\":\"%s\"", branch.kind);
		close_since(out, start, "{}");
	}
	close_since(out, list, "[]");
}

static void add_tracepoint_fields(struct printer *printer, const struct sample *sample,
				  struct text *out)
{
	struct text *value = &printer->scratch;

	add_key(out, "fields");
	size_t start = out->len;
	for (uint32_t i = 0; i < tracepoints_own_fields(printer->tracepoints, sample->event); i++) {
		struct tracepoint_field field;
		if (!tracepoints_field(printer->tracepoints, sample, i, &field))
			continue;
		text_putc(out, ',');
		text_add_json(out, json_name(field.name));
		text_putc(out, ':');
		bool is_number =
			field.kind == TRACEPOINT_SIGNED || field.kind == TRACEPOINT_UNSIGNED;
		value->len = 0;
		text_add_tracepoint_field(is_number ? out : value, &field);
		if (!is_number)
			text_add_json(out, json_string(text_string(value)));
	}
	close_since(out, start, "{}");
}

static void add_moment(struct printer *printer, field_set fields, struct scanner *scanner,
		       const struct sample *sample, struct text *out)
{
	add_fields(printer, fields & FIELD_RANGE(CPU, TOD), scanner, sample, out);
	if (HAS(TIME) && (printer->options->relative_time || printer->options->delta_time)) {
		add_key(out, "time");
		text_putc(out, MARK_TIME);
	} else {
		add_fields(printer, HAS(TIME), scanner, sample, out);
	}
}

static void print_sample(struct printer *printer, struct event_plan *plan, struct scanner *scanner,
			 const struct sample *sample, struct text *out)
{
	const field_set branches = FIELD_RANGE(BRSTACK, BRSTACKOFF);
	field_set fields = plan->fields;
	struct text *task = printer_task_text(printer, plan, scanner->task->comm, sample);

	if (!task->len) {
		text_puts(task, "{\"type\":\"sample\"");
		add_fields(printer, fields & (FIELD_RANGE(COMM, TID) | FIELD_BIT(EVENT)), scanner,
			   sample, task);
	}
	text_add(out, task->at, task->len);
	add_moment(printer, fields, scanner, sample, out);
	add_fields(printer, fields & (FIELD_BIT(PERIOD) | FIELD_RANGE(TRACE, IP)), scanner, sample,
		   out);
	if (plan_style(plan)) {
		const struct place_text *place = place_text(&printer->places, scanner, sample->ip,
							    sample_mode(sample), plan_style(plan));
		text_add(out, place->bytes, place->size);
	}
	add_fields(printer, fields & FIELD_RANGE(IREGS, SIMD) & ~branches, scanner, sample, out);
	if (HAS(TRACE))
		add_tracepoint_fields(printer, sample, out);
	if (fields & branches)
		add_branches(printer, fields, scanner, sample, out);
	if (plan->stacks)
		add_stack(printer, plan_style(plan), scanner, sample, out);
	text_puts(out, "}\n");
}

static void add_record_members(const uint8_t *record, struct text *out)
{
	struct cursor body = record_body(record);
	struct mmap_record map;
	struct task_record task;
	uint32_t type = record_type(record);

	if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
	    mmap_record_decode(record, &map)) {
		add_address(out, "start", map.start);
		add_address(out, "length", map.length);
		add_address(out, "pgoff", map.pgoff);
		add_name(out, "path", map.path);
	} else if ((type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) &&
		   task_record_decode(record, &task)) {
		add_number(out, "ppid", (int32_t)task.ppid);
		add_number(out, "ptid", (int32_t)task.ptid);
	} else if (type == PERF_RECORD_LOST) {
		cursor_u64(&body);
		add_number(out, "lost", cursor_u64(&body));
	}
}

static void print_record(struct printer *printer, struct scanner *scanner,
			 const struct side_event *event, struct text *out)
{
	field_set fields = printer_plan(printer, event->sample.event)->fields;
	AUTO_TEXT struct text line = {};

	text_printf(out, "{\"type\":\"%s\"", record_type_name(record_type(event->record)));
	if (HAS(COMM))
		add_name(out, "comm", event->comm);
	add_fields(printer, fields & FIELD_RANGE(PID, TID), scanner, &event->subject, out);
	add_moment(printer, fields, scanner, &event->sample, out);
	add_record_members(event->record, out);
	text_add_record(&line, event->record);
	line.len--;
	add_key(out, "text");
	text_add_json(out, json_string(text_string(&line)));
	text_puts(out, "}\n");
}

const struct script_format script_json = { render_place, print_sample, print_record };
