/* The text of a table's lines. */
#include <inttypes.h>

#include "util/view/browser/table.h"
#include "util/view/prose.h"

enum {
	GAP = 2,
	MARK_WIDTH = 2,
	NARROWEST_NAME = 10,
	CALL_INDENT = 3,
};

/* What is given up so that the last name is on the screen. */
struct fit {
	int widest;	   /* of the names; the last counts half */
	uint32_t measures; /* that are shown */
};

static bool is_shown(struct fit fit, struct hist_field field)
{
	return field.kind != FIELD_MEASURE || field.index < fit.measures;
}

static bool fits(const struct table *table, struct fit fit)
{
	int total = MARK_WIDTH - GAP;
	for (size_t i = 0; i < table->fields.len; i++) {
		int width = table->widths.at[i];
		if (table->fields.at[i].kind == FIELD_KEY)
			width = MIN(width,
				    table_field_is_ragged(table, i) ? 2 * fit.widest : fit.widest);
		total += is_shown(fit, table->fields.at[i]) ? GAP + width : 0;
	}
	return total <= terminal_columns(table->page.browser->terminal);
}

/* The widest names give way first, then the measures. Scrolling sideways brings all back. */
static struct fit find_fit(const struct table *table)
{
	struct fit fit = { NARROWEST_NAME, table->hist->options.measures.len };
	if (table->page.shift)
		return (struct fit){ INT_MAX, fit.measures };
	while (fit.measures && !fits(table, fit))
		fit.measures--;
	fit.widest += (int)PARTITION_POINT(
		terminal_columns(table->page.browser->terminal), more,
		fits(table, (struct fit){ NARROWEST_NAME + (int)more + 1, fit.measures }));
	return fit;
}

static void print_event(const struct table *table, struct text *text)
{
	size_t place = 0, count = 0;
	for (uint32_t i = 0; i < table->hist->tables.len; i++) {
		count += hist_table_total(&table->hist->tables.at[i]).samples > 0;
		place = i == table->shown ? count : place;
	}
	if (count > 1)
		text_printf(text, "[%zu/%zu] ", place, count);
	struct hist_event total = hist_table_total(table_shown(table));
	text_printf(text, "%" PRIu64 " sample%s of %s", total.samples, plural(total.samples),
		    total.name);
}

void table_print_title(const struct page *page, struct text *text)
{
	const struct table *table = (const struct table *)page;
	if (page->browser->source->live)
		text_puts(text, page->browser->source->frozen ? "Frozen | " : "Live | ");
	print_event(table, text);
	vec_for_each(filter, &table->given.filters) {
		if (filter->names.len != 1)
			continue;
		text_printf(text, " | %s: ", filter->key);
		text_add_name(text, filter->names.at[0]);
	}
	vec_for_each(zoom, &table->zooms)
		text_printf(text, " | %s: %s", zoom->key, zoom->name);
	if (table->words.len)
		text_printf(text, " | /%.*s", (int)table->words.len, table->words.at);
	if (table->options.relative)
		text_puts(text, " | relative");
	if (table->hist->has_stacks && table->style.graph.form != GRAPH_NONE)
		text_puts(text,
			  table->style.graph.order == ORDER_CALLER ? " | callees" : " | callers");
	if (find_fit(table).measures < table->hist->options.measures.len)
		text_puts(text, " | Right: more columns");
	if (table->hist->lost)
		text_printf(text, " | %" PRIu64 " lost", table->hist->lost);
	if (table->hist->gaps.len || page->browser->notices.len)
		text_puts(text, " | ! notes");
}

static void add_fitted(const struct table *table, size_t index, int widest, const char *cell,
		       struct text *text)
{
	struct hist_field field = table->fields.at[index];
	int width = table->widths.at[index];
	if (field.kind == FIELD_KEY)
		width = MIN(width, widest);
	text_repeat(text, ' ', index ? GAP : 0);
	if (table_field_is_ragged(table, index)) {
		text_puts(text, cell);
	} else if (text_columns(cell) > width && field.kind == FIELD_KEY) {
		text_add_fitted(text, cell, 1 - width);
		text_putc(text, '~');
	} else {
		size_t start = text->len;
		text_puts(text, cell);
		text_pad(text, start, hist_field_aligned(table->hist, field, width));
	}
}

void table_print_heading(const struct page *page, struct text *text)
{
	const struct table *table = (const struct table *)page;
	struct fit fit = find_fit(table);
	text_repeat(text, ' ', MARK_WIDTH);
	for (size_t i = 0; i < table->fields.len; i++)
		if (is_shown(fit, table->fields.at[i]))
			add_fitted(table, i, fit.widest,
				   hist_field_header(table->hist, table->fields.at[i]), text);
}

static void print_row(const struct table *table, const struct hist_row *row, struct text *text)
{
	struct fit fit = find_fit(table);
	AUTO_TEXT struct text cell = {};
	for (size_t i = 0; i < table->fields.len; i++) {
		struct hist_field field = table->fields.at[i];
		if (!is_shown(fit, field))
			continue;
		cell.len = 0;
		hist_field_print_padded(table->hist, row, field,
					field.kind == FIELD_KEY ? 0 : table->widths.at[i], &cell);
		uint64_t period =
			field.kind == FIELD_CHILDREN ? row->counts->children : row->counts->period;
		bool is_share = field.kind == FIELD_CHILDREN || field.kind == FIELD_OVERHEAD;
		text_puts(text,
			  look_of_share(is_share ? hist_share(table_shown(table)->events.at, period)
						 : 0));
		add_fitted(table, i, fit.widest, text_string(&cell), text);
	}
}

static void print_call(const struct table *table, const struct table_line *line, struct text *text)
{
	const struct graph_style *graph = &table->style.graph;
	struct hist_event whole = *table_shown(table)->events.at;
	if (graph->form == GRAPH_FRACTAL)
		whole.period = line->parent->period;
	if (line->follows)
		text_repeat(text, ' ', 7);
	else if (graph->value == VALUE_PERCENT)
		text_add_share(text, hist_share(&whole, line->node->period));
	else
		text_add_decimal(
			text,
			graph->value == VALUE_COUNT ? line->node->samples : line->node->period, 7);
	text_printf(text, " %s", line->node->call->text);
}

void table_print_line(const struct page *page, size_t index, struct text *text)
{
	const struct table *table = (const struct table *)page;
	const struct table_line *line = &table->lines.at[index];
	text_repeat(text, ' ', line->depth ? CALL_INDENT + 2 * (line->depth - 1) : 0);
	text_puts(text, !line->can_open || line->follows ? "  " : line->is_open ? "- " : "+ ");
	if (line->node)
		print_call(table, line, text);
	else
		print_row(table, &table->hist->rows.at[line->row], text);
}
