/* The summary of memory accesses. Each of its lines leads to a table. */
#include "util/view/browser/pages.h"
#include "util/view/browser/table.h"
#include "util/view/mem_summary.h"

enum {
	LEAST_ROWS = 3,
	OTHER_ROWS = 2 + MEM_SECTIONS + 1, /* the title, the hints, the headings and a gap */
};

static struct error *show_section(struct browser *browser, const struct link *link)
{
	const struct hist *section = link->subject;
	return table_push_sorted(browser, &section->options, &(struct hist_style){},
				 *section->options.keys.at, nullptr, 0);
}

/* A function is broken down by field, and anything else by function. */
static struct error *show_row(struct browser *browser, const struct link *link)
{
	const struct hist *section = link->subject;
	const struct hist_column *column = section->columns.at;
	const char *cell = hist_row_cell(section, &section->rows.at[link->index], 0)->text;
	struct zoom zoom = { column->key->name, hist_cell_name(column, cell) };
	const char *keys = column->key->facet == &facet_place ? "typeoff,symoff" : "symbol";
	return table_push_sorted(browser, &section->options, &(struct hist_style){}, keys, &zoom,
				 1);
}

static void add_section(struct sheet *sheet, const struct mem_summary *summary,
			struct hist *section, size_t most)
{
	const struct hist_table *table = mem_section_table(section);
	sheet_add(sheet, (struct link){ show_section, section },
		  LOOK_BOLD "%9s  %s" LOOK_FAINT " (%zu)", summary->hardware ? "Latency" : "Time",
		  section->columns.at->header, table->rows.len);
	for (size_t i = 0; i < MIN(table->rows.len, most); i++) {
		const struct hist_row *row = &section->rows.at[table->rows.at[i]];
		text_puts(&sheet->text, "  ");
		text_add_share(&sheet->text, hist_row_share(section, row));
		text_printf(
			&sheet->text, "  %s",
			hist_cell_name(section->columns.at, hist_row_cell(section, row, 0)->text));
		double mean;
		if (section->options.measures.len && hist_row_measure(section, row, 0, &mean))
			text_printf(&sheet->text, LOOK_FAINT "  %.1f cycles a load", mean);
		sheet_end_line(sheet, (struct link){ show_row, section, table->rows.at[i] });
	}
}

void memory_page_push(struct browser *browser, const struct mem_summary *summary)
{
	struct sheet *sheet = sheet_push(browser, &sheet_of_links, "Memory accesses");
	/* The text report's first paragraph says what the numbers are. */
	mem_summary_add_text(summary, &sheet->text);
	const char *end = strstr(text_string(&sheet->text), "\n\n");
	sheet->text.len = end ? (size_t)(end + 2 - sheet->text.at) : sheet->text.len;
	sheet_end_lines(sheet, (struct link){});

	int room = terminal_rows(browser->terminal) - OTHER_ROWS - (int)sheet->page.count;
	for (enum mem_section section = 0; section < MEM_SECTIONS; section++)
		if (summary->sections[section])
			add_section(sheet, summary, summary->sections[section],
				    MAX(room / MEM_SECTIONS, LEAST_ROWS));
	sheet_add_wrapped(sheet, &summary->gaps);
	sheet_go_to_link(sheet);
}
