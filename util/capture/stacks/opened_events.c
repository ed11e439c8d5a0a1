#include "util/capture/stacks/opened_events.h"

void opened_events_init(struct opened_events *events, const event_vec *opened)
{
	*events = (struct opened_events){ .by_id = KEYMAP(1, 1) };
	vec_for_each(event, opened) {
		vec_for_each(id, &(*event)->ids)
			*keymap_at(&events->by_id, id) = events->all.len;
		struct event bare = { .attr = (*event)->attr,
				      .branch_counters = (*event)->branch_counters };
		vec_push(&events->all, (struct opened_event){ bare, bare });
	}
}

void opened_events_release(struct opened_events *events)
{
	vec_release(&events->all);
	keymap_release(&events->by_id);
}

/* Counted from the start of a sample's body, and from the end of any other record. */
static uint64_t record_word(const uint8_t *record, size_t index)
{
	size_t at = (index + 1) * sizeof(uint64_t);
	if (at >= record_size(record))
		return 0;
	return load_u64(record + (record_type(record) == PERF_RECORD_SAMPLE
					  ? at
					  : record_size(record) - at));
}

/* The first event if the id is unknown. */
static const struct opened_event *opened_event_of(const struct opened_events *events,
						  const uint8_t *record)
{
	if (!(events->all.at[0].opened.attr.sample_type & PERF_SAMPLE_IDENTIFIER))
		return events->all.at;
	uint32_t id = keymap_find(&events->by_id, KEY(record_word(record, 0)));
	return &events->all.at[id == KEYMAP_ABSENT ? 0 : *keymap_value(&events->by_id, id)];
}

uint64_t opened_events_time(const struct opened_events *events, const uint8_t *record)
{
	const struct event *event = &opened_event_of(events, record)->opened;
	if (record_type(record) != PERF_RECORD_SAMPLE) {
		struct record_trailer trailer;
		record_trailer_decode(event, record, &trailer);
		return trailer.time;
	}
	uint64_t fields = event->attr.sample_type;
	uint64_t before = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	return fields & PERF_SAMPLE_TIME
		       ? record_word(record, __builtin_popcountll(fields & before))
		       : 0;
}

const struct opened_event *opened_events_decode(const struct opened_events *events,
						const uint8_t *record, struct sample *ret)
{
	if (record_type(record) != PERF_RECORD_SAMPLE)
		return nullptr;
	const struct opened_event *event = opened_event_of(events, record);
	if (!(event->opened.attr.sample_type & PERF_SAMPLE_STACK_USER))
		return nullptr;
	sample_reset(ret, &event->opened);
	/* The kernel wrote it. Should it not decode, the stack still must not reach the file. */
	if (!sample_decode(ret, record))
		sample_reset(ret, &event->opened);
	return event;
}
