#include "util/analysis/access_counts.h"

enum {
	PENDING_SAMPLES = 64,
	PACKED_WORDS = 2,
};

/* Half the size of a public key, since the table's cache misses are most of the scan. */
struct packed_key {
	uint64_t offset;
	uint32_t dso;
	uint32_t event : 23, mode : 8, steps_back : 1;
};

struct counter {
	struct keymap counts;
	uint64_t pending[PENDING_SAMPLES][PACKED_WORDS + 1]; /* a key, then a period */
	unsigned int pending_count;
	WORKER_PADDING;
};

static void count_pending(struct counter *counter)
{
	uint32_t ids[PENDING_SAMPLES];
	keymap_add_many(&counter->counts, *counter->pending, PACKED_WORDS + 1,
			counter->pending_count, ids);
	for (unsigned int i = 0; i < counter->pending_count; i++) {
		uint64_t *sums = keymap_value(&counter->counts, ids[i]);
		sums[COUNT_SAMPLES]++;
		sums[COUNT_PERIOD] += counter->pending[i][PACKED_WORDS];
	}
	counter->pending_count = 0;
}

static void count_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct counter *counter = &((struct counter *)context)[scanner->worker];
	struct place place = scanner_place(scanner, sample->ip, sample_mode(sample));
	struct packed_key key = { place.offset, place.dso, sample->event->index, place.mode,
				  sample_steps_back(sample) };
	static_assert(sizeof(key) == PACKED_WORDS * sizeof(uint64_t), "a key has no padding");
	uint64_t *row = counter->pending[counter->pending_count];
	memcpy(row, &key, sizeof(key));
	row[PACKED_WORDS] = sample->period;
	if (++counter->pending_count == PENDING_SAMPLES)
		count_pending(counter);
}

static void add_counter(struct keymap *counts, const struct keymap *own)
{
	for (uint32_t id = 0; id < own->len; id++) {
		struct packed_key packed;
		memcpy(&packed, keymap_key(own, id), sizeof(packed));
		uint64_t key[ACCESS_KEY_WORDS] = { [PLACE_WORDS] = packed.steps_back,
						   [ACCESS_EVENT_WORD] = packed.event };
		place_pack((struct place){ packed.offset, packed.dso, packed.mode }, key);
		uint64_t *sums = keymap_at(counts, key);
		sums[COUNT_SAMPLES] += keymap_value(own, id)[COUNT_SAMPLES];
		sums[COUNT_PERIOD] += keymap_value(own, id)[COUNT_PERIOD];
	}
}

struct error *count_accesses(struct profile *profile, struct keymap *counts)
{
	unsigned int workers = workers_count();
	AUTO_FREE struct counter *counters = xcalloc(workers, sizeof(*counters));
	for (unsigned int i = 0; i < workers; i++)
		counters[i].counts = KEYMAP(PACKED_WORDS, COUNT_WORDS);
	struct error *error = profile_scan(
		profile, &(struct visitor){ .context = counters, .sample = count_sample });
	for (unsigned int i = 0; i < workers; i++) {
		count_pending(&counters[i]);
		add_counter(counts, &counters[i].counts);
		keymap_release(&counters[i].counts);
	}
	return error;
}
