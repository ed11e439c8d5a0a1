/* The first packet of a stream: who is speaking, and the version of each packet. */
#pragma once

#include "util/armnn/packet.h"
#include "util/base/arena.h"

struct armnn_version {
	uint32_t header; /* a packet's first word */
	uint32_t version;
};

struct armnn_metadata {
	uint32_t version, longest_packet;
	uint32_t pid; /* as the client sees it */
	const char *info, *hardware, *software, *process;
	struct armnn_version *table;
	uint32_t entries;
};

/* The strings and the table go into the arena. False if the packet is malformed. */
bool armnn_metadata_decode(struct cursor body, struct arena *arena, struct armnn_metadata *ret);
void armnn_metadata_encode(const struct armnn_metadata *metadata, struct armnn_writer *writer);

/*
 * The name of a packet whose major version perch does not know, or null. Only this may be asked of
 * the table: an old one leaves out packets that the client does send.
 */
const char *armnn_metadata_too_new(const struct armnn_metadata *metadata);

/* What an entry stands for; null if that is not known. */
const char *armnn_entry_name(const struct armnn_metadata *metadata, uint32_t entry);
