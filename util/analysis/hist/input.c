/* Turns a tally into cells, rows and paths. Everything here is done once per distinct value. */
#include "util/analysis/hist/cells.h"
#include "util/analysis/hist/tables.h"
#include "util/analysis/places.h"

struct facet_input {
	const struct tally_facet *used;
	struct keymap values;
	u64_vec periods;    /* of the sampled values, which come first */
	uint32_t *of_entry; /* the value of each raw key, over all workers */
};

struct input {
	struct hist *hist;
	const struct tally *tally;
	VEC(struct facet_input) facets;
	struct facet_input *places; /* null if no column has facet_place */
	struct facet_input *facet_of_column[HIST_MOST_COLUMNS];
	uint32_t *cell_of_value[HIST_MOST_COLUMNS];
	u32_vec place_of_frame; /* over all workers */
	/* The calls inlined at a place are the places from here to the next place's entry. */
	u32_vec first_inlined;
	u32_vec site_of_place;
	bool *unnamed; /* by place; null unless such places are hidden */
	struct event_slot *slots;
	u32_vec last_path; /* by stack, plus 1 */
};

static void input_release(struct input *input)
{
	vec_for_each(facet, &input->facets)
		free(facet->of_entry);
	vec_release(&input->facets);
	for (size_t i = 0; i < HIST_MOST_COLUMNS; i++)
		free(input->cell_of_value[i]);
	vec_release(&input->place_of_frame);
	vec_release(&input->first_inlined);
	vec_release(&input->site_of_place);
	free(input->unnamed);
	free(input->slots);
	vec_release(&input->last_path);
}

static void collect_facet(const struct input *input, struct facet_input *facet)
{
	size_t entries = 0;
	vec_for_each(worker, &input->tally->workers)
		entries += worker->counts.len;
	uint32_t *value = facet->of_entry = xcalloc(entries, sizeof(*value));
	vec_for_each(worker, &input->tally->workers) {
		const struct keymap *counts = &worker->counts;
		keymap_add_many(&facet->values, counts->rows + facet->used->at,
				counts->key_words + counts->value_words, counts->len, value);
		vec_resize(&facet->periods, facet->values.len);
		for (uint32_t id = 0; id < counts->len; id++)
			facet->periods.at[*value++] += keymap_value(counts, id)[TALLY_PERIOD];
	}
}

static void collect_frames(struct input *input)
{
	vec_for_each(worker, &input->tally->workers) {
		size_t first = input->place_of_frame.len;
		vec_reserve(&input->place_of_frame, worker->frames.len + 1);
		keymap_add_many(&input->places->values, worker->frames.rows, PLACE_WORDS,
				worker->frames.len, input->place_of_frame.at + first);
		input->place_of_frame.len += worker->frames.len;
	}
}

/* One worker's frames lead to nearly all the debug information that will be needed, and it is
 * remembered. */
static void read_ahead(const struct input *input)
{
	const struct keymap *frames = &input->tally->workers.at->frames;
	AUTO_FREE const struct source_frame **sources = xcalloc(frames->len, sizeof(*sources));
	if (input->hist->options.inlines && workers_count() > 1)
		places_find_sources(input->tally->profile->machine, frames, true, sources);
}

static void collect_part(void *context, size_t part, unsigned int worker)
{
	struct input *input = context;
	if (!part) {
		read_ahead(input);
		return;
	}
	struct facet_input *facet = &input->facets.at[part - 1];
	collect_facet(input, facet);
	if (facet == input->places)
		collect_frames(input);
}

static void collect_values(struct input *input)
{
	const struct hist *hist = input->hist;
	vec_for_each(used, &input->tally->facets)
		vec_push(&input->facets,
			 (struct facet_input){ used, KEYMAP(used->facet->words, 0) });
	vec_for_each(facet, &input->facets) {
		if (facet->used->facet == &facet_place)
			input->places = facet;
		for (size_t i = 0; i < hist->columns.len; i++) {
			const struct hist_column *column = &hist->columns.at[i];
			if (tally_facet_is(facet->used, column->key->facet,
					   hist_column_argument(column)))
				input->facet_of_column[i] = facet;
		}
	}
	workers_run(1 + input->facets.len, collect_part, input);
}

