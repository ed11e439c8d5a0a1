#include "util/view/raw/record_text.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "util/view/raw/values.h"

static bool add_mmap(struct text *text, const uint8_t *record)
{
	struct mmap_record map;
	if (!mmap_record_decode(record, &map))
		return false;

	text_printf(text, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, (int)map.pid,
		    (int)map.tid, map.start, map.length, map.pgoff);
	if (record_type(record) == PERF_RECORD_MMAP) {
		text_puts(text, map.prot & PROT_EXEC ? "]: x " : "]: r ");
	} else {
		if (record_misc(record) & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			text_puts(text, " <");
			text_add_hex_bytes(text, map.build_id.bytes, map.build_id.size, "");
			text_putc(text, '>');
		} else {
			text_printf(text, " %02x:%02x %" PRIu64 " %" PRIu64, map.major, map.minor,
				    map.inode, map.generation);
		}
		text_printf(text, "]: %c%c%c%c ", map.prot & PROT_READ ? 'r' : '-',
			    map.prot & PROT_WRITE ? 'w' : '-', map.prot & PROT_EXEC ? 'x' : '-',
			    map.flags & MAP_SHARED ? 's' : 'p');
	}
	text_add_name(text, map.path);
	return true;
}

static bool add_comm(struct text *text, const uint8_t *record)
{
	struct comm_record comm;
	bool whole = comm_record_decode(record, &comm);

	text_puts(text, comm.exec ? " exec: " : ": ");
	text_add_name(text, comm.comm);
	text_printf(text, ":%d/%d", (int)comm.pid, (int)comm.tid);
	return whole;
}

static bool add_task(struct text *text, const uint8_t *record)
{
	struct task_record task;
	bool whole = task_record_decode(record, &task);

	text_printf(text, "(%d:%d):(%d:%d)", (int)task.pid, (int)task.tid, (int)task.ppid,
		    (int)task.ptid);
	return whole;
}

/*
 * Appends a record's fields by a pattern, in which % and a letter take the next one: s is a string,
 * h and d are 16 and 32 bits in decimal, and U, S and X are 64 bits: unsigned, signed and in hex.
 * %_ passes over 32 bits.
 */
static void add_fields(struct text *text, struct cursor *c, const char *pattern)
{
	for (; *pattern; pattern++) {
		switch (*pattern == '%' ? *++pattern : 0) {
		case 's':
			text_add_name(text, cursor_string(c));
			break;
		case 'h':
			text_add_decimal(text, cursor_u16(c), 0);
			break;
		case 'd':
			text_add_signed(text, (int32_t)cursor_u32(c), 0);
			break;
		case 'U':
			text_add_decimal(text, cursor_u64(c), 0);
			break;
		case 'S':
			text_add_signed(text, cursor_u64(c), 0);
			break;
		case 'X':
			text_printf(text, "%#" PRIx64, cursor_u64(c));
			break;
		case '_':
			cursor_u32(c);
			break;
		default:
			text_putc(text, *pattern);
		}
	}
}

static void add_switch(struct text *text, const uint8_t *record, struct cursor *c)
{
	bool out = record_misc(record) & PERF_RECORD_MISC_SWITCH_OUT;
	bool preempted = record_misc(record) & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	text_printf(text, " %-11s", !out ? "IN" : preempted ? "OUT preempt" : "OUT");
	if (record_type(record) == PERF_RECORD_SWITCH_CPU_WIDE) {
		int pid = cursor_u32(c), tid = cursor_u32(c);
		text_printf(text, "  %s pid/tid: %5d/%-5d", out ? "next" : "prev", pid, tid);
	}
}

static void add_namespaces(struct text *text, struct cursor *c)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };

	add_fields(text, c, " %d/%d");
	uint64_t count = cursor_u64(c);
	text_printf(text, " - nr_namespaces: %" PRIu64 "\n\t\t[", count);
	for (unsigned int i = 0; i < count && !c->overrun; i++) {
		text_printf(text, "%s%s%u/%s: ", i ? ", " : "", i && i % 4 == 0 ? "\n\t\t " : "", i,
			    i < ARRAY_LEN(names) ? names[i] : "UNKNOWN");
		add_fields(text, c, "%U/%X");
	}
	text_putc(text, ']');
}

