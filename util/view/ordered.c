#include "util/view/ordered.h"

#include <errno.h>
#include <fcntl.h>

#include "util/base/heap.h"
#include "util/base/workers.h"

enum {
	SEGMENT_SIZE = 256 << 10,
	SEGMENT_SLACK = 32 << 10,
	WRITE_SIZE = 256 << 10,
	UNCOPIED_SIZE = 32 << 10, /* a stretch this long is written from where it is */
	PIPE_SIZE = 1 << 20,
};

struct entry {
	uint64_t moment, position;
	size_t end; /* in the segment's text */
};

/* Some of one worker's entries, in the order that it made them. */
struct segment {
	struct text text;
	VEC(struct entry) entries;
	u32_vec run_starts;
	size_t live_runs;
};

typedef VEC(struct segment *) segment_vec;

/* Entries that are already in order. Rings are, so there are few runs. */
struct run {
	const struct entry *next, *end;
	struct segment *segment;
	uint64_t serial; /* keeps equal entries of one worker in their order */
};

struct lane {
	struct segment *open;
	segment_vec sealed;
	WORKER_PADDING;
};

struct pending_list {
	struct ordered_list list;
	size_t next;
};

struct ordered {
	struct ordered_options options;
	VEC(struct lane) lanes;
	VEC(struct pending_list) lists;
	pthread_mutex_t spare_lock;
	segment_vec spare;
	pthread_t writer;
	bool writing;
	size_t batch_size;
	WORKER_PADDING;

	/* The writer's, while it runs. */
	VEC(struct run) heap;
	uint64_t serial, horizon;
	struct text out;
	int failure;
};

static struct segment *segment_get(struct ordered *ordered)
{
	HOLD(&ordered->spare_lock);
	if (ordered->spare.len)
		return ordered->spare.at[--ordered->spare.len];
	struct segment *segment = xcalloc(1, sizeof(*segment));
	vec_reserve(&segment->text, SEGMENT_SIZE + SEGMENT_SLACK);
	return segment;
}

static void segment_put(struct ordered *ordered, struct segment *segment)
{
	segment->text.len = segment->entries.len = segment->run_starts.len = 0;
	HOLD(&ordered->spare_lock);
	vec_push(&ordered->spare, segment);
}

struct ordered *ordered_create(const struct ordered_options *options)
{
	struct ordered *ordered = xcalloc(1, sizeof(*ordered));

	ordered->options = *options;
	vec_resize(&ordered->lanes, workers_count());
	fcntl(fileno(options->stream), F_SETPIPE_SZ, PIPE_SIZE);
	return ordered;
}

void ordered_add_list(struct ordered *ordered, const struct ordered_list *list)
{
	vec_push(&ordered->lists, (struct pending_list){ *list });
}

const size_t *ordered_batch_size(const struct ordered *ordered)
{
	return &ordered->batch_size;
}

struct text *ordered_text(struct ordered *ordered, unsigned int worker)
{
	struct lane *lane = &ordered->lanes.at[worker];
	if (!lane->open)
		lane->open = segment_get(ordered);
	return &lane->open->text;
}

static inline bool entry_before(const struct entry *a, const struct entry *b)
{
	return a->moment != b->moment ? a->moment < b->moment : a->position < b->position;
}

static void seal(struct lane *lane)
{
	if (lane->open && lane->open->entries.len)
		vec_push(&lane->sealed, STEAL(lane->open));
}

void ordered_commit(struct ordered *ordered, unsigned int worker, uint64_t moment,
		    uint64_t position)
{
	struct lane *lane = &ordered->lanes.at[worker];
	struct segment *segment = lane->open;
	const struct entry *entry =
		vec_push(&segment->entries, (struct entry){ moment, position, segment->text.len });

	if (segment->entries.len == 1 || entry_before(entry, entry - 1))
		vec_push(&segment->run_starts, segment->entries.len - 1);
	if (segment->text.len >= SEGMENT_SIZE)
		seal(lane);
}

static inline bool run_before(const struct run *a, const struct run *b)
{
	if (a->next->moment != b->next->moment)
		return a->next->moment < b->next->moment;
	return a->next->position != b->next->position ? a->next->position < b->next->position
						      : a->serial < b->serial;
}

static void take_sealed(struct ordered *ordered, struct lane *lane)
{
	seal(lane);
	vec_for_each(sealed, &lane->sealed) {
		struct segment *segment = *sealed;
		const struct entry *entries = segment->entries.at;
		ordered->batch_size += segment->text.len + segment->entries.len * sizeof(*entries);
		segment->live_runs = segment->run_starts.len;
		vec_push(&segment->run_starts, segment->entries.len);
		for (size_t i = 0; i < segment->live_runs; i++)
			heap_push(&ordered->heap, run_before,
				  (struct run){ entries + segment->run_starts.at[i],
						entries + segment->run_starts.at[i + 1], segment,
						ordered->serial++ });
	}
	lane->sealed.len = 0;
}

