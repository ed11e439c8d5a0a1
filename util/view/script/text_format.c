/* perf's text, to the byte: other programs parse it. */
#include <inttypes.h>

#include "util/binary/contents.h"
#include "util/data/branch.h"
#include "util/profile/access.h"
#include "util/view/raw/record_text.h"
#include "util/view/script/printer.h"

#define HAS(name) (fields & FIELD_BIT(name))

enum {
	STYLE_FRAME = STYLE_FIRST_FREE, /* a line of a stack */
	ADDRESS_WIDTH = 16,
	NS_PER_SECOND = 1000000000,
};

static void render_srcline(const struct script_options *options, const struct place_facts *facts,
			   struct text *out)
{
	text_puts(out, "\n  ");
	if (facts->file)
		return text_add_srcline(out, facts, options->full_paths);

	uint64_t address = facts->dso_offset;
	if (facts->dso->kind == BINARY_ELF)
		binary_address(facts->dso->binary, facts->dso_offset, &address);
	text_add_name(out, facts->dso->name);
	text_printf(out, "[%" PRIx64 "]", address);
}

static void render_place(const void *context, const struct place_facts *facts, uint32_t fields,
			 struct text *out)
{
	if (HAS(SYM)) {
		text_putc(out, ' ');
		text_add_name(out, facts->symbol ?: "[unknown]");
		if (HAS(SYMOFF) && facts->symbol) {
			text_puts(out, "+0x");
			text_add_hex(out, facts->symbol_offset, 0);
		}
	}
	if (HAS(DSO) && !facts->inlined) {
		text_puts(out, " (");
		text_add_name(out, facts->dso_path);
		if (HAS(DSOFF) && facts->dso)
			text_printf(out, "+0x%" PRIx64, facts->dso_offset);
		text_putc(out, ')');
	}
	if (HAS(SRCLINE) && facts->dso)
		render_srcline(context, facts, out);
	if (facts->inlined)
		text_puts(out, " (inlined)");
	if (fields & STYLE_FRAME)
		text_putc(out, '\n');
}

/* Eight digits at once, the first in the lowest byte, with spaces for the first `blanks`. */
static inline uint64_t hex_digits(uint32_t value, unsigned int blanks)
{
	uint64_t x = value;
	x = (x | x << 16) & 0x0000ffff0000ffff;
	x = (x | x << 8) & 0x00ff00ff00ff00ff;
	x = (x | x << 4) & 0x0f0f0f0f0f0f0f0f;
	uint64_t letters = (x + 0x0606060606060606) >> 4 & 0x0101010101010101;
	x = __builtin_bswap64(x + 0x3030303030303030 + letters * ('a' - '9' - 1));
	uint64_t blank = blanks >= 8 ? UINT64_MAX : (1ULL << 8 * blanks) - 1;
	return x - (blank & 0x1010101010101010); /* a leading '0' becomes ' ' */
}

/* Writes the address as %16x, and gives its end. */
static inline char *put_address(char *at, uint64_t address)
{
	unsigned int blanks = __builtin_clzll(address | 1) / 4;
	uint64_t high = hex_digits(address >> 32, blanks);
	uint64_t low = hex_digits(address, blanks > 8 ? blanks - 8 : 0);
	memcpy(at, &high, sizeof(high));
	memcpy(at + sizeof(high), &low, sizeof(low));
	return at + ADDRESS_WIDTH;
}

/* Writes "+0x%x", and up to 7 bytes more. */
static inline char *put_offset(char *at, uint32_t offset)
{
	unsigned int blanks = __builtin_clz(offset | 1) / 4;
	uint64_t digits = hex_digits(offset, 0) >> 8 * blanks;
	*at++ = '+';
	*at++ = '0';
	*at++ = 'x';
	memcpy(at, &digits, sizeof(digits));
	return at + sizeof(digits) - blanks;
}

