#include "util/analysis/hist/live_tally.h"

/* Always counted, so that the usual sorts and zooms need no fresh start. */
static const char *const usual_keys[] = { "comm", "tid", "symbol", "type" };

static const struct tally_facet *find_facet(const struct tally *tally, const struct facet *facet,
					    const char *argument)
{
	vec_for_each(used, &tally->facets)
		if (tally_facet_is(used, facet, argument))
			return used;
	return nullptr;
}

static const struct tally_facet *facet_of(const struct tally *tally,
					  const struct hist_column *column)
{
	return find_facet(tally, column->key->facet, hist_column_argument(column));
}

static struct error *start_afresh(struct live_tally *live, struct hist *hist)
{
	AUTO(tally_release) struct tally tally = {};
	TRY(hist_prepare(hist, live->profile, &tally));
	for (size_t i = 0; i < ARRAY_LEN(usual_keys); i++) {
		const struct sort_key *key;
		TRY(sort_key_find(live->profile, usual_keys[i], &key));
		TRY(tally_add_facet(&tally, key->facet, nullptr));
	}
	vec_for_each(used, &tally.facets)
		if (used->context.argument)
			used->context.argument = arena_strdup(&live->arena, used->context.argument);
	struct tally old = live->tally;
	live->tally = tally;
	tally = old;
	live->counter = tally_visitor(&live->tally);
	return nullptr;
}

struct error *live_tally_hist(struct live_tally *live, const struct hist_options *options,
			      struct hist **ret)
{
	AUTO(hist_drop) struct hist *hist = hist_create(options);
	TRY(hist_choose_columns(hist, live->profile));
	bool enough = live->tally.facets.len;
	vec_for_each(column, &hist->columns)
		enough &= facet_of(&live->tally, column) != nullptr;
	if (!enough)
		TRY(start_afresh(live, hist));

	/* The facets that it does not use would cost time, and add to its footer. */
	struct tally part = live->tally;
	part.facets = (typeof(part.facets)){};
	vec_for_each(column, &hist->columns)
		if (!facet_of(&part, column))
			vec_push(&part.facets, *facet_of(&live->tally, column));
	struct error *error = hist_add_tally(hist, &part);
	vec_release(&part.facets);
	TRY(error);
	hist_finish(hist);
	*ret = STEAL(hist);
	return nullptr;
}

struct keymap live_tally_counts(struct live_tally *live, const struct facet *facet, uint32_t event)
{
	tally_settle(&live->tally);
	struct keymap sums = KEYMAP(facet->words, TALLY_MEASURES);
	uint32_t at = find_facet(&live->tally, facet, nullptr)->at;
	vec_for_each(worker, &live->tally.workers) {
		for (uint32_t id = 0; id < worker->counts.len; id++) {
			const uint64_t *key = keymap_key(&worker->counts, id);
			if ((uint32_t)*key != event)
				continue;
			uint64_t *sum = keymap_at(&sums, key + at);
			sum[TALLY_SAMPLES] += keymap_value(&worker->counts, id)[TALLY_SAMPLES];
			sum[TALLY_PERIOD] += keymap_value(&worker->counts, id)[TALLY_PERIOD];
		}
	}
	return sums;
}

/*
 * Rounds up or down at random, in proportion. Rounding down would wipe out every count of one, and
 * with them the code whose samples are spread thin; rounding up would keep them for ever.
 */
static uint64_t thinned(struct live_tally *live, uint64_t count, double kept)
{
	double chance = (double)(hash_mix(hash_mix(0, live->draws++), 0) >> 32) / 0x1p32;
	return (uint64_t)((double)count * kept + chance);
}

static void scale(const struct tally *tally, uint64_t *counts, uint64_t samples)
{
	double factor = (double)samples / (double)counts[TALLY_SAMPLES];
	counts[TALLY_SAMPLES] = samples;
	counts[TALLY_PERIOD] = (uint64_t)((double)counts[TALLY_PERIOD] * factor);
	for (uint32_t i = 0; i < 2 * tally->measure_count; i++) {
		uint64_t *sum = &counts[TALLY_MEASURES + i];
		if (tally->measures[i / 2]->form != MEASURE_SET)
			*sum = (uint64_t)((double)*sum * factor + 0.5);
	}
}

static uint32_t copy_stack(struct tally_worker *to, const struct tally_worker *from, uint32_t id)
{
	struct id_list stack = id_lists_get(&from->stacks, id);
	AUTO_VEC u32_vec copy = {};
	vec_append(&copy, stack.at, stack.len);
	for (uint32_t i = 0; i + 1 < stack.len; i++)
		copy.at[i] = keymap_add(&to->frames, keymap_key(&from->frames, stack.at[i]));
	return id_lists_add(&to->stacks, copy.at, stack.len);
}

/* The tables cannot drop a key, so what survives moves to new ones. */
void live_tally_decay(struct live_tally *live, double kept)
{
	struct tally *tally = &live->tally;
	tally_settle(tally);
	AUTO(tally_release) struct tally old = { .workers = tally->workers };
	tally->workers = (typeof(tally->workers)){};
	live->counter = tally_visitor(tally);
	struct tally_worker *to = tally->workers.at;
	vec_for_each(from, &old.workers) {
		for (uint32_t id = 0; id < from->counts.len; id++) {
			uint64_t *key = keymap_key(&from->counts, id);
			uint64_t *counts = keymap_value(&from->counts, id);
			uint64_t samples = thinned(live, counts[TALLY_SAMPLES], kept);
			if (!samples)
				continue;
			scale(tally, counts, samples);
			if (tally->max_stack)
				*key = (uint64_t)copy_stack(to, from, *key >> 32) << 32 |
				       (uint32_t)*key;
			memcpy(keymap_at(&to->counts, key), counts,
			       to->counts.value_words * sizeof(*counts));
		}
		for (enum stack_cut cut = 0; cut < STACK_CUTS; cut++)
			to->cuts[cut] = thinned(live, from->cuts[cut], kept);
		to++;
	}
}

bool live_tally_pins_machine(const struct live_tally *live)
{
	vec_for_each(used, &live->tally.facets)
		if (used->context.state && used->facet != &facet_place)
			return true;
	return false;
}

struct error *live_tally_unpin(struct live_tally *live)
{
	live_tally_decay(live, 0);
	AUTO(tally_release) struct tally old = { .facets = live->tally.facets };
	live->tally.facets = (typeof(old.facets)){};
	live->tally.words = 0;
	vec_for_each(used, &old.facets)
		TRY(tally_add_facet(&live->tally, used->facet, used->context.argument));
	return nullptr;
}

void live_tally_release(struct live_tally *live)
{
	tally_release(&live->tally);
	arena_release(&live->arena);
}
