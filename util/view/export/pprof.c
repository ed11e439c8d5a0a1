/*
 * pprof's format. Its locations are instructions, which a histogram's cells no longer tell apart,
 * so this draws the tally that a histogram would be made of.
 */
#include "util/analysis/data_types/attribution.h"
#include "util/analysis/places.h"
#include "util/base/clock.h"
#include "util/base/progress.h"
#include "util/base/sort.h"
#include "util/profile/armnn.h"
#include "util/view/export/chains.h"
#include "util/view/export/pprof_code.h"
#include "util/view/export/selection.h"

/* The tally's facets, in this order. The last is there only with Arm NN. */
enum part {
	PART_ACCESS,
	PART_PID,
	PART_TID,
	PART_COMM,
	PART_LAYER,
	PARTS,
};

/* A sample as a chain: these items, then its locations, innermost first. */
enum item {
	ITEM_EVENT,
	ITEM_PID,
	ITEM_TID,
	ITEM_COMM,
	ITEM_LAYER_HIGH,
	ITEM_LAYER_LOW,
	ITEM_ACCESS, /* in `accesses` */
	ITEM_STACK,
};

enum {
	MOST_LABELS = 6,
};

struct pprof {
	struct selection selection;
	struct tally tally;
	struct visitor counter;
	const struct sort_key *keys[PARTS];

	struct keymap places, accesses; /* sorted */
	struct chains samples;
	bool has_cuts;		  /* the location after the last place stands for lost frames */
	u32_vec events, of_event; /* those with samples, and each one's index there */
	struct pprof_file file;
};

static void pprof_release(struct pprof *pprof)
{
	selection_release(&pprof->selection);
	tally_release(&pprof->tally);
	keymap_release(&pprof->places);
	keymap_release(&pprof->accesses);
	chains_release(&pprof->samples);
	vec_release(&pprof->events);
	vec_release(&pprof->of_event);
	pprof_file_release(&pprof->file);
}

static void visit(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct pprof *pprof = context;
	if (selection_take(&pprof->selection, scanner, sample))
		pprof->counter.sample(pprof->counter.context, scanner, sample);
}

static struct error *count_samples(struct pprof *pprof, struct profile *profile)
{
	static const char *const names[PARTS] = { "typeoff", "tgid", "tid", "comm", "layer" };
	enum part end = recording_has_armnn(profile->recording) ? PARTS : PART_LAYER;
	for (enum part part = 0; part < end; part++) {
		TRY(sort_key_find(profile, names[part], &pprof->keys[part]));
		TRY(tally_add_facet(&pprof->tally, pprof->keys[part]->facet, NULL));
	}
	pprof->counter = tally_visitor(&pprof->tally);
	TRY(selection_scan(&pprof->selection,
			   &(struct visitor){ pprof, visit, .wants_symbols = true }));
	tally_settle(&pprof->tally);
	return NULL;
}

static const uint64_t *part_of(const struct pprof *pprof, const uint64_t *key, enum part part)
{
	return key + pprof->tally.facets.at[part].at;
}

/* Numbers the keys anew, in their order, so that ids do not depend on the workers. */
static void sort_keys(struct keymap *map)
{
	AUTO(keymap_release) struct keymap old = *map;
	*map = KEYMAP(old.key_words, 0);
	AUTO_FREE struct ranked *order = xreallocarray(NULL, old.len, sizeof(*order));
	for (uint32_t id = 0; id < old.len; id++)
		order[id].value = id;
	for (uint32_t word = 0; word < old.key_words; word++) {
		for (uint32_t i = 0; i < old.len; i++)
			order[i].key = keymap_key(&old, order[i].value)[word];
		sort_ranked(order, old.len);
	}
	for (uint32_t i = 0; i < old.len; i++)
		keymap_add(map, keymap_key(&old, order[i].value));
}

