#include "util/view/export/pprof_samples.h"

#include "util/base/sort.h"
#include "util/profile/armnn.h"
#include "util/view/export/selection.h"

/* A raw key of the tally. Owners are few, so each worker numbers its own. */
enum key_word {
	KEY_STACK,
	KEY_PLACE,
	KEY_OWNER = KEY_PLACE + PLACE_WORDS, /* twice its number, plus whether it steps back */
	KEY_WORDS,
};

struct owners {
	struct keymap ids;
	WORKER_PADDING;
};

struct counter {
	struct pprof_samples *samples;
	struct selection selection;
	struct tally tally;
	struct visitor visitor;
	VEC(struct owners) owners; /* by worker */
};

static void counter_release(struct counter *counter)
{
	selection_release(&counter->selection);
	tally_release(&counter->tally);
	vec_for_each(owners, &counter->owners)
		keymap_release(&owners->ids);
	vec_release(&counter->owners);
}

static void take_sample(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	const struct counter *counter = context->state;
	const struct pprof_samples *samples = counter->samples;
	const struct task *task = scanner->task;
	uint64_t owner[OWNER_WORDS] = { [OWNER_COMM] = task->comm,
					[OWNER_THREAD] = (uint64_t)task->pid << 32 | task->tid,
					[OWNER_EVENT] = sample->event->index };
	if (samples->layer)
		samples->layer->facet->take(&samples->layer_context, scanner, sample,
					    &owner[OWNER_LAYER]);
	uint64_t id =
		keymap_add_sized(&counter->owners.at[scanner->worker].ids, owner, OWNER_WORDS);
	place_pack(scanner_place(scanner, sample->ip, sample_mode(sample)), value);
	value[PLACE_WORDS] = 2 * id + sample_steps_back(sample);
}

static void visit(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct counter *counter = context;
	if (selection_take(&counter->selection, scanner, sample))
		counter->visitor.sample(counter->visitor.context, scanner, sample);
}

static struct error *count_samples(struct counter *counter)
{
	static const struct facet facet = { KEY_WORDS - KEY_PLACE, take_sample };
	TRY(tally_add_facet(&counter->tally, &facet, nullptr));
	counter->tally.facets.at->context.state = counter;
	for (unsigned int i = 0; i < workers_count(); i++)
		vec_push(&counter->owners, (struct owners){ KEYMAP(OWNER_WORDS, 0) });
	counter->visitor = tally_visitor(&counter->tally);
	TRY(selection_scan(&counter->selection, &(struct visitor){ counter, visit }));
	tally_seal(&counter->tally);
	return nullptr;
}

/* Puts the keys in order, and seals the map. Gives each old id's new one, to be freed. */
static uint32_t *sort_keys(struct keymap *map)
{
	keymap_seal(map);
	AUTO_FREE struct ranked *order = xreallocarray(nullptr, map->len, sizeof(*order));
	for (uint32_t id = 0; id < map->len; id++)
		order[id].value = id;
	for (uint32_t word = 0; word < map->key_words; word++) {
		for (uint32_t i = 0; i < map->len; i++)
			order[i].key = keymap_key(map, order[i].value)[word];
		sort_ranked(order, map->len);
	}
	for (uint32_t word = 0; word < map->key_words; word++) {
		for (uint32_t i = 0; i < map->len; i++)
			order[i].key = keymap_key(map, order[i].value)[word];
		for (uint32_t i = 0; i < map->len; i++)
			keymap_key(map, i)[word] = order[i].key;
	}
	uint32_t *new_ids = xreallocarray(nullptr, map->len, sizeof(*new_ids));
	for (uint32_t i = 0; i < map->len; i++)
		new_ids[order[i].value] = i;
	return new_ids;
}