static void add_aux(struct text *text, struct cursor *c)
{
	add_fields(text, c, " offset: %X size: %X");
	uint64_t flags = cursor_u64(c);
	text_printf(text, " flags: %#" PRIx64 " [%s%s%s%s]", flags,
		    flags & PERF_AUX_FLAG_TRUNCATED ? "T" : "",
		    flags & PERF_AUX_FLAG_OVERWRITE ? "O" : "",
		    flags & PERF_AUX_FLAG_PARTIAL ? "P" : "",
		    flags & PERF_AUX_FLAG_COLLISION ? "C" : "");
}

static void add_list(struct text *text, struct cursor *c, const char *entry)
{
	uint64_t count = cursor_u64(c);
	text_printf(text, " nr: %" PRIu64, count);
	for (; count && !c->overrun; count--)
		add_fields(text, c, entry);
}

/* The records whose text is only their fields in a row. */
static const char *pattern_of(uint32_t type)
{
	static const char *const patterns[RECORD_TYPES] = {
		[PERF_RECORD_LOST] = "%_%_ lost %U",
		[PERF_RECORD_THROTTLE] = " time: %U id: %U stream id: %U",
		[PERF_RECORD_UNTHROTTLE] = " time: %U id: %U stream id: %U",
		[PERF_RECORD_READ] = ": %d %d %U",
		[PERF_RECORD_ITRACE_START] = " pid: %d tid: %d",
		[PERF_RECORD_LOST_SAMPLES] = ": lost samples :%U",
		[PERF_RECORD_BPF_EVENT] = " type %h, flags %h, id %d",
		[PERF_RECORD_CGROUP] = " cgroup: %U %s",
		[PERF_RECORD_TEXT_POKE] = " %X old len %h new len %h",
		[PERF_RECORD_AUX_OUTPUT_HW_ID] = " hw_id: %X",
		[RECORD_AUXTRACE_INFO] = " type: %d",
		[RECORD_AUXTRACE] = " size: %X  offset: %X  ref: %X  idx: %d  tid: %d  cpu: %d",
		[RECORD_TIME_CONV] =
			"\n... Time Shift      %U\n... Time Multiplier %U\n... Time Zero       %U",
	};
	return type < RECORD_TYPES && patterns[type] ? patterns[type] : "";
}

static bool add_details(struct text *text, const uint8_t *record)
{
	struct cursor c = record_body(record);

	switch (record_type(record)) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return add_mmap(text, record);
	case PERF_RECORD_COMM:
		return add_comm(text, record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return add_task(text, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		add_switch(text, record, &c);
		break;
	case PERF_RECORD_NAMESPACES:
		add_namespaces(text, &c);
		break;
	case PERF_RECORD_AUX:
		add_aux(text, &c);
		break;
	case PERF_RECORD_KSYMBOL:
		text_printf(text, " addr %" PRIx64, cursor_u64(&c));
		add_fields(text, &c, " len %d type %h flags 0x%h name %s");
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		add_fields(text, &c, " cookie: %X");
		add_list(text, &c, "\n..... %X");
		break;
	case RECORD_ID_INDEX:
		add_list(text, &c, "\n ... id: %U  idx: %U  cpu: %S  tid: %S");
		break;
	default:
		add_fields(text, &c, pattern_of(record_type(record)));
	}
	return !c.overrun;
}

void text_add_record(struct text *text, const uint8_t *record)
{
	text_puts(text, "PERF_RECORD_");
	text_puts(text, record_type_name(record_type(record)) ?: "UNKNOWN");
	size_t named = text->len;
	if (!add_details(text, record)) {
		text->len = named;
		text_puts(text, ": malformed");
	}
	text_putc(text, '\n');
}
