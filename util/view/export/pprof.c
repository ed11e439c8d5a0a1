/* pprof's format: its quantities, and its samples with their labels. */
#include "util/analysis/places.h"
#include "util/base/clock.h"
#include "util/base/progress.h"
#include "util/binary/types/types.h"
#include "util/view/export/pprof_code.h"
#include "util/view/export/pprof_samples.h"

enum {
	MOST_LABELS = 6,
};

/* Strings of the file; 0 for none. */
struct data_labels {
	uint32_t type, field;
};

struct pprof {
	const struct profile *profile;
	struct pprof_samples samples;
	u32_vec events, of_event;     /* those with samples, and each one's index there */
	VEC(struct data_labels) data; /* by a sample's ITEM_ACCESS */
	struct pprof_file file;
};

static void pprof_release(struct pprof *pprof)
{
	pprof_samples_release(&pprof->samples);
	vec_release(&pprof->events);
	vec_release(&pprof->of_event);
	vec_release(&pprof->data);
	pprof_file_release(&pprof->file);
}

/* pprof cannot open a file with no quantity, so without samples the first event stands in. */
static void collect_events(struct pprof *pprof)
{
	const struct keymap *owners = &pprof->samples.owners;
	vec_resize(&pprof->of_event, pprof->profile->recording->events.len);
	for (uint32_t id = 0; id < owners->len; id++) {
		uint32_t event = keymap_key(owners, id)[OWNER_EVENT];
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
	const struct recording *recording = pprof->profile->recording;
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

/* The field has its type before it, since pprof adds up a label's equal values. */
static struct data_labels label_data(struct pprof_file *file, const struct typed_access *access)
{
	AUTO_TEXT struct text field = {};
	text_printf(&field, "%s.", access->type->name);
	if (!type_add_field_name(&field, access->type, access->offset, access->size))
		field.len = 0;
	struct data_labels labels = { pprof_file_string(file, access->type->name) };
	labels.field = pprof_file_string(file, text_string(&field));
	return labels;
}

static void find_data_labels(struct pprof *pprof)
{
	const struct pprof_samples *samples = &pprof->samples;
	size_t count = 2 * (size_t)samples->places.len;
	AUTO_FREE bool *sampled = xcalloc(count, sizeof(*sampled));
	vec_for_each(chain, &samples->chains)
		sampled[chain_items(&samples->chains, chain)[ITEM_ACCESS]] = true;
	AUTO_VEC VEC(struct type_query) queries = {};
	for (size_t access = 0; access < count; access++) {
		struct place place = places_get(&samples->places, access / 2);
		if (sampled[access])
			vec_push(&queries,
				 (struct type_query){ place_binary(pprof->profile->machine, place),
						      place.offset, access % 2 });
	}
	if (queries.len)
		binary_typed_accesses(queries.at, queries.len);

	vec_resize(&pprof->data, count);
	for (size_t access = 0, query = 0; access < count; query += sampled[access++])
		if (sampled[access] && queries.at[query].access.type)
			pprof->data.at[access] =
				label_data(&pprof->file, &queries.at[query].access);
}

/* What one sample's message is made of. */
struct draft {
	Pprof__Label labels[MOST_LABELS];
	Pprof__Label *label_list[MOST_LABELS];
	size_t label_count;
	u64_vec locations;
	VEC(int64_t) values;
};

static void draft_release(struct draft *draft)
{
	vec_release(&draft->locations);
	vec_release(&draft->values);
}

/* A label has a string of the file or a number. With neither, it is left out. */
static void add_label(struct draft *draft, int64_t name, int64_t text, int64_t number)
{
	if (!text && number <= 0)
		return;
	Pprof__Label *label = &draft->labels[draft->label_count];
	draft->label_list[draft->label_count++] = label;
	pprof__label__init(label);
	label->name = name;
	label->text = text;
	label->number = number;
}

static void add_text_label(struct pprof_file *file, struct draft *draft, const char *name,
			   const char *text)
{
	int64_t string = pprof_file_string(file, text);
	add_label(draft, pprof_file_string(file, name), string, 0);
}

static void add_owner_labels(struct pprof *pprof, struct draft *draft, const uint64_t *owner)
{
	struct pprof_file *file = &pprof->file;
	struct comm_buffer buffer;
	add_text_label(file, draft, "thread",
		       machine_comm(pprof->profile->machine, owner[OWNER_COMM], &buffer));
	add_label(draft, pprof_file_string(file, "pid"), 0, (int32_t)(owner[OWNER_THREAD] >> 32));
	add_label(draft, pprof_file_string(file, "tid"), 0, (int32_t)owner[OWNER_THREAD]);
	if (!pprof->samples.layer)
		return;
	AUTO_TEXT struct text layer = {};
	pprof->samples.layer->print(&pprof->samples.layer_context, &owner[OWNER_LAYER], &layer);
	add_text_label(file, draft, "layer", text_string(&layer));
}

static void write_sample(struct pprof *pprof, struct draft *draft, const struct chain *chain,
			 uint32_t event)
{
	const uint32_t *items = chain_items(&pprof->samples.chains, chain);
	draft->locations.len = draft->values.len = 0;
	for (uint32_t i = ITEM_STACK; i < chain->len; i++)
		vec_push(&draft->locations, items[i] + 1ULL);
	vec_resize(&draft->values, 2 * pprof->events.len);
	int64_t *values = draft->values.at + 2 * (size_t)pprof->of_event.at[event];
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
	int64_t type = pprof_file_string(&pprof->file, "type");
	int64_t field = pprof_file_string(&pprof->file, "field");
	AUTO(draft_release) struct draft draft = {};
	const uint64_t *before = nullptr;
	size_t owner_labels = 0;
	vec_for_each(chain, &pprof->samples.chains) {
		const uint32_t *items = chain_items(&pprof->samples.chains, chain);
		const uint64_t *owner = keymap_key(&pprof->samples.owners, items[ITEM_OWNER]);
		if (owner != before) {
			draft.label_count = 0;
			add_owner_labels(pprof, &draft, before = owner);
			owner_labels = draft.label_count;
		}
		draft.label_count = owner_labels;
		add_label(&draft, type, pprof->data.at[items[ITEM_ACCESS]].type, 0);
		add_label(&draft, field, pprof->data.at[items[ITEM_ACCESS]].field, 0);
		write_sample(pprof, &draft, chain, owner[OWNER_EVENT]);
	}
}

struct error *export_pprof(struct profile *profile, const struct export_options *options, FILE *out)
{
	AUTO(pprof_release) struct pprof pprof = { profile };
	binary_supply_expect_types(profile->options.binaries.supply);
	TRY(pprof_samples_find(&pprof.samples, profile, options));
	collect_events(&pprof);
	export_end_stage();

	AUTO(progress_end) struct progress progress;
	progress_begin(&progress, "naming samples");
	const struct keymap *places = &pprof.samples.places;
	TRY(pprof_file_open(&pprof.file, out));
	write_summary(&pprof);
	pprof_add_code(&pprof.file, profile->machine, places, options->rows.inlines);
	if (pprof.samples.has_cuts)
		pprof_add_placeholder(&pprof.file, places->len + 1ULL, "[cut]");
	export_end_stage();
	find_data_labels(&pprof);
	write_samples(&pprof);
	return pprof_file_finish(&pprof.file);
}
