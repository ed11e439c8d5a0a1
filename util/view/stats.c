#include "util/view/stats.h"

#include <inttypes.h>

#include "util/base/text.h"
#include "util/profile/scan.h"

struct event_counts {
	u64_vec samples; /* by event */
	WORKER_PADDING;
};

static void count_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	u64_vec *samples = &((struct event_counts *)context)[scanner->worker].samples;
	if (sample->event->index >= samples->len)
		vec_resize(samples, sample->event->index + 1);
	samples->at[sample->event->index]++;
}

static void add_count(struct text *text, const char *name, uint64_t count, uint64_t total)
{
	if (!count)
		return;
	text_printf(text, "%20s events: %10" PRIu64, name, count);
	if (total)
		text_printf(text, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
	text_putc(text, '\n');
}

static void add_records(struct text *text, const struct recording_totals *totals)
{
	uint64_t total = totals->unknown_records;
	for (uint32_t type = 0; type < RECORD_TYPES; type++)
		total += totals->records[type];
	text_puts(text, "\nAggregated stats:\n");
	add_count(text, "TOTAL", total, 0);
	for (uint32_t type = 0; type < RECORD_TYPES; type++)
		add_count(text, record_type_name(type) ?: "UNKNOWN", totals->records[type], total);
	add_count(text, "UNKNOWN", totals->unknown_records, total);
}

struct error *stats_print(struct profile *profile, FILE *out)
{
	unsigned int workers = workers_count();
	AUTO_FREE struct event_counts *counts = xcalloc(workers, sizeof(*counts));
	struct error *error = profile_scan(profile, &(struct visitor){ counts, count_sample });

	AUTO_TEXT struct text text = {};
	add_records(&text, &profile->recording->totals);
	vec_for_each(event, &profile->recording->events) {
		uint64_t samples = 0;
		for (unsigned int i = 0; i < workers; i++)
			if ((*event)->index < counts[i].samples.len)
				samples += counts[i].samples.at[(*event)->index];
		if (!samples)
			continue;
		text_add_name(&text, (*event)->name);
		text_puts(&text, " stats:\n");
		add_count(&text, "SAMPLE", samples, 0);
	}
	for (unsigned int i = 0; i < workers; i++)
		vec_release(&counts[i].samples);
	if (!error)
		text_flush(&text, out);
	return error;
}