static void collect_places(struct pprof *pprof)
{
	vec_for_each(worker, &pprof->tally.workers) {
		for (uint32_t id = 0; id < worker->frames.len; id++)
			keymap_add(&pprof->places, keymap_key(&worker->frames, id));
		for (uint32_t id = 0; id < worker->counts.len; id++)
			keymap_add(&pprof->accesses,
				   part_of(pprof, keymap_key(&worker->counts, id), PART_ACCESS));
	}
	for (uint32_t id = 0; id < pprof->accesses.len; id++)
		keymap_add(&pprof->places, keymap_key(&pprof->accesses, id));
	sort_keys(&pprof->places);
	sort_keys(&pprof->accesses);
}

static void push_stack(struct pprof *pprof, const struct tally_worker *worker, const uint64_t *key,
		       const uint32_t *place_of_frame)
{
	u32_vec *items = &pprof->samples.items;
	struct id_list frames = { 0 };
	if (pprof->tally.max_stack)
		frames = id_lists_get(&worker->stacks, *key >> 32);
	for (uint32_t i = 0; i + 1 < frames.len; i++)
		vec_push(items, place_of_frame[frames.at[i]]);
	if (frames.len < 2)
		vec_push(items, keymap_find(&pprof->places, part_of(pprof, key, PART_ACCESS)));
	if (frames.len && frames.at[frames.len - 1]) {
		vec_push(items, pprof->places.len);
		pprof->has_cuts = true;
	}
}

static void collect_samples(struct pprof *pprof, const struct tally_worker *worker)
{
	const struct machine *machine = pprof->tally.profile->machine;
	AUTO_FREE uint32_t *place_of_frame = xcalloc(worker->frames.len, sizeof(*place_of_frame));
	keymap_add_many(&pprof->places, worker->frames.rows, PLACE_WORDS, worker->frames.len,
			place_of_frame);
	for (uint32_t id = 0; id < worker->counts.len; id++) {
		const uint64_t *key = keymap_key(&worker->counts, id);
		uint64_t layer = pprof->keys[PART_LAYER] ? *part_of(pprof, key, PART_LAYER) : 0;
		const uint32_t items[ITEM_STACK] = {
			[ITEM_EVENT] = (uint32_t)*key,
			[ITEM_PID] = *part_of(pprof, key, PART_PID),
			[ITEM_TID] = *part_of(pprof, key, PART_TID),
			[ITEM_COMM] =
				machine_comm_in_hindsight(machine, *part_of(pprof, key, PART_COMM)),
			[ITEM_LAYER_HIGH] = layer >> 32,
			[ITEM_LAYER_LOW] = (uint32_t)layer,
			[ITEM_ACCESS] =
				keymap_find(&pprof->accesses, part_of(pprof, key, PART_ACCESS)),
		};
		vec_append(&pprof->samples.items, items, ITEM_STACK);
		push_stack(pprof, worker, key, place_of_frame);
		const uint64_t *counts = keymap_value(&worker->counts, id);
		chains_close(&pprof->samples, counts[TALLY_SAMPLES], counts[TALLY_PERIOD]);
	}
}

/* pprof cannot open a file with no quantity, so without samples the first event stands in. */
static void collect_events(struct pprof *pprof)
{
	vec_resize(&pprof->of_event, pprof->tally.profile->recording->events.len);
	vec_for_each(sample, &pprof->samples) {
		uint32_t event = chain_items(&pprof->samples, sample)[ITEM_EVENT];
		if (pprof->events.len && *vec_last(&pprof->events) == event)
			continue;
		pprof->of_event.at[event] = pprof->events.len;
		vec_push(&pprof->events, event);
	}
	if (!pprof->events.len && pprof->of_event.len)
		vec_push(&pprof->events, 0);
}

