/* The events of a recording, and which of them a record belongs to. */
#include "util/data/read/reader.h"

static void locate_ids(struct catalog *catalog, const struct perf_event_attr *attr)
{
	const uint64_t before =
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	const uint64_t after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER) {
		catalog->sample_id_at = catalog->trailer_id_back = 8;
	} else if (attr->sample_type & PERF_SAMPLE_ID) {
		catalog->sample_id_at = 8 + fields_size(attr->sample_type & before);
		catalog->trailer_id_back = 8 + fields_size(attr->sample_type & after);
	}
	if (!attr->sample_id_all)
		catalog->trailer_id_back = 0;
}

void catalog_add(struct catalog *catalog, struct event *event)
{
	if (!catalog->events.len) {
		catalog->ids = KEYMAP(1, 1);
		catalog->sample_time_at = sample_time_offset(event);
		locate_ids(catalog, &event->attr);
	} else if (catalog->sample_time_at != sample_time_offset(event)) {
		catalog->sample_time_at = 0;
	}
	vec_for_each(id, &event->ids)
		catalog_add_id(catalog, *id, catalog->events.len);
	vec_push(&catalog->events, event);
}

void catalog_add_id(struct catalog *catalog, uint64_t id, uint32_t index)
{
	*keymap_at(&catalog->ids, &id) = index;
}

void catalog_release(struct catalog *catalog)
{
	vec_release(&catalog->events);
	keymap_release(&catalog->ids);
}

static const struct event *find(const struct catalog *catalog, uint64_t id)
{
	uint32_t row = keymap_probe(&catalog->ids, &id, 1, keymap_hash(&id, 1));
	if (row != KEYMAP_ABSENT)
		return catalog->events.at[*keymap_value(&catalog->ids, row)];
	/* Records that the recorder makes up have id 0. */
	return !id || catalog->events.len == 1 ? catalog->events.at[0] : nullptr;
}

static const struct event *find_at(const struct catalog *catalog, const uint8_t *id, bool swap)
{
	return find(catalog, swap ? __builtin_bswap64(load_u64(id)) : load_u64(id));
}

const struct event *catalog_sample_event(const struct catalog *catalog, const uint8_t *record,
					 bool swap)
{
	if (catalog->events.len == 1 || !catalog->sample_id_at)
		return catalog->events.at[0];
	if (record_size(record) < catalog->sample_id_at + 8)
		return nullptr;
	return find_at(catalog, record + catalog->sample_id_at, swap);
}

const struct event *catalog_trailer_event(const struct catalog *catalog, const uint8_t *record,
					  bool swap)
{
	uint32_t back = catalog->trailer_id_back;
	if (catalog->events.len == 1 || !back || record_size(record) < 8 + back)
		return catalog->events.at[0];
	return find_at(catalog, record + record_size(record) - back, swap) ?: catalog->events.at[0];
}

void catalog_trailer(const struct catalog *catalog, const uint8_t *record,
		     struct record_trailer *ret)
{
	record_trailer_decode(catalog_trailer_event(catalog, record, false), record, ret);
}

const struct event *recording_sample_event(const struct recording *recording, const uint8_t *record)
{
	return catalog_sample_event(&recording->reader->settled, record, false);
}

const struct event *recording_event_by_id(const struct recording *recording, uint64_t id)
{
	return find(&recording->reader->settled, id);
}

void recording_trailer(const struct recording *recording, const uint8_t *record,
		       struct record_trailer *ret)
{
	catalog_trailer(&recording->reader->settled, record, ret);
}

struct event *recording_add_event(struct recording *recording, const struct perf_event_attr *attr,
				  char *name)
{
	return *vec_push(&recording->events, event_create(attr, name, recording->events.len));
}

struct error *reader_add_event(struct reader *reader, struct cursor attr, struct cursor ids)
{
	enum {
		CONFIG4_AT = 136
	};
	union {
		struct perf_event_attr attr;
		uint8_t bytes[CONFIG4_AT + 8];
	} copy = { .bytes = {} };

	if (attr.left < PERF_ATTR_SIZE_VER0)
		return error_format("an event's attributes are cut short");
	if (reader->walked.events.len >= MOST_EVENTS ||
	    reader->walked.ids.len + ids.left / 8 > MOST_IDS)
		return error_format("it has more than %d events or %d ids, which are the limits",
				    MOST_EVENTS, MOST_IDS);
	memcpy(&copy, attr.at, MIN(attr.left, sizeof(copy)));
	if (attr.swap)
		swap_attr(copy.bytes, sizeof(copy));
	if (copy.attr.sample_type & ~SAMPLE_KNOWN_FIELDS)
		return error_format("its samples have unknown fields (sample_type %#llx); a newer "
				    "perch may read them",
				    copy.attr.sample_type);

	struct event *event = event_create(&copy.attr, nullptr, reader->walked.events.len);
	event->config4 = load_u64(copy.bytes + CONFIG4_AT);
	while (ids.left >= 8)
		vec_push(&event->ids, cursor_u64(&ids));
	catalog_add(&reader->walked, event);
	return nullptr;
}
