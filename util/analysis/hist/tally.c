#include "util/analysis/hist/tally.h"

constexpr uint32_t PENDING_FRAME = 1U << 31;

enum {

	PENDING_SAMPLES = 64,
};

struct error *tally_add_facet(struct tally *tally, const struct facet *facet, const char *argument)
{
	vec_for_each(used, &tally->facets)
		if (tally_facet_is(used, facet, argument))
			return nullptr;
	struct tally_facet added = { facet,
				     { tally->profile, nullptr, argument },
				     1 + tally->words };

	if (facet->open)
		TRY(facet->open(&added.context));
	vec_push(&tally->facets, added);
	tally->words += facet->words;
	return nullptr;
}

static uint32_t frame_item(struct tally_worker *worker, struct scanner *scanner, struct frame frame)
{
	struct address_lookup lookup = address_cache_find(
		worker->cached_frames, scanner, frame.address, frame.mode, frame.is_return);
	if (lookup.found)
		return lookup.slot->id;

	/* A call can be a function's last instruction, so a caller is known by the call. */
	struct place place = scanner_place(scanner, frame.address - frame.is_return, frame.mode);
	place.is_return = frame.is_return;
	struct pending_stacks *pending = &worker->pending_stacks;
	uint32_t item = PENDING_FRAME | pending->slots.len;
	vec_reserve(&pending->places, PLACE_WORDS);
	place_pack(place, pending->places.at + pending->places.len);
	pending->places.len += PLACE_WORDS;
	vec_push(&pending->slots, lookup.slot);
	address_cache_keep(lookup, machine_dso(scanner->profile->machine, place.dso), item);
	return item;
}

static void take_stack(const struct tally *tally, struct tally_worker *worker,
		       struct scanner *scanner, const struct sample *sample)
{
	struct stack stack = stack_read(worker->reader, scanner, sample, tally->max_stack);
	worker->cuts[stack.cut] += stack.depth || stack.cut;
	u32_vec *items = &worker->pending_stacks.items;
	vec_reserve(items, stack.depth + 1);
	uint32_t *item = items->at + items->len;
	for (uint32_t i = 0; i < stack.depth; i++)
		item[i] = frame_item(worker, scanner, stack.frames[i]);
	item[stack.depth] = stack.cut && stack.depth < tally->max_stack;
	items->len += stack.depth + 1;
	vec_push(&worker->pending_stacks.ends, items->len);
}

static void identify_frames(struct tally_worker *worker)
{
	struct pending_stacks *pending = &worker->pending_stacks;
	if (!pending->slots.len)
		return;
	vec_reserve(&pending->ids, pending->slots.len);
	uint32_t *ids = pending->ids.at;
	keymap_add_many(&worker->frames, pending->places.at, PLACE_WORDS, pending->slots.len, ids);
	if (worker->frames.len >= PENDING_FRAME)
		out_of_memory();
	/* Of two frames that share a slot, the later has it. */
	for (size_t i = 0; i < pending->slots.len; i++)
		pending->slots.at[i]->id = ids[i];
	for (size_t i = 0, count = pending->items.len; i < count; i++)
		if (pending->items.at[i] & PENDING_FRAME)
			pending->items.at[i] = ids[pending->items.at[i] - PENDING_FRAME];
	pending->places.len = pending->slots.len = 0;
}

static void identify_stacks(struct tally_worker *worker, size_t stride)
{
	identify_frames(worker);
	struct pending_stacks *pending = &worker->pending_stacks;
	uint32_t ids[PENDING_SAMPLES];
	id_lists_add_many(&worker->stacks, pending->items.at, pending->ends.at, pending->ends.len,
			  ids);
	for (size_t i = 0; i < pending->ends.len; i++)
		worker->pending[i * stride] |= (uint64_t)ids[i] << 32;
	pending->items.len = pending->ends.len = 0;
}

static void count_pending(const struct tally *tally, struct tally_worker *worker)
{
	struct keymap *map = &worker->counts;
	size_t stride = map->key_words + map->value_words;
	if (tally->max_stack)
		identify_stacks(worker, stride);
	uint32_t ids[PENDING_SAMPLES];
	keymap_add_many(map, worker->pending, stride, worker->pending_count, ids);
	for (uint32_t i = 0; i < worker->pending_count; i++) {
		const uint64_t *more = worker->pending + i * stride + map->key_words;
		uint64_t *counts = keymap_value(map, ids[i]);
		counts[TALLY_SAMPLES]++;
		counts[TALLY_PERIOD] += more[TALLY_PERIOD];
		for (uint32_t measure = 0; measure < tally->measure_count; measure++) {
			size_t at = TALLY_MEASURES + 2 * measure;
			/* No branch: whether a sample has a measure cannot be predicted. */
			counts[at] = measure_add(tally->measures[measure], counts[at],
						 more[at] & -more[at + 1]);
			counts[at + 1] += more[at + 1];
		}
	}
	worker->pending_count = 0;
}