/* Each event has two values: its samples and its period. One timer has the names that Go uses. */
static void write_quantities(struct pprof *pprof, const struct event *event, bool first)
{
	struct pprof_file *file = &pprof->file;
	bool alone = pprof->events.len == 1, is_time = event_is_timer(event);
	AUTO_FREE char *count_name = xasprintf("%s_samples", event->name);
	Pprof__Quantity count = PPROF__QUANTITY__INIT, period = PPROF__QUANTITY__INIT;
	count.name = pprof_file_string(file, alone ? "samples" : count_name);
	count.unit = pprof_file_string(file, "count");
	period.name = pprof_file_string(file, alone && is_time ? "cpu" : event->name);
	period.unit = pprof_file_string(file, is_time ? "nanoseconds" : "count");

	Pprof__Profile part = PPROF__PROFILE__INIT;
	part.quantities = (Pprof__Quantity *[]){ &count, &period };
	part.n_quantities = 2;
	if (first) {
		const struct perf_event_attr *attr = &event->attr;
		part.default_quantity_name = period.name;
		part.period_quantity = &period;
		if (!attr->freq)
			part.period = (int64_t)attr->sample_period;
		else if (is_time && attr->sample_freq)
			part.period = (int64_t)(NANOSECONDS_PER_SECOND / attr->sample_freq);
	}
	pprof_file_add(file, &part);
}

static void write_summary(struct pprof *pprof)
{
	const struct recording *recording = pprof->tally.profile->recording;
	const struct features *features = &recording->features;
	vec_for_each(event, &pprof->events)
		write_quantities(pprof, recording->events.at[*event], event == pprof->events.at);

	Pprof__Profile part = PPROF__PROFILE__INIT;
	uint64_t first = features->first_sample_time, last = features->last_sample_time;
	part.duration_ns = (int64_t)(MAX(first, last) - first);
	/* Without a clock to go by, a recording ended when its file was last written. */
	if (features_has(features, FEATURE_CLOCK_DATA) && first)
		part.start_ns =
			(int64_t)(features->clock.wall_ns + first - features->clock.clock_ns);
	else if (!recording->header.piped)
		part.start_ns =
			(int64_t)((uint64_t)recording->header.modified * NANOSECONDS_PER_SECOND -
				  part.duration_ns);
	pprof_file_add(&pprof->file, &part);
}

/* What one sample's message is made of. */
struct draft {
	Pprof__Label labels[MOST_LABELS];
	Pprof__Label *label_list[MOST_LABELS];
	size_t label_count;
	u64_vec locations;
	VEC(int64_t) values;
	struct text text;
};

static void draft_release(struct draft *draft)
{
	vec_release(&draft->locations);
	vec_release(&draft->values);
	text_release(&draft->text);
}

static Pprof__Label *add_label(struct pprof *pprof, struct draft *draft, const char *name)
{
	Pprof__Label *label = &draft->labels[draft->label_count];
	draft->label_list[draft->label_count++] = label;
	pprof__label__init(label);
	label->name = pprof_file_string(&pprof->file, name);
	return label;
}

/* Takes the label's value from draft->text. */
static void add_text_label(struct pprof *pprof, struct draft *draft, const char *name)
{
	int64_t text = pprof_file_string(&pprof->file, text_string(&draft->text));
	if (text)
		add_label(pprof, draft, name)->text = text;
	draft->text.len = 0;
}

static void add_key_label(struct pprof *pprof, struct draft *draft, const char *name,
			  enum part part, uint64_t value)
{
	pprof->keys[part]->print(&pprof->tally.facets.at[part].context, &value, &draft->text);
	add_text_label(pprof, draft, name);
}

static void add_thread_labels(struct pprof *pprof, struct draft *draft, const uint32_t *items)
{
	add_key_label(pprof, draft, "thread", PART_COMM, items[ITEM_COMM]);
	if ((int32_t)items[ITEM_PID] > 0)
		add_label(pprof, draft, "pid")->number = items[ITEM_PID];
	if ((int32_t)items[ITEM_TID] > 0)
		add_label(pprof, draft, "tid")->number = items[ITEM_TID];
	if (pprof->keys[PART_LAYER])
		add_key_label(pprof, draft, "layer", PART_LAYER,
			      (uint64_t)items[ITEM_LAYER_HIGH] << 32 | items[ITEM_LAYER_LOW]);
}