/* Faster than memcpy() for short texts. Both sides need TEXT_BLOCK bytes of slack. */
static inline char *put_blocks(char *at, const char *bytes, size_t size)
{
	memcpy(at, bytes, TEXT_BLOCK);
	for (size_t done = TEXT_BLOCK; done < size; done += TEXT_BLOCK)
		memcpy(at + done, bytes + done, TEXT_BLOCK);
	return at + size;
}

static inline void add_blocks(struct text *out, struct text *piece)
{
	vec_reserve(piece, TEXT_BLOCK);
	vec_reserve(out, piece->len + TEXT_BLOCK);
	out->len = put_blocks(out->at + out->len, piece->at, piece->len) - out->at;
}

/* `before`, the address, and a place's text. */
static inline void add_located(struct text *out, char before, uint64_t address,
			       const struct place_text *place)
{
	vec_reserve(out, 1 + ADDRESS_WIDTH + place->size);
	char *at = out->at + out->len;
	*at = before;
	memcpy(put_address(at + 1, address), place->bytes, place->size);
	out->len += 1 + ADDRESS_WIDTH + place->size;
}

/* The same from its function's text, if that is enough. Most of the output is made here. */
static inline bool add_in_function(struct printer *printer, struct scanner *scanner,
				   uint64_t address, unsigned int mode, uint32_t fields,
				   struct text *out)
{
	if (!HAS(SYM) || HAS(DSOFF) || HAS(SRCLINE))
		return false;
	const struct function_range *range =
		function_range(&printer->functions, scanner, address - !!(fields & STYLE_RETURN),
			       mode, fields & ~STYLE_RETURN);
	const struct function_text *text = range->text;
	if (!text)
		return false;
	vec_reserve(out, 1 + ADDRESS_WIDTH + text->name_size + sizeof("+0x12345678") +
				 text->rest_size + TEXT_BLOCK);
	char *at = out->at + out->len;
	*at = fields & STYLE_FRAME ? '\t' : ' ';
	at = put_blocks(put_address(at + 1, address), text->bytes, text->name_size);
	if (HAS(SYMOFF) && text->has_offset)
		at = put_offset(at, address - range->start + range->symbol_offset);
	out->len = put_blocks(at, text->bytes + text->name_size, text->rest_size) - out->at;
	return true;
}

static inline void put_three_digits(char *at, uint32_t value)
{
	at[0] = '0' + value / 100;
	at[1] = '0' + value / 10 % 10;
	at[2] = '0' + value % 10;
}

static inline void add_time(struct printer *printer, uint64_t time, struct text *out)
{
	uint64_t second = time / NS_PER_SECOND;
	uint32_t fraction = time % NS_PER_SECOND;

	if (second != printer->second || !printer->second_text.len) {
		printer->second = second;
		printer->second_text.len = 0;
		text_add_decimal(&printer->second_text, second, 5);
		text_putc(&printer->second_text, '.');
		vec_reserve(&printer->second_text, 16);
	}
	vec_reserve(out, 32);
	char *at =
		memcpy(out->at + out->len, printer->second_text.at, 16) + printer->second_text.len;
	put_three_digits(at, fraction / 1000000);
	put_three_digits(at + 3, fraction / 1000 % 1000);
	at += 6;
	if (printer->options->nanoseconds) {
		put_three_digits(at, fraction % 1000);
		at += 3;
	}
	*at++ = ':';
	*at++ = ' ';
	out->len = at - out->at;
}

static void add_task(const struct event_plan *plan, const char *comm, const struct sample *sample,
		     struct text *out)
{
	field_set fields = plan->fields;

	if (HAS(COMM)) {
		text_repeat(out, ' ', plan->stacks ? 0 : 16 - (long)strlen(comm));
		text_add_name(out, comm);
		text_putc(out, ' ');
	}
	if (HAS(PID) && HAS(TID))
		text_printf(out, "%7d/%-7d ", (int)sample->pid, (int)sample->tid);
	else if (HAS(PID) || HAS(TID))
		text_printf(out, "%7d ", (int)(HAS(PID) ? sample->pid : sample->tid));
}