static void count_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct tally *tally = context;
	struct tally_worker *worker = &tally->workers.at[scanner->worker];
	uint64_t period = tally->weigh ? tally->weigh(sample) : sample->period;
	if (__builtin_expect(scanner->excluded, 0)) {
		uint64_t *counts = keymap_at(&worker->excluded, KEY(sample->event->index));
		counts[TALLY_SAMPLES]++;
		counts[TALLY_PERIOD] += period;
		return;
	}

	const struct keymap *map = &worker->counts;
	uint64_t *key = worker->pending +
			(size_t)worker->pending_count * (map->key_words + map->value_words);
	uint64_t *counts = key + map->key_words;
	counts[TALLY_PERIOD] = period;
	key[0] = sample->event->index;
	if (tally->max_stack)
		take_stack(tally, worker, scanner, sample);
	const struct tally_facet *end = tally->facets.at + tally->facets.len;
	for (const struct tally_facet *used = tally->facets.at; used < end; used++)
		used->facet->take(&used->context, scanner, sample, key + used->at);
	for (uint32_t i = 0; i < tally->measure_count; i++) {
		uint64_t *sum = &counts[TALLY_MEASURES + 2 * i];
		sum[1] = tally->measures[i]->take(sample, sum);
	}
	if (++worker->pending_count == PENDING_SAMPLES)
		count_pending(tally, worker);
}

void tally_settle(struct tally *tally)
{
	vec_for_each(worker, &tally->workers)
		if (worker->pending_count)
			count_pending(tally, worker);
}

void tally_seal(struct tally *tally)
{
	tally_settle(tally);
	tally->sealed = true;
	vec_for_each(worker, &tally->workers) {
		keymap_seal(&worker->counts);
		keymap_seal(&worker->frames);
		id_lists_seal(&worker->stacks);
	}
}

static void count_branches(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct sample one = *sample;
	one.period = 1;
	for (uint32_t at = 0; at < sample->branches.count; at += BRANCH_WORDS) {
		one.branches = (struct words){ sample->branches.bytes + at * sizeof(uint64_t),
					       BRANCH_WORDS };
		/* As in perf, a branch counts where it lands. */
		one.ip = branch_to(&one, 0);
		one.misc = scanner_mode_of(scanner, one.ip);
		count_sample(context, scanner, &one);
	}
}

struct visitor tally_visitor(struct tally *tally)
{
	vec_resize(&tally->workers, workers_count());
	vec_for_each(worker, &tally->workers) {
		worker->counts =
			KEYMAP(1 + tally->words, TALLY_MEASURES + 2 * tally->measure_count);
		worker->pending = xcalloc(PENDING_SAMPLES,
					  (worker->counts.key_words + worker->counts.value_words) *
						  sizeof(uint64_t));
		worker->excluded = KEYMAP(1, TALLY_MEASURES);
		worker->frames = KEYMAP(PLACE_WORDS, 0);
		if (tally->max_stack) {
			worker->reader = stack_reader_create();
			worker->cached_frames = xcalloc(1, sizeof(*worker->cached_frames));
		}
	}
	return (struct visitor){ .context = tally,
				 .sample = tally->by_branch ? count_branches : count_sample,
				 .wants_excluded = true };
}

static void pending_stacks_release(struct pending_stacks *pending)
{
	vec_release(&pending->items);
	vec_release(&pending->ends);
	vec_release(&pending->places);
	vec_release(&pending->slots);
	vec_release(&pending->ids);
}

void tally_release(struct tally *tally)
{
	vec_for_each(worker, &tally->workers) {
		keymap_release(&worker->counts);
		free(worker->pending);
		keymap_release(&worker->excluded);
		keymap_release(&worker->frames);
		id_lists_release(&worker->stacks);
		if (worker->reader)
			stack_reader_destroy(worker->reader);
		free(worker->cached_frames);
		pending_stacks_release(&worker->pending_stacks);
	}
	vec_release(&tally->workers);
	vec_for_each(used, &tally->facets)
		if (used->facet->close)
			used->facet->close(&used->context);
	vec_release(&tally->facets);
}
