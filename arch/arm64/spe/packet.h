/* The packets of Arm's Statistical Profiling Extension. They parse only forwards. */
#pragma once

#include <endian.h>

#include "util/base/cursor.h"

enum spe_packet_kind {
	SPE_PACKET_BAD, /* one byte that starts no packet, or a packet that is cut short */
	SPE_PACKET_PADDING,
	SPE_PACKET_END,
	SPE_PACKET_TIMESTAMP,
	SPE_PACKET_EVENTS,
	SPE_PACKET_SOURCE,
	SPE_PACKET_CONTEXT,
	SPE_PACKET_OPERATION,
	SPE_PACKET_COUNTER,
	SPE_PACKET_ADDRESS,
};

/* Header bytes, with index 0 and, where there is a choice, the smallest payload. */
enum spe_header {
	SPE_HEADER_PADDING = 0x00,
	SPE_HEADER_END = 0x01,
	SPE_HEADER_EXTENDED = 0x20,
	SPE_HEADER_EVENTS = 0x42,
	SPE_HEADER_SOURCE = 0x43,
	SPE_HEADER_OPERATION = 0x48,
	SPE_HEADER_CONTEXT = 0x64,
	SPE_HEADER_TIMESTAMP = 0x71,
	SPE_HEADER_COUNTER = 0x98,
	SPE_HEADER_ADDRESS = 0xb0,
};

enum spe_address_index {
	SPE_ADDRESS_PC,
	SPE_ADDRESS_TARGET,
	SPE_ADDRESS_VIRTUAL,
	SPE_ADDRESS_PHYSICAL,
	SPE_ADDRESS_PREVIOUS_TARGET,
	SPE_ADDRESSES,
};

/* The index of an operation packet. */
enum spe_class {
	SPE_CLASS_OTHER,
	SPE_CLASS_ACCESS,
	SPE_CLASS_BRANCH,
};

struct spe_packet {
	enum spe_packet_kind kind;
	unsigned int index;
	uint64_t payload;
	size_t size; /* with the header; never 0 */
};

/* The packet at offset `at`, which is below `size`. A run of zeros is one packet. */
struct spe_packet spe_packet_at(const uint8_t *trace, size_t size, size_t at);

static inline size_t spe_payload_size(uint8_t header)
{
	return (size_t)1 << (header >> 4 & 3);
}

/* The parts of an address packet's payload. */

static inline uint64_t spe_address_bits(uint64_t payload)
{
	return payload << 8 >> 8;
}

static inline unsigned int spe_exception_level(uint64_t payload)
{
	return payload >> 61 & 3;
}

static inline bool spe_non_secure(uint64_t payload)
{
	return payload >> 63;
}
