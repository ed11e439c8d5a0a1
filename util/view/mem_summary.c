#include "util/view/mem_summary.h"

#include <inttypes.h>

#include "util/view/hist/text.h"
#include "util/view/json.h"

enum {
	/* With the headings, these fill 24 lines of 80 columns. */
	MOST_LEVELS = 5,
	MOST_ROWS = 3,
	NAME_COLUMNS = 68,
	MOST_JSON_ROWS = 20,
};

static const char *name_of(const struct hist *hist, const struct hist_row *row)
{
	return hist_cell_name(hist->columns.at, hist_row_cell(hist, row, 0)->text);
}

/* A long type gives way to the offset and the field that follow it. */
static void add_name(struct text *text, const char *name, int columns)
{
	static const char dots[] = "...";
	if (text_columns(name) <= columns) {
		text_printf(text, "%s\n", name);
		return;
	}
	const char *field = strstr(name, " +0");
	if (!field || text_columns(field) > columns * 3 / 4)
		field = "";
	text_add_fitted(text, name, text_columns(dots) + text_columns(field) - columns);
	text_printf(text, "%s%s\n", dots, field);
}

static void add_levels(struct text *text, const struct hist *hist)
{
	const struct hist_table *table = mem_section_table(hist);
	if (!table->rows.len) {
		text_puts(text, "\nNo load was sampled.\n");
		return;
	}
	text_puts(text, "\n  Latency    Loads  Mean cycles  Served from\n");
	struct hist_counts rest = { table->events.at->samples, table->events.at->period };
	for (size_t i = 0; i < table->rows.len; i++) {
		const struct hist_row *row = &hist->rows.at[table->rows.at[i]];
		bool others = i + 1 == MOST_LEVELS && table->rows.len > MOST_LEVELS;
		struct hist_counts counts = others ? rest : *row->counts;
		text_printf(text, "  %6.2f%%  %6.2f%%  ",
			    hist_share(table->events.at, counts.period),
			    100.0 * (double)counts.samples / (double)table->events.at->samples);
		double mean;
		if (!others && hist_row_measure(hist, row, 0, &mean))
			text_printf(text, "%11.1f  ", mean);
		else
			text_printf(text, "%11s  ", "-");
		add_name(text, others ? "(other levels)" : name_of(hist, row), NAME_COLUMNS - 22);
		if (others)
			break;
		rest.samples -= counts.samples;
		rest.period -= counts.period;
	}
}

static void add_section(struct text *text, const struct mem_summary *summary,
			enum mem_section section)
{
	static const char *const titles[] = { "Kind of access", "Function", "Object", "Field" };
	const struct hist *hist = summary->sections[section];
	if (!hist || !mem_section_table(hist)->rows.len)
		return;
	const struct hist_table *table = mem_section_table(hist);
	text_printf(text, "%s%9s  %s\n",
		    section == MEM_LEVELS || section == MEM_FUNCTIONS ? "\n" : "",
		    summary->hardware ? "Latency" : "Time", titles[section]);
	for (size_t i = 0;
	     i < MIN(table->rows.len, section == MEM_LEVELS ? MOST_LEVELS : MOST_ROWS); i++) {
		const struct hist_row *row = &hist->rows.at[table->rows.at[i]];
		text_printf(text, "  %6.2f%%  ", hist_row_share(hist, row));
		add_name(text, name_of(hist, row), NAME_COLUMNS);
	}
}

void mem_summary_add_text(const struct mem_summary *summary, struct text *text)
{
	if (summary->hardware) {
		text_printf(text, "%" PRIu64 " hardware samples, weighted by latency.\n",
			    summary->samples);
		add_levels(text, summary->sections[MEM_LEVELS]);
	} else {
		text_printf(text,
			    "%" PRIu64 " samples: %.1f%% of the time follows a memory access.\n"
			    "Cache levels and latencies need SPE, PEBS or IBS, and are not in this "
			    "recording.\n",
			    summary->samples, summary->access_share);
	}
	for (enum mem_section section = summary->hardware; section < MEM_SECTIONS; section++)
		add_section(text, summary, section);
	text_add_comments(text, &summary->gaps);
}

static json_t *section_json(const struct hist *hist)
{
	if (!hist)
		return json_null();
	json_t *rows = json_array();
	const struct hist_table *table = mem_section_table(hist);
	for (size_t i = 0; i < MIN(table->rows.len, MOST_JSON_ROWS); i++) {
		const struct hist_row *row = &hist->rows.at[table->rows.at[i]];
		json_t *object = json_pack("{sssfsI}", "name", name_of(hist, row), "share",
					   hist_row_share(hist, row), "samples",
					   (json_int_t)row->counts->samples);
		double mean;
		if (hist->options.measures.len)
			json_object_set_new(object, "mean_latency",
					    hist_row_measure(hist, row, 0, &mean) ? json_real(mean)
										  : json_null());
		json_array_append_new(rows, object);
	}
	return rows;
}

void mem_summary_print_json(const struct mem_summary *summary, FILE *out)
{
	struct hist *const *sections = summary->sections;
	json_print(
		json_pack("{sssIsosososososo}", "weight", summary->hardware ? "latency" : "time",
			  "samples", (json_int_t)summary->samples, "levels",
			  section_json(summary->hardware ? sections[MEM_LEVELS] : nullptr), "kinds",
			  section_json(summary->hardware ? nullptr : sections[MEM_LEVELS]),
			  "functions", section_json(sections[MEM_FUNCTIONS]), "objects",
			  section_json(sections[MEM_OBJECTS]), "fields",
			  section_json(sections[MEM_FIELDS]), "notes", json_lines(&summary->gaps)),
		out);
}
