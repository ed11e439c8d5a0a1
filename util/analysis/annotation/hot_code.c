/* Groups sampled places into functions. Nothing is decoded here. */
#include <ctype.h>
#include <inttypes.h>

#include "util/analysis/access_counts.h"
#include "util/analysis/annotation.h"
#include "util/analysis/annotation/source_files.h"
#include "util/analysis/places.h"
#include "util/base/parse.h"
#include "util/base/suggest.h"
#include "util/binary/code.h"
#include "util/binary/contents.h"

static const struct dso *dso_of(const struct hot_code *hot, uint32_t id)
{
	return machine_dso(hot->profile->machine, id);
}

static bool has_code(const struct dso *dso)
{
	return dso->kind != BINARY_NONE && dso->kind != BINARY_MODULE &&
	       binary_machine(dso->binary) != EM_NONE;
}

static struct hot_function function_around(const struct hot_code *hot, struct place place)
{
	const struct dso *dso = dso_of(hot, place.dso);
	uint64_t address, start, size;
	if (!has_code(dso) || !binary_address(dso->binary, place.offset, &address) ||
	    !binary_function_bounds(dso->binary, place.offset, &start, &size))
		return (struct hot_function){ place.dso };
	return (struct hot_function){ place.dso, binary_symbol(dso->binary, place.offset),
				      place.offset - (address - start), size };
}

static void load_symbols(const struct hot_code *hot, const struct keymap *counts)
{
	AUTO(keymap_release) struct keymap binaries = KEYMAP(PLACE_WORDS, 0);
	for (uint32_t id = 0; id < counts->len; id++) {
		struct place place = { .dso = places_get(counts, id).dso };
		uint64_t words[PLACE_WORDS];
		place_pack(place, words);
		if (has_code(dso_of(hot, place.dso)))
			keymap_add(&binaries, words);
	}
	places_load_symbols(hot->profile->machine, &binaries);
}

static int compare_functions(const void *left, const void *right)
{
	const struct hot_function *a = left, *b = right;
	return COMPARE(b->share, a->share) ?:
	       COMPARE(a->dso, b->dso)	   ?:
	       COMPARE(a->start, b->start) ?:
					     COMPARE(a->size, b->size);
}

static void rank_functions(struct hot_code *hot)
{
	vec_for_each(function, &hot->functions) {
		for (size_t i = 0; i < hot->events.len; i++)
			function->share =
				MAX(function->share, cost_percent(function->costs[i].period,
								  hot->events.at[i].total.period));
	}
	vec_sort(&hot->functions, compare_functions);
}

/* `columns` gives each of the recording's events its index in hot->events; null if there is one. */
static void add_counts(struct hot_code *hot, const struct keymap *counts, const uint32_t *columns)
{
	load_symbols(hot, counts);
	AUTO(keymap_release) struct keymap ids = KEYMAP(3, 0);
	for (uint32_t id = 0; id < counts->len; id++) {
		const uint64_t *key = keymap_key(counts, id), *sums = keymap_value(counts, id);
		struct place place = place_unpack(key);
		struct hot_function around = function_around(hot, place);
		uint32_t index = keymap_add(&ids, KEY(around.dso, around.start, around.size));
		if (index == hot->functions.len) {
			around.costs =
				arena_alloc(&hot->arena, hot->events.len * sizeof(*around.costs));
			vec_push(&hot->functions, around);
		}
		struct hot_spot spot = { place.offset,
					 columns ? columns[key[ACCESS_EVENT_WORD]] : 0,
					 key[PLACE_WORDS],
					 { sums[COUNT_SAMPLES], sums[COUNT_PERIOD] } };
		struct hot_function *function = &hot->functions.at[index];
		vec_push(&function->spots, spot);
		cost_add(&function->costs[spot.event], spot.cost);
		cost_add(&hot->events.at[spot.event].total, spot.cost);
		hot->events.at[spot.event].steps_back |= spot.steps_back;
	}
	rank_functions(hot);
}

static struct hot_code *hot_code_create(const struct profile *profile)
{
	struct hot_code *hot = xcalloc(1, sizeof(*hot));
	hot->profile = profile;
	hot->sources = source_files_create();
	return hot;
}

struct error *hot_code_scan(struct profile *profile, struct hot_code **ret)
{
	AUTO(keymap_release) struct keymap counts = ACCESS_COUNTS;
	TRY(count_accesses(profile, &counts));
	const event_vec *events = &profile->recording->events;
	AUTO_FREE uint32_t *columns = xcalloc(events->len, sizeof(*columns));
	for (uint32_t id = 0; id < counts.len; id++)
		columns[keymap_key(&counts, id)[ACCESS_EVENT_WORD]] = true;
	struct hot_code *hot = *ret = hot_code_create(profile);
	for (size_t i = 0; i < events->len; i++) {
		if (!columns[i])
			continue;
		columns[i] = hot->events.len;
		vec_push(&hot->events, (struct hot_event){ events->at[i]->name });
	}
	add_counts(hot, &counts, columns);
	return nullptr;
}

