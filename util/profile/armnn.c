#include "util/profile/armnn.h"

#include "util/base/sort.h"
#include "util/profile/feed.h"
#include "util/profile/scan.h"

struct collector {
	pthread_mutex_t lock;
	VEC(struct ranked) order; /* the position in the file, and the index of the note */
	VEC(struct armnn_note) notes;
	struct arena bytes;
};

static void collector_release(struct collector *collector)
{
	vec_release(&collector->order);
	vec_release(&collector->notes);
	arena_release(&collector->bytes);
}

static bool is_armnn(const struct event *event)
{
	return !strcmp(event->name, ARMNN_EVENT_NAME);
}

bool recording_has_armnn(const struct recording *recording)
{
	return recording_has(recording, is_armnn);
}

static void collect(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct collector *collector = context;
	struct armnn_note note;
	if (!is_armnn(sample->event) || !armnn_note_decode(sample->raw, &note))
		return;
	HOLD(&collector->lock);
	note.bytes.at = arena_copy(&collector->bytes, note.bytes.at, note.bytes.left);
	vec_push(&collector->order, (struct ranked){ scanner->position, collector->notes.len });
	vec_push(&collector->notes, note);
}

struct error *armnn_runtimes_load(struct profile *profile, struct armnn_runtimes *ret)
{
	const char *path = profile->recording->path;
	if (!recording_has_armnn(profile->recording))
		return error_format("'%s' has no Arm NN stream; record with --armnn", path);
	AUTO(collector_release) struct collector collector = {};
	profile_keep(profile);
	TRY(profile_scan(profile,
			 &(struct visitor){ &collector, collect, .wants_internal = true }));

	sort_ranked(collector.order.at, collector.order.len);
	AUTO(keymap_release) struct keymap connections = KEYMAP(1, 0);
	vec_for_each(entry, &collector.order) {
		const struct armnn_note *note = &collector.notes.at[entry->value];
		uint32_t index = keymap_add(&connections, KEY(note->connection));
		if (index == ret->len)
			armnn_runtime_init(vec_push(ret, (struct armnn_runtime){}), note->pid);
		armnn_runtime_add(&ret->at[index], note);
	}
	vec_for_each(runtime, ret)
		armnn_runtime_finish(runtime);
	return nullptr;
}

void armnn_runtimes_release(struct armnn_runtimes *runtimes)
{
	vec_for_each(runtime, runtimes)
		armnn_runtime_release(runtime);
	vec_release(runtimes);
}

const char *armnn_layer_name(const struct armnn_runtime *runtime, uint32_t layer)
{
	return (layer == ARMNN_NONE ? nullptr : runtime->timeline.layers.at[layer].name)
		       ?: "(unknown layer)";
}

const char *armnn_layer_backend(const struct armnn_runtime *runtime, uint32_t layer)
{
	return layer == ARMNN_NONE ? nullptr : runtime->timeline.layers.at[layer].backend;
}

static void add_captures(const struct armnn_runtime *runtime, armnn_mark_vec *marks)
{
	AUTO_FREE uint64_t *last = xcalloc(runtime->counters.list.len, sizeof(*last));
	vec_for_each(capture, &runtime->counters.captures) {
		if (capture->kind == ARMNN_PERIODIC_CAPTURE) {
			bool same = last[capture->counter] == capture->value + UINT64_C(1);
			last[capture->counter] = capture->value + UINT64_C(1);
			if (same && (!capture->value ||
				     runtime->counters.list.at[capture->counter].absolute))
				continue;
		}
		vec_push(marks,
			 (struct armnn_mark){ capture->time, runtime->pid, ARMNN_MARK_COUNTER,
					      runtime, .capture = capture });
	}
}

void armnn_list_marks(const struct profile *profile, const struct armnn_runtimes *runtimes,
		      armnn_mark_vec *ret)
{
	AUTO_VEC armnn_mark_vec marks = {};
	vec_for_each(runtime, runtimes) {
		if (!runtime->joinable)
			continue;
		vec_for_each(span, &runtime->timeline.inferences)
			vec_push(&marks,
				 (struct armnn_mark){ span->start, span->tid, ARMNN_MARK_INFERENCE,
						      runtime, .span = span });
		vec_for_each(span, &runtime->timeline.executions)
			vec_push(&marks,
				 (struct armnn_mark){ span->start, span->tid, ARMNN_MARK_LAYER,
						      runtime, .span = span });
		add_captures(runtime, &marks);
	}

	const struct filter *filter = &profile->feed->filter;
	AUTO_VEC VEC(struct ranked) order = {};
	vec_for_each(mark, &marks)
		if (filter_has_time(filter, mark->time) &&
		    filter_has_thread(filter, mark->runtime->pid, mark->tid))
			vec_push(&order, (struct ranked){ mark->time, mark - marks.at });
	sort_ranked(order.at, order.len);
	vec_for_each(entry, &order)
		vec_push(ret, marks.at[entry->value]);
}
