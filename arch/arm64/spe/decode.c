#include "arch/arm64/spe/decode.h"

enum {
	/* No CPU emits so many in one record. The limit keeps the search after damage linear. */
	MOST_RARE_PACKETS = 96,
	/* More than expect_usual_packets() can read beyond any padding. */
	FAST_MARGIN = 128,
	/* The hardware's own prefetch stops at each page. */
	PREFETCH_DISTANCE = 2048,
	RAW_BUFFER_PROBE = 64 << 10,
};

enum outcome {
	RECORD_OPEN,
	RECORD_CLOSED,
	RECORD_BAD,
};

static void keep(struct spe_record *record, enum spe_field field, uint64_t payload)
{
	record->payloads[field] = payload;
	record->present |= 1u << field;
}

static enum outcome add_packet(struct spe_record *record, struct spe_packet packet)
{
	switch (packet.kind) {
	case SPE_PACKET_BAD:
		return RECORD_BAD;
	case SPE_PACKET_PADDING:
		break;
	case SPE_PACKET_END:
		return RECORD_CLOSED;
	case SPE_PACKET_TIMESTAMP:
		keep(record, SPE_TIMESTAMP, packet.payload);
		return RECORD_CLOSED;
	case SPE_PACKET_EVENTS:
		keep(record, SPE_EVENTS, packet.payload);
		break;
	case SPE_PACKET_SOURCE:
		keep(record, SPE_SOURCE, packet.payload);
		break;
	case SPE_PACKET_CONTEXT:
		keep(record, SPE_CONTEXT, packet.payload);
		break;
	case SPE_PACKET_OPERATION:
		keep(record, SPE_OPERATION, packet.index << 8 | packet.payload);
		break;
	case SPE_PACKET_COUNTER:
		if (packet.index < LATENCY_KINDS)
			keep(record, SPE_LATENCIES + packet.index, packet.payload);
		break;
	case SPE_PACKET_ADDRESS:
		/* A second PC: the end of the first record was lost. */
		if (packet.index == SPE_ADDRESS_PC && spe_has(record, SPE_PC))
			return RECORD_BAD;
		if (packet.index < SPE_ADDRESSES)
			keep(record, packet.index, packet.payload);
		break;
	}
	return RECORD_OPEN;
}