static inline void add_cpu(uint32_t cpu, struct text *out)
{
	char shown[] = "[000] ";
	if (cpu > 999)
		return text_printf(out, "[%03d] ", (int)cpu);
	put_three_digits(shown + 1, cpu);
	text_add(out, shown, sizeof(shown) - 1);
}

/* From the CPU to the time. */
static inline void add_moment(struct printer *printer, field_set fields, struct scanner *scanner,
			      const struct sample *sample, uint32_t type, struct text *out)
{
	if (HAS(CPU))
		add_cpu(sample->cpu, out);
	if (HAS(MISC)) {
		size_t start = out->len;
		text_add_misc(out, type, sample->misc);
		text_repeat(out, ' ', 6 - (long)(out->len - start));
	}
	if (HAS(TOD)) {
		printer_add_value(printer, scanner, sample, FIELD_TOD, out);
		text_putc(out, ' ');
	}
	if (HAS(TIME) && (printer->options->relative_time || printer->options->delta_time))
		text_add(out, (char[]){ MARK_TIME, ':', ' ' }, 3);
	else if (HAS(TIME))
		add_time(printer, sample->time, out);
}

static void make_name(const struct recording *recording, const struct event *event,
		      struct text *name)
{
	size_t widest = 0;
	vec_for_each(other, &recording->events)
		if (!(*other)->internal)
			widest = MAX(widest, strlen((*other)->name));
	text_repeat(name, ' ', (long)widest - (long)strlen(event->name));
	text_add_name(name, event->name);
	text_puts(name, ": ");
}

static void make_period_and_name(const struct printer *printer, struct event_plan *plan,
				 const struct sample *sample)
{
	field_set fields = plan->fields;
	struct text *out = &plan->period_and_name;

	plan->period = sample->period;
	out->len = 0;
	if (HAS(PERIOD)) {
		text_add_decimal(out, sample->period, 10);
		text_putc(out, ' ');
	}
	if (HAS(EVENT) && !plan->name.len)
		make_name(printer->profile->recording, sample->event, &plan->name);
	text_add(out, plan->name.at, plan->name.len);
}

static void add_place(struct printer *printer, struct scanner *scanner, uint64_t address,
		      uint32_t style, struct text *out)
{
	const struct place_text *place = place_text(&printer->places, scanner, address,
						    scanner_mode_of(scanner, address), style);
	text_add(out, place->bytes, place->size);
}

/* The fields between the event and the ip. */
static void add_data(struct printer *printer, field_set fields, struct scanner *scanner,
		     const struct sample *sample, struct text *out)
{
	if (HAS(TRACE))
		printer_add_value(printer, scanner, sample, FIELD_TRACE, out);
	if (HAS(ADDR)) {
		text_add_hex(out, sample->addr, ADDRESS_WIDTH);
		if (event_counts_faults(sample->event))
			add_place(printer, scanner, sample->addr,
				  (fields & FIELD_RANGE(SYM, DSOFF)) | STYLE_DATA, out);
	}
	if (HAS(DATA_SRC)) {
		text_repeat(out, MARK_COLUMN_START, printer->pads);
		text_add_hex(out, sample->data_src, ADDRESS_WIDTH);
		text_putc(out, ' ');
		printer_add_value(printer, scanner, sample, FIELD_DATA_SRC, out);
		text_repeat(out, MARK_COLUMN_END, printer->pads);
	}
	if (HAS(WEIGHT))
		text_add_decimal(out, sample->weight, 16);
	if (HAS(INS_LAT))
		text_add_decimal(out, sample->insn_latency, 16);
	if (HAS(RETIRE_LAT))
		text_add_decimal(out, sample->retire_latency, 16);
	if (HAS(CGROUP)) {
		text_putc(out, ' ');
		printer_add_value(printer, scanner, sample, FIELD_CGROUP, out);
	}
}