/* The calls inlined at frames are named along with the other places. */
static void collect_inlined(struct input *input)
{
	struct keymap *places = &input->places->values;
	uint32_t count = places->len;
	AUTO_FREE const struct source_frame **sources = xcalloc(count, sizeof(*sources));
	if (input->hist->options.inlines)
		places_find_sources(input->tally->profile->machine, places, true, sources);
	for (uint32_t id = 0; id < count; id++) {
		vec_push(&input->first_inlined, places->len);
		struct place place = places_get(places, id);
		for (const struct source_frame *frame = sources[id];
		     frame && frame->caller && place.inline_level < UINT8_MAX;
		     frame = frame->caller) {
			uint64_t words[PLACE_WORDS];
			place.inline_level++;
			place_pack(place, words);
			keymap_add(places, words);
		}
	}
	vec_push(&input->first_inlined, places->len);
}

/* The values that a column needs cells for. Without children, a frame needs only its call's. */
static struct keymap values_of_column(const struct input *input, size_t column)
{
	const struct hist *hist = input->hist;
	const struct facet_input *facet = input->facet_of_column[column];
	bool all = hist->options.children || column + 1 == hist->columns.len;
	return keymap_prefix(&facet->values, all ? facet->values.len : facet->periods.len);
}

/* From the last column, since its groups can serve the others. */
static void name_values(struct input *input)
{
	struct hist *hist = input->hist;
	struct value_groups groups[HIST_MOST_COLUMNS] = {};
	for (size_t i = hist->columns.len; i--;) {
		struct hist_column *column = &hist->columns.at[i];
		const struct facet_input *facet = input->facet_of_column[i];
		struct keymap values = values_of_column(input, i);
		size_t same = hist->columns.len - 1;
		while (input->facet_of_column[same] != facet ||
		       hist->columns.at[same].key->group != column->key->group)
			same--;
		if (same == i)
			value_groups_find(&groups[i], column->key, &facet->used->context, &values);
		input->cell_of_value[i] =
			hist_add_cells(hist, column, &facet->used->context, &values, &groups[same]);
	}
	for (size_t i = 0; i < hist->columns.len; i++)
		value_groups_release(&groups[i]);
}

static void find_unnamed(struct input *input)
{
	const struct machine *machine = input->tally->profile->machine;
	const struct keymap *places = &input->places->values;
	places_load_symbols(machine, places);
	input->unnamed = xcalloc(places->len, sizeof(*input->unnamed));
	for (uint32_t id = 0; id < places->len; id++) {
		struct place place = places_get(places, id);
		input->unnamed[id] = !binary_symbol(place_binary(machine, place), place.offset);
	}
}

static bool is_hidden(const struct input *input, uint32_t place)
{
	return input->unnamed && input->unnamed[place];
}

static uint32_t add_site(struct hist *hist, const uint32_t *cells)
{
	uint32_t site = id_lists_add(&hist->sites, cells, hist->columns.len);
	if (hist->has_stacks && site == hist->calls.len)
		vec_push(&hist->calls, cells[hist->columns.len - 1]);
	return site;
}

static void find_sites(struct input *input)
{
	struct hist *hist = input->hist;
	uint32_t cells[HIST_MOST_COLUMNS] = {};
	if (!input->places) {
		vec_push(&input->site_of_place, add_site(hist, cells));
		return;
	}
	if (hist->has_stacks && hist->cut_site == UINT32_MAX) {
		cells[hist->columns.len - 1] =
			hist_add_cell(hist, vec_last(&hist->columns), "[cut]", KEY(0, 0));
		hist->cut_site = add_site(hist, cells);
	}
	uint32_t named[HIST_MOST_COLUMNS];
	for (size_t i = 0; i < hist->columns.len; i++)
		named[i] = input->facet_of_column[i] == input->places
				   ? values_of_column(input, i).len
				   : 0;
	for (uint32_t id = 0; id < input->places->values.len; id++) {
		for (size_t i = 0; i < hist->columns.len; i++)
			cells[i] = id < named[i] ? input->cell_of_value[i][id] : 0;
		vec_push(&input->site_of_place, add_site(hist, cells));
	}
	for (size_t i = 0; i < hist->columns.len; i++)
		if (named[i])
			free(STEAL(input->cell_of_value[i]));
}

