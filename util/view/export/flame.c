#include "util/view/export/flame.h"

#include "util/analysis/places.h"
#include "util/base/progress.h"
#include "util/base/sort.h"
#include "util/view/export/flame_count.h"

struct namer {
	struct flame *flame;
	const struct machine *machine;
	flame_label_fn *label;
	struct keymap inlining;		     /* the places that may have inlined calls */
	const struct source_frame **sources; /* by those */
	struct keymap known; /* from a name's address, a dso and a kind, to a label plus 1 */
	struct text name, dso, text;
};

static void namer_release(struct namer *namer)
{
	keymap_release(&namer->inlining);
	free(namer->sources);
	keymap_release(&namer->known);
	text_release(&namer->name);
	text_release(&namer->dso);
	text_release(&namer->text);
}

static uint32_t add_label(struct namer *namer, const char *name, const char *dso,
			  enum flame_kind kind)
{
	namer->name.len = namer->dso.len = namer->text.len = 0;
	if (name)
		text_add_name(&namer->name, name);
	else
		text_add_unnamed(&namer->name, dso);
	text_add_name(&namer->dso, dso);
	namer->label(
		&(struct flame_frame){ text_string(&namer->name), text_string(&namer->dso), kind },
		&namer->text);
	return strtab_add(&namer->flame->strings, text_string(&namer->text));
}

static uint32_t code_label(struct namer *namer, const char *name, uint32_t dso,
			   enum flame_kind kind)
{
	uint64_t *known =
		keymap_at(&namer->known, KEY((uintptr_t)name, (uint64_t)dso << 32 | kind));
	if (!*known)
		*known = 1 + add_label(namer, name, machine_dso(namer->machine, dso)->name, kind);
	return *known - 1;
}

static uint32_t command_label(struct namer *namer, uint32_t comm)
{
	uint64_t *known = keymap_at(&namer->known, KEY(comm, FLAME_COMMAND));
	if (!*known) {
		struct comm_buffer buffer;
		comm = machine_comm_in_hindsight(namer->machine, comm);
		*known = 1 + add_label(namer, machine_comm(namer->machine, comm, &buffer), "",
				       FLAME_COMMAND);
	}
	return *known - 1;
}

static uint32_t inlining_id(struct namer *namer, struct flame_site site)
{
	uint64_t words[PLACE_WORDS];
	place_pack((struct place){ site.offset, site.dso }, words);
	return keymap_add(&namer->inlining, words);
}

/* Appends the labels of a site, innermost first. */
static void name_site(struct namer *namer, struct flame_site site, u32_vec *labels)
{
	struct binary *binary = machine_dso(namer->machine, site.dso)->binary;
	for (const struct source_frame *source =
		     site.has_inlines ? namer->sources[inlining_id(namer, site)] : nullptr;
	     source && source->caller; source = source->caller)
		vec_push(labels,
			 code_label(namer, source->function ?: "??", site.dso, FLAME_INLINED));
	const struct symbol *symbol =
		site.is_named ? site.symbol : binary_symbol(binary, site.offset);
	enum flame_kind kind = site.is_kernel ? FLAME_KERNEL : FLAME_USER;
	vec_push(labels, code_label(namer, symbol ? binary_symbol_name(binary, symbol) : nullptr,
				    site.dso, symbol ? kind : FLAME_UNNAMED));
}

/* Uses the worker up. */
static void name_stacks(struct namer *namer, struct flame_worker *worker)
{
	AUTO_VEC u32_vec labels = {}, starts = {};
	for (uint32_t id = 0; id < worker->sites.len; id++) {
		vec_push(&starts, labels.len);
		name_site(namer, flame_site_at(worker, id), &labels);
	}
	vec_push(&starts, labels.len);

	struct chains *stacks = &namer->flame->stacks;
	uint32_t cut = add_label(namer, "[cut]", "", FLAME_UNNAMED);
	for (uint32_t id = 0; id < worker->weights.len; id++) {
		struct id_list items = id_lists_get(&worker->stacks, id);
		vec_push(&stacks->items, items.at[FLAME_ITEM_EVENT]);
		vec_push(&stacks->items, command_label(namer, items.at[FLAME_ITEM_COMM]));
		if (items.at[FLAME_ITEM_CUT])
			vec_push(&stacks->items, cut);
		for (uint32_t i = items.len; i-- > FLAME_ITEM_SITES;) {
			const uint32_t *range = &starts.at[items.at[i]];
			for (uint32_t at = range[1]; at-- > range[0];)
				vec_push(&stacks->items, labels.at[at]);
		}
		chains_close(stacks, worker->weights.at[id].samples, worker->weights.at[id].period);
	}
	flame_worker_release(worker);
}

static void sort_by_label(struct flame *flame)
{
	const string_vec *strings = &flame->strings.strings;
	AUTO_FREE uint32_t *ranks = xcalloc(strings->len, sizeof(*ranks));
	rank_strings(strings->at, strings->len, ranks);
	vec_resize(&flame->labels, strings->len);
	for (size_t i = 0; i < strings->len; i++)
		flame->labels.at[ranks[i]] = strings->at[i];
	vec_for_each(stack, &flame->stacks) {
		uint32_t *items = flame->stacks.items.at + stack->first;
		for (uint32_t i = 1; i < stack->len; i++)
			items[i] = ranks[items[i]];
	}
	chains_sort(&flame->stacks);
}

struct error *flame_fill(struct flame *flame, struct profile *profile,
			 const struct export_options *options, flame_label_fn *label)
{
	AUTO(flame_counts_release) struct flame_counts counts;
	TRY(flame_count(&counts, profile, options));

	AUTO(progress_end) struct progress progress;
	progress_begin(&progress, "naming samples");
	AUTO(namer_release)
	struct namer namer = { flame, profile->machine, label, KEYMAP(PLACE_WORDS, 0),
			       .known = KEYMAP(2, 1) };
	vec_for_each(worker, &counts.workers)
		for (uint32_t id = 0; id < worker->sites.len; id++)
			if (flame_site_at(worker, id).has_inlines)
				inlining_id(&namer, flame_site_at(worker, id));
	namer.sources = xcalloc(namer.inlining.len, sizeof(*namer.sources));
	places_find_sources(profile->machine, &namer.inlining, true, namer.sources);
	places_load_symbols(profile->machine, &namer.inlining);
	vec_for_each(worker, &counts.workers)
		name_stacks(&namer, worker);
	sort_by_label(flame);
	return nullptr;
}

void flame_release(struct flame *flame)
{
	chains_release(&flame->stacks);
	vec_release(&flame->labels);
	strtab_release(&flame->strings);
}
