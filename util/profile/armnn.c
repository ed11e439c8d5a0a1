#include "util/profile/armnn.h"

#include "util/base/sort.h"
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
	vec_for_each(event, &recording->events)
		if (is_armnn(*event))
			return true;
	return false;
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
	AUTO(collector_release) struct collector collector = { 0 };
	profile_keep(profile);
	TRY(profile_scan(profile,
			 &(struct visitor){ &collector, collect, .wants_internal = true }));

	sort_ranked(collector.order.at, collector.order.len);
	AUTO(keymap_release) struct keymap connections = KEYMAP(1, 0);
	vec_for_each(entry, &collector.order) {
		const struct armnn_note *note = &collector.notes.at[entry->value];
		uint32_t index = keymap_add(&connections, KEY(note->connection));
		if (index == ret->len)
			armnn_runtime_init(vec_push(ret, (struct armnn_runtime){ 0 }), note->pid);
		armnn_runtime_add(&ret->at[index], note);
	}
	vec_for_each(runtime, ret)
		armnn_runtime_finish(runtime);
	return NULL;
}

void armnn_runtimes_release(struct armnn_runtimes *runtimes)
{
	vec_for_each(runtime, runtimes)
		armnn_runtime_release(runtime);
	vec_release(runtimes);
}

const char *armnn_layer_name(const struct armnn_runtime *runtime, uint32_t layer)
{
	return (layer == ARMNN_NONE ? NULL : runtime->timeline.layers.at[layer].name)
		       ?: "(unknown layer)";
}

const char *armnn_layer_backend(const struct armnn_runtime *runtime, uint32_t layer)
{
	return layer == ARMNN_NONE ? NULL : runtime->timeline.layers.at[layer].backend;
}
