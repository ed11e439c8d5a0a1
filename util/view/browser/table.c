/* A table's life, and its keys. */
#include "util/view/browser/table.h"

#include "util/base/parse.h"
#include "util/view/browser/pages.h"
#include "util/view/browser/sheet.h"
#include "util/view/raw/header.h"

static void filter(struct page *page, const char *words)
{
	struct table *table = table_of(page);
	table->words.len = 0;
	text_puts(&table->words, words);
	table_select(table);
	page->cursor = 0;
}

static struct error *go_back(struct table *table)
{
	if (table->words.len)
		filter(&table->page, "");
	else if (table->zooms.len > table->first_zooms)
		return table_zoom_out(table, table->zooms.len - 1);
	else if (table->page.browser->pages.len > 1)
		browser_pop(table->page.browser);
	return nullptr;
}

static struct error *switch_event(struct table *table, bool backwards)
{
	size_t count = table->hist->tables.len;
	for (size_t step = 1; step < count; step++) {
		uint32_t next = (table->shown + (backwards ? count - step : step)) % count;
		if (!hist_table_total(&table->hist->tables.at[next]).samples)
			continue;
		table->shown = next;
		table->page.cursor = 0;
		table_select(table);
		return nullptr;
	}
	return error_format("no other event has samples");
}

/* Keeps the cursor with its row. */
static void unfold_around_cursor(struct table *table)
{
	uint32_t row = table->lines.len ? table->lines.at[table->page.cursor].row : 0;
	table_unfold(table);
	for (size_t i = table->lines.len; i--;)
		if (table->lines.at[i].row == row && !table->lines.at[i].node)
			page_go_to(&table->page, i);
}

static struct error *needs_graphs(const struct table *table)
{
	if (!table->hist->has_stacks || table->style.graph.form == GRAPH_NONE)
		return error_format("there are no call graphs; -g records and shows them");
	return nullptr;
}

static struct error *open_all(struct table *table, bool open)
{
	TRY(needs_graphs(table));
	keymap_clear(&table->openings);
	table->all_open = open;
	unfold_around_cursor(table);
	return nullptr;
}

static struct error *turn_graphs(struct table *table)
{
	TRY(needs_graphs(table));
	enum call_order *order = &table->style.graph.order;
	*order = *order == ORDER_CALLER ? ORDER_CALLEE : ORDER_CALLER;
	table_forget_trees(table);
	unfold_around_cursor(table);
	return nullptr;
}

static struct error *fold(struct table *table, enum opening opening)
{
	TRY(needs_graphs(table));
	struct page *page = &table->page;
	while (table->lines.at[page->cursor].follows)
		page->cursor--;
	const struct table_line *line = &table->lines.at[page->cursor];
	bool closes = opening == OPENING_ONE_LEVEL && line->is_open;
	table_set_opening(table, line, closes ? OPENING_CLOSED : opening);
	table_unfold(table);
	return nullptr;
}

static struct error *set_limit(struct page *page, const char *answer)
{
	double limit = 0;
	if (*answer)
		TRY(parse_percent(answer, &limit));
	struct table *table = table_of(page);
	table->style.percent_limit = limit;
	table_select(table);
	return nullptr;
}

static struct error *toggle_relative(struct table *table)
{
	table->options.relative = !table->options.relative;
	return table_sort(table, nullptr);
}

static struct error *zoom_to_kernel(struct table *table)
{
	const struct dsos *dsos = &(*table->page.browser->source->profiles.at)->machine->dsos;
	if (dsos->kernel == DSO_UNKNOWN)
		return error_format("the kernel was not sampled");
	return table_toggle_zoom(table, "dso", dsos->at[dsos->kernel].name);
}

static struct error *freeze(struct browser_source *source)
{
	source->frozen = source->live && !source->frozen;
	return source->live ? nullptr : error_format("only top can be frozen");
}

static void show_notes(const struct table *table)
{
	struct browser *browser = table->page.browser;
	struct sheet *sheet = sheet_push(browser, &sheet_for_reading, "Notes");
	sheet_add_wrapped(sheet, &table->hist->gaps);
	sheet_add_wrapped(sheet, &browser->notices);
	if (!sheet->page.count)
		sheet_add(sheet, (struct link){}, "Nothing is known to be missing.");
}

static void show_header(struct browser *browser)
{
	struct sheet *sheet = sheet_push(browser, &sheet_for_reading, "Header");
	vec_for_each(profile, &browser->source->profiles)
		header_print(&sheet->text, (*profile)->recording, true);
	sheet_end_lines(sheet, (struct link){});
}

