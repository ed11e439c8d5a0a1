#include "arch/arm64/spe/packet.h"

#include "util/base/vec.h"

static const struct form {
	uint8_t mask, header, index_mask;
	enum spe_packet_kind kind;
} forms[] = {
	{ 0xf8, SPE_HEADER_ADDRESS, 7, SPE_PACKET_ADDRESS },
	{ 0xf8, SPE_HEADER_COUNTER, 7, SPE_PACKET_COUNTER },
	{ 0xfc, SPE_HEADER_OPERATION, 3, SPE_PACKET_OPERATION },
	{ 0xfc, SPE_HEADER_CONTEXT, 3, SPE_PACKET_CONTEXT },
	{ 0xcf, SPE_HEADER_EVENTS, 0, SPE_PACKET_EVENTS },
	{ 0xcf, SPE_HEADER_SOURCE, 0, SPE_PACKET_SOURCE },
	{ 0xff, SPE_HEADER_TIMESTAMP, 0, SPE_PACKET_TIMESTAMP },
};

static const struct spe_packet bad_packet = { .kind = SPE_PACKET_BAD, .size = 1 };

static struct spe_packet with_payload(struct cursor bytes)
{
	uint8_t header = cursor_u8(&bytes);
	size_t size = spe_payload_size(header);
	const uint8_t *start = cursor_take(&bytes, size, 1);
	for (const struct form *form = forms; start && form < forms + ARRAY_LEN(forms); form++) {
		if ((header & form->mask) != form->header)
			continue;
		uint64_t payload = 0;
		memcpy(&payload, start, size);
		return (struct spe_packet){ form->kind, header & form->index_mask, le64toh(payload),
					    1 + size };
	}
	return bad_packet;
}

/* A prefix widens the index of an address or a counter. Before a zero, it asks for alignment. */
static struct spe_packet extended(struct cursor bytes, size_t at)
{
	uint8_t prefix = cursor_u8(&bytes);
	if (bytes.left && *bytes.at == SPE_HEADER_PADDING) {
		size_t end = roundup(at + 2, (size_t)2 << (prefix & 3));
		return (struct spe_packet){ SPE_PACKET_PADDING,
					    .size = MIN(end - at, bytes.left + 1) };
	}
	struct spe_packet packet = with_payload(bytes);
	if (packet.kind != SPE_PACKET_ADDRESS && packet.kind != SPE_PACKET_COUNTER)
		return bad_packet;
	packet.index |= (prefix & 3) << 3;
	packet.size++;
	return packet;
}

static size_t leading_zeros(struct cursor bytes)
{
	size_t count = 0;
	while (bytes.left - count >= sizeof(uint64_t) && !load_u64(bytes.at + count))
		count += sizeof(uint64_t);
	while (count < bytes.left && !bytes.at[count])
		count++;
	return count;
}

struct spe_packet spe_packet_at(const uint8_t *trace, size_t size, size_t at)
{
	struct cursor bytes = cursor_over(trace + at, size - at);
	if (trace[at] == SPE_HEADER_PADDING)
		return (struct spe_packet){ SPE_PACKET_PADDING, .size = leading_zeros(bytes) };
	if (trace[at] == SPE_HEADER_END)
		return (struct spe_packet){ SPE_PACKET_END, .size = 1 };
	if ((trace[at] & 0xfc) == SPE_HEADER_EXTENDED)
		return extended(bytes, at);
	return with_payload(bytes);
}
