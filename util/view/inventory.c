#include "util/view/inventory.h"

#include "util/view/json.h"

enum {
	NAME_WIDTH = 50,
};

static const char *const kind_names[EVENT_KINDS] = {
	[KIND_HARDWARE] = "Hardware event",
	[KIND_SOFTWARE] = "Software event",
	[KIND_TOOL] = "Tool event",
	[KIND_CACHE] = "Hardware cache event",
	[KIND_PMU] = "Kernel PMU event",
	[KIND_RAW] = "Raw event descriptor",
	[KIND_BREAKPOINT] = "Hardware breakpoint",
	[KIND_TRACEPOINT] = "Tracepoint event",
};

void inventory_add_text(const struct inventory *inventory, bool details, struct text *text)
{
	vec_for_each(event, &inventory->events) {
		text_puts(text, "  ");
		size_t start = text->len;
		text_add_name(text, event->name);
		if (event->alias)
			text_printf(text, " OR %s", event->alias);
		text_pad(text, start, -NAME_WIDTH);
		text_printf(text, " [%s]\n", kind_names[event->kind]);
		if (details && event->encoding) {
			AUTO_FREE char *terms = xasprintf("%s/%s/", event->pmu, event->encoding);
			text_puts(text, "        ");
			text_add_name(text, terms);
			text_putc(text, '\n');
		}
	}
}

void inventory_add_names(const struct inventory *inventory, struct text *text)
{
	const char *gap = "";
	vec_for_each(event, &inventory->events) {
		if (event->kind == KIND_RAW || event->kind == KIND_BREAKPOINT)
			continue;
		text_puts(text, gap);
		text_add_name(text, event->name);
		gap = " ";
	}
	text_putc(text, '\n');
}

void inventory_add_sources(const struct mem_survey *survey, struct text *text)
{
	text_printf(text, "'mem record' would use %s: %s.\n\n", survey->best->title,
		    survey->reason);
	vec_for_each(offer, &survey->offers) {
		text_printf(text, "  %-7s%s: ", offer->name,
			    offer->obstacle ? "unavailable" : "available");
		text_add_name(text, offer->obstacle ?: offer->events);
		text_putc(text, '\n');
		if (offer->obstacle || !offer->hardware)
			continue;
		text_puts(text, "         events for -e:");
		for (const struct mem_event *event = offer->hardware->events; event->name; event++)
			text_printf(text, " %s", event->name);
		text_putc(text, '\n');
	}
}

static json_t *optional(const char *name)
{
	return name ? json_name(name) : nullptr;
}

void inventory_print_json(const struct inventory *inventory, const struct mem_survey *survey,
			  FILE *out)
{
	json_t *array = json_array();
	vec_for_each(event, &inventory->events)
		json_array_append_new(
			array, json_pack("{so so* ss so* so*}", "EventName", json_name(event->name),
					 "EventAlias", optional(event->alias), "EventType",
					 kind_names[event->kind], "Unit", optional(event->pmu),
					 "Encoding", optional(event->encoding)));
	for (size_t i = 0; survey && i < survey->offers.len; i++) {
		const struct mem_offer *offer = &survey->offers.at[i];
		bool chosen = offer == survey->best;
		json_array_append_new(array,
				      json_pack("{ss ss sb sb so* so*}", "Source", offer->name,
						"EventType", "Memory source", "Available",
						!offer->obstacle, "Chosen", chosen, "Reason",
						optional(chosen ? survey->reason : offer->obstacle),
						"Encoding", optional(offer->events)));
	}
	json_print(array, out);
}
