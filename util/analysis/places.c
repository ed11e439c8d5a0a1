#include "util/analysis/places.h"

#include "util/base/sort.h"

/* The places of one binary, as a range of `by_dso`. */
struct binary_places {
	struct binary *binary;
	size_t first, count;
};

struct batch {
	const struct keymap *places;
	struct ranked *by_dso;
	VEC(struct binary_places) binaries;
	bool inlines_only;
	const struct source_frame **sources;
};

static void batch_release(struct batch *batch)
{
	free(batch->by_dso);
	vec_release(&batch->binaries);
}

static int compare_sizes(const void *a, const void *b)
{
	return COMPARE(((const struct binary_places *)b)->count,
		       ((const struct binary_places *)a)->count);
}

/* The binaries with most places come first, since they tend to take longest. */
static void batch_fill(struct batch *batch, const struct machine *machine)
{
	const struct keymap *places = batch->places;
	batch->by_dso = xreallocarray(nullptr, places->len, sizeof(*batch->by_dso));
	size_t count = 0;
	for (uint32_t id = 0; id < places->len; id++) {
		uint32_t dso = places_get(places, id).dso;
		if (machine_dso(machine, dso)->kind != BINARY_NONE)
			batch->by_dso[count++] = (struct ranked){ dso, id };
	}
	sort_ranked(batch->by_dso, count);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && batch->by_dso[end].key == batch->by_dso[first].key)
			end++;
		struct binary *binary = machine_dso(machine, batch->by_dso[first].key)->binary;
		vec_push(&batch->binaries, (struct binary_places){ binary, first, end - first });
	}
	vec_sort(&batch->binaries, compare_sizes);
}

static void load_symbols(void *context, size_t item, unsigned int worker)
{
	const struct batch *batch = context;
	binary_load_symbols(batch->binaries.at[item].binary);
}

void places_load_symbols(const struct machine *machine, const struct keymap *places)
{
	AUTO(batch_release) struct batch batch = { places };
	batch_fill(&batch, machine);
	workers_run(batch.binaries.len, load_symbols, &batch);
}

static void find_sources(void *context, size_t item, unsigned int worker)
{
	const struct batch *batch = context;
	const struct binary_places *range = &batch->binaries.at[item];
	if (!binary_has_source(range->binary))
		return;
	const struct ranked *ids = batch->by_dso + range->first;
	AUTO_FREE uint64_t *offsets = xreallocarray(nullptr, range->count, sizeof(*offsets));
	AUTO_FREE const struct source_frame **found = xcalloc(range->count, sizeof(*found));
	for (size_t i = 0; i < range->count; i++)
		offsets[i] = places_get(batch->places, ids[i].value).offset;
	binary_sources(range->binary, offsets, range->count, batch->inlines_only, found);
	for (size_t i = 0; i < range->count; i++)
		batch->sources[ids[i].value] = found[i];
}

void places_find_sources(const struct machine *machine, const struct keymap *places,
			 bool inlines_only, const struct source_frame **ret)
{
	AUTO(batch_release)
	struct batch batch = { places, .inlines_only = inlines_only, .sources = ret };
	batch_fill(&batch, machine);
	for (uint32_t id = 0; id < places->len; id++)
		ret[id] = nullptr;
	workers_run(batch.binaries.len, find_sources, &batch);
}

const struct source_frame *place_source(const struct machine *machine, struct place place,
					bool inlines_only)
{
	const struct source_frame *frame;
	binary_sources(place_binary(machine, place), &place.offset, 1, inlines_only, &frame);
	for (unsigned int level = 1; frame && frame->caller && level != place.inline_level; level++)
		frame = frame->caller;
	return frame;
}
