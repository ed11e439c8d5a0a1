#include "util/analysis/sharing/spots.h"

#include <math.h>

enum {
	SPOT_WORDS = 8,
	LEAST_MEETINGS = 10,
	/* With this many pairs in the nearer bins, up to 25 us at 4 kHz, the rest are not asked. */
	ENOUGH_MEETINGS = 30,
	NEARER_BINS = 8,
};

/* The meetings that are seen, as a share of those by chance, under each explanation. */
#define SHARE_AT_ONCE 0.8
#define SHARE_IN_TURNS 0.15
/* A log-likelihood ratio. Each pair of samples is counted from both sides, so it is doubled. */
#define DECISIVE 16

static void spot_key(const struct spot *spot, uint64_t *key)
{
	key[0] = spot->line.owner;
	key[1] = spot->line.offset;
	key[2] = (uint64_t)spot->task.tid << 32 | spot->access.size << 16 | spot->access.flags;
	key[3] = spot->access.address;
	place_pack(spot->access.place, &key[4]);
	key[6] = spot->cpu;
	key[7] = spot->data_src;
}

static uint32_t intern(struct spots *spots, const struct spot *spot)
{
	uint64_t key[SPOT_WORDS];
	spot_key(spot, key);
	spots->ids.key_words = SPOT_WORDS;
	uint32_t id = keymap_add_sized(&spots->ids, key, SPOT_WORDS);
	if (id == spots->all.len) {
		vec_push(&spots->all, *spot);
		return id;
	}
	struct spot *known = &spots->all.at[id];
	known->samples += spot->samples;
	known->cycles += spot->cycles;
	if (spot->position < known->position) {
		known->position = spot->position;
		known->task = spot->task;
		known->stack_pointer = spot->stack_pointer;
	}
	return id;
}

uint32_t spots_find(struct spots *spots, const struct scanner *scanner, const struct sample *sample,
		    struct memory_id line, const struct access *access, uint64_t data_src)
{
	struct spot spot = { line,	     *access,		data_src,	    sample->cpu,
			     *scanner->task, scanner->position, .until = UINT64_MAX };
	const struct arch *arch = scanner->profile->recording->arch;
	if (arch)
		sample_reg(&sample->user_regs, arch->sp, &spot.stack_pointer);
	return intern(spots, &spot);
}

void spots_merge(struct spots *total, const struct spots *part, u32_vec *ids)
{
	vec_for_each(spot, &part->all)
		vec_push(ids, intern(total, spot));
}

static int compare_keys(const void *left, const void *right, void *ids)
{
	const uint64_t *a = keymap_key(ids, *(const uint32_t *)left);
	const uint64_t *b = keymap_key(ids, *(const uint32_t *)right);
	size_t i = 0;
	while (i < SPOT_WORDS - 1 && a[i] == b[i])
		i++;
	return COMPARE(a[i], b[i]);
}

void spots_sort(struct spots *spots, u32_vec *ids)
{
	size_t count = spots->all.len;
	if (!count)
		return;
	AUTO_FREE uint32_t *order = xcalloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_keys, &spots->ids);
	keymap_release(&spots->ids);
	AUTO_FREE struct spot *unsorted = STEAL(spots->all.at);
	spots->all.at = xcalloc(count, sizeof(*unsorted));
	spots->all.cap = count;
	vec_resize(ids, count);
	for (size_t i = 0; i < count; i++) {
		spots->all.at[i] = unsorted[order[i]];
		ids->at[order[i]] = i;
	}
}

void spots_release(struct spots *spots)
{
	keymap_release(&spots->ids);
	vec_release(&spots->all);
}

void meetings_add(struct meetings *total, const struct meetings *part)
{
	for (size_t bin = 0; bin < MEETING_BINS; bin++) {
		total->seen[bin] += part->seen[bin];
		total->by_chance[bin] += part->by_chance[bin];
	}
}

/* A sequential test, from the nearest pairs outwards: wider ones can span the end of a turn. */
enum concurrence meetings_judge(const struct meetings *meetings)
{
	double score = 0, nearer_score = 0, by_chance = 0;
	for (size_t bin = 0; bin < MEETING_BINS && fabs(score) < DECISIVE; bin++) {
		if (bin >= NEARER_BINS && by_chance >= ENOUGH_MEETINGS)
			break;
		score += meetings->seen[bin] * log(SHARE_AT_ONCE / SHARE_IN_TURNS) -
			 meetings->by_chance[bin] * (SHARE_AT_ONCE - SHARE_IN_TURNS);
		by_chance += meetings->by_chance[bin];
		nearer_score = bin < NEARER_BINS ? score : nearer_score;
	}
	/* Short turns look just so: no meeting among near pairs, and many among wide ones. */
	bool overturned = score > 0 && nearer_score < -DECISIVE / 4.0;
	if (overturned || (fabs(score) < DECISIVE && by_chance < LEAST_MEETINGS))
		return CONCURRENCE_TOO_THIN;
	return score > 0 ? CONCURRENCE_AT_ONCE : CONCURRENCE_IN_TURNS;
}

void contention_list_lines(struct contention *contention)
{
	vec_for_each(spot, &contention->spots.all) {
		if (!spot->line.owner)
			continue;
		if (!contention->lines.len ||
		    !same_memory(spot->line, vec_last(&contention->lines)->spots->line))
			vec_push(&contention->lines, (struct contended_line){ .spots = spot });
		vec_last(&contention->lines)->spot_count++;
	}
}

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
