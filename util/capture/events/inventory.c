#include "util/capture/events/inventory.h"

#include <fnmatch.h>

#include "util/capture/events/generic.h"
#include "util/capture/events/pmu.h"
#include "util/capture/events/tracefs.h"
#include "util/capture/open/counters.h"

struct search {
	struct inventory *inventory;
	unsigned int kinds;
	const char *pattern;
};

static bool is_wanted(const struct search *search, const struct listed_event *event)
{
	return search->kinds >> event->kind & 1 &&
	       (!fnmatch(search->pattern, event->name, FNM_CASEFOLD) ||
		(event->alias && !fnmatch(search->pattern, event->alias, FNM_CASEFOLD)));
}

static void offer(const struct search *search, struct listed_event event)
{
	if (!is_wanted(search, &event))
		return;
	event.name = arena_strdup(&search->inventory->arena, event.name);
	vec_push(&search->inventory->events, event);
}

static bool opens(const char *name)
{
	AUTO_EVENT_SPECS struct event_specs specs = { .counting = true };
	AUTO(error_drop) struct error *error = event_specs_parse(&specs, name);
	vec_for_each(spec, &specs)
		if (counters_probe(spec))
			return true;
	return false;
}

static enum event_kind kind_of(const struct generic_event *generic)
{
	if (generic->type == PERF_TYPE_SOFTWARE)
		return generic->timer ? KIND_TOOL : KIND_SOFTWARE;
	return generic->type == PERF_TYPE_HARDWARE ? KIND_HARDWARE : KIND_CACHE;
}

static void add_generics(const struct search *search)
{
	AUTO_VEC generic_event_vec generics = {};
	generic_events_list(&search->inventory->arena, &generics);
	vec_for_each(generic, &generics) {
		struct listed_event event = { kind_of(generic), generic->name, generic->alias };
		if (is_wanted(search, &event) &&
		    (!generic_event_needs_pmu(generic) || opens(event.name)))
			offer(search, event);
	}
}

static void add_pmu_events(const struct search *search, const struct pmu *pmu, const char *pmu_name)
{
	struct arena *arena = &search->inventory->arena;
	AUTO_VEC string_vec names = {};
	pmu_list(pmu, "events", arena, &names);
	vec_for_each(name, &names) {
		AUTO_FREE char *full = xasprintf("%s/%s/", pmu_name, *name);
		offer(search, (struct listed_event){ KIND_PMU, full, .pmu = pmu_name,
						     pmu_read(pmu, "events", *name, arena) });
	}
}

static void add_pmu_terms(const struct search *search, const struct pmu *pmu, const char *pmu_name)
{
	struct arena *arena = &search->inventory->arena;
	AUTO_VEC string_vec names = {};
	pmu_list(pmu, "format", arena, &names);
	AUTO_TEXT struct text terms = {};
	vec_for_each(name, &names) {
		struct pmu_field field;
		if (!pmu_field_parse(pmu_read(pmu, "format", *name, arena) ?: "", &field))
			continue;
		text_printf(&terms, "%s%s", terms.len ? "," : "", *name);
		uintmax_t most = pmu_field_largest(field);
		if (most > 1)
			text_printf(&terms, most > UINT16_MAX ? "=0..%#jx" : "=0..%ju", most);
	}
	AUTO_FREE char *full = xasprintf("%s/%s/", pmu_name, text_string(&terms));
	if (terms.len)
		offer(search, (struct listed_event){ KIND_RAW, full, .pmu = pmu_name });
}

static void add_pmus(const struct search *search)
{
	AUTO_PMUS struct pmus pmus = {};
	pmus_load(&pmus);
	vec_for_each(pmu, &pmus)
		add_pmu_events(search, pmu, arena_strdup(&search->inventory->arena, pmu->name));
	if (pmus.cores)
		offer(search, (struct listed_event){ KIND_RAW, "rNNN" });
	vec_for_each(pmu, &pmus)
		add_pmu_terms(search, pmu, arena_strdup(&search->inventory->arena, pmu->name));
	if (pmus_find(&pmus, "breakpoint"))
		offer(search,
		      (struct listed_event){ KIND_BREAKPOINT, "mem:<addr>[/len][:access]" });
}

static void add_tracepoints(const struct search *search)
{
	struct inventory *inventory = search->inventory;
	const char *root = nullptr;
	error_free(inventory->no_tracepoints);
	inventory->no_tracepoints = tracefs_find(&inventory->arena, &root);
	if (inventory->no_tracepoints)
		return;
	AUTO_VEC tracepoint_vec all = {};
	tracefs_match(root, (struct tracepoint){ "*", "*" }, &inventory->arena, &all);
	vec_for_each(tracepoint, &all) {
		AUTO_FREE char *name = xasprintf("%s:%s", tracepoint->system, tracepoint->name);
		offer(search, (struct listed_event){ KIND_TRACEPOINT, name });
	}
}

void inventory_add(struct inventory *inventory, unsigned int kinds, const char *wildcard)
{
	/* A plain word may stand anywhere in a name. */
	AUTO_FREE char *pattern = xasprintf(strpbrk(wildcard, "*?[") ? "%s" : "*%s*", wildcard);
	const struct search search = { inventory, kinds, pattern };
	add_generics(&search);
	add_pmus(&search);
	if (kinds >> KIND_TRACEPOINT & 1)
		add_tracepoints(&search);
}

void inventory_release(struct inventory *inventory)
{
	vec_release(&inventory->events);
	error_free(inventory->no_tracepoints);
	arena_release(&inventory->arena);
}
