#include "util/profile/scanner.h"

#include <time.h>

#include "util/profile/access.h"
#include "util/profile/counters.h"
#include "util/profile/trace.h"

enum {
	MAPPING_GRAIN_BITS = 16,
};

void scanner_init(struct scanner_state *state, struct profile *profile, unsigned int worker,
		  const struct visitor *visitor)
{
	const struct filter *filter = &profile->feed->filter;
	state->scanner = (struct scanner){ .profile = profile, .worker = worker, .state = state };
	state->visitor = visitor;
	state->filter = filter_is_empty(filter) || visitor->wants_internal ? nullptr : filter;
}

void scanner_release(struct scanner_state *state)
{
	access_reader_destroy(state->scanner.accesses);
	for (size_t i = 0; i < INDEXED_LAYOUTS; i++)
		layout_index_release(&state->indexes[i]);
}

void scanner_forget(struct scanner_state *state)
{
	memset(state->tasks, 0, sizeof(state->tasks));
	memset(state->mappings, 0, sizeof(state->mappings));
}

static inline const struct mapping *find_mapping(struct scanner *scanner, uint64_t address,
						 unsigned int mode)
{
	layout_id layout = task_layout(scanner->task, mode);
	struct cached_mapping *cached =
		&scanner->state
			 ->mappings[((address >> MAPPING_GRAIN_BITS) + (uint64_t)layout * 61) %
				    CACHED_MAPPINGS];
	if (__builtin_expect(cached->layout == layout && address - cached->start < cached->length,
			     1))
		return cached->mapping;
	const struct mapping *mapping =
		layout_index_find(&scanner->state->indexes[layout % INDEXED_LAYOUTS],
				  &scanner->profile->machine->layouts, layout, address);
	if (mapping) {
		*cached = (struct cached_mapping){ mapping->start, mapping->end - mapping->start,
						   mapping, layout };
		scanner->state->saw_kernel |= mode == PERF_RECORD_MISC_KERNEL;
	}
	return mapping;
}

const struct mapping *scanner_mapping(struct scanner *scanner, uint64_t address, unsigned int mode)
{
	return find_mapping(scanner, address, mode);
}

unsigned int scanner_mode_of(struct scanner *scanner, uint64_t address)
{
	if (find_mapping(scanner, address, PERF_RECORD_MISC_USER))
		return PERF_RECORD_MISC_USER;
	return find_mapping(scanner, address, PERF_RECORD_MISC_KERNEL) ? PERF_RECORD_MISC_KERNEL
								       : address_mode(address);
}

/* A jitdump's times can be compared only with samples on the monotonic clock. */
[[gnu::noinline]] static uint64_t jit_offset(const struct scanner *scanner,
					     const struct mapping *mapping, uint64_t address)
{
	const struct recording *recording = scanner->profile->recording;
	const struct perf_event_attr *attr = &recording->events.at[0]->attr;
	bool comparable = recording->timed && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
	return binary_jit_offset(machine_dso(scanner->profile->machine, mapping->dso)->binary,
				 address, comparable ? scanner->moment : UINT64_MAX);
}

struct place scanner_place(struct scanner *scanner, uint64_t address, unsigned int mode)
{
	const struct mapping *mapping = find_mapping(scanner, address, mode);
	uint64_t offset = address;
	if (mapping)
		offset = mapping->jit ? jit_offset(scanner, mapping, address)
				      : address - mapping->bias;
	/* As whole words: small fields stored one by one would stall the load that returns them. */
	return place_unpack(
		KEY(offset, (uint64_t)mode << 32 | (mapping ? mapping->dso : DSO_UNKNOWN)));
}

static inline void enter(struct scanner *scanner, uint32_t pid, uint32_t tid, uint64_t moment,
			 uint64_t position)
{
	struct cached_task *cached = &scanner->state->tasks[tid % CACHED_TASKS];
	uint64_t ids = (uint64_t)pid << 32 | tid;
	if (__builtin_expect(cached->ids != ids || moment < cached->task.from ||
				     moment >= cached->task.until,
			     0)) {
		cached->ids = ids;
		machine_task(scanner->profile->machine, pid, tid, moment, &cached->task);
	}
	scanner->task = &cached->task;
	scanner->moment = moment;
	scanner->position = position;
}

