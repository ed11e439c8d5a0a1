#include "util/analysis/data_types/heat.h"

#include <ctype.h>

#include "util/analysis/access_counts.h"
#include "util/analysis/data_types/advice.h"
#include "util/analysis/data_types/fields.h"

static bool list_has(const string_vec *names, const char *name)
{
	vec_for_each(listed, names) {
		if (!strcmp(*listed, name))
			return true;
	}
	return false;
}

static bool is_wanted(const struct profile *profile, const struct heat_options *options,
		      struct place place)
{
	const struct dso *dso = machine_dso(profile->machine, place.dso);
	if (options->dsos.len && !list_has(&options->dsos, dso->name) &&
	    !list_has(&options->dsos, dso->path))
		return false;
	if (!options->symbols.len)
		return true;
	const struct symbol *symbol = binary_symbol(dso->binary, place.offset);
	return symbol && (list_has(&options->symbols, symbol->name) ||
			  list_has(&options->symbols, binary_symbol_name(dso->binary, symbol)));
}

/* Finds types by event and id, and sites by event and place. */
struct builder {
	struct heat_map *map;
	struct keymap types, sites; /* each gives an index, plus 1 */
};

static struct heat_type *type_entry(struct builder *builder, uint32_t event_index,
				    const struct data_type *type)
{
	struct heat_event *event = &builder->map->events.at[event_index];
	uint64_t *number = keymap_at(&builder->types, KEY(event_index, type->id));
	if (!*number) {
		vec_push(&event->types, (struct heat_type){});
		*number = event->types.len;
	}
	return &event->types.at[*number - 1];
}

static void add_site(struct builder *builder, uint32_t event_index, const struct attribution *found,
		     struct heat heat)
{
	struct heat_event *event = &builder->map->events.at[event_index];
	const struct typed_access *access = &found->access;
	heat.reads = access->reads ? heat.samples : 0;
	heat.writes = access->writes ? heat.samples : 0;
	heat_add(&event->gaps[access->gap], &heat);
	if ((!access->reads && !access->writes) || access->gap == GAP_STACK)
		return;
	if (access->storage != STORAGE_STACK) {
		heat_add(&event->off_stack, &heat);
		if (access->type)
			heat_add(&event->off_stack_typed, &heat);
	}
	heat_site_vec *sites = &event->untyped;
	if (access->type) {
		struct heat_type *type = type_entry(builder, event_index, access->type);
		heat_add(&type->heat, &heat);
		sites = &type->sites;
	}
	uint64_t *number =
		keymap_at(&builder->sites, KEY(event_index, found->place.dso, found->place.offset));
	if (!*number) {
		vec_push(sites,
			 (struct heat_site){ found->place, *access, .field = HEAT_NO_FIELD });
		*number = sites->len;
	}
	heat_add(&sites->at[*number - 1].heat, &heat);
}

static int compare_sites(const void *left, const void *right)
{
	const struct heat_site *a = left, *b = right;
	return COMPARE(b->heat.period, a->heat.period) ?:
	       COMPARE(a->place.dso, b->place.dso)     ?:
							 COMPARE(a->place.offset, b->place.offset);
}

static int compare_types(const void *left, const void *right)
{
	const struct heat_type *a = left, *b = right;
	return COMPARE(b->heat.period, a->heat.period) ?:
	       strcmp(a->type->name, b->type->name)    ?:
							 COMPARE(a->type->id, b->type->id);
}

static void finish_event(struct heat_event *event, uint32_t line_size)
{
	vec_for_each(type, &event->types) {
		vec_sort(&type->sites, compare_sites);
		type->type = type->sites.at->access.type;
		type->dso = type->sites.at->place.dso;
		heat_type_lay_out(type);
		type->advice = layout_advise(type, line_size);
	}
	vec_sort(&event->types, compare_types);
	vec_sort(&event->untyped, compare_sites);
}

static void fill_map(struct heat_map *map, const struct heat_options *options,
		     const struct keymap *counts)
{
	const struct profile *profile = map->profile;
	vec_for_each(event, &profile->recording->events)
		vec_push(&map->events, (struct heat_event){ .name = (*event)->name });
	AUTO(keymap_release) struct keymap wanted = ACCESS_COUNTS;
	for (uint32_t id = 0; id < counts->len; id++) {
		const uint64_t *key = keymap_key(counts, id), *sums = keymap_value(counts, id);
		heat_add(&map->events.at[key[ACCESS_EVENT_WORD]].total,
			 &(struct heat){ sums[COUNT_SAMPLES], sums[COUNT_PERIOD] });
		if (is_wanted(profile, options, place_unpack(key)))
			memcpy(keymap_at(&wanted, key), sums, COUNT_WORDS * sizeof(*sums));
	}
	AUTO_FREE struct attribution *found = attribute_values(profile, &wanted);
	struct builder builder = { map, KEYMAP(2, 1), KEYMAP(3, 1) };
	for (uint32_t id = 0; id < wanted.len; id++) {
		const uint64_t *sums = keymap_value(&wanted, id);
		add_site(&builder, keymap_key(&wanted, id)[ACCESS_EVENT_WORD], &found[id],
			 (struct heat){ sums[COUNT_SAMPLES], sums[COUNT_PERIOD] });
	}
	keymap_release(&builder.types);
	keymap_release(&builder.sites);

	size_t kept = 0;
	vec_for_each(event, &map->events) {
		finish_event(event, profile->cacheline_size);
		if (event->total.samples)
			map->events.at[kept++] = *event;
	}
	map->events.len = kept;
}

struct error *heat_map_create(struct profile *profile, const struct heat_options *options,
			      struct heat_map **ret)
{
	AUTO(keymap_release) struct keymap counts = ACCESS_COUNTS;
	TRY(count_accesses(profile, &counts));
	*ret = xcalloc(1, sizeof(**ret));
	(*ret)->profile = profile;
	fill_map(*ret, options, &counts);
	return nullptr;
}

void heat_map_destroy(struct heat_map *map)
{
	vec_for_each(event, &map->events) {
		vec_for_each(type, &event->types) {
			vec_release(&type->fields);
			vec_release(&type->sites);
			layout_advice_free(type->advice);
		}
		vec_release(&event->types);
		vec_release(&event->untyped);
	}
	vec_release(&map->events);
	free(map);
}

/*
 * Compares without regard to spaces, which people put around stars and commas as they like. `b` may
 * leave out a template's arguments.
 */
static bool same_but_for_spaces(const char *a, const char *b)
{
	for (;; a++, b++) {
		while (isspace((unsigned char)*a))
			a++;
		while (isspace((unsigned char)*b))
			b++;
		if (*a != *b || !*a)
			return *a == *b || (!*b && *a == '<' && a[strlen(a) - 1] == '>');
	}
}

static const char *without_keyword(const char *name)
{
	name += strspn(name, " \t");
	return name + type_keyword_length(name);
}

bool type_answers_to(const struct data_type *type, const char *name)
{
	const char *tag = without_keyword(type->name);
	name = type_usual_name(without_keyword(name));
	if (same_but_for_spaces(tag, name) ||
	    (type->alias && same_but_for_spaces(type->alias, name)))
		return true;
	/* The scopes before a name may be left out. */
	for (const char *at = tag; *at && *at != '<'; at++) {
		if (at[0] == ':' && at[1] == ':' && same_but_for_spaces(at + 2, name))
			return true;
	}
	return false;
}
