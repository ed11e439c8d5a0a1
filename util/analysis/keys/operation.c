/* Sort keys for what hardware said about one operation. */
#include "arch/operation.h"
#include "util/analysis/sort_key.h"
#include "util/profile/trace.h"

constexpr uint64_t UNKNOWN = UINT64_MAX;

static struct error *needs_operations(struct key_context *context)
{
	return profile_needs_operations(context->profile);
}

/* `expression` sees `op`, which is all zeros for an ordinary sample beside the trace. */
#define OPERATION_FACET(name, expression)                                                          \
	static void take_##name(const struct key_context *context, struct scanner *scanner,        \
				const struct sample *sample, uint64_t *value)                      \
	{                                                                                          \
		static const struct operation none;                                                \
		const struct operation *op = sample->operation ?: &none;                           \
		*value = (expression);                                                             \
	}                                                                                          \
	static const struct facet facet_##name = { 1, take_##name, needs_operations }

static uint64_t pack_length(struct vector_shape vector)
{
	return vector.bits ? (uint64_t)vector.bits << 16 | vector.longer << 8 | vector.kind : 0;
}

static uint64_t latency(const struct operation *op, enum latency_kind kind)
{
	return operation_has_latency(op, kind) ? op->latency[kind] : UNKNOWN;
}

static uint64_t event(const struct operation *op, enum operation_event bit)
{
	return op->known_events ? operation_had(op, bit) : UNKNOWN;
}

OPERATION_FACET(length, pack_length(op->vector));
OPERATION_FACET(simd, op->vector.predicate << 8 | op->vector.kind);
OPERATION_FACET(class, op->traits << 8 | op->class);
OPERATION_FACET(events, op->events);
OPERATION_FACET(total, latency(op, LATENCY_TOTAL));
OPERATION_FACET(issue, latency(op, LATENCY_ISSUE));
OPERATION_FACET(translation, latency(op, LATENCY_TRANSLATION));
OPERATION_FACET(l1d, event(op, OP_L1D_MISS));
OPERATION_FACET(l2d, event(op, OP_L2D_MISS));
OPERATION_FACET(llc, event(op, OP_LLC_MISS));
OPERATION_FACET(walk, event(op, OP_TLB_WALK));
OPERATION_FACET(mispredict, event(op, OP_MISPREDICT));
OPERATION_FACET(remote, event(op, OP_REMOTE));

static void print_length(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	text_add_vector_length(
		text, (struct vector_shape){ *value >> 16, *value >> 8 & 1, *value & 0xff });
}

static void print_simd(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_add_simd(text,
		      (struct vector_shape){ .kind = *value & 0xff, .predicate = *value >> 8 });
}

static void print_class(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_add_operation(text, *value & 0xff, *value >> 8);
}

static void print_events(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	text_add_operation_events(text, *value);
}

static void print_cycles(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	if (*value == UNKNOWN)
		text_putc(text, '-');
	else
		text_add_decimal(text, *value, 0);
}

static void print_event(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_puts(text, *value == UNKNOWN ? "-" : *value ? "yes" : "no");
}

const struct sort_key operation_keys[] = {
	{ "veclen", nullptr, "Vector Length", &facet_length, nullptr, print_length },
	{ "simd", nullptr, "Simd", &facet_simd, nullptr, print_simd },
	{ "operation", nullptr, "Operation", &facet_class, nullptr, print_class },
	{ "op_events", nullptr, "Events", &facet_events, nullptr, print_events },
	{ "total_lat", nullptr, "Total Latency", &facet_total, nullptr, print_cycles,
	  .right_aligned = true },
	{ "issue_lat", nullptr, "Issue Latency", &facet_issue, nullptr, print_cycles,
	  .right_aligned = true },
	{ "xlat_lat", nullptr, "Translation Latency", &facet_translation, nullptr, print_cycles,
	  .right_aligned = true },
	{ "l1d-miss", "l1d_miss", "L1D Miss", &facet_l1d, nullptr, print_event },
	{ "l2d-miss", "l2d_miss", "L2D Miss", &facet_l2d, nullptr, print_event },
	{ "llc-miss", "llc_miss", "LLC Miss", &facet_llc, nullptr, print_event },
	{ "tlb-miss", "tlb_miss", "TLB Walk", &facet_walk, nullptr, print_event },
	{ "branch-miss", "branch_miss", "Mispredicted", &facet_mispredict, nullptr, print_event },
	{ "remote-access", "remote_access", "Remote", &facet_remote, nullptr, print_event },
	{},
};
