#include "util/capture/mem/hardware.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "util/capture/open/counters.h"
#include "util/capture/open/refusal.h"

enum {
	PROBE_PERIOD = 1 << 20,
};

void mem_hardware_list(mem_hardware_vec *list)
{
	for (const struct arch *const *arch = architectures; *arch; arch++)
		for (const struct mem_hardware *const *each = (*arch)->mem_events->hardware; *each;
		     each++)
			vec_push(list, *each);
}

static bool belongs(const struct pmu *pmu, const struct mem_hardware *hardware)
{
	for (const char *const *name = hardware->pmus; *name; name++)
		if (pmu_matches(pmu, *name))
			return true;
	return false;
}

static bool has(struct pmus *pmus, const struct pmu *pmu, const char *folder, const char *name)
{
	return name && pmu_read(pmu, folder, name, &pmus->arena);
}

static bool filters_latency(const struct mem_latency *latency, struct pmus *pmus,
			    const struct pmu *pmu)
{
	if (!has(pmus, pmu, "format", latency->term))
		return false;
	return !latency->capability ||
	       !strcmp(pmu_read(pmu, "caps", latency->capability, &pmus->arena) ?: "", "1");
}

bool mem_hardware_filters_latency(const struct mem_hardware *hardware, struct pmus *pmus)
{
	vec_for_each(pmu, pmus)
		if (belongs(pmu, hardware) && filters_latency(&hardware->latency, pmus, pmu))
			return true;
	return false;
}

/* Gives the list, with a comma at its end if it has an item already. */
static struct text *next_item(struct text *list)
{
	if (list->len)
		text_putc(list, ',');
	return list;
}

static void add_event(const struct mem_hardware *hardware, const struct mem_event *event,
		      struct pmus *pmus, const struct pmu *pmu, struct mem_request request,
		      struct text *events)
{
	AUTO_TEXT struct text terms = {};
	if (event->alias)
		text_puts(&terms, event->alias);
	if (event->terms)
		text_puts(next_item(&terms), event->terms);
	if (request.privileged && has(pmus, pmu, "format", hardware->privileged_term))
		text_printf(next_item(&terms), "%s=1", hardware->privileged_term);
	if (has(pmus, pmu, "format", hardware->optional_term))
		text_printf(next_item(&terms), "%s=1", hardware->optional_term);
	if (request.latency && event->kinds & MEM_KIND_LOADS &&
	    filters_latency(&hardware->latency, pmus, pmu))
		text_printf(next_item(&terms), "%s=%" PRIu64, hardware->latency.term,
			    request.latency);
	if (has(pmus, pmu, "events", event->leader))
		text_printf(next_item(events), "{%s/%s/,%s/%s/}%s", pmu->name, event->leader,
			    pmu->name, text_string(&terms), hardware->precise ? ":P" : "");
	else
		text_printf(next_item(events), "%s/%s/%s", pmu->name, text_string(&terms),
			    hardware->precise ? "P" : "");
}

/* Events that sample just what is wanted are the first choice; failing that, one with more. */
static enum mem_kinds add_events_of(const struct mem_hardware *hardware, struct pmus *pmus,
				    const struct pmu *pmu, struct mem_request request,
				    struct text *events)
{
	enum mem_kinds covered = 0;
	for (int exact = 1; exact >= 0 && !covered; exact--) {
		for (const struct mem_event *event = hardware->events; event->name; event++) {
			bool fits = exact ? !(event->kinds & ~request.kinds)
					  : event->kinds & request.kinds;
			if (!fits || event->kinds & covered ||
			    (event->alias && !has(pmus, pmu, "events", event->alias)))
				continue;
			add_event(hardware, event, pmus, pmu, request, events);
			covered |= event->kinds;
		}
	}
	return covered;
}

enum mem_kinds mem_hardware_events(const struct mem_hardware *hardware, struct pmus *pmus,
				   struct mem_request request, struct text *events)
{
	enum mem_kinds covered = 0;
	vec_for_each(pmu, pmus)
		if (belongs(pmu, hardware))
			covered |= add_events_of(hardware, pmus, pmu, request, events);
	return covered;
}

static const char *refusal(const struct mem_hardware *hardware, struct pmus *pmus,
			   const char *events)
{
	AUTO_EVENT_SPECS struct event_specs specs = {};
	AUTO(error_drop) struct error *error = event_specs_parse(&specs, events);
	if (error)
		return arena_strdup(&pmus->arena, error->message);
	vec_for_each(spec, &specs) {
		spec->attr.sample_period = PROBE_PERIOD;
		/* P would settle for no precision, and so for samples with no address. */
		spec->max_precision = false;
		spec->attr.precise_ip = hardware->precise && spec->members == 1;
		/* Where no event opens at all, the hardware is not to blame. */
		if (counters_probe(spec) || refusal_of(&HARMLESS_ATTR(), 0, -1))
			continue;
		if (hardware->precise)
			return "the kernel opens no precise event, as in most virtual machines";
		if (hardware->optional_term)
			return "the kernel does not open it for this user's threads; that takes "
			       "Linux 6.2 and root, or Linux 6.14";
		return "the kernel does not open it; another profiler may have it";
	}
	return nullptr;
}

struct mem_obstacle mem_hardware_obstacle(const struct mem_hardware *hardware, struct pmus *pmus)
{
	AUTO_TEXT struct text events = {};
	if (!mem_hardware_events(hardware, pmus, (struct mem_request){ MEM_KIND_BOTH }, &events))
		return mem_hardware_absence(hardware, pmus);
	return (struct mem_obstacle){ refusal(hardware, pmus, text_string(&events)), true };
}