static void write_bytes(struct ordered *ordered, const char *bytes, size_t size)
{
	if (size && !ordered->failure && fwrite(bytes, 1, size, ordered->options.stream) != size)
		ordered->failure = errno;
}

static void write_out(struct ordered *ordered)
{
	write_bytes(ordered, ordered->out.at, ordered->out.len);
	ordered->out.len = 0;
}

static inline void emit(struct ordered *ordered, const struct segment *segment,
			const struct entry *first, const struct entry *end)
{
	size_t start = first == segment->entries.at ? 0 : first[-1].end;
	size_t size = end[-1].end - start;

	if (ordered->options.finish) {
		for (; first < end; start = first++->end)
			ordered->options.finish(ordered->options.context, first->moment,
						segment->text.at + start, first->end - start,
						&ordered->out);
	} else if (size >= UNCOPIED_SIZE) {
		write_out(ordered);
		write_bytes(ordered, segment->text.at + start, size);
	} else {
		text_add(&ordered->out, segment->text.at + start, size);
	}
	if (ordered->out.len >= WRITE_SIZE)
		write_out(ordered);
}

static void *write_due(void *argument)
{
	struct ordered *ordered = argument;
	uint64_t last = ordered->horizon - (ordered->horizon != UINT64_MAX);

	while (ordered->horizon && ordered->heap.len && ordered->heap.at->next->moment <= last) {
		struct run run = *ordered->heap.at;
		const struct run *second = heap_child(&ordered->heap, run_before, ordered->heap.at);
		const struct entry *first = run.next;
		do
			run.next++;
		while (run.next < run.end && run.next->moment <= last &&
		       (!second || run_before(&run, second)));
		emit(ordered, run.segment, first, run.next);

		if (run.next < run.end) {
			heap_replace(&ordered->heap, run_before, run);
			continue;
		}
		heap_pop(&ordered->heap, run_before);
		if (!--run.segment->live_runs)
			segment_put(ordered, run.segment);
	}
	write_out(ordered);
	if (fflush(ordered->options.stream) && !ordered->failure)
		ordered->failure = errno;
	return nullptr;
}

static void wait_for_writer(struct ordered *ordered)
{
	if (ordered->writing)
		pthread_join(ordered->writer, nullptr);
	ordered->writing = false;
}

static void format_lists(struct ordered *ordered, uint64_t horizon)
{
	vec_for_each(pending, &ordered->lists) {
		const struct ordered_list *list = &pending->list;
		for (; pending->next < list->count; pending->next++) {
			uint64_t moment = list->moment(list->context, pending->next);
			if (moment >= horizon && horizon != UINT64_MAX)
				break;
			list->format(list->context, pending->next, ordered_text(ordered, 0));
			ordered_commit(ordered, 0, moment, UINT64_MAX);
		}
	}
}

struct error *ordered_flush(struct ordered *ordered, uint64_t horizon)
{
	format_lists(ordered, horizon);
	wait_for_writer(ordered);
	ordered->batch_size = 0;
	vec_for_each(lane, &ordered->lanes)
		take_sealed(ordered, lane);
	ordered->horizon = horizon;

	if (!ordered->failure && horizon != UINT64_MAX && ordered->lanes.len > 1)
		ordered->writing = !pthread_create(&ordered->writer, nullptr, write_due, ordered);
	if (ordered->writing)
		return nullptr;
	write_due(ordered);
	return ordered->failure ? error_errno(ordered->failure, "cannot write the output")
				: nullptr;
}

void ordered_destroy(struct ordered *ordered)
{
	wait_for_writer(ordered);
	vec_for_each(lane, &ordered->lanes) {
		take_sealed(ordered, lane);
		if (lane->open)
			segment_put(ordered, lane->open);
		vec_release(&lane->sealed);
	}
	vec_for_each(run, &ordered->heap)
		if (!--run->segment->live_runs)
			segment_put(ordered, run->segment);
	vec_for_each(spare, &ordered->spare) {
		text_release(&(*spare)->text);
		vec_release(&(*spare)->entries);
		vec_release(&(*spare)->run_starts);
		free(*spare);
	}
	vec_release(&ordered->spare);
	vec_release(&ordered->heap);
	vec_release(&ordered->lanes);
	vec_release(&ordered->lists);
	text_release(&ordered->out);
	free(ordered);
}
