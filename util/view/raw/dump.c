#include "util/view/raw/dump.h"

#include <inttypes.h>

#include "arch/arm64/spe/dump.h"
#include "arch/arm64/spe/info.h"
#include "util/data/branch.h"
#include "util/profile/filter.h"
#include "util/view/raw/record_text.h"
#include "util/view/raw/values.h"

enum {
	BYTES_PER_ROW = 16,
};

struct dump {
	struct recording *recording;
	struct filter filter;
	struct text text, path;
	uint32_t trace_type;
};

static void dump_release(struct dump *dump)
{
	if (dump->recording)
		recording_close(dump->recording);
	filter_release(&dump->filter);
	text_release(&dump->text);
	text_release(&dump->path);
}

static void add_bytes(struct text *text, const uint8_t *bytes, size_t size)
{
	text_printf(text, ".\n. ... raw event: size %zu bytes\n", size);
	for (size_t at = 0; at < size; at += BYTES_PER_ROW) {
		size_t count = MIN(size - at, BYTES_PER_ROW);
		text_puts(text, ".  ");
		text_add_hex_bytes(text, (uint8_t[]){ at >> 8, at }, 2, "");
		text_puts(text, ": ");
		text_add_hex_bytes(text, bytes + at, count, " ");
		text_repeat(text, ' ', 2 + 3 * (BYTES_PER_ROW - count));
		for (size_t i = at; i < at + count; i++)
			text_putc(text, bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
		text_repeat(text, ' ', BYTES_PER_ROW - count);
		text_putc(text, '\n');
	}
	text_putc(text, '\n');
}

static void add_chain(struct text *text, struct words chain)
{
	text_printf(text, "... FP chain: nr:%u\n", chain.count);
	for (uint32_t i = 0; i < chain.count; i++)
		text_printf(text, "..... %2u: %016" PRIx64 "\n", i, words_get(chain, i));
}

static void add_branches(struct text *text, const struct sample *sample)
{
	text_printf(text, "... branch stack: nr:%u\n", branch_count(sample));
	for (uint32_t i = 0; i < branch_count(sample); i++) {
		struct branch branch = branch_at(sample, i);
		text_printf(
			text,
			"..... %2u: %016" PRIx64 " -> %016" PRIx64 " %u cycles %c%c%c%c 0 %s %s\n",
			i, branch.from, branch.to, branch.cycles, branch.mispredicted ? 'M' : ' ',
			branch.predicted ? 'P' : ' ', branch.aborted ? 'A' : ' ',
			branch.in_transaction ? 'T' : ' ', branch.kind, branch.speculation ?: "");
	}
}

static void add_regs(struct text *text, const struct arch *arch, const char *kind,
		     const struct sample_regs *regs)
{
	if (!regs->abi)
		return;
	text_printf(text, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, regs->mask,
		    regs->abi == PERF_SAMPLE_REGS_ABI_32 ? "32-bit" : "64-bit");
	uint64_t value;
	for (unsigned int reg = 0; reg < ARCH_MAX_REGS; reg++)
		if (sample_reg(regs, reg, &value))
			text_printf(text, ".... %-5s 0x%016" PRIx64 "\n",
				    (arch ? arch->reg_names[reg] : nullptr) ?: "unknown", value);
}

static void add_counters(struct text *text, const struct sample *sample)
{
	struct counter_values values =
		counter_values_over(sample->read, sample->event->attr.read_format);
	text_puts(text, "... sample_read:\n");
	for (struct counter_value counter; counter_values_next(&values, &counter);)
		text_printf(text,
			    "..... id %016" PRIx64 ", value %016" PRIx64 ", lost %" PRIu64 "\n",
			    counter.id, counter.value, counter.lost);
	if (values.format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		text_printf(text, "...... time enabled %016" PRIx64 "\n", values.enabled);
	if (values.format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		text_printf(text, "...... time running %016" PRIx64 "\n", values.running);
}

static void add_memory_fields(struct text *text, const struct sample *sample)
{
	uint64_t fields = sample->event->attr.sample_type;

	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		text_printf(text, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			    sample->insn_latency, sample->retire_latency);
	else if (fields & PERF_SAMPLE_WEIGHT)
		text_printf(text, "... weight: %" PRIu64 "\n", sample->weight);
	if (fields & PERF_SAMPLE_DATA_SRC)
		text_printf(text, " . data_src: 0x%" PRIx64 "\n", sample->data_src);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		text_printf(text, " .. phys_addr: 0x%" PRIx64 "\n", sample->phys_addr);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		text_printf(text, " .. data page size: %" PRIu64 "\n", sample->data_page_size);
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		text_printf(text, " .. code page size: %" PRIu64 "\n", sample->code_page_size);
	if (fields & PERF_SAMPLE_TRANSACTION)
		text_printf(text, "... transaction: %" PRIx64 "\n", sample->transaction);
}

static void add_sample(struct dump *dump, const struct sample *sample)
{
	struct text *text = &dump->text;
	uint64_t fields = sample->event->attr.sample_type;

	text_printf(text,
		    "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64
		    " addr: %#" PRIx64 "\n",
		    sample->misc, (int)sample->pid, (int)sample->tid, sample->ip, sample->period,
		    sample->addr);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		add_chain(text, sample->callchain);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		add_branches(text, sample);
	add_regs(text, dump->recording->arch, "user", &sample->user_regs);
	add_regs(text, dump->recording->arch, "intr", &sample->intr_regs);
	if (fields & PERF_SAMPLE_STACK_USER)
		text_printf(text, "... ustack: size %zu\n", sample->stack.left);
	add_memory_fields(text, sample);
	if (fields & PERF_SAMPLE_READ)
		add_counters(text, sample);
	text_puts(text, " ... event: ");
	text_add_name(text, sample->event->name);
	text_putc(text, '\n');
}

static bool decode(const struct recording *recording, const uint8_t *record, struct sample *sample)
{
	const struct event *event = recording_sample_event(recording, record);
	if (!event)
		return false;
	sample_reset(sample, event);
	return sample_decode(sample, record);
}

static void add_record(struct dump *dump, const uint8_t *record, uint64_t position)
{
	struct text *text = &dump->text;
	uint32_t type = record_type(record);
	struct record_trailer who;
	struct sample sample;
	bool is_sample = type == PERF_RECORD_SAMPLE && decode(dump->recording, record, &sample);

	if (is_sample)
		who = (struct record_trailer){ sample.event, sample.pid, sample.tid, sample.cpu,
					       sample.time };
	else
		recording_trailer(dump->recording, record, &who);
	if (type < RECORD_HEADER_ATTR && !(filter_has_moment(&dump->filter, who.time, who.cpu) &&
					   filter_has_thread(&dump->filter, who.pid, who.tid)))
		return;

	text_printf(text, "\n%#" PRIx64 "@%s [%#x]: event: %u\n", position,
		    text_string(&dump->path), record_size(record), type);
	add_bytes(text, record, record_size(record));
	if (who.cpu != SAMPLE_NO_ID)
		text_printf(text, "%u ", who.cpu);
	text_printf(text, "%" PRIu64 " %#" PRIx64 " [%#x]: ", who.time, position,
		    record_size(record));
	if (is_sample)
		add_sample(dump, &sample);
	else if (type == PERF_RECORD_SAMPLE)
		text_puts(text, "PERF_RECORD_SAMPLE: malformed, or of an unknown event\n");
	else
		text_add_record(text, record);

	if (type == RECORD_AUXTRACE_INFO) {
		struct cursor body = record_body(record);
		dump->trace_type = (uint32_t)cursor_u64(&body);
		if (dump->trace_type == AUXTRACE_ARM_SPE)
			spe_dump_info(text, body);
	}
}

static void add_chunk(struct dump *dump, const struct chunk *chunk)
{
	if (chunk->kind == CHUNK_RECORDS) {
		for (size_t at = 0; at < chunk->size; at += record_size(chunk->bytes + at))
			add_record(dump, chunk->bytes + at, chunk->position + at);
		return;
	}
	size_t head = record_size(chunk->bytes);
	add_record(dump, chunk->bytes, chunk->position);
	if (dump->trace_type == AUXTRACE_ARM_SPE)
		spe_dump(&dump->text, chunk->bytes + head, chunk->size - head);
	else
		text_printf(&dump->text, ".\n. ... trace data, not decoded: size %zu bytes\n",
			    chunk->size - head);
}

struct error *dump_recording(const struct profile_options *options, FILE *stream)
{
	AUTO(dump_release) struct dump dump = {};

	TRY(recording_open(profile_input(options), options->force, &dump.recording));
	TRY(filter_init(&dump.filter, options, dump.recording));
	text_add_name(&dump.path, dump.recording->path);
	while (!ferror(stream)) {
		struct chunk *chunk;
		TRY(recording_next(dump.recording, &chunk));
		if (!chunk)
			break;
		recording_settle(dump.recording);
		add_chunk(&dump, chunk);
		chunk_free(chunk);
		text_flush(&dump.text, stream);
	}
	recording_warn_of_damage(dump.recording);
	return nullptr;
}
