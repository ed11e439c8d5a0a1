#include "util/view/export/flame_count.h"

#include "util/binary/lines.h"

enum {
	SITE_WORDS = sizeof(struct flame_site) / sizeof(uint64_t),
};

static bool has_source(struct flame_worker *worker, const struct dso *dso, uint32_t id)
{
	if (id >= worker->sources.len)
		vec_resize(&worker->sources, id + 1);
	if (!worker->sources.at[id])
		worker->sources.at[id] = 1 + binary_has_source(dso->binary);
	return worker->sources.at[id] > 1;
}

static uint32_t add_site(struct flame_worker *worker, const struct dso *dso, struct place place,
			 bool inlines)
{
	struct flame_site site = { .offset = place.offset,
				   .dso = place.dso,
				   .is_kernel = place.mode == PERF_RECORD_MISC_KERNEL,
				   .has_inlines = inlines };
	/* The scan must not wait for the kernel's symbols, and a batch finds inlines faster. */
	if (dso->kind == BINARY_NONE ||
	    (dso->kind == BINARY_ELF && !(inlines && has_source(worker, dso, place.dso)))) {
		site.symbol = binary_symbol(dso->binary, place.offset);
		site.is_named = true;
		site.has_inlines = false;
	}
	uint64_t key[SITE_WORDS];
	memcpy(key, &site, sizeof(site));
	return keymap_add_sized(&worker->sites, key, SITE_WORDS);
}

static inline uint32_t site_of(struct flame_worker *worker, struct scanner *scanner,
			       uint64_t address, unsigned int mode, bool inlines)
{
	struct address_lookup lookup =
		address_cache_find(worker->recent, scanner, address, mode, inlines);
	if (lookup.found)
		return lookup.slot->id;

	struct place place = scanner_place(scanner, address, mode);
	const struct dso *dso = machine_dso(scanner->profile->machine, place.dso);
	uint32_t id = add_site(worker, dso, place, inlines);
	address_cache_keep(lookup, dso, id);
	return id;
}

static void count_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct flame_counts *counts = context;
	struct printer *printer = selection_take(&counts->selection, scanner, sample);
	if (!printer)
		return;
	const struct hist_options *options = &counts->selection.options->rows;
	struct flame_worker *worker = &counts->workers.at[scanner->worker];
	struct stack stack = {};
	if (event_has_stacks(sample->event))
		stack = stack_read(printer->stacks, scanner, sample, options->max_stack);

	size_t count = FLAME_ITEM_SITES + MAX(stack.depth, 1);
	vec_reserve(&worker->items, count);
	uint32_t *items = worker->items.at, *sites = items + FLAME_ITEM_SITES;
	items[FLAME_ITEM_EVENT] = sample->event->index;
	items[FLAME_ITEM_COMM] = scanner->task->comm;
	items[FLAME_ITEM_CUT] = stack.cut && stack.depth < options->max_stack;
	if (!stack.depth)
		*sites = site_of(worker, scanner, sample->ip, sample_mode(sample), false);
	/* A call can be a function's last instruction, so a caller is known by the call. */
	for (const struct frame *frame = stack.frames;
	     sites < items + FLAME_ITEM_SITES + stack.depth; frame++)
		*sites++ = site_of(worker, scanner, frame->address - frame->is_return, frame->mode,
				   options->inlines);

	uint32_t id = id_lists_add(&worker->stacks, items, count);
	if (id == worker->weights.len)
		vec_push(&worker->weights, (struct flame_weight){});
	worker->weights.at[id].samples++;
	worker->weights.at[id].period += sample->period;
}

struct error *flame_count(struct flame_counts *counts, struct profile *profile,
			  const struct export_options *options)
{
	*counts = (struct flame_counts){};
	selection_init(&counts->selection, profile, options, nullptr);
	vec_resize(&counts->workers, workers_count());
	vec_for_each(worker, &counts->workers) {
		worker->sites = KEYMAP(SITE_WORDS, 0);
		worker->recent = xcalloc(1, sizeof(*worker->recent));
	}
	TRY(selection_scan(&counts->selection,
			   &(struct visitor){ counts, count_sample, .wants_symbols = true }));
	vec_for_each(worker, &counts->workers) {
		keymap_seal(&worker->sites);
		id_lists_seal(&worker->stacks);
	}
	return nullptr;
}

void flame_worker_release(struct flame_worker *worker)
{
	keymap_release(&worker->sites);
	id_lists_release(&worker->stacks);
	vec_release(&worker->weights);
	free(STEAL(worker->recent));
	vec_release(&worker->sources);
	vec_release(&worker->items);
}

void flame_counts_release(struct flame_counts *counts)
{
	selection_release(&counts->selection);
	vec_for_each(worker, &counts->workers)
		flame_worker_release(worker);
	vec_release(&counts->workers);
}
