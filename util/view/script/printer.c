#include "util/view/script/printer.h"

#include <inttypes.h>

#include "arch/insn.h"
#include "arch/operation.h"
#include "util/binary/contents.h"
#include "util/data/data_src.h"
#include "util/profile/tracepoint_names.h"
#include "util/view/raw/values.h"

void printer_init(struct printer *printer, struct profile *profile,
		  const struct script_options *options, place_renderer *render,
		  const struct printer *sibling)
{
	*printer = (struct printer){
		.options = options,
		.profile = profile,
		.stacks = stack_reader_create(),
		.tracepoints = tracepoints_create(profile->recording,
						  sibling ? sibling->tracepoints : nullptr),
		.instructions = KEYMAP(2, 2),
		.data_sources = KEYMAP(1, 1),
	};
	place_texts_init(&printer->places, render, options);
	function_texts_init(&printer->functions, &printer->places);
}

void printer_release(struct printer *printer)
{
	vec_for_each(plan, &printer->plans) {
		if (*plan) {
			text_release(&(*plan)->name);
			text_release(&(*plan)->period_and_name);
		}
	}
	for (size_t i = 0; i < CACHED_TASK_TEXTS; i++)
		text_release(&printer->tasks[i].text);
	vec_release(&printer->plans);
	place_texts_release(&printer->places);
	function_texts_release(&printer->functions);
	stack_reader_destroy(printer->stacks);
	tracepoints_destroy(printer->tracepoints);
	keymap_release(&printer->instructions);
	keymap_release(&printer->data_sources);
	arena_release(&printer->arena);
	text_release(&printer->scratch);
	text_release(&printer->second_text);
}

struct event_plan *printer_make_plan(struct printer *printer, const struct event *event)
{
	const struct script_options *options = printer->options;
	struct event_plan *plan = arena_new(&printer->arena, struct event_plan);
	bool stacks = !options->hide_stacks && event_has_stacks(event);

	plan->fields =
		fields_of_event(&options->fields, printer->profile->recording, event, stacks);
	plan->stacks = stacks && plan->fields & FIELD_BIT(IP);
	vec_resize(&printer->plans, MAX(printer->plans.len, event->index + 1));
	return printer->plans.at[event->index] = plan;
}

struct shown_frame printer_frame(struct printer *printer, struct scanner *scanner,
				 const struct sample *sample, struct frame frame, uint32_t style)
{
	uint64_t address = printer_frame_address(printer, sample, frame, &style);
	return (struct shown_frame){ address, place_text(&printer->places, scanner, address,
							 frame.mode, style) };
}

static bool listed(const string_vec *list, const char *name)
{
	vec_for_each(item, list)
		if (name && !strcmp(*item, name))
			return true;
	return false;
}

bool printer_stops_at(const struct printer *printer, const struct place_text *level)
{
	return listed(&printer->options->stop_symbols, level->symbol);
}

bool printer_wants(struct printer *printer, struct scanner *scanner, const struct sample *sample)
{
	const struct script_options *options = printer->options;
	struct comm_buffer buffer;

	if (options->comms.len &&
	    !listed(&options->comms,
		    machine_comm(printer->profile->machine, scanner->task->comm, &buffer)))
		return false;
	if (!options->dsos.len && !options->symbols.len)
		return true;
	const struct place_text *place =
		place_text(&printer->places, scanner, sample->ip, sample_mode(sample),
			   options->symbols.len ? FIELD_BIT(SYM) : 0);
	return (!options->dsos.len || listed(&options->dsos, place->dso_name)) &&
	       (!options->symbols.len || listed(&options->symbols, place->symbol));
}

