/* The first answers about a program's memory accesses, from one scan. */
#pragma once

#include "util/analysis/hist/hist.h"

enum mem_section {
	MEM_LEVELS, /* where loads were served; for a timer, the kinds of access */
	MEM_FUNCTIONS,
	MEM_OBJECTS,
	MEM_FIELDS,
	MEM_SECTIONS,
};

struct mem_summary {
	bool hardware; /* costs are latencies; else they are periods of a timer or a counter */
	uint64_t samples;
	double access_share; /* in percent, of the cost of all samples */
	struct hist
		*sections[MEM_SECTIONS]; /* finished; null for one that the recording cannot fill */
	struct text gaps;

	struct hist_filter loads, accesses;
	const struct measure *latency;
};

/* What `mem report` weighs a sample by: its latency if its event has one, else its period. */
uint64_t mem_weight(const struct sample *sample);

/* The summary must stay where it is. Release it also after an error. */
struct error *mem_summary_find(struct mem_summary *summary, struct profile *profile);
void mem_summary_release(struct mem_summary *summary);

/* The one table of a section. Of MEM_LEVELS from hardware, measure 0 is the mean latency. */
static inline const struct hist_table *mem_section_table(const struct hist *section)
{
	return section->tables.at;
}