/* Uses up a worker's tables. The chains have the ids that their maps gave. */
static void add_chains(struct pprof_samples *samples, struct tally_worker *worker,
		       const uint32_t *owner_ids)
{
	const struct keymap *counts = &worker->counts;
	AUTO_FREE uint32_t *place_ids =
		xreallocarray(nullptr, worker->frames.len, sizeof(*place_ids));
	keymap_add_many(&samples->places, worker->frames.rows, PLACE_WORDS, worker->frames.len,
			place_ids);
	keymap_release(&worker->frames);

	u32_vec *items = &samples->chains.items;
	for (uint32_t id = 0; id < counts->len; id++) {
		const uint64_t *key = keymap_key(counts, id), *sums = keymap_value(counts, id);
		uint32_t sampled = keymap_add_sized(&samples->places, key + KEY_PLACE, PLACE_WORDS);
		vec_push(items, owner_ids[key[KEY_OWNER] / 2]);
		vec_push(items, 2 * sampled + key[KEY_OWNER] % 2);
		struct id_list frames = {};
		if (id_lists_count(&worker->stacks))
			frames = id_lists_get(&worker->stacks, key[KEY_STACK] >> 32);
		for (uint32_t i = 0; i + 1 < frames.len; i++)
			vec_push(items, place_ids[frames.at[i]]);
		if (frames.len < 2)
			vec_push(items, sampled);
		if (frames.len && frames.at[frames.len - 1])
			vec_push(items, KEYMAP_ABSENT);
		chains_close(&samples->chains, sums[TALLY_SAMPLES], sums[TALLY_PERIOD]);
	}
	keymap_release(&worker->counts);
	id_lists_release(&worker->stacks);
}

static void add_workers(struct counter *counter)
{
	const struct machine *machine = counter->tally.profile->machine;
	for (size_t i = 0; i < counter->owners.len; i++) {
		const struct keymap *owners = &counter->owners.at[i].ids;
		AUTO_FREE uint32_t *ids = xreallocarray(nullptr, owners->len, sizeof(*ids));
		for (uint32_t id = 0; id < owners->len; id++) {
			uint64_t *owner = keymap_key(owners, id);
			owner[OWNER_COMM] = machine_comm_in_hindsight(machine, owner[OWNER_COMM]);
			ids[id] = keymap_add(&counter->samples->owners, owner);
		}
		add_chains(counter->samples, &counter->tally.workers.at[i], ids);
	}
}

static void put_in_order(struct pprof_samples *samples)
{
	AUTO_FREE uint32_t *owners = sort_keys(&samples->owners);
	AUTO_FREE uint32_t *places = sort_keys(&samples->places);
	vec_for_each(chain, &samples->chains) {
		uint32_t *items = samples->chains.items.at + chain->first;
		items[ITEM_OWNER] = owners[items[ITEM_OWNER]];
		items[ITEM_ACCESS] = 2 * places[items[ITEM_ACCESS] / 2] + items[ITEM_ACCESS] % 2;
		for (uint32_t i = ITEM_STACK; i < chain->len; i++) {
			bool is_cut = items[i] == KEYMAP_ABSENT;
			items[i] = is_cut ? samples->places.len : places[items[i]];
			samples->has_cuts |= is_cut;
		}
	}
	chains_sort(&samples->chains);
}

struct error *pprof_samples_find(struct pprof_samples *samples, struct profile *profile,
				 const struct export_options *options)
{
	*samples = (struct pprof_samples){ .owners = KEYMAP(OWNER_WORDS, 0),
					   .places = KEYMAP(PLACE_WORDS, 0),
					   .layer_context = { profile } };
	if (recording_has_armnn(profile->recording)) {
		const struct sort_key *layer;
		TRY(sort_key_find(profile, "layer", &layer));
		TRY(layer->facet->open(&samples->layer_context));
		samples->layer = layer;
	}
	AUTO(counter_release)
	struct counter counter = { samples, .tally = { profile, options->rows.max_stack } };
	selection_init(&counter.selection, profile, options, nullptr);
	TRY(count_samples(&counter));
	add_workers(&counter);
	put_in_order(samples);
	return nullptr;
}

void pprof_samples_release(struct pprof_samples *samples)
{
	chains_release(&samples->chains);
	keymap_release(&samples->owners);
	keymap_release(&samples->places);
	if (samples->layer)
		samples->layer->facet->close(&samples->layer_context);
}