static struct error *press_on_line(struct table *table, int key)
{
	const struct table_line *line = &table->lines.at[table->page.cursor];
	switch (key) {
	case PRESS_ENTER:
		if (!line->can_open || line->follows)
			return table_open_line(table);
		return fold(table, OPENING_ONE_LEVEL);
	case '+':
		return fold(table, OPENING_ONE_LEVEL);
	case 'e':
		return fold(table, OPENING_DEEP);
	case 'c':
	case '-':
		return fold(table, OPENING_CLOSED);
	case 'a':
		return table_annotate(table);
	case 'd':
		return table_zoom_to_binary(table);
	case 't':
		return table_zoom_to_thread(table);
	case 'm':
		table_offer_actions(table);
		return nullptr;
	default:
		return error_format("? lists the keys");
	}
}

static struct error *press(struct page *page, int key)
{
	struct table *table = table_of(page);
	switch (key) {
	case PRESS_ESCAPE:
		return go_back(table);
	case PRESS_TAB:
	case PRESS_BACK_TAB:
		return switch_event(table, key == PRESS_BACK_TAB);
	case 'E':
	case 'C':
		return open_all(table, key == 'E');
	case 'o':
		return turn_graphs(table);
	case 'k':
		return zoom_to_kernel(table);
	case 'F':
		return toggle_relative(table);
	case 'x':
		return sharing_page_find(page->browser);
	case 'z':
		return browser_source_forget(page->browser->source) ?: table_refresh(table);
	case 'f':
		return freeze(page->browser->source);
	case 's':
		table_offer_sorts(table);
		return nullptr;
	case 'L':
		browser_ask(page->browser, "Hide rows below this percentage", "", set_limit);
		return nullptr;
	case '!':
		show_notes(table);
		return nullptr;
	case 'i':
		show_header(page->browser);
		return nullptr;
	default:
		return page->count ? press_on_line(table, key) : nullptr;
	}
}

static void destroy(struct page *page)
{
	struct table *table = table_of(page);
	table_forget_trees(table);
	keymap_release(&table->trees);
	keymap_release(&table->openings);
	keymap_release(&table->opened_rows);
	hist_drop(&table->hist);
	vec_release(&table->zooms);
	text_release(&table->words);
	vec_release(&table->rows);
	vec_release(&table->fields);
	vec_release(&table->widths);
	vec_release(&table->lines);
	arena_release(&table->arena);
	free(table);
}

static const struct page_kind table_kind = {
	.hints = "Enter open  a annotate  s sort  d/t zoom  / filter  ? help  q quit",
	.help = "Enter          open or close the calls; else show the row's type, or its menu\n"
		"+ e c          open one level of calls, open all below, close\n"
		"E C            open or close the calls of every row\n"
		"o              show callers, or callees\n"
		"a              annotate the function\n"
		"m              the row's menu, which zooms into any column\n"
		"d t k          zoom in or out: the binary, the thread, the kernel\n"
		"F              shares of everything, or of what the zoom keeps\n"
		"s              change the sort keys\n"
		"/ L            hide rows that lack some words, or are below a percentage\n"
		"Tab Shift-Tab  the next or the previous event\n"
		"x              contended cache lines\n"
		"i !            the recording's header; notes on what is missing\n"
		"f z            in top: freeze or thaw the screen; forget the samples so far\n",
	.title = table_print_title,
	.heading = table_print_heading,
	.line = table_print_line,
	.press = press,
	.filter = filter,
	.takes_escape = true,
	.destroy = destroy,
};

struct table *table_of(struct page *page)
{
	return page->kind == &table_kind ? (struct table *)page : nullptr;
}

static struct table *push_empty(struct browser *browser, const struct hist_options *options,
				const struct hist_style *style)
{
	struct table table = { .page.kind = &table_kind,
			       .given = *options,
			       .options = *options,
			       .style = *style,
			       .openings = KEYMAP(1, 1),
			       .opened_rows = KEYMAP(1, 0),
			       .trees = KEYMAP(1, 1) };
	browser_push(browser, xmemdup(&table, sizeof(table)));
	return table_of(*vec_last(&browser->pages));
}

struct table *table_push(struct browser *browser, struct hist *hist, const struct hist_style *style)
{
	struct table *table = push_empty(browser, &hist->options, style);
	table_show(table, hist);
	return table;
}

struct error *table_push_sorted(struct browser *browser, const struct hist_options *options,
				const struct hist_style *style, const char *keys,
				const struct zoom *zooms, size_t zoom_count)
{
	struct table *table = push_empty(browser, options, style);
	vec_append(&table->zooms, zooms, zoom_count);
	table->first_zooms = zoom_count;
	struct error *error = table_sort(table, keys);
	if (error)
		browser_pop(browser);
	return error;
}