/* One worker's stacks as sites. Those of two workers may be equal, which does no harm. */
struct named_stacks {
	const struct input *input;
	size_t first_frame; /* in place_of_frame */
	struct id_lists stacks;
	u32_vec of_raw;
	WORKER_PADDING;
};

static void name_stacks(void *context, size_t index, unsigned int unused)
{
	struct named_stacks *named = (struct named_stacks *)context + index;
	const struct input *input = named->input;
	struct tally_worker *worker = &input->tally->workers.at[index];
	uint32_t count = id_lists_count(&worker->stacks);

	AUTO_VEC u32_vec sites = {};
	for (uint32_t id = 0; id < count; id++) {
		struct id_list frames = id_lists_get(&worker->stacks, id);
		sites.len = 0;
		for (uint32_t i = 0; i + 1 < frames.len; i++) {
			uint32_t place =
				input->place_of_frame.at[named->first_frame + frames.at[i]];
			if (is_hidden(input, place))
				continue;
			const uint32_t *inlined = &input->first_inlined.at[place];
			for (uint32_t call = inlined[0]; call < inlined[1]; call++)
				vec_push(&sites, input->site_of_place.at[call]);
			vec_push(&sites, input->site_of_place.at[place]);
		}
		if (frames.at[frames.len - 1])
			vec_push(&sites, input->hist->cut_site);
		vec_push(&named->of_raw, id_lists_add(&named->stacks, sites.at, sites.len));
	}
	id_lists_seal(&named->stacks);
	if (input->tally->sealed) {
		id_lists_release(&worker->stacks);
		keymap_release(&worker->frames);
	}
}

static uint32_t context_of(const struct input *input, size_t entry, uint32_t table)
{
	struct hist *hist = input->hist;
	uint32_t cells[HIST_MOST_COLUMNS + 1];
	for (size_t i = 0; i < hist->columns.len; i++) {
		const struct facet_input *facet = input->facet_of_column[i];
		cells[i] = facet == input->places ? 0
						  : input->cell_of_value[i][facet->of_entry[entry]];
	}
	cells[hist->columns.len] = table;
	return id_lists_add(&hist->contexts, cells, hist->columns.len + 1);
}

/* A stack's samples nearly always agree in the rest. Two equal paths do no harm. */
static void add_path(struct input *input, struct hist_path path)
{
	struct hist *hist = input->hist;
	uint32_t *last = &input->last_path.at[path.stack];
	struct hist_path *known = *last ? &hist->paths.at[*last - 1] : nullptr;
	if (known && known->context == path.context && known->event == path.event &&
	    known->site == path.site) {
		known->samples += path.samples;
		known->period += path.period;
		return;
	}
	vec_push(&hist->paths, path);
	*last = hist->paths.len;
}

static void add_to_row(const struct hist *hist, struct hist_row *row, uint32_t event,
		       const uint64_t *counts)
{
	row->counts[event].samples += counts[TALLY_SAMPLES];
	row->counts[event].period += counts[TALLY_PERIOD];
	for (size_t i = 0; i < hist->options.measures.len; i++) {
		row->sums[i].sum = measure_add(hist->options.measures.at[i], row->sums[i].sum,
					       counts[TALLY_MEASURES + 2 * i]);
		row->sums[i].samples += counts[TALLY_MEASURES + 2 * i + 1];
	}
}

