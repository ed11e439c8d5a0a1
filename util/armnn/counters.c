#include "util/armnn/counters.h"

#include <math.h>

enum {
	HEADER_BYTES = 24,
	OLD_CATEGORY_BYTES = 16,
	EVENT_BYTES = 32,
	/* Records can overlap, so the work must be bounded apart from the packet's size. */
	MOST_STEPS = 1 << 17,
	LONGEST_NAME = 256,
};

/* In the old form, offsets count from the end of a record's fixed words and not from its start. */
struct directory {
	struct armnn_counters *counters;
	bool old;
	bool malformed;
	size_t steps;
};

static bool step(struct directory *directory)
{
	directory->malformed |= ++directory->steps > MOST_STEPS;
	return !directory->malformed;
}

static const char *string_at(struct directory *directory, struct cursor base, uint32_t offset)
{
	struct cursor at = armnn_at(base, offset);
	at.left = MIN(at.left, 4 + LONGEST_NAME);
	struct cursor string = armnn_get_string(&at);
	directory->malformed |= at.overrun;
	AUTO_TEXT struct text text = {};
	text_add(&text, string.at, string.left);
	return strtab_intern(&directory->counters->strings, text_string(&text));
}

static void add_event(struct directory *directory, struct cursor record, const char *category)
{
	struct cursor fields = record;
	uint32_t uids = cursor_u32(&fields);
	cursor_u32(&fields);
	struct armnn_counter counter = { .absolute = cursor_u32(&fields) >> 16,
					 .category = category };
	uint64_t multiplier = cursor_u32(&fields);
	multiplier |= (uint64_t)cursor_u32(&fields) << 32;
	memcpy(&counter.multiplier, &multiplier, sizeof(multiplier));
	struct cursor pool = armnn_at(record, directory->old ? EVENT_BYTES : 0);
	counter.name = string_at(directory, pool, cursor_u32(&fields));
	cursor_u32(&fields);
	uint32_t units = cursor_u32(&fields);
	counter.units = units ? string_at(directory, pool, units) : "";
	directory->malformed |= fields.overrun || !isfinite(counter.multiplier);

	struct armnn_counters *counters = directory->counters;
	uint32_t first = uids & 0xffff, last = MAX(uids >> 16, first);
	for (uint32_t uid = first; uid <= last && step(directory); uid++) {
		counter.uid = uid;
		counter.core = last > first ? (int)(uid - first) : -1;
		if (keymap_add(&counters->by_uid, KEY(uid)) == counters->list.len)
			vec_push(&counters->list, counter);
	}
}

static void add_category(struct directory *directory, struct cursor record)
{
	struct cursor fields = armnn_at(record, directory->old ? 4 : 0);
	struct cursor pool = armnn_at(record, directory->old ? OLD_CATEGORY_BYTES : 0);
	uint32_t events = cursor_u32(&fields) >> 16;
	struct cursor table = armnn_at(pool, cursor_u32(&fields)), offsets = table;
	const char *name = string_at(directory, pool, cursor_u32(&fields));
	for (uint32_t i = 0; i < events && step(directory); i++)
		add_event(directory, armnn_at(directory->old ? pool : table, cursor_u32(&offsets)),
			  name);
	directory->malformed |= fields.overrun || offsets.overrun;
}

bool armnn_counters_add_directory(struct armnn_counters *counters, struct cursor body)
{
	/* Devices, counter sets and categories; only the last hold counters. */
	struct cursor header = body;
	uint32_t records = 0, count = 0, offset = 0;
	struct directory directory = { counters };
	for (int table = 0; table < 3; table++) {
		count = cursor_u32(&header) >> 16;
		offset = cursor_u32(&header);
		records += count;
		directory.old |= !table && !offset;
	}
	struct cursor table = armnn_at(body, (uint64_t)offset + (directory.old ? HEADER_BYTES : 0));
	struct cursor base = directory.old ? armnn_at(body, HEADER_BYTES + 4 * records) : table;
	for (uint32_t i = 0; i < count && step(&directory); i++)
		add_category(&directory, armnn_at(base, cursor_u32(&table)));
	return !directory.malformed && !header.overrun && !table.overrun;
}

static void count(struct armnn_counters *counters, const struct armnn_capture *capture)
{
	struct armnn_counter *counter = &counters->list.at[capture->counter];
	if (capture->kind == ARMNN_PERIODIC_CAPTURE) {
		counter->captures++;
		counter->sum += capture->value;
		counter->last = capture->value;
		return;
	}
	uint64_t *before = keymap_at(&counters->open_jobs, KEY(capture->job, capture->counter));
	if (capture->kind == ARMNN_CAPTURE_AFTER_JOB && *before) {
		counter->jobs++;
		counter->job_change +=
			(int64_t)capture->value - (counter->absolute ? (int64_t)*before - 1 : 0);
	}
	*before = capture->kind == ARMNN_CAPTURE_BEFORE_JOB ? (uint64_t)capture->value + 1 : 0;
}

bool armnn_counters_add_capture(struct armnn_counters *counters, struct armnn_packet packet)
{
	struct armnn_capture capture = { cursor_u64(&packet.body), .kind = packet.kind };
	if (packet.kind != ARMNN_PERIODIC_CAPTURE)
		capture.job = cursor_u64(&packet.body);
	while (packet.body.left) {
		capture.counter = keymap_find(&counters->by_uid, KEY(cursor_u16(&packet.body)));
		capture.value = cursor_u32(&packet.body);
		if (!packet.body.overrun && capture.counter != KEYMAP_ABSENT)
			count(counters, vec_push(&counters->captures, capture));
	}
	return !packet.body.overrun;
}

void armnn_counters_release(struct armnn_counters *counters)
{
	vec_release(&counters->list);
	vec_release(&counters->captures);
	keymap_release(&counters->by_uid);
	keymap_release(&counters->open_jobs);
	strtab_release(&counters->strings);
}

double armnn_counter_total(const struct armnn_counter *counter)
{
	return counter->multiplier * (double)(counter->absolute ? counter->last : counter->sum);
}
