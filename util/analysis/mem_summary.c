#include "util/analysis/mem_summary.h"

#include "util/profile/access.h"

static bool has_latency(const struct sample *sample)
{
	return sample->weight || sample->operation ||
	       sample->data_src & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE);
}

uint64_t mem_weight(const struct sample *sample)
{
	return has_latency(sample) ? sample->weight ?: 1 : sample->period;
}

/* Branches and arithmetic that were sampled along with the accesses have no part in their cost. */
static uint64_t weigh_accesses(const struct sample *sample)
{
	return sample->data_src & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE) ? sample->weight ?: 1 : 0;
}

static bool take_latency(const struct sample *sample, uint64_t *value)
{
	return (*value = sample->weight);
}

static struct hist *create_section(struct mem_summary *summary, enum mem_section section)
{
	static const char *keys[] = { "mem_level", "symbol", "object", "typeoff", "op" };
	struct hist_options options = { .keys = { &keys[section], 1 }, .grouping = GROUP_MERGED };
	options.weigh = summary->hardware ? weigh_accesses : nullptr;
	options.filters = (typeof(options.filters)){ &summary->accesses, 1 };
	if (section == MEM_LEVELS && summary->hardware) {
		options.filters.at = &summary->loads;
		options.relative = true;
		options.measures = (typeof(options.measures)){ &summary->latency, 1 };
	} else if (section == MEM_LEVELS) {
		options.keys.at = &keys[MEM_SECTIONS];
	}
	return hist_create(&options);
}

static double share_in_accesses(const struct mem_summary *summary)
{
	const struct hist *hist = summary->sections[MEM_FUNCTIONS];
	uint64_t period = 0;
	vec_for_each(row, &hist->rows)
		period += row->counts->period;
	return hist_share(mem_section_table(hist)->events.at, period);
}

struct error *mem_summary_find(struct mem_summary *summary, struct profile *profile)
{
	static const char *kinds[] = { "LOAD", "STORE", "LOAD STORE", "ATOMIC" };
	static const struct measure latency = { "Latency", take_latency, MEASURE_MEAN };
	enum address_source source = profile_address_source(profile);
	*summary = (struct mem_summary){ .hardware = source == ADDRESSES_HARDWARE,
					 .loads = { "op", { kinds, 1 } },
					 .accesses = { "op", { kinds, ARRAY_LEN(kinds) } },
					 .latency = &latency };
	struct hist *wanted[MEM_SECTIONS];
	size_t count = 0;
	for (enum mem_section section = 0; section < MEM_SECTIONS; section++)
		if (section != MEM_OBJECTS || source != ADDRESSES_NONE)
			wanted[count++] = summary->sections[section] =
				create_section(summary, section);
	TRY(hists_add_profile(wanted, count, profile));
	for (size_t i = 0; i < count; i++) {
		hist_finish(wanted[i]);
		text_add_new_lines(&summary->gaps, &wanted[i]->gaps);
	}
	summary->samples =
		hist_table_total(mem_section_table(summary->sections[MEM_FUNCTIONS])).samples;
	summary->access_share = share_in_accesses(summary);
	if (profile->options.pids || profile->options.tids)
		text_puts(&summary->gaps, "Filtered: only the chosen threads' accesses count, as "
					  "shares of all the samples\n");
	if (source == ADDRESSES_NONE)
		text_puts(&summary->gaps, "No objects: the recording has no data addresses; record "
					  "with 'perch mem record'\n");
	return nullptr;
}

void mem_summary_release(struct mem_summary *summary)
{
	for (enum mem_section section = 0; section < MEM_SECTIONS; section++)
		hist_drop(&summary->sections[section]);
	text_release(&summary->gaps);
}
