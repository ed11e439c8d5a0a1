#include "util/data/record.h"

#include <sys/mman.h>

#include "util/data/sample.h"

static void decode_backing(struct cursor *c, uint16_t misc, struct mmap_record *map)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		const uint8_t *id = cursor_take(c, 1, 24);
		if (id && id[0] <= sizeof(map->build_id.bytes)) {
			map->build_id.size = id[0];
			memcpy(map->build_id.bytes, id + 4, id[0]);
		}
		return;
	}
	map->major = cursor_u32(c);
	map->minor = cursor_u32(c);
	map->inode = cursor_u64(c);
	map->generation = cursor_u64(c);
}

bool mmap_record_decode(const uint8_t *record, struct mmap_record *ret)
{
	struct cursor c = record_body(record);

	*ret = (struct mmap_record){};
	ret->pid = cursor_u32(&c);
	ret->tid = cursor_u32(&c);
	ret->start = cursor_u64(&c);
	ret->length = cursor_u64(&c);
	ret->pgoff = cursor_u64(&c);
	if (record_type(record) == PERF_RECORD_MMAP2) {
		decode_backing(&c, record_misc(record), ret);
		ret->prot = cursor_u32(&c);
		ret->flags = cursor_u32(&c);
	} else {
		ret->prot = PROT_READ |
			    (record_misc(record) & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC);
	}
	ret->path = cursor_string(&c);
	return !c.overrun;
}

bool comm_record_decode(const uint8_t *record, struct comm_record *ret)
{
	struct cursor c = record_body(record);

	ret->pid = cursor_u32(&c);
	ret->tid = cursor_u32(&c);
	ret->exec = record_misc(record) & PERF_RECORD_MISC_COMM_EXEC;
	ret->comm = cursor_string(&c);
	return !c.overrun;
}

bool task_record_decode(const uint8_t *record, struct task_record *ret)
{
	struct cursor c = record_body(record);

	ret->pid = cursor_u32(&c);
	ret->ppid = cursor_u32(&c);
	ret->tid = cursor_u32(&c);
	ret->ptid = cursor_u32(&c);
	ret->time = cursor_u64(&c);
	return !c.overrun;
}

bool ksymbol_record_decode(const uint8_t *record, struct ksymbol_record *ret)
{
	struct cursor c = record_body(record);

	ret->start = cursor_u64(&c);
	ret->length = cursor_u32(&c);
	cursor_u16(&c); /* its kind */
	ret->removed = cursor_u16(&c) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	ret->name = cursor_string(&c);
	return !c.overrun;
}

const char *record_type_name(uint32_t type)
{
#define KERNEL(name) [PERF_RECORD_##name] = #name
#define TOOL(name) [RECORD_##name] = #name
#define HEADER(name) [RECORD_HEADER_##name] = #name
	static const char *const names[RECORD_TYPES] = {
		KERNEL(MMAP),
		KERNEL(LOST),
		KERNEL(COMM),
		KERNEL(EXIT),
		KERNEL(THROTTLE),
		KERNEL(UNTHROTTLE),
		KERNEL(FORK),
		KERNEL(READ),
		KERNEL(SAMPLE),
		KERNEL(MMAP2),
		KERNEL(AUX),
		KERNEL(ITRACE_START),
		KERNEL(LOST_SAMPLES),
		KERNEL(SWITCH),
		KERNEL(SWITCH_CPU_WIDE),
		KERNEL(NAMESPACES),
		KERNEL(KSYMBOL),
		KERNEL(BPF_EVENT),
		KERNEL(CGROUP),
		KERNEL(TEXT_POKE),
		KERNEL(AUX_OUTPUT_HW_ID),
		TOOL(CALLCHAIN_DEFERRED),
		HEADER(ATTR),
		HEADER(EVENT_TYPE),
		HEADER(TRACING_DATA),
		HEADER(BUILD_ID),
		TOOL(FINISHED_ROUND),
		TOOL(ID_INDEX),
		TOOL(AUXTRACE_INFO),
		TOOL(AUXTRACE),
		TOOL(AUXTRACE_ERROR),
		TOOL(THREAD_MAP),
		TOOL(CPU_MAP),
		TOOL(STAT_CONFIG),
		TOOL(STAT),
		TOOL(STAT_ROUND),
		TOOL(EVENT_UPDATE),
		TOOL(TIME_CONV),
		HEADER(FEATURE),
		TOOL(COMPRESSED),
		TOOL(FINISHED_INIT),
		TOOL(COMPRESSED2),
		TOOL(BPF_METADATA),
		TOOL(SCHEDSTAT_CPU),
		TOOL(SCHEDSTAT_DOMAIN),
	};
	return type < RECORD_TYPES ? names[type] : nullptr;
}

void record_trailer_decode(const struct event *event, const uint8_t *record,
			   struct record_trailer *ret)
{
	uint32_t size = record_trailer_size(&event->attr);

	*ret = (struct record_trailer){ event, SAMPLE_NO_ID, SAMPLE_NO_ID, SAMPLE_NO_ID };
	if (!size || record_size(record) < 8 + size || record_type(record) >= RECORD_HEADER_ATTR)
		return;

	struct cursor c = cursor_over(record + record_size(record) - size, size);
	uint64_t fields = event->attr.sample_type;
	if (fields & PERF_SAMPLE_TID) {
		ret->pid = cursor_u32(&c);
		ret->tid = cursor_u32(&c);
	}
	if (fields & PERF_SAMPLE_TIME)
		ret->time = cursor_u64(&c);
	if (fields & PERF_SAMPLE_ID)
		ret->id = cursor_u64(&c);
	if (fields & PERF_SAMPLE_STREAM_ID)
		cursor_u64(&c);
	if (fields & PERF_SAMPLE_CPU) {
		ret->cpu = cursor_u32(&c);
		cursor_u32(&c);
	}
	if (fields & PERF_SAMPLE_IDENTIFIER)
		ret->id = cursor_u64(&c);
}
