#include "util/armnn/handshake.h"

#include "util/armnn/metadata.h"

enum {
	/* The least that Arm NN allows. Counts after the last capture are never sent. */
	PERIOD_MICROSECONDS = 10000,
	/* A client greets once a second, and after three seconds goes on without an answer. */
	PATIENT_GREETINGS = 3,
	/* So that a capture fits the client's 4096-byte buffers. */
	MOST_SELECTED = 680,
};

static void put_empty(struct armnn_writer *writer, enum armnn_kind kind)
{
	armnn_begin(writer, kind);
	armnn_end(writer);
}

static void greet(struct armnn_handshake *handshake, struct cursor body,
		  struct armnn_writer *writer)
{
	AUTO(arena_release) struct arena arena = {};
	struct armnn_metadata metadata;
	if (!armnn_metadata_decode(body, &arena, &metadata))
		return;
	handshake->client_pid = metadata.pid;
	handshake->refused = armnn_metadata_too_new(&metadata);
	if (handshake->refused)
		return;
	if (!handshake->greetings++) {
		handshake->acknowledged = true;
		put_empty(writer, ARMNN_ACKNOWLEDGE);
		put_empty(writer, handshake->timeline ? ARMNN_ACTIVATE_TIMELINE
						      : ARMNN_DEACTIVATE_TIMELINE);
	} else if (handshake->greetings == PATIENT_GREETINGS && handshake->timeline) {
		/* It may have loaded networks meanwhile. This makes it describe them. */
		put_empty(writer, ARMNN_DEACTIVATE_TIMELINE);
		put_empty(writer, ARMNN_ACTIVATE_TIMELINE);
	}
}

static bool select_counters(struct cursor directory, struct armnn_writer *writer)
{
	AUTO(armnn_counters_release) struct armnn_counters counters = ARMNN_NO_COUNTERS;
	armnn_counters_add_directory(&counters, directory);
	if (!counters.list.len)
		return false;
	armnn_begin(writer, ARMNN_PERIODIC_SELECTION);
	armnn_put(writer, PERIOD_MICROSECONDS, 4);
	for (size_t i = 0; i < MIN(counters.list.len, MOST_SELECTED); i++)
		armnn_put(writer, counters.list.at[i].uid, 2);
	armnn_end(writer);
	return true;
}

bool armnn_handshake_reply(struct armnn_handshake *handshake, const void *bytes, size_t size,
			   struct text *replies)
{
	bool had_selected = handshake->selected;
	armnn_framer_add(&handshake->framer, bytes, size);
	for (struct armnn_packet packet; armnn_framer_next(&handshake->framer, &packet);) {
		struct armnn_writer writer = { *replies, handshake->framer.swap };
		if (packet.kind == ARMNN_METADATA)
			greet(handshake, packet.body, &writer);
		else if (packet.kind == ARMNN_COUNTER_DIRECTORY && handshake->acknowledged &&
			 !handshake->selected)
			handshake->selected = select_counters(packet.body, &writer);
		*replies = writer.bytes;
	}
	return handshake->selected && !had_selected;
}

void armnn_handshake_nudge(const struct armnn_handshake *handshake, struct text *replies)
{
	struct armnn_writer writer = { *replies, handshake->framer.swap };
	armnn_begin(&writer, ARMNN_JOB_SELECTION);
	armnn_put(&writer, 0, 8);
	armnn_end(&writer);
	*replies = writer.bytes;
}

void armnn_handshake_stop(const struct armnn_handshake *handshake, struct text *replies)
{
	struct armnn_writer writer = { *replies, handshake->framer.swap };
	put_empty(&writer, ARMNN_DEACTIVATE_TIMELINE);
	put_empty(&writer, ARMNN_PERIODIC_SELECTION);
	*replies = writer.bytes;
}

void armnn_handshake_release(struct armnn_handshake *handshake)
{
	armnn_framer_release(&handshake->framer);
}
