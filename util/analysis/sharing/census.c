#include "util/analysis/sharing/census.h"

void census_add(struct census *census, const struct sample *sample, bool addressed)
{
	census->first = census->samples++ ? MIN(census->first, sample->time) : sample->time;
	census->last = MAX(census->last, sample->time);
	census->addressed += addressed;
	census->runners.key_words = 1;
	keymap_add_sized(&census->runners, KEY((uint64_t)sample->tid << 32 | sample->cpu), 1);
}

void census_merge(struct census *total, struct census *part)
{
	if (part->samples)
		total->first = total->samples ? MIN(total->first, part->first) : part->first;
	total->last = MAX(total->last, part->last);
	total->samples += part->samples;
	total->addressed += part->addressed;
	total->runners.key_words = 1;
	for (uint32_t id = 0; id < part->runners.len; id++)
		keymap_add(&total->runners, keymap_key(&part->runners, id));
	keymap_release(&part->runners);
}

static uint32_t count_distinct(const struct keymap *runners, unsigned int shift)
{
	AUTO(keymap_release) struct keymap distinct = KEYMAP(1, 0);
	for (uint32_t id = 0; id < runners->len; id++) {
		uint32_t number = *keymap_key(runners, id) >> shift;
		if (number != SAMPLE_NO_ID)
			keymap_add(&distinct, KEY(number));
	}
	return distinct.len;
}

void census_finish(struct census *total, struct sharing_basis *basis)
{
	basis->samples = total->samples;
	basis->addressed = total->addressed;
	basis->seconds = (double)(total->last - total->first) / 1e9;
	basis->threads = count_distinct(&total->runners, 32);
	basis->cpus = count_distinct(&total->runners, 0);
	keymap_release(&total->runners);
}
