#include "arch/arm64/spe/dump.h"

#include <inttypes.h>

#include "arch/arm64/spe/info.h"
#include "arch/arm64/spe/packet.h"
#include "arch/arm64/spe/subclass.h"

enum {
	BYTES_PER_LINE = 16,
};

static void dump_events(struct text *text, uint64_t events)
{
	static const char *const names[OP_NAMED_EVENTS] = {
		"EXCEPTION-GEN",
		"RETIRED",
		"L1D-ACCESS",
		"L1D-REFILL",
		"TLB-ACCESS",
		"TLB-REFILL",
		"NOT-TAKEN",
		"MISPRED",
		"LLC-ACCESS",
		"LLC-REFILL",
		"REMOTE-ACCESS",
		"ALIGNMENT",
		[OP_TRANSACTION] = "TXN",
		"SVE-PARTIAL-PRED",
		"SVE-EMPTY-PRED",
		"L2D-ACCESS",
		"L2D-MISS",
		"HITM",
		"LFB",
		"SNOOPED",
		"STREAMING-SVE",
		"SMCU",
	};
	text_puts(text, "EV");
	for (unsigned int bit = 0; bit < OP_NAMED_EVENTS; bit++) {
		if (events >> bit & 1 && names[bit]) {
			text_putc(text, ' ');
			text_puts(text, names[bit]);
			events &= ~(UINT64_C(1) << bit);
		}
	}
	for (const char *before = " IMPDEF:"; events; events &= events - 1, before = ",") {
		text_puts(text, before);
		text_add_decimal(text, __builtin_ctzll(events), 0);
	}
}

static void dump_address(struct text *text, unsigned int index, uint64_t payload)
{
	static const char *const names[SPE_ADDRESSES] = { "PC", "TGT", "VA", "PA", "PBT" };
	bool whole = index == SPE_ADDRESS_VIRTUAL || index >= SPE_ADDRESSES;
	text_puts(text, index < SPE_ADDRESSES ? names[index] : "ADDR");
	text_puts(text, " 0x");
	text_add_hex(text, whole ? payload : spe_address_bits(payload), 0);
	if (index >= SPE_ADDRESSES)
		text_printf(text, " (%u)", index);
	else if (index == SPE_ADDRESS_PHYSICAL)
		text_printf(text, " ns=%d ch=%d pat=%x", spe_non_secure(payload),
			    (int)(payload >> 62 & 1), (unsigned int)(payload >> 56 & 0xf));
	else if (!whole)
		text_printf(text, " el%u ns=%d", spe_exception_level(payload),
			    spe_non_secure(payload));
}

static void dump_counter(struct text *text, unsigned int index, uint64_t cycles)
{
	static const char *const names[] = { " TOT", " ISSUE", " XLAT", " ", " ALT-ISSUE" };
	text_puts(text, "LAT ");
	text_add_decimal(text, cycles, 0);
	text_puts(text, index < ARRAY_LEN(names) ? names[index] : " ");
}

static void dump_packet(struct text *text, struct spe_packet packet)
{
	switch (packet.kind) {
	case SPE_PACKET_BAD:
		text_puts(text, "Bad packet!");
		break;
	case SPE_PACKET_PADDING:
		text_puts(text, "PAD");
		break;
	case SPE_PACKET_END:
		text_puts(text, "END");
		break;
	case SPE_PACKET_TIMESTAMP:
	case SPE_PACKET_SOURCE:
		text_puts(text, packet.kind == SPE_PACKET_SOURCE ? "DATA-SOURCE " : "TS ");
		text_add_decimal(text, packet.payload, 0);
		break;
	case SPE_PACKET_EVENTS:
		dump_events(text, packet.payload);
		break;
	case SPE_PACKET_CONTEXT:
		text_printf(text, "CONTEXT 0x%" PRIx64 " el%u", packet.payload, packet.index + 1);
		break;
	case SPE_PACKET_OPERATION:
		spe_subclass_dump(text, packet.index, packet.payload);
		break;
	case SPE_PACKET_COUNTER:
		dump_counter(text, packet.index, packet.payload);
		break;
	case SPE_PACKET_ADDRESS:
		dump_address(text, packet.index, packet.payload);
		break;
	}
}

static void dump_bytes(struct text *text, const uint8_t *trace, size_t at, size_t count)
{
	static const char digits[] = "0123456789abcdef";
	char line[] = ".  00000000:                                                  ";
	const size_t last_offset_digit = 10, first_byte = 14;
	for (size_t i = 0; i < 8; i++)
		line[last_offset_digit - i] = digits[at >> 4 * i & 0xf];
	for (size_t i = 0; i < count; i++) {
		line[first_byte + 3 * i] = digits[trace[at + i] >> 4];
		line[first_byte + 3 * i + 1] = digits[trace[at + i] & 0xf];
	}
	text_add(text, line, sizeof(line) - 1);
}

void spe_dump(struct text *text, const uint8_t *bytes, size_t size)
{
	text_printf(text, ".\n. ... ARM SPE data: size %#zx bytes\n", size);
	for (size_t at = 0; at < size;) {
		struct spe_packet packet = spe_packet_at(bytes, size, at);
		/* Only padding takes more than one line. */
		for (size_t end = at + packet.size; at < end; at = MIN(end, at + BYTES_PER_LINE)) {
			dump_bytes(text, bytes, at, MIN(end - at, BYTES_PER_LINE));
			dump_packet(text, packet);
			text_putc(text, '\n');
		}
	}
}

void spe_dump_info(struct text *text, struct cursor words)
{
	AUTO(spe_info_release) struct spe_info info = {};
	AUTO(error_drop) struct error *error = spe_info_decode(words, &info);
	if (error) {
		text_printf(text, "  %s\n", error->message);
		return;
	}
	uint64_t first = cursor_u64(&words), second = cursor_u64(&words);
	if (!words.left) {
		text_printf(text, "  PMU Type           :%" PRIu64 "\n", first);
		text_printf(text, "  Per CPU mmaps      :%" PRIu64 "\n", second);
		return;
	}
	text_printf(text, "  Header version     :%" PRIu64 "\n", first);
	text_printf(text, "  Header size        :%" PRIu64 "\n", second);
	text_printf(text, "  PMU type v2        :%" PRIu64 "\n", info.pmu_type);
	text_printf(text, "  CPU number         :%zu\n", info.cpus.len);
	vec_for_each(cpu, &info.cpus) {
		text_printf(text, "    CPU #            :%" PRIu64 "\n", cpu->number);
		text_printf(text, "    MIDR             :0x%" PRIx64 "\n", cpu->midr);
		text_printf(text, "    PMU Type         :%" PRId64 "\n", (int64_t)cpu->pmu_type);
		text_printf(text, "    Min Interval     :%" PRIu64 "\n", cpu->min_interval);
		text_printf(text, "    Event Filter     :0x%" PRIx64 "\n", cpu->event_filter);
	}
}
