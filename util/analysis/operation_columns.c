#include "util/analysis/operation_columns.h"

#include <strings.h>

#include "arch/operation.h"
#include "util/base/parse.h"
#include "util/profile/trace.h"

#define USUAL_COLUMNS "l1d-miss,llc-miss,tlb-miss,branch-miss,total_lat"
#define VECTOR_COLUMNS "vector,wasted,lengths"

#define FIELD(field) OPTION(struct operation_options, field)

const struct option_spec operation_options[] = {
	{ "columns", 0, FIELD(columns), "LIST",
	  "SPE: add miss rates and mean latencies; all, or none" },
	{ "vector", 0, FIELD(vector), nullptr,
	  "SPE: each function's vector share, lengths and waste" },
	{},
};

/* The samples that meet `counted` have the measure. */
#define DEFINE_TAKE(name, counted, expression)                                                     \
	static bool take_##name(const struct sample *sample, uint64_t *value)                      \
	{                                                                                          \
		const struct operation *op = sample->operation;                                    \
		if (!op)                                                                           \
			return false;                                                              \
		*value = (expression);                                                             \
		return (counted);                                                                  \
	}
#define OF_ACCESSES(name, event)                                                                   \
	DEFINE_TAKE(name, operation_is_access(op) && op->known_events, operation_had(op, event))
#define MEAN_OF(name, kind) DEFINE_TAKE(name, operation_has_latency(op, kind), op->latency[kind])

/* A set of shapes has, for each kind, a bit for each power of two, and one for "longer". */
enum {
	BITS_PER_KIND = 16,
	SHORTEST = 16, /* stands for a length that is not reported */
};

static uint64_t shape_bit(struct vector_shape vector)
{
	unsigned int step = __builtin_ctz(MAX(vector.bits, SHORTEST) / SHORTEST) + vector.longer;
	return UINT64_C(1) << (vector.kind * BITS_PER_KIND + step);
}

static void print_shapes(uint64_t set, struct text *text)
{
	for (const char *before = ""; set; set &= set - 1, before = " + ") {
		unsigned int bit = __builtin_ctzll(set), step = bit % BITS_PER_KIND;
		struct vector_shape vector = { .kind = bit / BITS_PER_KIND };
		vector.longer = SHORTEST << step >
				(vector.kind == VECTOR_SME ? LONGEST_TILE : LONGEST_VECTOR);
		vector.bits = SHORTEST << (step - vector.longer);
		text_puts(text, before);
		if (step)
			text_add_vector_length(text, vector);
		else
			text_add_simd(text, vector);
	}
}

static bool wastes_lanes(struct vector_shape vector)
{
	return vector.predicate == PREDICATE_PARTIAL || vector.predicate == PREDICATE_EMPTY;
}

OF_ACCESSES(l1d, OP_L1D_MISS)
OF_ACCESSES(l2d, OP_L2D_MISS)
OF_ACCESSES(llc, OP_LLC_MISS)
OF_ACCESSES(walk, OP_TLB_WALK)
OF_ACCESSES(remote, OP_REMOTE)
DEFINE_TAKE(mispredict, op->class == OPERATION_BRANCH && op->known_events,
	    operation_had(op, OP_MISPREDICT))
MEAN_OF(total, LATENCY_TOTAL)
MEAN_OF(issue, LATENCY_ISSUE)
MEAN_OF(translation, LATENCY_TRANSLATION)
DEFINE_TAKE(vector, op->class != OPERATION_UNKNOWN, op->vector.kind != VECTOR_NONE)
DEFINE_TAKE(wasted, op->vector.kind && op->vector.predicate != PREDICATE_UNKNOWN,
	    wastes_lanes(op->vector))
DEFINE_TAKE(shapes, op->vector.kind != VECTOR_NONE, shape_bit(op->vector))

static const struct column {
	const char *name;
	struct measure measure;
} columns[] = {
	{ "l1d-miss", { "L1D miss", take_l1d, MEASURE_RATE } },
	{ "l2d-miss", { "L2D miss", take_l2d, MEASURE_RATE } },
	{ "llc-miss", { "LLC miss", take_llc, MEASURE_RATE } },
	{ "tlb-miss", { "TLB walk", take_walk, MEASURE_RATE } },
	{ "remote-access", { "Remote", take_remote, MEASURE_RATE } },
	{ "branch-miss", { "Mispred", take_mispredict, MEASURE_RATE } },
	{ "total_lat", { "Latency", take_total, MEASURE_MEAN } },
	{ "issue_lat", { "Issue", take_issue, MEASURE_MEAN } },
	{ "xlat_lat", { "Xlat", take_translation, MEASURE_MEAN } },
	{ "vector", { "Vector", take_vector, MEASURE_RATE } },
	{ "wasted", { "Wasted lanes", take_wasted, MEASURE_RATE } },
	{ "lengths", { "Lengths", take_shapes, MEASURE_SET, print_shapes } },
};

static void add_measure(struct hist_options *hist, const struct measure *measure)
{
	vec_for_each(added, &hist->measures)
		if (*added == measure)
			return;
	vec_push(&hist->measures, measure);
}

static struct error *add_column(struct hist_options *hist, const char *name)
{
	bool all = !strcasecmp(name, "all"), known = !strcasecmp(name, "none");
	AUTO_TEXT struct text names = {};
	for (const struct column *column = columns; column < columns + ARRAY_LEN(columns);
	     column++) {
		if (all || !strcasecmp(name, column->name)) {
			add_measure(hist, &column->measure);
			known = true;
		}
		text_printf(&names, "%s, ", column->name);
	}
	return known ? nullptr
		     : error_usage("--columns: '%s' is not one of %sall, none", name,
				   text_string(&names));
}

struct error *operation_options_resolve(const struct operation_options *options,
					const struct profile *profile, bool usual_layout,
					struct hist_options *hist)
{
	if (options->columns || options->vector)
		TRY(profile_needs_operations(profile));
	usual_layout &= trace_has_operations(profile->trace) && !profile->options.itrace;
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec names = {};
	parse_list(options->columns
			   ?: usual_layout && !options->vector ? USUAL_COLUMNS
							       : "",
		   &arena, &names);
	parse_list(options->vector ? VECTOR_COLUMNS : "", &arena, &names);
	vec_for_each(name, &names)
		TRY(add_column(hist, *name));
	return nullptr;
}
