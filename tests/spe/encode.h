/*
 * Writes SPE records, from the architecture's description and not from perch's decoder. It needs
 * only libc, so that the stand-in kernel can use it too.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	MADE_RECORD_MOST = 96,
	MADE_ABSENT = -1,
};

/* An address or a time of 0 has no packet. */
struct made_record {
	uint64_t pc, target, previous_target, virtual, physical;
	uint64_t events, ticks;
	int64_t context, source; /* or MADE_ABSENT */
	uint8_t class, subclass;
	uint16_t total, issue, translation;
};

static inline uint8_t *made_packet(uint8_t *at, uint8_t header, uint64_t payload)
{
	*at++ = header;
	for (int i = 0; i < 1 << (header >> 4 & 3); i++)
		*at++ = payload >> 8 * i;
	return at;
}

/* Non-secure, at EL0 or, for a kernel address, EL2. */
static inline uint8_t *made_code_address(uint8_t *at, uint8_t header, uint64_t address)
{
	uint64_t top = address >> 63 ? 0xc0 : 0x80;
	return address ? made_packet(at, header, address << 8 >> 8 | top << 56) : at;
}

/* Pads before the last packet, to a multiple of `alignment`, as hardware does. Gives the size. */
static inline size_t made_record_encode(const struct made_record *record, size_t alignment,
					uint8_t bytes[MADE_RECORD_MOST])
{
	uint8_t *at = made_code_address(bytes, 0xb0, record->pc);
	if (record->context != MADE_ABSENT)
		at = made_packet(at, 0x65, record->context);
	at = made_packet(at, 0x48 + record->class, record->subclass);
	at = made_packet(at, record->events >> 16 ? 0x62 : 0x52, record->events);
	at = made_packet(at, 0x99, record->issue);
	at = made_packet(at, 0x98, record->total);
	at = made_code_address(at, 0xb1, record->target);
	at = made_code_address(at, 0xb4, record->previous_target);
	if (record->virtual)
		at = made_packet(made_packet(at, 0xb2, record->virtual), 0x9a, record->translation);
	if (record->physical)
		at = made_packet(at, 0xb3, record->physical | UINT64_C(1) << 63);
	if (record->source != MADE_ABSENT)
		at = made_packet(at, 0x43, record->source);
	while ((at - bytes + (record->ticks ? 9 : 1)) % alignment)
		*at++ = 0;
	if (record->ticks)
		at = made_packet(at, 0x71, record->ticks);
	else
		*at++ = 0x01;
	return at - bytes;
}