static void add_stack(struct printer *printer, const struct event_plan *plan,
		      struct scanner *scanner, const struct sample *sample, struct text *out)
{
	struct stack stack =
		stack_read(printer->stacks, scanner, sample, printer->options->max_stack);
	bool may_stop = printer->options->stop_symbols.len;

	text_putc(out, '\n');
	for (uint32_t i = 0; i < stack.depth; i++)
		function_range_prefetch(&printer->functions, scanner, stack.frames[i].address,
					stack.frames[i].mode);
	for (uint32_t i = 0; i < stack.depth; i++) {
		uint32_t style = plan_style(plan) | STYLE_FRAME;
		uint64_t address = printer_frame_address(printer, sample, stack.frames[i], &style);
		unsigned int mode = stack.frames[i].mode;
		if (!may_stop && add_in_function(printer, scanner, address, mode, style, out))
			continue;
		for (const struct place_text *level =
			     place_text(&printer->places, scanner, address, mode, style);
		     level; level = level->caller) {
			add_located(out, '\t', address, level);
			if (may_stop && printer_stops_at(printer, level))
				return;
		}
	}
}

static void add_branch_end(struct printer *printer, field_set fields, struct scanner *scanner,
			   uint64_t address, struct text *out)
{
	uint32_t style = fields & FIELD_RANGE(DSO, DSOFF);

	if (!HAS(BRSTACK) && HAS(BRSTACKSYM)) {
		const struct place_text *place = place_text(&printer->places, scanner, address,
							    scanner_mode_of(scanner, address),
							    style | FIELD_RANGE(SYM, SYMOFF));
		return text_add(out, place->bytes + 1, place->size - 1);
	}
	text_puts(out, "0x");
	text_add_hex(
		out,
		HAS(BRSTACK)
			? address
			: scanner_place(scanner, address, scanner_mode_of(scanner, address)).offset,
		0);
	if (style)
		add_place(printer, scanner, address, style, out);
}

static void add_branches(struct printer *printer, field_set fields, struct scanner *scanner,
			 const struct sample *sample, struct text *out)
{
	for (uint32_t i = 0; i < branch_count(sample); i++) {
		struct branch branch = branch_at(sample, i);
		char flags[] = { '/', branch.predicted ? 'P' : branch.mispredicted ? 'M' : '-',
				 '/', branch.in_transaction ? 'X' : '-',
				 '/', branch.aborted ? 'A' : '-',
				 '/' };

		text_repeat(out, ' ', HAS(BRSTACK) || !HAS(BRSTACKSYM));
		add_branch_end(printer, fields, scanner, branch.from, out);
		text_putc(out, '/');
		add_branch_end(printer, fields, scanner, branch.to, out);
		text_add(out, flags, sizeof(flags));
		text_add_decimal(out, branch.cycles, 0);
		text_putc(out, '/');
		text_puts(out, branch.kind);
		text_putc(out, '/');
		text_puts(out, branch.speculation ?: "-");
		text_putc(out, ' ');
	}
}

static void add_page_size(uint64_t size, struct text *out)
{
	const char *unit = "BKMG";

	if (!size)
		return text_puts(out, " N/A");
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	text_putc(out, ' ');
	text_add_decimal(out, size, 0);
	text_putc(out, *unit);
}

