#include "util/analysis/sharing/spots.h"

#include "util/base/sort.h"

enum {
	SPOT_WORDS = 8,
};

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

int compare_spot_times(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	return COMPARE(a->key, b->key) ?: COMPARE(a->value, b->value);
}

void spots_release(struct spots *spots)
{
	keymap_release(&spots->ids);
	vec_release(&spots->all);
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
