#include "util/analysis/data_types/attribution.h"

#include "util/base/progress.h"
#include "util/profile/access.h"

static struct type_query query_for(const struct profile *profile, const uint64_t *value)
{
	struct place place = place_unpack(value);
	return (struct type_query){ machine_dso(profile->machine, place.dso)->binary, place.offset,
				    value[PLACE_WORDS] };
}

static struct attribution attribution_of(const uint64_t *value, const struct type_query *answered)
{
	struct attribution result = { place_unpack(value), answered->access };
	result.place.offset = answered->blamed;
	return result;
}

struct attribution attribute_value(const struct profile *profile, const uint64_t *value)
{
	struct type_query query = query_for(profile, value);
	binary_typed_query(&query);
	return attribution_of(value, &query);
}

struct attribution *attribute_values(const struct profile *profile, const struct keymap *values)
{
	AUTO(progress_end) struct progress progress;
	progress_begin(&progress, "finding data types");
	AUTO_FREE struct type_query *queries = xcalloc(values->len, sizeof(*queries));
	for (uint32_t id = 0; id < values->len; id++)
		queries[id] = query_for(profile, keymap_key(values, id));
	binary_typed_accesses(queries, values->len);
	struct attribution *results = xcalloc(values->len, sizeof(*results));
	for (uint32_t id = 0; id < values->len; id++)
		results[id] = attribution_of(keymap_key(values, id), &queries[id]);
	return results;
}

static void take_access(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	place_pack(scanner_place(scanner, sample->ip, sample_mode(sample)), value);
	value[PLACE_WORDS] = sample_steps_back(sample);
}

static struct error *open_accesses(struct key_context *context)
{
	binary_supply_expect_types(context->profile->options.binaries.supply);
	return nullptr;
}

static const char *cure_for(enum type_gap gap, const struct dso *dso)
{
	if (gap == GAP_ASSEMBLY)
		return "record with -g to see its callers";
	if (gap != GAP_NO_DEBUG_INFO && gap != GAP_NO_FUNCTION_INFO)
		return "see 'perch annotate --type-stat'";
	switch (dso->kind) {
	case BINARY_KERNEL:
		return "give --vmlinux a kernel with DWARF";
	case BINARY_ELF:
	case BINARY_MODULE:
		return "build it with -g, or install its debug symbols";
	default:
		return "only code from a file has types";
	}
}

static void describe_untyped(const struct key_context *context, const struct keymap *values,
			     const uint64_t *periods, struct text *lines)
{
	const struct machine *machine = context->profile->machine;
	AUTO_FREE struct attribution *found = attribute_values(context->profile, values);
	AUTO_FREE uint64_t *causes = xcalloc(machine->dsos.len, GAP_COUNT * sizeof(*causes));
	double total = 0, untyped = 0;
	for (uint32_t id = 0; id < values->len; id++) {
		total += (double)periods[id];
		if (found[id].access.gap <= GAP_STACK)
			continue;
		untyped += (double)periods[id];
		causes[found[id].place.dso * GAP_COUNT + found[id].access.gap] += periods[id];
	}
	if (!(untyped * 10000 >= total && untyped > 0))
		return;
	size_t worst = 0;
	for (size_t i = 0; i < machine->dsos.len * GAP_COUNT; i++)
		worst = causes[i] > causes[worst] ? i : worst;
	const struct dso *dso = machine_dso(machine, worst / GAP_COUNT);
	text_printf(lines, "Untyped: %.2f%% of the profile has no data type, %.2f%% in ",
		    100 * untyped / total, 100 * (double)causes[worst] / total);
	text_add_name(lines, dso->name);
	text_printf(lines, ": %s; %s\n", type_gap_reason(worst % GAP_COUNT),
		    cure_for(worst % GAP_COUNT, dso));
}

const struct facet facet_access = {
	.words = ACCESS_WORDS,
	.take = take_access,
	.open = open_accesses,
	.describe_gaps = describe_untyped,
};
