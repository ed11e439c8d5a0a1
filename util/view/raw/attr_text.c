#include "util/view/raw/attr_text.h"

#include <inttypes.h>

#include "util/base/cursor.h"

/* Lists of names are words between spaces, in the order of their values or bits. */
static const char types[] = "HARDWARE SOFTWARE TRACEPOINT HW_CACHE RAW BREAKPOINT";
static const char hardware[] =
	"CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS BRANCH_MISSES "
	"BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND REF_CPU_CYCLES";
static const char software[] =
	"CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES CPU_MIGRATIONS PAGE_FAULTS_MIN "
	"PAGE_FAULTS_MAJ ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY BPF_OUTPUT CGROUP_SWITCHES";
static const char sample_fields[] =
	"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
	"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
	"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT";
static const char read_fields[] = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
static const char branch_kinds[] =
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";
static const char flags[] =
	"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle "
	"mmap comm freq inherit_stat enable_on_exec task watermark precise_ip precise_ip mmap_data "
	"sample_id_all exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user "
	"mmap2 comm_exec use_clockid context_switch write_backward namespaces ksymbol bpf_event "
	"aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap "
	"defer_callchain defer_output";

struct word {
	int length; /* 0 past the end of the list */
	const char *at;
};

static struct word word_at(const char *list, uint64_t index)
{
	for (; index && *list; index--) {
		list = strchrnul(list, ' ');
		list += *list == ' ';
	}
	return (struct word){ strcspn(list, " "), list };
}

static void add_constant(struct text *text, const char *prefix, const char *list, uint64_t value)
{
	struct word name = word_at(list, value);
	if (name.length)
		text_printf(text, " (PERF_%s%.*s)", prefix, name.length, name.at);
}

static void add_bits(struct text *text, const char *label, const char *list, uint64_t bits)
{
	if (bits)
		text_printf(text, ", %s = ", label);
	for (; bits; bits &= bits - 1) {
		struct word name = word_at(list, __builtin_ctzll(bits));
		if (name.length)
			text_add(text, name.at, name.length);
		else
			text_printf(text, "bit%d", __builtin_ctzll(bits));
		text_repeat(text, '|', (bits & (bits - 1)) != 0);
	}
}

static void add_flags(struct text *text, const struct perf_event_attr *attr)
{
	enum {
		PRECISE_IP = 15
	};
	/* The bit-fields have no name of their own, and some are newer than the header. */
	uint64_t bits = load_u64((const uint8_t *)&attr->read_format + sizeof(attr->read_format));

	for (unsigned int bit = 0; bit < 64; bit += bit == PRECISE_IP ? 2 : 1) {
		unsigned int value = bit == PRECISE_IP ? attr->precise_ip : bits >> bit & 1;
		struct word name = word_at(flags, bit);
		if (value && name.length)
			text_printf(text, ", %.*s = %u", name.length, name.at, value);
		else if (value)
			text_printf(text, ", bit%u = 1", bit);
	}
}

static void add_decimal(struct text *text, const char *label, uint64_t value)
{
	if (value)
		text_printf(text, ", %s = %" PRIu64, label, value);
}

static void add_hex(struct text *text, const char *label, uint64_t value)
{
	if (value)
		text_printf(text, ", %s = %#" PRIx64, label, value);
}

void text_add_attr(struct text *text, const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	text_printf(text, ", type = %u", attr->type);
	add_constant(text, "TYPE_", types, attr->type);
	add_decimal(text, "size", attr->size);
	text_printf(text, ", config = %#llx", attr->config);
	if (attr->type == PERF_TYPE_HARDWARE)
		add_constant(text, "COUNT_HW_", hardware, (uint32_t)attr->config);
	if (attr->type == PERF_TYPE_SOFTWARE)
		add_constant(text, "COUNT_SW_", software, attr->config);
	add_decimal(text, "{ sample_period, sample_freq }", attr->sample_period);
	add_bits(text, "sample_type", sample_fields, attr->sample_type);
	add_bits(text, "read_format", read_fields, attr->read_format);
	add_flags(text, attr);
	add_decimal(text, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	add_decimal(text, "bp_type", attr->bp_type);
	add_hex(text, "{ bp_addr, config1 }", attr->config1);
	add_hex(text, "{ bp_len, config2 }", attr->config2);
	add_bits(text, "branch_sample_type", branch_kinds, attr->branch_sample_type);
	add_hex(text, "sample_regs_user", attr->sample_regs_user);
	add_decimal(text, "sample_stack_user", attr->sample_stack_user);
	add_decimal(text, "clockid", (uint32_t)attr->clockid);
	add_hex(text, "sample_regs_intr", attr->sample_regs_intr);
	add_decimal(text, "aux_watermark", attr->aux_watermark);
	add_decimal(text, "sample_max_stack", attr->sample_max_stack);
	add_decimal(text, "aux_sample_size", attr->aux_sample_size);
	add_decimal(text, "sig_data", attr->sig_data);
	add_hex(text, "config3", attr->config3);
	add_hex(text, "config4", event->config4);
}