/* A place in a trace that has FAST_MARGIN bytes after it, so that no read needs a check. */
struct fast_reader {
	const uint8_t *at, *last;
	uint32_t present;
	uint64_t *payloads;
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

static ALWAYS_INLINE void expect(struct fast_reader *reader, uint8_t header, enum spe_field field)
{
	if (*reader->at != header)
		return;
	size_t size = spe_payload_size(header);
	uint64_t payload = le64toh(load_u64(reader->at + 1)) & UINT64_MAX >> (64 - 8 * size);
	reader->payloads[field] = payload;
	reader->present |= 1u << field;
	reader->at += 1 + size;
}

static ALWAYS_INLINE void skip_padding(struct fast_reader *reader)
{
	while (*reader->at == SPE_HEADER_PADDING && reader->at < reader->last) {
		uint64_t word = le64toh(load_u64(reader->at));
		reader->at += (word ? __builtin_ctzll(word) : 64) / 8;
	}
}

/*
 * Takes the common packets that come next, if they are in the order of Arm's own CPUs; another
 * order takes more calls. Plain tests in a row are predicted far better than one jump by header.
 */
static ALWAYS_INLINE void expect_usual_packets(struct fast_reader *reader)
{
	if (!(reader->present >> SPE_PC & 1))
		expect(reader, SPE_HEADER_ADDRESS + SPE_ADDRESS_PC, SPE_PC);
	skip_padding(reader);
	expect(reader, SPE_HEADER_CONTEXT, SPE_CONTEXT);
	expect(reader, SPE_HEADER_CONTEXT + 1, SPE_CONTEXT);
	if ((*reader->at & 0xfc) == SPE_HEADER_OPERATION) {
		reader->payloads[SPE_OPERATION] = (reader->at[0] & 3) << 8 | reader->at[1];
		reader->present |= 1u << SPE_OPERATION;
		reader->at += 2;
	}
	expect(reader, SPE_HEADER_EVENTS + 0x10, SPE_EVENTS);
	expect(reader, SPE_HEADER_EVENTS + 0x20, SPE_EVENTS);
	expect(reader, SPE_HEADER_COUNTER + LATENCY_ISSUE, SPE_LATENCIES + LATENCY_ISSUE);
	expect(reader, SPE_HEADER_COUNTER + LATENCY_TOTAL, SPE_LATENCIES + LATENCY_TOTAL);
	expect(reader, SPE_HEADER_ADDRESS + SPE_ADDRESS_TARGET, SPE_TARGET);
	expect(reader, SPE_HEADER_ADDRESS + SPE_ADDRESS_PREVIOUS_TARGET, SPE_PREVIOUS_TARGET);
	expect(reader, SPE_HEADER_ADDRESS + SPE_ADDRESS_VIRTUAL, SPE_VIRTUAL);
	expect(reader, SPE_HEADER_COUNTER + LATENCY_TRANSLATION,
	       SPE_LATENCIES + LATENCY_TRANSLATION);
	expect(reader, SPE_HEADER_ADDRESS + SPE_ADDRESS_PHYSICAL, SPE_PHYSICAL);
	skip_padding(reader);
	expect(reader, SPE_HEADER_SOURCE, SPE_SOURCE);
	expect(reader, SPE_HEADER_SOURCE + 0x10, SPE_SOURCE);
	skip_padding(reader);
	expect(reader, SPE_HEADER_TIMESTAMP, SPE_TIMESTAMP);
}

/* A short cut for add_packet(), which takes over where this stops. */
static ALWAYS_INLINE void add_usual_packets(const struct spe_decoder *decoder, size_t *at,
					    struct spe_record *record)
{
	if (decoder->size - *at <= FAST_MARGIN)
		return;
	struct fast_reader reader = { decoder->trace + *at,
				      decoder->trace + decoder->size - FAST_MARGIN, record->present,
				      record->payloads };
	__builtin_prefetch(reader.at + MIN(reader.last - reader.at, PREFETCH_DISTANCE));
	do {
		record->present = reader.present;
		expect_usual_packets(&reader);
	} while (!(reader.present >> SPE_TIMESTAMP & 1) && reader.present != record->present &&
		 reader.at < reader.last);
	record->present = reader.present;
	*at = reader.at - decoder->trace;
}

/* Leaves `at` after a closed record, or at the packet that is bad. */
static enum outcome read_record(const struct spe_decoder *decoder, size_t *at,
				struct spe_record *record)
{
	record->present = 0;
	for (unsigned int rare = 0; rare < MOST_RARE_PACKETS; rare++) {
		add_usual_packets(decoder, at, record);
		if (spe_has(record, SPE_TIMESTAMP))
			return RECORD_CLOSED;
		if (*at == decoder->size)
			return RECORD_OPEN;
		struct spe_packet packet = spe_packet_at(decoder->trace, decoder->size, *at);
		enum outcome outcome = add_packet(record, packet);
		if (outcome != RECORD_BAD)
			*at += packet.size;
		if (outcome != RECORD_OPEN)
			return outcome;
	}
	return RECORD_BAD;
}

static bool follows_a_closing_packet(const uint8_t *trace, size_t at)
{
	size_t timestamp = 1 + spe_payload_size(SPE_HEADER_TIMESTAMP);
	return (at >= 1 && trace[at - 1] == SPE_HEADER_END) ||
	       (at >= timestamp && trace[at - timestamp] == SPE_HEADER_TIMESTAMP);
}

/*
 * There is no sync marker, and payload bytes can look like any header. So after damage a record
 * starts only where one could, and only if all of it then parses.
 */
static size_t find_next_record(const struct spe_decoder *decoder, bool passed_pc)
{
	for (size_t start = decoder->at; start < decoder->size; start++) {
		bool at_new_pc = passed_pc && decoder->trace[start] == SPE_HEADER_ADDRESS;
		if (!at_new_pc && !follows_a_closing_packet(decoder->trace, start))
			continue;
		struct spe_record record = {};
		size_t at = start;
		if (read_record(decoder, &at, &record) == RECORD_CLOSED &&
		    spe_has(&record, SPE_PC) && spe_has(&record, SPE_OPERATION))
			return start;
	}
	return decoder->size;
}

bool spe_decoder_next(struct spe_decoder *decoder, struct spe_record *record)
{
	while (decoder->at < decoder->size) {
		enum outcome outcome = read_record(decoder, &decoder->at, record);
		if (outcome == RECORD_CLOSED && spe_has(record, SPE_PC))
			return true;
		bool empty = !(record->present & ~(1u << SPE_TIMESTAMP));
		if (outcome != RECORD_BAD && empty)
			continue;
		decoder->damaged++;
		decoder->at = find_next_record(decoder, spe_has(record, SPE_PC));
	}
	return false;
}

bool spe_is_raw_buffer(const uint8_t *bytes, size_t size)
{
	size_t instructions = 0, operations = 0, ends = 0, bad = 0;
	for (size_t at = 0, seen = 0; at < size && seen < RAW_BUFFER_PROBE; seen++) {
		struct spe_packet packet = spe_packet_at(bytes, size, at);
		instructions += packet.kind == SPE_PACKET_ADDRESS &&
				packet.index == SPE_ADDRESS_PC && packet.payload % 4 == 0;
		operations += packet.kind == SPE_PACKET_OPERATION;
		ends += packet.kind == SPE_PACKET_END || packet.kind == SPE_PACKET_TIMESTAMP;
		bad += packet.kind == SPE_PACKET_BAD;
		at += packet.size;
	}
	/* Of random bytes, most are bad, and one in a thousand starts an aligned PC. */
	size_t records = MIN(MIN(instructions, operations), ends);
	return records > 0 && bad <= 2 * (records - 1);
}

void spe_subclasses_init(struct spe_subclasses *subclasses)
{
	for (size_t i = 0; i < ARRAY_LEN(subclasses->of); i++)
		subclasses->of[i] = spe_subclass_decode(i >> 8, i & 0xff);
}

static void refine_vector(struct operation *op)
{
	/* An SME load or store shares its subclass with SVE: only the mode tells them apart. */
	if (operation_is_access(op) && operation_had(op, OP_STREAMING))
		op->vector.kind = VECTOR_SME;
	if (op->vector.predicate == PREDICATE_NONE || !op->known_events)
		return;
	op->vector.predicate = operation_had(op, OP_EMPTY_PREDICATE)	 ? PREDICATE_EMPTY
			       : operation_had(op, OP_PARTIAL_PREDICATE) ? PREDICATE_PARTIAL
									 : PREDICATE_FULL;
}

void spe_record_operation(const struct spe_record *record, const struct spe_subclasses *subclasses,
			  struct operation *ret)
{
	static const struct spe_subclass unknown;
	const struct spe_subclass *subclass =
		spe_has(record, SPE_OPERATION) ? &subclasses->of[record->payloads[SPE_OPERATION]]
					       : &unknown;
	ret->class = subclass->class;
	ret->traits = subclass->traits;
	ret->vector = subclass->vector;
	ret->events = spe_get(record, SPE_EVENTS);
	ret->known_events = spe_has(record, SPE_EVENTS);
	ret->target = spe_code_address(spe_get(record, SPE_TARGET));
	ret->previous_target = spe_code_address(spe_get(record, SPE_PREVIOUS_TARGET));
	ret->known_latencies = record->present >> SPE_LATENCIES & ((1 << LATENCY_KINDS) - 1);
	for (unsigned int kind = 0; kind < LATENCY_KINDS; kind++)
		ret->latency[kind] = spe_get(record, SPE_LATENCIES + kind);
	if (ret->vector.kind == VECTOR_SVE)
		refine_vector(ret);
}
