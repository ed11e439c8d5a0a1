#include "util/analysis/access_counts.h"

struct counter {
	struct keymap counts;
	WORKER_PADDING;
};

static void count_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct keymap *counts = &((struct counter *)context)[scanner->worker].counts;
	uint64_t key[ACCESS_KEY_WORDS] = { [ACCESS_EVENT_WORD] = sample->event->index };
	facet_access.take(NULL, scanner, sample, key);
	uint32_t id = keymap_add_sized(counts, key, ACCESS_KEY_WORDS);
	keymap_value(counts, id)[COUNT_SAMPLES]++;
	keymap_value(counts, id)[COUNT_PERIOD] += sample->period;
}

struct error *count_accesses(struct profile *profile, struct keymap *counts)
{
	unsigned int workers = workers_count();
	AUTO_FREE struct counter *counters = xcalloc(workers, sizeof(*counters));
	for (unsigned int i = 0; i < workers; i++)
		counters[i].counts = ACCESS_COUNTS;
	struct error *error = profile_scan(
		profile, &(struct visitor){ .context = counters, .sample = count_sample });
	for (unsigned int i = 0; i < workers; i++) {
		struct keymap *own = &counters[i].counts;
		for (uint32_t id = 0; id < own->len; id++) {
			uint64_t *sums = keymap_at(counts, keymap_key(own, id));
			sums[COUNT_SAMPLES] += keymap_value(own, id)[COUNT_SAMPLES];
			sums[COUNT_PERIOD] += keymap_value(own, id)[COUNT_PERIOD];
		}
		keymap_release(own);
	}
	return error;
}
