/* SPE records: runs of packets, each closed by an End or a Timestamp. */
#pragma once

#include "arch/arm64/spe/packet.h"
#include "arch/arm64/spe/subclass.h"

/* The addresses come first, by their index, then the latencies. */
enum spe_field {
	SPE_PC = SPE_ADDRESS_PC,
	SPE_TARGET = SPE_ADDRESS_TARGET,
	SPE_VIRTUAL = SPE_ADDRESS_VIRTUAL,
	SPE_PHYSICAL = SPE_ADDRESS_PHYSICAL,
	SPE_PREVIOUS_TARGET = SPE_ADDRESS_PREVIOUS_TARGET,
	SPE_LATENCIES = SPE_ADDRESSES, /* plus an enum latency_kind */
	SPE_EVENTS = SPE_LATENCIES + LATENCY_KINDS,
	SPE_SOURCE,
	SPE_CONTEXT,
	SPE_OPERATION, /* the class, above the 8 bits of payload */
	SPE_TIMESTAMP,
	SPE_FIELDS,
};

struct spe_record {
	uint32_t present;	       /* a bit for each field */
	uint64_t payloads[SPE_FIELDS]; /* stale where the field is absent */
};

static inline bool spe_has(const struct spe_record *record, enum spe_field field)
{
	return record->present >> field & 1;
}

/* 0 if the field is absent. */
static inline uint64_t spe_get(const struct spe_record *record, enum spe_field field)
{
	return record->payloads[field] & -(uint64_t)spe_has(record, field);
}

/* Set `trace` and `size`, and leave the rest zero. */
struct spe_decoder {
	const uint8_t *trace;
	size_t size, at;
	uint64_t damaged; /* records that were dropped: bad, cut short, or with no PC */
};

/* False at the end. `record` must have been zeroed once. */
bool spe_decoder_next(struct spe_decoder *decoder, struct spe_record *record);

/* Whether bytes of unknown origin are an SPE trace. Other data does not pass by chance. */
bool spe_is_raw_buffer(const uint8_t *bytes, size_t size);

constexpr uint64_t SPE_TOP_BYTE = UINT64_C(0xff) << 56;

/* The 64-bit address of a PC or a branch target. A kernel may run at EL1 or EL2. */
static inline uint64_t spe_code_address(uint64_t payload)
{
	bool kernel = spe_exception_level(payload) - 1 < 2 &&
		      (spe_non_secure(payload) || payload >> 55 & 1);
	return spe_address_bits(payload) | (kernel ? SPE_TOP_BYTE : 0);
}

/* The 64-bit virtual address of data, without its pointer tag. */
static inline uint64_t spe_data_address(uint64_t payload)
{
	uint64_t bits = spe_address_bits(payload);
	return bits | (bits >> 52 == 0xf ? SPE_TOP_BYTE : 0);
}

/* Every operation packet, decoded ahead of time, by its SPE_OPERATION field. */
struct spe_subclasses {
	struct spe_subclass of[4 << 8];
};

void spe_subclasses_init(struct spe_subclasses *subclasses);
void spe_record_operation(const struct spe_record *record, const struct spe_subclasses *subclasses,
			  struct operation *ret);
