#include <inttypes.h>

#include "util/view/annotation/listing.h"

constexpr double LEAST_SUMMARY_SHARE = 0.5; /* as in perf */

static const struct dso *dso_of(const struct annotation *annotation)
{
	return machine_dso(annotation->hot->profile->machine, annotation->function->dso);
}

static void add_summary(struct text *text, const struct annotation_style *style,
			const struct annotation *annotation)
{
	text_puts(text, "\nSorted summary for file ");
	text_add_name(text, dso_of(annotation)->path);
	text_puts(text, "\n----------------------------------------------\n\n");
	vec_for_each(sum, &annotation->by_source) {
		if (sum->share <= LEAST_SUMMARY_SHARE)
			break;
		for (uint32_t i = 0; i < annotation->hot->events.len; i++)
			text_printf(text, " %7.2f",
				    annotation_percent(annotation, style, i, sum->costs[i]));
		text_putc(text, ' ');
		annotation_add_position(text, style, sum->source);
		text_putc(text, '\n');
	}
}

static int margin_of(const struct listing *listing)
{
	return annotation_cost_width(&listing->style) * (int)listing->hot->events.len;
}

static void add_heading(struct text *text, const struct listing *listing,
			const struct annotation *annotation)
{
	const struct annotation_style *style = &listing->style;
	const struct dso *dso = dso_of(annotation);
	size_t start = text->len;
	const char *unit = style->show_samples ? "Samples" : "Percent";
	text_printf(text, " %-*s|\tSource code & Disassembly of ", margin_of(listing),
		    style->show_period ? "Period" : unit);
	text_add_name(text, style->full_paths ? dso->path : dso->name);
	uint64_t samples = 0;
	for (size_t i = 0; i < listing->hot->events.len; i++) {
		text_puts(text, i ? ", " : " for ");
		text_add_name(text, listing->hot->events.at[i].name);
		samples += annotation->function->costs[i].samples;
	}
	text_printf(text, " (%" PRIu64 " samples, percent: %s)", samples,
		    percent_type_name(style->percent_type));
	long length = (long)(text->len - start);
	text_putc(text, '\n');
	text_repeat(text, '-', length);
	text_putc(text, '\n');
}

static void start_remark(struct text *text, const struct listing *listing)
{
	text_repeat(text, ' ', margin_of(listing));
	text_puts(text, " : ");
}

static void add_remarks(struct text *text, const struct listing *listing,
			const struct annotation *annotation)
{
	const struct hot_event *events = listing->hot->events.at;
	for (size_t i = 0; i < listing->hot->events.len; i++) {
		start_remark(text, listing);
		text_printf(text, "# %.2f%% of ",
			    cost_percent(annotation->function->costs[i].period,
					 events[i].total.period));
		text_add_name(text, events[i].name);
		if (events[i].steps_back && !listing->options.as_sampled)
			text_puts(text,
				  ", shown on the instruction that ran before each interrupt");
		text_putc(text, '\n');
	}
	const struct text *notes = &annotation->notes;
	for (size_t at = 0; at < notes->len; at++) {
		if (!at || notes->at[at - 1] == '\n') {
			start_remark(text, listing);
			text_puts(text, "# ");
		}
		text_putc(text, notes->at[at]);
	}
}

void listing_add_text(struct text *text, const struct listing *listing,
		      const struct annotation *annotation)
{
	if (listing->style.show_lines)
		add_summary(text, &listing->style, annotation);
	add_heading(text, listing, annotation);
	if (!listing->quiet)
		add_remarks(text, listing, annotation);
	start_remark(text, listing);
	text_printf(text, "%016" PRIx64 " <", annotation->address);
	hot_function_add_name(text, listing->hot, annotation->function);
	text_puts(text, ">:\n");
	vec_for_each(line, &annotation->lines) {
		for (uint32_t i = 0; i < listing->hot->events.len; i++)
			annotation_add_cost(text, annotation, &listing->style, line, i);
		text_puts(text, " : ");
		annotation_add_line(text, annotation, &listing->style, line);
		text_putc(text, '\n');
	}
}
