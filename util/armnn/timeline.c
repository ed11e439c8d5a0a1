#include "util/armnn/timeline.h"

#include "util/base/sort.h"

/* Labels are told by their text, since their GUIDs differ between builds of Arm NN. */
enum word {
	WORD_NONE,
	WORD_NAME,
	WORD_TYPE,
	WORD_BACKEND,
	WORD_CHILD,
	WORD_EXECUTION_OF,
	WORD_NETWORK,
	WORD_LAYER,
	WORD_WORKLOAD,
	WORD_INFERENCE,
	WORD_EXECUTION,
	WORD_START,
	WORD_END,
	WORDS,
};

static const char *const words[WORDS] = {
	"",
	"name",
	"type",
	"backendId",
	"child",
	"execution_of",
	"network",
	"layer",
	"workload",
	"inference",
	"workload_execution",
	"start_of_life",
	"end_of_life",
};

/* The references are to other entities, and 0 where there is none. */
struct entity {
	enum word word; /* what it says, if it is a label or an event class */
	enum word type;
	const char *name, *backend;
	uint32_t parent, subject; /* the heads of its `child` and `execution_of` links */
	uint32_t start, end;
	uint32_t number; /* of a network, a layer or an inference, plus 1 */
};

struct builder {
	const struct armnn_messages *messages;
	struct armnn_timeline *timeline;
	struct entity *entities; /* by node, plus 1 */
	struct keymap claims;	 /* a workload and a layer that says it is its own */
};

static struct entity *entity_of(const struct builder *builder, uint32_t node)
{
	return &builder->entities[node + 1];
}

static void read_words(const struct builder *builder)
{
	const struct armnn_node *nodes = builder->messages->nodes.at;
	for (uint32_t id = 0; id < builder->messages->nodes.len; id++) {
		const char *text = nodes[id].name ? nodes[nodes[id].name - 1].text : nodes[id].text;
		for (enum word word = WORD_NAME; text && word < WORDS; word++)
			if (!strcmp(text, words[word]))
				entity_of(builder, id)->word = word;
	}
}

static void read_attribute(const struct builder *builder, const struct armnn_link *link)
{
	struct entity *head = entity_of(builder, link->head);
	const struct armnn_node *tail = &builder->messages->nodes.at[link->tail];
	enum word attribute = entity_of(builder, link->attribute)->word;
	if (link->kind == LINK_LABEL && attribute == WORD_TYPE)
		head->type = entity_of(builder, link->tail)->word;
	else if (link->kind == LINK_LABEL && attribute == WORD_NAME)
		head->name = tail->text;
	else if (link->kind == LINK_LABEL && attribute == WORD_BACKEND)
		head->backend = tail->text;
	else if (link->kind == LINK_EXECUTION && tail->is_event && attribute == WORD_START)
		head->start = link->tail + 1;
	else if (link->kind == LINK_EXECUTION && tail->is_event && attribute == WORD_END)
		head->end = link->tail + 1;
}

static void read_retention(struct builder *builder, const struct armnn_link *link)
{
	struct entity *tail = entity_of(builder, link->tail);
	enum word attribute = entity_of(builder, link->attribute)->word;
	if (attribute == WORD_EXECUTION_OF)
		tail->subject = link->head + 1;
	if (attribute != WORD_CHILD)
		return;
	tail->parent = tail->parent ?: link->head + 1;
	if (tail->type == WORD_WORKLOAD)
		keymap_add(&builder->claims, KEY(link->tail + 1, link->head + 1));
}

/*
 * When Arm NN replays a loaded network, each of n layers claims all n workloads. Links from the
 * load itself came first, and stand. Without them the first layer has got all of the workloads:
 * then the k-th goes to the k-th layer that claimed it.
 */
static void settle_claims(struct builder *builder)
{
	size_t count = builder->claims.len;
	AUTO_FREE struct ranked *claims = xcalloc(count, sizeof(*claims));
	for (uint32_t id = 0; id < count; id++)
		claims[id] = (struct ranked){ keymap_key(&builder->claims, id)[0],
					      keymap_key(&builder->claims, id)[1] };
	sort_ranked(claims, count);

	/* For each layer: how many disputed workloads it has got, and how many it has passed on. */
	AUTO(keymap_release) struct keymap got = KEYMAP(1, 2);
	for (int passing_on = 0; passing_on < 2; passing_on++) {
		for (size_t first = 0, end = 0; first < count; first = end) {
			while (end < count && claims[end].key == claims[first].key)
				end++;
			if (end - first == 1)
				continue;
			uint64_t *tally = keymap_at(&got, &claims[first].value);
			if (!passing_on) {
				tally[0]++;
			} else if (tally[0] > 1) {
				builder->entities[claims[first].key].parent =
					tally[0] == end - first ? claims[first + tally[1]++].value
								: 0;
				builder->timeline->paired_by_order = true;
			}
		}
	}
}

