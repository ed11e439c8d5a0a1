#include "util/analysis/tally.h"

enum {
	CACHED_FRAMES = 1 << 14,
	PENDING_SAMPLES = 64,
	BRANCH_WORDS = 3,
};

struct error *tally_add_facet(struct tally *tally, const struct facet *facet, const char *argument)
{
	vec_for_each(used, &tally->facets)
		if (tally_facet_is(used, facet, argument))
			return NULL;
	struct tally_facet added = { facet, { tally->profile, NULL, argument }, 1 + tally->words };

	if (facet->open)
		TRY(facet->open(&added.context));
	vec_push(&tally->facets, added);
	tally->words += facet->words;
	return NULL;
}

static uint32_t frame_id(struct tally_worker *worker, struct scanner *scanner, struct frame frame)
{
	const struct task *task = scanner->task;
	layout_id layout =
		frame.mode == PERF_RECORD_MISC_KERNEL ? task->kernel_layout : task->layout;
	uint64_t setting = (uint64_t)layout << 32 | frame.mode << 2 | frame.is_return << 1 | 1;
	struct cached_frame *cached =
		&worker->cached_frames[(frame.address ^ frame.address >> 14) % CACHED_FRAMES];
	if (cached->address == frame.address && cached->setting == setting)
		return cached->id;

	/* A call can be a function's last instruction, so a caller is known by the call. */
	struct place place = scanner_place(scanner, frame.address - frame.is_return, frame.mode);
	place.is_return = frame.is_return;
	uint64_t words[PLACE_WORDS];
	place_pack(place, words);
	/* JIT code is replaced with no change of layout, so it is never found in the cache. */
	bool lasting = machine_dso(scanner->profile->machine, place.dso)->kind != BINARY_JIT;
	*cached = (struct cached_frame){ frame.address, lasting ? setting : 0,
					 keymap_add_sized(&worker->frames, words, PLACE_WORDS) };
	return cached->id;
}

static uint32_t stack_id(const struct tally *tally, struct tally_worker *worker,
			 struct scanner *scanner, const struct sample *sample)
{
	struct stack stack = stack_read(worker->reader, scanner, sample, tally->max_stack);
	worker->cuts[stack.cut] += stack.depth || stack.cut;
	vec_reserve(&worker->stack, stack.depth + 1);
	for (uint32_t i = 0; i < stack.depth; i++)
		worker->stack.at[i] = frame_id(worker, scanner, stack.frames[i]);
	worker->stack.at[stack.depth] = stack.cut && stack.depth < tally->max_stack;
	return id_lists_add(&worker->stacks, worker->stack.at, stack.depth + 1);
}

static void count_pending(const struct tally *tally, struct tally_worker *worker)
{
	struct keymap *map = &worker->counts;
	size_t stride = map->key_words + map->value_words;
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
		key[0] |= (uint64_t)stack_id(tally, worker, scanner, sample) << 32;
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
		one.ip = sort_key_branch(&one).to;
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
			worker->cached_frames = xcalloc(CACHED_FRAMES, sizeof(struct cached_frame));
		}
	}
	return (struct visitor){ .context = tally,
				 .sample = tally->by_branch ? count_branches : count_sample,
				 .wants_excluded = true };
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
		vec_release(&worker->stack);
	}
	vec_release(&tally->workers);
	vec_for_each(used, &tally->facets)
		if (used->facet->close)
			used->facet->close(&used->context);
	vec_release(&tally->facets);
}
