/* The sort key for the Arm NN layer that a sample's thread was running. */
#include "util/analysis/sort_key.h"
#include "util/base/sort.h"
#include "util/profile/armnn.h"

constexpr uint64_t OUTSIDE = UINT64_MAX;

struct execution {
	uint64_t start, end;
	uint64_t layer; /* the runtime above the layer */
};

struct layers {
	struct armnn_runtimes runtimes;
	VEC(struct execution) executions; /* by thread, then by start */
	struct keymap threads; /* from a tid to the first of its executions, and their count */
};

static void index_executions(struct layers *layers)
{
	AUTO_VEC VEC(struct ranked) order = {};
	for (uint64_t i = 0; i < layers->runtimes.len; i++) {
		const armnn_span_vec *spans = &layers->runtimes.at[i].timeline.executions;
		for (size_t at = 0; layers->runtimes.at[i].joinable && at < spans->len; at++)
			vec_push(&order, (struct ranked){ spans->at[at].start, i << 32 | at });
	}
#define SPAN(entry)                                                                                \
	(&layers->runtimes.at[(entry)->value >> 32]                                                \
		  .timeline.executions.at[(uint32_t)(entry)->value])
	sort_ranked(order.at, order.len);
	vec_for_each(entry, &order)
		entry->key = SPAN(entry)->tid;
	sort_ranked(order.at, order.len);
	vec_for_each(entry, &order) {
		const struct armnn_span *span = SPAN(entry);
		uint64_t *range = keymap_at(&layers->threads, KEY(span->tid));
		if (!range[1]++)
			range[0] = layers->executions.len;
		vec_push(&layers->executions,
			 (struct execution){ span->start, span->end,
					     entry->value >> 32 << 32 | span->layer });
	}
#undef SPAN
}

static void close_layers(struct key_context *context)
{
	struct layers *layers = context->state;
	armnn_runtimes_release(&layers->runtimes);
	vec_release(&layers->executions);
	keymap_release(&layers->threads);
	free(layers);
}

static struct error *open_layers(struct key_context *context)
{
	struct layers *layers = context->state = xcalloc(1, sizeof(*layers));
	layers->threads = KEYMAP(1, 2);
	struct error *error = armnn_runtimes_load(context->profile, &layers->runtimes);
	if (error)
		close_layers(context);
	else
		index_executions(layers);
	return error;
}

static void take_layer(const struct key_context *context, struct scanner *scanner,
		       const struct sample *sample, uint64_t *value)
{
	const struct layers *layers = context->state;
	*value = OUTSIDE;
	uint32_t thread = keymap_find(&layers->threads, KEY(sample->tid));
	if (thread == KEYMAP_ABSENT)
		return;
	const uint64_t *range = keymap_value(&layers->threads, thread);
	const struct execution *executions = layers->executions.at + range[0];
	size_t begun = PARTITION_POINT(range[1], i, executions[i].start <= sample->time);
	if (begun && sample->time <= executions[begun - 1].end)
		*value = executions[begun - 1].layer;
}

static void describe_gaps(const struct key_context *context, const struct keymap *values,
			  const uint64_t *periods, struct text *lines)
{
	const struct layers *layers = context->state;
	vec_for_each(runtime, &layers->runtimes)
		armnn_runtime_describe_gaps(runtime, lines);
	if (!layers->executions.len)
		text_puts(
			lines,
			"Arm NN: no layer ran with the timeline on; see 'perch report --armnn'\n");
}

static const struct facet facet_layer = { 1, take_layer, open_layers, close_layers, describe_gaps };

static void print_layer(const struct key_context *context, const uint64_t *value, struct text *text)
{
	const struct layers *layers = context->state;
	if (*value == OUTSIDE)
		text_puts(text, "(outside layers)");
	else
		text_add_name(text, armnn_layer_name(&layers->runtimes.at[*value >> 32], *value));
}

const struct sort_key layer_keys[] = {
	{ "layer", nullptr, "Layer", &facet_layer, nullptr, print_layer },
	{},
};