static inline void emit(struct scanner *scanner, const struct sample *sample, uint64_t moment,
			uint64_t position)
{
	struct scanner_state *state = scanner->state;
	const struct visitor *visitor = state->visitor;
	state->samples += !sample->event->internal;
	if (sample->event->internal != visitor->wants_internal)
		return;
	enter(scanner, sample->pid, sample->tid, moment, position);
	if (state->filter) {
		scanner->excluded =
			!filter_has_thread(state->filter, scanner->task->pid, sample->tid);
		if (!filter_has_moment(state->filter, sample->time, sample->cpu) ||
		    (scanner->excluded && !visitor->wants_excluded))
			return;
		state->passed |= !scanner->excluded;
	}
	visitor->sample(visitor->context, scanner, sample);
}

void scanner_emit(struct scanner *scanner, const struct sample *sample, uint64_t moment,
		  uint64_t position)
{
	emit(scanner, sample, moment, position);
}

/* Gives a sample for each counter that grew. Returns the growth of the samples after this one. */
static const uint64_t *emit_counters(struct scanner *scanner, const struct sample *leader,
				     const uint64_t *growth, uint64_t moment, uint64_t position)
{
	struct sample sample = *leader;
	struct counter_values values =
		counter_values_over(leader->read, leader->event->attr.read_format);
	for (struct counter_value read; counter_values_next(&values, &read);) {
		sample.id = read.id;
		sample.period = *growth++;
		sample.event = recording_event_by_id(scanner->profile->recording, sample.id);
		if (sample.event && sample.period)
			scanner_emit(scanner, &sample, moment, position++);
	}
	return growth;
}

static void visit_record(struct scanner *scanner, const uint8_t *record, uint64_t floor,
			 uint64_t position)
{
	const struct recording *recording = scanner->profile->recording;
	const struct scanner_state *state = scanner->state;
	struct record_trailer trailer = { .pid = SAMPLE_NO_ID,
					  .tid = SAMPLE_NO_ID,
					  .cpu = SAMPLE_NO_ID };
	if (record_type(record) < RECORD_HEADER_ATTR)
		recording_trailer(recording, record, &trailer);
	if (state->filter && !(filter_has_moment(state->filter, trailer.time, trailer.cpu) &&
			       filter_has_thread(state->filter, trailer.pid, trailer.tid)))
		return;
	uint64_t time = trailer.time == UINT64_MAX ? 0 : trailer.time;
	enter(scanner, trailer.pid, trailer.tid, recording->timed ? MAX(time, floor) : position,
	      position);
	state->visitor->record(state->visitor->context, scanner, record);
}

static void scan_records(struct scanner *scanner, const struct parcel *parcel)
{
	const struct profile *profile = scanner->profile;
	const struct recording *recording = profile->recording;
	const struct chunk *chunk = parcel->chunk;
	const struct event *only = recording->events.len == 1 ? recording->events.at[0] : nullptr;
	bool timed = recording->timed, deferred = profile->feed->deferred_chains.len;
	const uint64_t *growth = parcel->growth.at;
	struct sample sample = {};

	const uint8_t *end = chunk->bytes + chunk->size;
	for (const uint8_t *record = chunk->bytes; record < end; record += record_size(record)) {
		uint64_t position = chunk->position + (record - chunk->bytes);
		if (record_type(record) != PERF_RECORD_SAMPLE) {
			if (scanner->state->visitor->record)
				visit_record(scanner, record, parcel->floor, position);
			continue;
		}
		const struct event *event = only ?: recording_sample_event(recording, record);
		if (event && event != sample.event)
			sample_reset(&sample, event);
		if (!event || !sample_decode(&sample, record)) {
			scanner->state->malformed++;
			continue;
		}
		if (deferred)
			scanner->deferred = feed_deferred_chain(profile->feed, &sample);
		uint64_t moment = timed ? MAX(sample.time, parcel->floor) : position;
		if (growth && event_reads_counters(event))
			growth = emit_counters(scanner, &sample, growth, moment, position);
		else
			emit(scanner, &sample, moment, position);
	}
}

void scanner_run(struct scanner_state *state, const struct parcel *parcel)
{
	struct trace *trace = state->scanner.profile->trace;
	const struct chunk *chunk = parcel->chunk;
	uint32_t unloadings = state->scanner.profile->machine->unloadings;
	if (state->unloadings != unloadings)
		access_reader_destroy(STEAL(state->scanner.accesses));
	state->unloadings = unloadings;
	state->scanner.deferred = (struct words){};
	if (chunk->kind == CHUNK_RECORDS && (chunk->samples || state->visitor->record))
		scan_records(&state->scanner, parcel);
	else if (chunk->kind == CHUNK_TRACE && trace && !state->visitor->wants_internal)
		trace_scan(trace, &state->scanner, chunk);
}