struct hot_code *hot_code_from_counts(const struct profile *profile, const struct keymap *counts,
				      const char *event_name)
{
	struct hot_code *hot = hot_code_create(profile);
	vec_push(&hot->events, (struct hot_event){ event_name });
	add_counts(hot, counts, nullptr);
	return hot;
}

void hot_code_destroy(struct hot_code *hot)
{
	vec_for_each(function, &hot->functions)
		vec_release(&function->spots);
	vec_release(&hot->functions);
	vec_release(&hot->events);
	source_files_destroy(hot->sources);
	arena_release(&hot->arena);
	free(hot);
}

const struct hot_function *hot_code_find(const struct hot_code *hot, struct place place)
{
	struct hot_function around = function_around(hot, place);
	vec_for_each(function, &hot->functions) {
		if (function->dso == around.dso && function->start == around.start &&
		    function->size == around.size)
			return function;
	}
	return nullptr;
}

static const char *name_of(const struct hot_code *hot, const struct hot_function *function)
{
	return binary_symbol_name(dso_of(hot, function->dso)->binary, function->symbol);
}

void hot_function_add_name(struct text *text, const struct hot_code *hot,
			   const struct hot_function *function)
{
	if (function->symbol)
		text_add_name(text, name_of(hot, function));
	else if (function->size)
		text_printf(text, "0x%" PRIx64, function->start);
	else
		text_puts(text, "[unknown]");
}

struct selection {
	const struct hot_code *hot;
	string_vec dsos;
	const char *symbol;
	struct arena arena;
};

static void selection_release(struct selection *selection)
{
	vec_release(&selection->dsos);
	arena_release(&selection->arena);
}

static bool dso_is_wanted(const struct selection *selection, uint32_t id)
{
	const struct dso *dso = dso_of(selection->hot, id);
	vec_for_each(name, &selection->dsos) {
		if (!strcmp(*name, dso->name) || !strcmp(*name, dso->path))
			return true;
	}
	return !selection->dsos.len;
}

/* For code that cannot be read, this looks at the name of each sampled place. */
static bool answers_to(const struct hot_code *hot, const struct hot_function *function,
		       const char *name)
{
	struct binary *binary = dso_of(hot, function->dso)->binary;
	uint64_t offset;
	if (function->symbol)
		return !strcmp(function->symbol->name, name) ||
		       !strcmp(name_of(hot, function), name);
	if (function->size)
		return parse_u64(name, &offset) && offset - function->start < function->size;
	vec_for_each(spot, &function->spots) {
		const struct symbol *symbol =
			binary ? binary_symbol(binary, spot->offset) : nullptr;
		if (symbol && (!strcmp(symbol->name, name) ||
			       !strcmp(binary_symbol_name(binary, symbol), name)))
			return true;
	}
	return false;
}

static void select_named(const struct selection *selection, bool readable, hot_function_vec *ret)
{
	vec_for_each(function, &selection->hot->functions) {
		if (!!function->size == readable && dso_is_wanted(selection, function->dso) &&
		    answers_to(selection->hot, function, selection->symbol))
			vec_push(ret, function);
	}
}

static struct error *explain_no_match(const struct selection *selection)
{
	const struct hot_code *hot = selection->hot;
	struct suggestion suggestion = { selection->symbol };
	vec_for_each(function, &hot->functions) {
		if (function->symbol && dso_is_wanted(selection, function->dso))
			suggestion_offer(&suggestion, name_of(hot, function));
	}
	if (suggestion.best)
		return error_format("no samples in function '%s'; did you mean '%s'?",
				    selection->symbol, suggestion.best);
	return error_format("no samples in function '%s'; 'perch report --sort sym' lists those "
			    "that were sampled",
			    selection->symbol);
}

static const char *trimmed(const char *string, struct arena *arena)
{
	string += strspn(string, " \t");
	size_t length = strlen(string);
	while (length && isspace((unsigned char)string[length - 1]))
		length--;
	return arena_strndup(arena, string, length);
}

struct error *hot_code_select(const struct hot_code *hot, const struct hot_filter *filter,
			      hot_function_vec *ret)
{
	AUTO(selection_release) struct selection selection = { hot };
	parse_list(filter->dsos ?: "", &selection.arena, &selection.dsos);
	bool has_dso = false;
	vec_for_each(function, &hot->functions) {
		if (!dso_is_wanted(&selection, function->dso))
			continue;
		has_dso = true;
		if (!filter->symbol && function->share >= filter->percent_limit)
			vec_push(ret, function);
	}
	if (selection.dsos.len && !has_dso)
		return error_format("no samples in '%s'; 'perch report --sort dso' lists the "
				    "binaries that were sampled",
				    filter->dsos);
	if (!filter->symbol)
		return nullptr;
	selection.symbol = trimmed(filter->symbol, &selection.arena);
	select_named(&selection, true, ret);
	if (!ret->len)
		select_named(&selection, false, ret);
	return ret->len ? nullptr : explain_no_match(&selection);
}