/* A field between two strings. If it has no value, `empty` stands for all three. */
static void add_framed(struct printer *printer, struct scanner *scanner,
		       const struct sample *sample, enum script_field field, struct text *out)
{
	static const struct {
		const char *before, *after, *empty;
	} frames[FIELDS] = {
		[FIELD_IREGS] = { " ", " ", "" },
		[FIELD_UREGS] = { " ", " ", "" },
		[FIELD_BPF_OUTPUT] = { " BPF output: ", "", "" },
		[FIELD_INSNLEN] = { " ilen: ", "", "" },
		[FIELD_INSN] = { " insn: ", "", "" },
		[FIELD_OP] = { " op: ", "", " op: -" },
		[FIELD_OP_EVENTS] = { " op_events: ", "", " op_events: -" },
		[FIELD_ISSUE_LAT] = { " issue_lat: ", "", " issue_lat: -" },
		[FIELD_XLAT_LAT] = { " xlat_lat: ", "", " xlat_lat: -" },
		[FIELD_VECLEN] = { " veclen: ", "", " veclen: -" },
		[FIELD_SIMD] = { " simd: ", "", " simd: -" },
	};
	size_t start = out->len;

	text_puts(out, frames[field].before);
	size_t value = out->len;
	printer_add_value(printer, scanner, sample, field, out);
	bool empty = out->len == value;
	out->len = empty ? start : out->len;
	text_puts(out, empty ? frames[field].empty : frames[field].after);
}

/* The fields after the ip or the stack. */
static void add_tail(struct printer *printer, field_set fields, struct scanner *scanner,
		     const struct sample *sample, struct text *out)
{
	for (field_set left = fields & FIELD_RANGE(IREGS, SIMD); left; left &= left - 1) {
		enum script_field field = __builtin_ctzll(left);
		if (field >= FIELD_BRSTACK && field <= FIELD_BRSTACKOFF) {
			if (field == (enum script_field)__builtin_ctzll(
					     fields & FIELD_RANGE(BRSTACK, BRSTACKOFF)))
				add_branches(printer, fields, scanner, sample, out);
		} else if (field == FIELD_PHYS_ADDR) {
			text_add_hex(out, sample->phys_addr, ADDRESS_WIDTH);
		} else if (field == FIELD_DATA_PAGE_SIZE || field == FIELD_CODE_PAGE_SIZE) {
			add_page_size(field == FIELD_DATA_PAGE_SIZE ? sample->data_page_size
								    : sample->code_page_size,
				      out);
		} else {
			add_framed(printer, scanner, sample, field, out);
		}
	}
}

static void print_sample(struct printer *printer, struct event_plan *plan, struct scanner *scanner,
			 const struct sample *sample, struct text *out)
{
	field_set fields = plan->fields;
	function_range_prefetch(&printer->functions, scanner, sample->ip, sample_mode(sample));
	struct text *task = printer_task_text(printer, plan, scanner->task->comm, sample);

	if (!task->len && fields & FIELD_RANGE(COMM, TID)) {
		struct comm_buffer buffer;
		add_task(plan,
			 machine_comm(printer->profile->machine, scanner->task->comm, &buffer),
			 sample, task);
	}
	add_blocks(out, task);
	add_moment(printer, fields, scanner, sample, PERF_RECORD_SAMPLE, out);
	if (plan->period != sample->period || !plan->period_and_name.len)
		make_period_and_name(printer, plan, sample);
	add_blocks(out, &plan->period_and_name);
	if (fields & FIELD_RANGE(TRACE, CGROUP))
		add_data(printer, fields, scanner, sample, out);

	if (plan->stacks) {
		add_stack(printer, plan, scanner, sample, out);
	} else if (HAS(IP) && !add_in_function(printer, scanner, sample->ip, sample_mode(sample),
					       plan_style(plan), out)) {
		add_located(out, ' ', sample->ip,
			    place_text(&printer->places, scanner, sample->ip, sample_mode(sample),
				       plan_style(plan)));
	}
	if (fields & FIELD_RANGE(IREGS, SIMD))
		add_tail(printer, fields, scanner, sample, out);
	text_putc(out, '\n');
}

static void print_record(struct printer *printer, struct scanner *scanner,
			 const struct side_event *event, struct text *out)
{
	const struct event_plan *plan = printer_plan(printer, event->sample.event);

	add_task(plan, event->comm, &event->sample, out);
	add_moment(printer, plan->fields, scanner, &event->sample, record_type(event->record), out);
	text_add_record(out, event->record);
}

const struct script_format script_text = { render_place, print_sample, print_record };
