#include "arch/operation.h"

static const char *const vector_names[] = { "-", "ASE", "SVE", "SME" };

const char *operation_event_name(unsigned int event)
{
	static const char *const names[OP_NAMED_EVENTS] = {
		[OP_EXCEPTION] = "exception",
		[OP_RETIRED] = "retired",
		[OP_L1D_ACCESS] = "l1d-access",
		[OP_L1D_MISS] = "l1d-miss",
		[OP_TLB_ACCESS] = "tlb-access",
		[OP_TLB_WALK] = "tlb-miss",
		[OP_NOT_TAKEN] = "not-taken",
		[OP_MISPREDICT] = "branch-miss",
		[OP_LLC_ACCESS] = "llc-access",
		[OP_LLC_MISS] = "llc-miss",
		[OP_REMOTE] = "remote-access",
		[OP_MISALIGNED] = "misaligned",
		[OP_TRANSACTION] = "transaction",
		[OP_PARTIAL_PREDICATE] = "partial-predicate",
		[OP_EMPTY_PREDICATE] = "empty-predicate",
		[OP_L2D_ACCESS] = "l2d-access",
		[OP_L2D_MISS] = "l2d-miss",
		[OP_MODIFIED] = "modified",
		[OP_RECENTLY_FETCHED] = "recently-fetched",
		[OP_SNOOPED] = "snooped",
		[OP_STREAMING] = "streaming",
		[OP_SHARED_UNIT] = "shared-unit",
	};
	return event < OP_NAMED_EVENTS ? names[event] : nullptr;
}

const char *operation_latency_name(enum latency_kind kind)
{
	static const char *const names[LATENCY_KINDS] = { "total_lat", "issue_lat", "xlat_lat" };
	return names[kind];
}

void text_add_operation(struct text *text, enum operation_class class, unsigned int traits)
{
	static const char *const classes[] = { "-", "other", "load", "store", "branch" };
	/* In the order of the traits' bits. */
	static const char *const words[] = { "conditional", "float",  "indirect",  "call",
					     "return",	    "atomic", "exclusive", "ordered",
					     "scattered",   "copy",   "set",	   "tag",
					     "sysreg",	    "gcs",    "simd-fp" };
	text_puts(text, classes[class]);
	for (size_t bit = 0; bit < ARRAY_LEN(words); bit++) {
		if (traits >> bit & 1) {
			text_putc(text, ' ');
			text_puts(text, words[bit]);
		}
	}
}

void text_add_operation_events(struct text *text, uint64_t events)
{
	if (!events)
		text_putc(text, '-');
	while (events) {
		unsigned int event = __builtin_ctzll(events);
		const char *name = operation_event_name(event);
		text_puts(text, name ?: "bit");
		if (!name)
			text_add_decimal(text, event, 0);
		events &= events - 1;
		if (events)
			text_putc(text, ',');
	}
}

void text_add_vector_length(struct text *text, struct vector_shape vector)
{
	if (!vector.bits) {
		text_putc(text, '-');
		return;
	}
	text_puts(text, vector_names[vector.kind]);
	text_puts(text, vector.longer ? " >" : " ");
	text_add_decimal(text, vector.bits, 0);
}

void text_add_simd(struct text *text, struct vector_shape vector)
{
	static const char *const states[] = { "", " full", " partial", " empty", " unknown" };
	text_puts(text, vector_names[vector.kind]);
	text_puts(text, states[vector.predicate]);
}
