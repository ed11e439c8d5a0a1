#include "util/analysis/tally.h"

struct error *tally_add_facet(struct tally *tally, const struct facet *facet, const char *argument)
{
	vec_for_each(used, &tally->facets)
		if (tally_facet_is(used, facet, argument))
			return NULL;
	struct tally_facet added = { facet, { tally->profile, NULL, argument }, 1 + tally->words };
	if (added.at + facet->words > TALLY_MOST_WORDS)
		return error_usage("too many sort keys; leave some out");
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
		&worker->cached_frames[(frame.address ^ frame.address >> 12) % CACHED_FRAMES];
	if (cached->address == frame.address && cached->setting == setting)
		return cached->id;

	/* A call can be a function's last instruction, so a caller is known by the call. */
	struct place place = scanner_place(scanner, frame.address - frame.is_return, frame.mode);
	place.is_return = frame.is_return;
	uint64_t words[PLACE_WORDS];
	place_pack(place, words);
	*cached = (struct cached_frame){ frame.address, setting,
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

static void count_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct tally *tally = context;
	struct tally_worker *worker = &tally->workers.at[scanner->worker];
	uint64_t key[TALLY_MOST_WORDS];
	key[0] = sample->event->index;
	if (__builtin_expect(scanner->excluded, 0)) {
		key[0] |= TALLY_EXCLUDED;
		memset(key + 1, 0, tally->words * sizeof(*key));
	} else {
		if (tally->max_stack)
			key[0] |= (uint64_t)stack_id(tally, worker, scanner, sample) << 32;
		for (size_t i = 0; i < tally->facets.len; i++) {
			const struct tally_facet *used = &tally->facets.at[i];
			used->facet->take(&used->context, scanner, sample, key + used->at);
		}
	}

	/* The default keys are worth a loop of known length. */
	enum {
		USUAL_WORDS = 2 + PLACE_WORDS
	};
	uint32_t id = worker->counts.key_words == USUAL_WORDS
			      ? keymap_add_sized(&worker->counts, key, USUAL_WORDS)
			      : keymap_add(&worker->counts, key);
	uint64_t *counts = keymap_value(&worker->counts, id);
	counts[TALLY_SAMPLES]++;
	counts[TALLY_PERIOD] += tally->weigh ? tally->weigh(sample) : sample->period;
	for (uint32_t i = 0; i < tally->measure_count; i++) {
		uint64_t value;
		if (tally->measures[i]->take(sample, &value)) {
			uint64_t *sum = &counts[TALLY_MEASURES + 2 * i];
			sum[0] = measure_add(tally->measures[i], sum[0], value);
			sum[1]++;
		}
	}
}

static void count_branches(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct sample one = *sample;
	one.period = 1;
	for (uint32_t at = 0; at < sample->branches.count; at += BRANCH_WORDS) {
		one.branches = (struct words){ sample->branches.bytes + at * sizeof(uint64_t),
					       BRANCH_WORDS };
		count_sample(context, scanner, &one);
	}
}

struct visitor tally_visitor(struct tally *tally)
{
	vec_resize(&tally->workers, workers_count());
	vec_for_each(worker, &tally->workers) {
		worker->counts =
			KEYMAP(1 + tally->words, TALLY_MEASURES + 2 * tally->measure_count);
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