static void add_to_total(const struct input *input, uint32_t event, const uint64_t *counts)
{
	struct event_slot slot = input->slots[event];
	struct hist_event *total = &input->hist->tables.at[slot.table].events.at[slot.event];
	total->samples += counts[TALLY_SAMPLES];
	total->period += counts[TALLY_PERIOD];
}

static void add_entry(struct input *input, size_t entry, uint64_t head, const uint64_t *counts,
		      const uint32_t *stacks)
{
	struct hist *hist = input->hist;
	uint32_t place = input->places ? input->places->of_entry[entry] : 0;
	if (is_hidden(input, place))
		return;
	struct event_slot slot = input->slots[(uint32_t)head];
	uint32_t context = context_of(input, entry, slot.table);
	uint32_t site = input->site_of_place.at[place];
	uint32_t row = hist_row_at(hist, context, site);
	if (row != HIST_NO_ROW)
		add_to_row(hist, &hist->rows.at[row], slot.event, counts);
	else if (hist->options.relative)
		return;
	add_to_total(input, (uint32_t)head, counts);
	if (hist->has_stacks)
		add_path(input, (struct hist_path){ context, slot.event, site, stacks[head >> 32],
						    counts[TALLY_SAMPLES], counts[TALLY_PERIOD] });
}

static void add_entries(struct input *input)
{
	size_t workers = input->tally->workers.len;
	AUTO_FREE struct named_stacks *named = xcalloc(workers, sizeof(*named));
	for (size_t i = 0, frames = 0; i < workers;
	     frames += input->tally->workers.at[i++].frames.len)
		named[i] = (struct named_stacks){ input, frames };
	workers_run(input->hist->has_stacks ? workers : 0, name_stacks, named);

	size_t entry = 0;
	vec_for_each(worker, &input->tally->workers) {
		struct named_stacks *own = &named[worker - input->tally->workers.at];
		AUTO_VEC u32_vec stacks = own->of_raw;
		uint32_t first = id_lists_move(&input->hist->stacks, &own->stacks);
		vec_for_each(stack, &stacks)
			*stack += first;
		vec_resize(&input->last_path, id_lists_count(&input->hist->stacks));
		for (uint32_t id = 0; id < worker->counts.len; id++)
			add_entry(input, entry++, *keymap_key(&worker->counts, id),
				  keymap_value(&worker->counts, id), stacks.at);
		if (input->tally->sealed)
			keymap_release(&worker->counts);
		for (uint32_t id = 0; !input->hist->options.relative && id < worker->excluded.len;
		     id++)
			add_to_total(input, *keymap_key(&worker->excluded, id),
				     keymap_value(&worker->excluded, id));
	}
}

static void describe_gaps(const struct input *input)
{
	hist_add_losses(input->hist, input->tally);
	vec_for_each(facet, &input->facets) {
		const struct tally_facet *used = facet->used;
		struct keymap sampled = keymap_prefix(&facet->values, facet->periods.len);
		if (used->facet->describe_gaps && sampled.len)
			used->facet->describe_gaps(&used->context, &sampled, facet->periods.at,
						   &input->hist->gaps);
	}
}

/* These have nothing in common, and each is serial. */
static void sites_or_gaps(void *context, size_t part, unsigned int worker)
{
	if (part)
		describe_gaps(context);
	else
		find_sites(context);
}

struct error *hist_add_tally(struct hist *hist, struct tally *tally)
{
	tally_settle(tally);
	TRY(hist_choose_columns(hist, tally->profile));
	AUTO(input_release) struct input input = { hist, tally };
	input.slots = hist_add_tables(hist, tally->profile->recording);
	collect_values(&input);
	if (hist->has_stacks)
		collect_inlined(&input);
	vec_for_each(facet, &input.facets)
		keymap_seal(&facet->values);
	name_values(&input);
	if (hist->options.named_only)
		find_unnamed(&input);
	workers_run(2, sites_or_gaps, &input);
	vec_for_each(facet, &input.facets) {
		keymap_release(&facet->values);
		vec_release(&facet->periods);
	}
	add_entries(&input);
	hist->inputs++;
	return nullptr;
}