static uint32_t number_of(const struct builder *builder, uint32_t entity, enum word type)
{
	return builder->entities[entity].type == type ? builder->entities[entity].number - 1
						      : ARMNN_NONE;
}

static void list_layers(const struct builder *builder)
{
	struct armnn_timeline *timeline = builder->timeline;
	struct entity *end = entity_of(builder, builder->messages->nodes.len);
	for (struct entity *entity = builder->entities; entity < end; entity++)
		if (entity->type == WORD_NETWORK)
			entity->number = ++timeline->networks;
	for (struct entity *entity = builder->entities; entity < end; entity++) {
		if (entity->type != WORD_LAYER)
			continue;
		vec_push(&timeline->layers,
			 (struct armnn_layer){ entity->name, nullptr,
					       number_of(builder, entity->parent, WORD_NETWORK) });
		entity->number = timeline->layers.len;
	}
	for (const struct entity *entity = builder->entities; entity < end; entity++) {
		uint32_t layer = number_of(builder, entity->parent, WORD_LAYER);
		if (entity->type == WORD_WORKLOAD && entity->backend && layer != ARMNN_NONE)
			timeline->layers.at[layer].backend = entity->backend;
	}
}

static struct armnn_span span_of(const struct builder *builder, const struct entity *entity)
{
	const struct armnn_node *start = &builder->messages->nodes.at[entity->start - 1];
	return (struct armnn_span){ start->time, builder->messages->nodes.at[entity->end - 1].time,
				    start->tid,	 ARMNN_NONE,
				    ARMNN_NONE,	 ARMNN_NONE };
}

/* The entities of a type that have a start and an end, by start time, and how many have not. */
static size_t list_whole(const struct builder *builder, enum word type, struct ranked *whole,
			 uint64_t *open)
{
	size_t count = 0;
	for (uint32_t id = 1; id <= builder->messages->nodes.len; id++) {
		const struct entity *entity = &builder->entities[id];
		if (entity->type != type)
			continue;
		struct armnn_span span = { .start = 1 };
		if (entity->start && entity->end)
			span = span_of(builder, entity);
		if (span.start <= span.end)
			whole[count++] = (struct ranked){ span.start, id };
		else
			++*open;
	}
	sort_ranked(whole, count);
	return count;
}

static void list_spans(const struct builder *builder)
{
	struct armnn_timeline *timeline = builder->timeline;
	AUTO_FREE struct ranked *whole = xcalloc(builder->messages->nodes.len, sizeof(*whole));
	AUTO_FREE uint32_t *runs = xcalloc(timeline->networks + 1, sizeof(*runs));
	size_t count = list_whole(builder, WORD_INFERENCE, whole, &timeline->open_inferences);
	for (size_t i = 0; i < count; i++) {
		struct entity *inference = &builder->entities[whole[i].value];
		struct armnn_span *span =
			vec_push(&timeline->inferences, span_of(builder, inference));
		span->network = number_of(builder, inference->subject, WORD_NETWORK);
		span->inference = ++runs[MIN(span->network, timeline->networks)];
		inference->number = timeline->inferences.len;
	}

	count = list_whole(builder, WORD_EXECUTION, whole, &(uint64_t){});
	for (size_t i = 0; i < count; i++) {
		const struct entity *execution = &builder->entities[whole[i].value];
		struct armnn_span *span =
			vec_push(&timeline->executions, span_of(builder, execution));
		span->layer = number_of(builder, builder->entities[execution->subject].parent,
					WORD_LAYER);
		uint32_t inference = number_of(builder, execution->parent, WORD_INFERENCE);
		if (inference != ARMNN_NONE) {
			span->network = timeline->inferences.at[inference].network;
			span->inference = timeline->inferences.at[inference].inference;
		}
	}
}

void armnn_timeline_build(struct armnn_timeline *timeline, const struct armnn_messages *messages)
{
	*timeline = (struct armnn_timeline){};
	if (messages->outdated)
		return;
	AUTO_FREE struct entity *entities = xcalloc(messages->nodes.len + 1, sizeof(*entities));
	struct builder builder = { messages, timeline, entities, KEYMAP(2, 0) };
	read_words(&builder);
	vec_for_each(link, &messages->links)
		read_attribute(&builder, link);
	vec_for_each(link, &messages->links)
		if (link->kind == LINK_RETENTION)
			read_retention(&builder, link);
	settle_claims(&builder);
	keymap_release(&builder.claims);
	list_layers(&builder);
	list_spans(&builder);
}

void armnn_timeline_release(struct armnn_timeline *timeline)
{
	vec_release(&timeline->layers);
	vec_release(&timeline->inferences);
	vec_release(&timeline->executions);
}