/* The field has its type before it, since pprof adds up a label's equal values. */
static void add_data_labels(struct pprof *pprof, struct draft *draft,
			    const struct typed_access *access)
{
	if (!access->type)
		return;
	text_puts(&draft->text, access->type->name);
	add_text_label(pprof, draft, "type");
	text_printf(&draft->text, "%s.", access->type->name);
	if (!type_add_field_name(&draft->text, access->type, access->offset, access->size))
		draft->text.len = 0;
	add_text_label(pprof, draft, "field");
}

static void write_sample(struct pprof *pprof, struct draft *draft, const struct chain *chain)
{
	const uint32_t *items = chain_items(&pprof->samples, chain);
	draft->locations.len = draft->values.len = 0;
	for (uint32_t i = ITEM_STACK; i < chain->len; i++)
		vec_push(&draft->locations, items[i] + 1ULL);
	vec_resize(&draft->values, 2 * pprof->events.len);
	int64_t *values = draft->values.at + 2 * (size_t)pprof->of_event.at[items[ITEM_EVENT]];
	values[0] = (int64_t)chain->samples;
	values[1] = (int64_t)chain->period;

	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	sample.location_ids = draft->locations.at;
	sample.n_location_ids = draft->locations.len;
	sample.values = draft->values.at;
	sample.n_values = draft->values.len;
	sample.labels = draft->label_list;
	sample.n_labels = draft->label_count;
	Pprof__Profile part = PPROF__PROFILE__INIT;
	part.samples = (Pprof__Sample *[]){ &sample };
	part.n_samples = 1;
	pprof_file_add(&pprof->file, &part);
}

static void write_samples(struct pprof *pprof)
{
	AUTO_FREE struct attribution *found =
		attribute_values(pprof->tally.profile, &pprof->accesses);
	AUTO(draft_release) struct draft draft = { 0 };
	const uint32_t *before = NULL;
	size_t thread_labels = 0;
	vec_for_each(chain, &pprof->samples) {
		const uint32_t *items = chain_items(&pprof->samples, chain);
		if (!before || memcmp(before, items, ITEM_ACCESS * sizeof(*items)) != 0) {
			draft.label_count = 0;
			add_thread_labels(pprof, &draft, items);
			thread_labels = draft.label_count;
		}
		before = items;
		draft.label_count = thread_labels;
		add_data_labels(pprof, &draft, &found[items[ITEM_ACCESS]].access);
		write_sample(pprof, &draft, chain);
	}
}

struct error *export_pprof(struct profile *profile, const struct export_options *options, FILE *out)
{
	AUTO(pprof_release)
	struct pprof pprof = { .tally = { profile, options->rows.max_stack },
			       .places = KEYMAP(PLACE_WORDS, 0),
			       .accesses = KEYMAP(ACCESS_WORDS, 0) };
	selection_init(&pprof.selection, profile, options, NULL);
	TRY(count_samples(&pprof, profile));

	AUTO(progress_end) struct progress progress;
	progress_begin(&progress, "naming samples");
	collect_places(&pprof);
	vec_for_each(worker, &pprof.tally.workers)
		collect_samples(&pprof, worker);
	chains_sort(&pprof.samples);
	collect_events(&pprof);

	TRY(pprof_file_open(&pprof.file, out));
	write_summary(&pprof);
	pprof_add_code(&pprof.file, profile->machine, &pprof.places, options->rows.inlines);
	if (pprof.has_cuts)
		pprof_add_placeholder(&pprof.file, pprof.places.len + 1ULL, "[cut]");
	write_samples(&pprof);
	return pprof_file_finish(&pprof.file);
}
