#include "tests/unit/armnn_made_up.h"

#include "util/armnn/messages.h"

static uint64_t guid_of(const char *text)
{
	uint64_t guid = 0;
	while (*text)
		guid = hash_mix(guid, *text++);
	return guid | UINT64_C(1) << 63;
}

void client_greet(struct made_up_client *client, uint32_t pid, const char *process, uint32_t major)
{
	struct armnn_version table[ARMNN_KINDS];
	for (size_t i = 0; i < ARMNN_KINDS; i++)
		table[i] = (struct armnn_version){ armnn_kinds[i].kind << 16,
						   ARMNN_VERSION(major, 0, 0) };
	armnn_metadata_encode(&(struct armnn_metadata){ ARMNN_VERSION(1, 0, 0), 4096, pid, "ArmNN",
							"", "Armnn 22.0", process, table,
							ARMNN_KINDS },
			      &client->writer);
}

static void put_words(struct armnn_writer *writer, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		armnn_put(writer, words[i], 4);
}

#define PUT_WORDS(writer, ...)                                                                     \
	put_words(writer, (const uint32_t[]){ __VA_ARGS__ },                                       \
		  ARRAY_LEN(((const uint32_t[]){ __VA_ARGS__ })))

void client_list_counters(struct made_up_client *client, bool old_form)
{
	struct armnn_writer *writer = &client->writer;
	armnn_begin(writer, ARMNN_COUNTER_DIRECTORY);
	/* The header and its table, then the category with its table. Its name takes 12 bytes. */
	if (old_form)
		PUT_WORDS(writer, 0, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 16, 0, 4, 16);
	else
		PUT_WORDS(writer, 0, 24, 0, 24, 1 << 16, 24, 4, 1 << 16, 12, 16, 16);
	armnn_put_string(writer, "Runtime");
	PUT_WORDS(writer, 4 << 16 | 4, 0, 0, 0, 0x3ff00000, old_form ? 0 : 32, 0, 0);
	armnn_put_string(writer, "Inferences run");
	armnn_end(writer);
}

void client_capture(struct made_up_client *client, enum armnn_kind kind, uint64_t time,
		    uint32_t value)
{
	armnn_begin(&client->writer, kind);
	armnn_put(&client->writer, time, 8);
	if (kind != ARMNN_PERIODIC_CAPTURE)
		armnn_put(&client->writer, 77, 8);
	armnn_put(&client->writer, 4, 2);
	armnn_put(&client->writer, value, 4);
	armnn_end(&client->writer);
}

static uint64_t put_label(struct made_up_client *client, const char *text)
{
	armnn_put(&client->writer, MESSAGE_LABEL, 4);
	armnn_put(&client->writer, guid_of(text), 8);
	armnn_put_string(&client->writer, text);
	return guid_of(text);
}

static void put_link(struct made_up_client *client, enum armnn_link_kind kind, uint64_t head,
		     uint64_t tail, uint64_t attribute)
{
	PUT_WORDS(&client->writer, MESSAGE_RELATIONSHIP, kind);
	const uint64_t guids[] = { client->next_guid++, head, tail, attribute };
	for (size_t i = 0; i < ARRAY_LEN(guids); i++)
		armnn_put(&client->writer, guids[i], 8);
}

static uint64_t put_entity(struct made_up_client *client, const char *type)
{
	uint64_t guid = client->next_guid++;
	armnn_put(&client->writer, MESSAGE_ENTITY, 4);
	armnn_put(&client->writer, guid, 8);
	put_link(client, LINK_LABEL, guid, put_label(client, type), guid_of("type"));
	return guid;
}

static const char *const event_classes[] = { "start_of_life", "end_of_life" };

static void put_life(struct made_up_client *client, uint64_t entity, uint32_t tid, uint64_t start,
		     uint64_t end)
{
	for (int i = 0; i < 2; i++) {
		uint64_t event = client->next_guid++;
		armnn_put(&client->writer, MESSAGE_EVENT, 4);
		armnn_put(&client->writer, i ? end : start, 8);
		armnn_put(&client->writer, tid, 4);
		armnn_put(&client->writer, event, 8);
		put_link(client, LINK_EXECUTION, entity, event, guid_of(event_classes[i]) ^ 1);
	}
}

void client_start_timeline(struct made_up_client *client)
{
	static const char *const declarations[][2] = { { "declareLabel", "ps" },
						       { "declareEntity", "p" },
						       { "declareEventClass", "pp" },
						       { "declareRelationship", "Ipppp" },
						       { "declareEvent", "@tp" } };
	struct armnn_writer *writer = &client->writer;
	armnn_begin(writer, ARMNN_TIMELINE_DIRECTORY);
	text_add(&writer->bytes, (const uint8_t[]){ 4, 8, 4 }, 3);
	armnn_put(writer, ARRAY_LEN(declarations), 4);
	for (size_t i = 0; i < ARRAY_LEN(declarations); i++) {
		armnn_put(writer, i, 4);
		for (size_t string = 0; string < 4; string++)
			armnn_put_string(writer,
					 string % 2 ? "unused" : declarations[i][string / 2]);
	}
	armnn_end(writer);

	static const char *const attributes[] = { "name", "type", "backendId", "child",
						  "execution_of" };
	armnn_begin(writer, ARMNN_TIMELINE_MESSAGES);
	for (size_t i = 0; i < ARRAY_LEN(attributes); i++)
		put_label(client, attributes[i]);
	for (size_t i = 0; i < ARRAY_LEN(event_classes); i++) {
		uint64_t name = put_label(client, event_classes[i]);
		armnn_put(writer, MESSAGE_EVENT_CLASS, 4);
		armnn_put(writer, name ^ 1, 8);
		armnn_put(writer, name, 8);
	}
	armnn_end(writer);
}

void client_describe_network(struct made_up_client *client, const char *const *names, bool replay)
{
	armnn_begin(&client->writer, ARMNN_TIMELINE_MESSAGES);
	for (size_t i = client->layer_count; names[i]; client->layer_count = ++i) {
		client->layers[i] = put_entity(client, "layer");
		put_link(client, LINK_LABEL, client->layers[i], put_label(client, names[i]),
			 guid_of("name"));
		client->workloads[i] = put_entity(client, "workload");
		put_link(client, LINK_LABEL, client->workloads[i], put_label(client, "MadeUp"),
			 guid_of("backendId"));
	}
	client->network = client->network ?: put_entity(client, "network");
	for (size_t i = 0; i < client->layer_count; i++) {
		put_link(client, LINK_RETENTION, client->network, client->layers[i],
			 guid_of("child"));
		for (size_t workload = 0; workload < client->layer_count; workload++)
			if (replay || workload == i)
				put_link(client, LINK_RETENTION, client->layers[i],
					 client->workloads[workload], guid_of("child"));
	}
	armnn_end(&client->writer);
}

void client_infer(struct made_up_client *client, uint32_t tid, const uint64_t *times)
{
	armnn_begin(&client->writer, ARMNN_TIMELINE_MESSAGES);
	uint64_t inference = put_entity(client, "inference");
	put_link(client, LINK_RETENTION, client->network, inference, guid_of("execution_of"));
	for (size_t i = 0; i < client->layer_count; i++) {
		uint64_t execution = put_entity(client, "workload_execution");
		put_link(client, LINK_RETENTION, inference, execution, guid_of("child"));
		put_link(client, LINK_RETENTION, client->workloads[i], execution,
			 guid_of("execution_of"));
		put_life(client, execution, tid, times[i], times[i + 1]);
	}
	put_life(client, inference, tid, times[0], times[client->layer_count]);
	armnn_end(&client->writer);
}
