#include "util/analysis/data_types/attribution.h"

#include "util/base/progress.h"
#include "util/binary/lines.h"
#include "util/profile/access.h"

enum {
	VALUES_PER_STEP = 32,
};

static struct binary *binary_at(const struct profile *profile, struct place place)
{
	return machine_dso(profile->machine, place.dso)->binary;
}

/* Finds the instruction. The gap is GAP_NONE if its type remains to be asked for. */
static struct attribution blame(const struct profile *profile, const uint64_t *value)
{
	struct blamed_insn blamed = access_blame(profile, place_unpack(value), value[PLACE_WORDS]);
	struct attribution result = { blamed.place };
	struct binary *binary = binary_at(profile, blamed.place);
	if (!blamed.code)
		result.access.gap =
			binary && binary_has_source(binary) ? GAP_NO_CODE : GAP_NO_DEBUG_INFO;
	else if (!blamed.insn || !insn_touches_memory(blamed.insn))
		result.access.gap = GAP_NO_ACCESS;
	return result;
}

struct attribution attribute_value(const struct profile *profile, const uint64_t *value)
{
	struct attribution result = blame(profile, value);
	if (!result.access.gap)
		binary_typed_access(binary_at(profile, result.place), result.place.offset,
				    &result.access);
	return result;
}

struct job {
	const struct profile *profile;
	const struct keymap *values;
	struct attribution *results;
};

static void blame_some(void *context, size_t step, unsigned int worker)
{
	const struct job *job = context;
	size_t end = MIN((step + 1) * VALUES_PER_STEP, job->values->len);
	for (size_t id = step * VALUES_PER_STEP; id < end; id++)
		job->results[id] = blame(job->profile, keymap_key(job->values, id));
}

struct attribution *attribute_values(const struct profile *profile, const struct keymap *values)
{
	AUTO(progress_end) struct progress progress;
	progress_begin(&progress, "finding data types");
	struct job job = { profile, values, xcalloc(values->len, sizeof(*job.results)) };
	workers_run(howmany(values->len, VALUES_PER_STEP), blame_some, &job);

	AUTO_VEC VEC(struct type_query) queries = { 0 };
	for (const struct attribution *at = job.results; at < job.results + values->len; at++) {
		if (!at->access.gap)
			vec_push(&queries, (struct type_query){ binary_at(profile, at->place),
								at->place.offset });
	}
	binary_typed_accesses(queries.at, queries.len);
	for (size_t id = 0, answered = 0; answered < queries.len; id++) {
		if (!job.results[id].access.gap)
			job.results[id].access = queries.at[answered++].access;
	}
	return job.results;
}

static void take_access(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	place_pack(scanner_place(scanner, sample->ip, sample_mode(sample)), value);
	value[PLACE_WORDS] = sample_steps_back(sample);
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
	.describe_gaps = describe_untyped,
};