void text_add_misc(struct text *out, uint32_t record_type, uint16_t misc)
{
	static const char *const modes[8] = { "", "K", "U", "H", "G", "g", "", "" };
	bool flagged =
		misc & PERF_RECORD_MISC_MMAP_DATA; /* this bit's meaning depends on the type */

	text_puts(out, modes[misc & PERF_RECORD_MISC_CPUMODE_MASK]);
	if (flagged && (record_type == PERF_RECORD_MMAP || record_type == PERF_RECORD_MMAP2))
		text_putc(out, 'M');
	if (flagged && record_type == PERF_RECORD_COMM)
		text_putc(out, 'E');
	if (flagged &&
	    (record_type == PERF_RECORD_SWITCH || record_type == PERF_RECORD_SWITCH_CPU_WIDE))
		text_puts(out, misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
}

void text_add_srcline(struct text *out, const struct place_facts *facts, bool full_path)
{
	text_add_name(out, full_path ? facts->file : basename(facts->file));
	text_putc(out, ':');
	text_add_decimal(out, facts->line, 0);
}

static struct cursor read_instruction(const struct dso *dso, uint64_t offset)
{
	const struct arch *arch = arch_by_elf_machine(binary_machine(dso->binary));
	uint64_t address;

	if (!arch || !binary_address(dso->binary, offset, &address))
		return (struct cursor){};
	struct cursor bytes = binary_bytes(dso->binary, address);
	if (!bytes.left)
		return bytes;
	struct insn insn;
	arch->insn->decode(bytes.at, bytes.left, address, &insn);
	return cursor_over(bytes.at, insn.traits & INSN_INVALID ? 0 : insn.length);
}

static struct cursor instruction_of(struct printer *printer, struct scanner *scanner,
				    const struct sample *sample)
{
	struct place place = scanner_place(scanner, sample->ip, sample_mode(sample));
	if (place.dso == DSO_UNKNOWN)
		return (struct cursor){};

	uint32_t known = printer->instructions.len;
	uint64_t *cached = keymap_at(&printer->instructions, KEY(place.dso, place.offset));
	if (printer->instructions.len > known) {
		struct cursor bytes = read_instruction(
			machine_dso(printer->profile->machine, place.dso), place.offset);
		cached[0] = (uintptr_t)bytes.at;
		cached[1] = bytes.left;
	}
	return cursor_over((const void *)(uintptr_t)cached[0], cached[1]);
}

static void add_data_source(struct printer *printer, uint64_t value, struct text *out)
{
	uint64_t *cached = keymap_at(&printer->data_sources, &value);
	if (*cached)
		return text_puts(out, (const char *)(uintptr_t)*cached);
	size_t start = out->len;
	text_add_data_src(out, value);
	*cached = (uintptr_t)arena_strndup(&printer->arena, out->at + start, out->len - start);
}

static void add_cgroup(const struct cgroup_paths *cgroups, uint64_t cgroup, struct text *out)
{
	uint32_t id = cgroups ? keymap_find(&cgroups->ids, &cgroup) : KEYMAP_ABSENT;
	text_add_name(out, id == KEYMAP_ABSENT
				   ? "unknown"
				   : (const char *)(uintptr_t)*keymap_value(&cgroups->ids, id));
}

static void add_regs(const struct arch *arch, const struct sample_regs *regs, struct text *out)
{
	if (!regs->abi)
		return;
	text_puts(out, "ABI:");
	text_add_decimal(out, regs->abi, 0);
	uint32_t index = 0;
	for (uint64_t mask = regs->mask; mask; mask &= mask - 1) {
		const char *name =
			(arch ? arch->reg_names[__builtin_ctzll(mask)] : nullptr) ?: "unknown";
		text_repeat(out, ' ', MAX(6 - (long)strlen(name), 1));
		text_puts(out, name);
		text_puts(out, ":0x");
		text_add_hex(out, words_get(regs->values, index++), 0);
	}
}

static void add_address(struct text *out, uint64_t address)
{
	text_puts(out, "0x");
	text_add_hex(out, address, 0);
}

static void add_id(struct text *out, uint32_t id)
{
	if (id != SAMPLE_NO_ID)
		text_add_signed(out, (int32_t)id, 0);
}

static void add_operation_value(const struct operation *op, enum script_field field,
				struct text *out)
{
	enum latency_kind latency = field == FIELD_ISSUE_LAT ? LATENCY_ISSUE : LATENCY_TRANSLATION;

	if (field == FIELD_OP)
		text_add_operation(out, op->class, op->traits);
	else if (field == FIELD_OP_EVENTS)
		text_add_operation_events(out, op->events);
	else if (field == FIELD_VECLEN)
		text_add_vector_length(out, op->vector);
	else if (field == FIELD_SIMD)
		text_add_simd(out, op->vector);
	else if (operation_has_latency(op, latency))
		text_add_decimal(out, op->latency[latency], 0);
}

void printer_add_value(struct printer *printer, struct scanner *scanner,
		       const struct sample *sample, enum script_field field, struct text *out)
{
	const struct recording *recording = printer->profile->recording;
	const struct clock_data *clock = &recording->features.clock;
	struct comm_buffer buffer;

	switch (field) {
	case FIELD_COMM:
		return text_add_name(
			out, machine_comm(printer->profile->machine, scanner->task->comm, &buffer));
	case FIELD_PID:
		return add_id(out, sample->pid);
	case FIELD_TID:
		return add_id(out, sample->tid);
	case FIELD_CPU:
		return add_id(out, sample->cpu);
	case FIELD_MISC:
		return text_add_misc(out, PERF_RECORD_SAMPLE, sample->misc);
	case FIELD_TOD:
		return text_add_wall_time(out, clock->wall_ns + sample->time - clock->clock_ns,
					  printer->options->nanoseconds);
	case FIELD_TIME:
		return text_add_seconds(out, sample->time, true);
	case FIELD_PERIOD:
		return text_add_decimal(out, sample->period, 0);
	case FIELD_EVENT:
		return text_add_name(out, sample->event->name);
	case FIELD_TRACE:
		return scanner_print_tracepoint(scanner, printer->tracepoints, sample, out);
	case FIELD_ADDR:
		return add_address(out, sample->addr);
	case FIELD_DATA_SRC:
		return add_data_source(printer, sample->data_src, out);
	case FIELD_WEIGHT:
		return text_add_decimal(out, sample->weight, 0);
	case FIELD_INS_LAT:
		return text_add_decimal(out, sample->insn_latency, 0);
	case FIELD_RETIRE_LAT:
		return text_add_decimal(out, sample->retire_latency, 0);
	case FIELD_CGROUP:
		return add_cgroup(printer->cgroups, sample->cgroup, out);
	case FIELD_IP:
		return add_address(out, sample->ip);
	case FIELD_IREGS:
		return add_regs(recording->arch, &sample->intr_regs, out);
	case FIELD_UREGS:
		return add_regs(recording->arch, &sample->user_regs, out);
	case FIELD_BPF_OUTPUT:
		return text_add_hex_bytes(out, sample->raw.at, sample->raw.left, "");
	case FIELD_INSNLEN:
		return text_add_decimal(out, instruction_of(printer, scanner, sample).left, 0);
	case FIELD_INSN: {
		struct cursor bytes = instruction_of(printer, scanner, sample);
		for (size_t i = 0; i < bytes.left; i++)
			text_add_hex_bytes(out, bytes.at + i, 1, i ? " " : "");
		return;
	}
	case FIELD_PHYS_ADDR:
		return add_address(out, sample->phys_addr);
	case FIELD_DATA_PAGE_SIZE:
		return text_add_decimal(out, sample->data_page_size, 0);
	case FIELD_CODE_PAGE_SIZE:
		return text_add_decimal(out, sample->code_page_size, 0);
	default:
		if (field >= FIELD_OP && sample->operation)
			add_operation_value(sample->operation, field, out);
	}
}
