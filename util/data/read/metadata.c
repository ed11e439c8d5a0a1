/*
 * Records that describe the recording: what a pipe has in place of a header. The walk only keeps
 * them, since workers are reading; recording_settle() applies them.
 */
#include "util/data/read/reader.h"
#include "util/data/trace/tracing_data.h"

static const char *add_piped_event(struct reader *reader, struct cursor body)
{
	struct cursor peek = body;
	cursor_u32(&peek);
	struct cursor attr = cursor_split(&body, cursor_u32(&peek) ?: PERF_ATTR_SIZE_VER0);
	AUTO(error_drop) struct error *error = reader_add_event(reader, attr, body);
	return error ? "an event's attributes are malformed, too new or too many" : nullptr;
}

/* simpleperf names ids in the data when CPUs or threads come later. */
static void add_ids(struct catalog *catalog, struct cursor body)
{
	for (uint64_t count = cursor_u64(&body); count && body.left >= 16; count--) {
		uint64_t index = cursor_u64(&body), id = cursor_u64(&body);
		if (index < catalog->events.len && catalog->ids.len < MOST_IDS)
			catalog_add_id(catalog, id, index);
	}
}

static bool describes_recording(uint32_t type)
{
	switch (type) {
	case RECORD_HEADER_ATTR:
	case RECORD_HEADER_EVENT_TYPE:
	case RECORD_HEADER_TRACING_DATA:
	case RECORD_HEADER_BUILD_ID:
	case RECORD_HEADER_FEATURE:
	case RECORD_EVENT_UPDATE:
	case RECORD_SIMPLEPERF_SPLIT:
	case RECORD_SIMPLEPERF_SPLIT_END:
	case RECORD_SIMPLEPERF_EVENT_ID:
	case RECORD_SIMPLEPERF_TRACING_DATA:
		return true;
	default:
		return false;
	}
}

const char *reader_keep_metadata(struct recording *recording, const uint8_t *record,
				 struct cursor body)
{
	struct reader *reader = recording->reader;
	uint32_t type = record_type(record);

	if (!describes_recording(type) || reader->progress.metadata++ < reader->metadata_taken)
		return nullptr;
	body.swap = recording->header.swapped;
	if (type == RECORD_HEADER_ATTR) {
		const char *damage = add_piped_event(reader, body);
		reader->metadata_taken += !damage;
		return damage;
	}
	reader->metadata_taken++;
	if (type == RECORD_SIMPLEPERF_EVENT_ID)
		add_ids(&reader->walked, body);
	struct metadata *kept =
		vec_push(&reader->metadata, (struct metadata){ type, record_misc(record) });
	text_add(&kept->body, body.at, body.left);
	return nullptr;
}

static void rename_from(struct event *event, struct cursor name)
{
	if (name.left && *name.at)
		event_rename(event, xstrndup((const char *)name.at, name.left));
}

static void update_event(struct recording *recording, struct cursor body)
{
	uint64_t kind = cursor_u64(&body);
	const struct event *event = recording_event_by_id(recording, cursor_u64(&body));
	if (event && kind == EVENT_UPDATE_NAME)
		rename_from(recording->events.at[event->index], body);
}

/* Before EVENT_DESC, this was how tracepoints got their names. */
static void name_tracepoint(struct recording *recording, struct cursor body)
{
	uint64_t config = cursor_u64(&body);
	vec_for_each(event, &recording->events)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT && (*event)->attr.config == config)
			rename_from(*event, body);
}

static void take_counted_tracing_data(struct recording *recording, struct cursor body)
{
	feature_parse(recording, FEATURE_TRACING_DATA, cursor_split(&body, cursor_u32(&body)));
}

static void join_split(struct recording *recording)
{
	struct text *split = &recording->reader->split;
	struct cursor record = cursor_over(split->at, split->len);
	uint32_t type = cursor_u32(&record);

	cursor_u32(&record); /* its size */
	if (type == RECORD_SIMPLEPERF_TRACING_DATA || type == RECORD_HEADER_TRACING_DATA)
		take_counted_tracing_data(recording, record);
	text_release(split);
}

static void apply(struct recording *recording, const struct metadata *kept)
{
	struct cursor body = cursor_over(kept->body.at, kept->body.len);
	body.swap = recording->header.swapped;

	switch (kept->type) {
	case RECORD_HEADER_FEATURE: {
		uint64_t feature = cursor_u64(&body);
		/* An empty one ends the features, unless it is one that has no body. */
		if (body.left || feature == FEATURE_BRANCH_STACK || feature == FEATURE_STAT)
			feature_parse(recording, feature, body);
		break;
	}
	case RECORD_HEADER_TRACING_DATA:
		feature_parse(recording, FEATURE_TRACING_DATA, body);
		break;
	case RECORD_HEADER_BUILD_ID:
		if (build_id_parse(&recording->features, kept->misc, body))
			features_set(&recording->features, FEATURE_BUILD_ID);
		break;
	case RECORD_HEADER_EVENT_TYPE:
		name_tracepoint(recording, body);
		break;
	case RECORD_EVENT_UPDATE:
		update_event(recording, body);
		break;
	case RECORD_SIMPLEPERF_EVENT_ID:
		add_ids(&recording->reader->settled, body);
		break;
	case RECORD_SIMPLEPERF_TRACING_DATA:
		take_counted_tracing_data(recording, body);
		break;
	case RECORD_SIMPLEPERF_SPLIT:
		text_add(&recording->reader->split, body.at, body.left);
		break;
	default:
		join_split(recording);
	}
}

/* simpleperf, and perf when it is killed, store no names. */
static void name_from_formats(struct recording *recording)
{
	AUTO(tracing_data_release) struct tracing_data data;
	tracing_data_parse(recording->features.tracing_data, &data);

	vec_for_each(at, &recording->events) {
		struct event *event = *at;
		const struct tracepoint_format *format =
			tracing_data_find(&data, event->attr.config);
		AUTO_FREE char *plain = attr_name(&event->attr);
		if (format && event->attr.type == PERF_TYPE_TRACEPOINT &&
		    !strcmp(event->name, plain))
			event_rename(event, xasprintf("%s:%.*s", format->system,
						      (int)format->name.left, format->name.at));
	}
}

void recording_settle(struct recording *recording)
{
	struct reader *reader = recording->reader;

	while (reader->settled.events.len < reader->walked.events.len) {
		struct event *event = reader->walked.events.at[reader->settled.events.len];
		event->index = event->leader = recording->events.len;
		vec_push(&recording->events, event);
		catalog_add(&reader->settled, event);
	}
	vec_for_each(kept, &reader->metadata) {
		if (recording->events.len)
			apply(recording, kept);
		text_release(&kept->body);
	}
	reader->metadata.len = 0;
	if (recording->features.tracing_data.left && !reader->named_from_formats) {
		reader->named_from_formats = true;
		name_from_formats(recording);
	}
}
