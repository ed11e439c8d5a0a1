/* What can be done with the line at a table's cursor. */
#include "util/view/browser/pages.h"
#include "util/view/browser/sheet.h"
#include "util/view/browser/table.h"

static const struct table_line *selected(const struct table *table)
{
	return &table->lines.at[table->page.cursor];
}

static const struct hist_cell *cell_in(const struct table *table, uint32_t key)
{
	return hist_row_cell(table->hist, &table->hist->rows.at[selected(table)->row], key);
}

static struct profile *profile_of(const struct table *table, const struct hist_cell *cell)
{
	return table->page.browser->source->profiles.at[cell->input];
}

/* A cell whose value is a place in the line's function, or null. A binary's is in just any. */
static const struct hist_cell *function_cell(const struct table *table)
{
	if (selected(table)->node)
		return selected(table)->node->call;
	static const char *const keys[] = { "symoff", "srcline", "symbol", "symbol_to",
					    "symbol_from" };
	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		const struct hist_column *column = table_column(table, keys[i]);
		if (column)
			return cell_in(table, column - table->hist->columns.at);
	}
	return nullptr;
}

static bool find_typed_access(const struct table *table, struct typed_access *ret)
{
	for (uint32_t key = 0; key < table->hist->keys && !selected(table)->node; key++) {
		if (table->hist->columns.at[key].key->facet != &facet_access)
			continue;
		const struct hist_cell *cell = cell_in(table, key);
		*ret = attribute_value(profile_of(table, cell), cell->value).access;
		if (!strcmp(table->hist->columns.at[key].key->name, "type"))
			ret->offset = UINT64_MAX;
		return ret->type;
	}
	return false;
}

static const char *event_name(const struct table *table)
{
	return table->hist->tables.at[table->shown].events.at->name;
}

static struct error *show_type(struct table *table, const struct typed_access *access)
{
	return type_page_push(table->page.browser, event_name(table), access->type, access->offset);
}

struct error *table_annotate(struct table *table)
{
	const struct hist_cell *cell = function_cell(table);
	struct typed_access access;
	if (cell)
		return code_page_push(table->page.browser, event_name(table),
				      place_unpack(cell->value), false);
	if (find_typed_access(table, &access))
		return show_type(table, &access);
	return error_format("this row has no function; press s, and sort by symbol");
}

static struct error *zoom_to_column(struct table *table, const struct hist_column *column)
{
	return table_toggle_zoom(table, hist_column_argument(column) ?: column->key->name,
				 table_cell_name(table, selected(table)->row, column));
}

struct error *table_zoom_to_binary(struct table *table)
{
	if (table_find_zoom(table, "dso"))
		return table_toggle_zoom(table, "dso", nullptr);
	if (table_column(table, "dso"))
		return zoom_to_column(table, table_column(table, "dso"));
	const struct hist_cell *cell = function_cell(table);
	if (!cell)
		return error_format("this row has no binary; press s, and sort by dso");
	AUTO_TEXT struct text name = {};
	const struct machine *machine = profile_of(table, cell)->machine;
	text_add_name(&name, machine_dso(machine, place_unpack(cell->value).dso)->name);
	return table_toggle_zoom(table, "dso", text_string(&name));
}

struct error *table_zoom_to_thread(struct table *table)
{
	static const char *const keys[] = { "tid", "pid", "tgid", "comm" };
	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		if (table_find_zoom(table, keys[i]))
			return table_toggle_zoom(table, keys[i], nullptr);
		if (table_column(table, keys[i]))
			return zoom_to_column(table, table_column(table, keys[i]));
	}
	return error_format("this row has no thread; press s, and sort by tid or comm");
}

static struct error *follow_annotate(struct browser *browser, const struct link *link)
{
	return table_annotate(link->subject);
}

static struct error *follow_type(struct browser *browser, const struct link *link)
{
	struct typed_access access;
	return find_typed_access(link->subject, &access) ? show_type(link->subject, &access)
							 : nullptr;
}

static struct error *follow_zoom(struct browser *browser, const struct link *link)
{
	struct table *table = link->subject;
	return zoom_to_column(table, &table->hist->columns.at[link->index]);
}

static struct error *follow_zoom_out(struct browser *browser, const struct link *link)
{
	return table_zoom_out(link->subject, link->index);
}

void table_offer_actions(struct table *table)
{
	struct sheet *menu = sheet_push(table->page.browser, &sheet_menu, "This row");
	const struct hist_cell *function = function_cell(table);
	struct typed_access access;
	if (function)
		sheet_add(menu, (struct link){ follow_annotate, table }, "Annotate %s",
			  function->text);
	if (find_typed_access(table, &access))
		sheet_add(menu, (struct link){ follow_type, table }, "Show the fields of its type");
	vec_for_each(field, &table->fields) {
		if (field->kind != FIELD_KEY)
			continue;
		const struct hist_column *column = &table->hist->columns.at[field->index];
		sheet_add(menu, (struct link){ follow_zoom, table, field->index },
			  "Zoom into %s %s", hist_column_argument(column) ?: column->key->name,
			  table_cell_name(table, selected(table)->row, column));
	}
	for (size_t i = 0; i < table->zooms.len; i++)
		sheet_add(menu, (struct link){ follow_zoom_out, table, i }, "Zoom out of %s %s",
			  table->zooms.at[i].key, table->zooms.at[i].name);
}

struct error *table_open_line(struct table *table)
{
	struct typed_access access;
	if (find_typed_access(table, &access) && !table->page.browser->source->live)
		return show_type(table, &access);
	table_offer_actions(table);
	return nullptr;
}

static const struct {
	const char *keys, *meaning;
} usual_sorts[] = {
	{ "symbol", "functions" },
	{ "comm,dso,symbol", "commands, binaries and functions" },
	{ "dso", "binaries" },
	{ "tid,symbol", "threads and functions" },
	{ "srcline,symbol", "source lines" },
	{ "type", "data types" },
	{ "typeoff", "their fields" },
	{ "typecln", "their cache lines" },
	{ "cpu,symbol", "CPUs and functions" },
};

static struct error *sort_as_typed(struct page *page, const char *keys)
{
	return table_sort(table_of(page), keys);
}

static void add_keys(const struct table *table, struct text *text)
{
	for (uint32_t key = 0; key < table->hist->keys; key++)
		text_printf(text, "%s%s", key ? "," : "", table->hist->columns.at[key].name);
}

static struct error *follow_ask(struct browser *browser, const struct link *link)
{
	AUTO_TEXT struct text keys = {};
	add_keys(link->subject, &keys);
	browser_ask(browser, "Sort by (Ctrl-U clears)", text_string(&keys), sort_as_typed);
	return nullptr;
}

static struct error *follow_sort(struct browser *browser, const struct link *link)
{
	return table_sort(link->subject, usual_sorts[link->index].keys);
}

void table_offer_sorts(struct table *table)
{
	struct sheet *menu = sheet_push(table->page.browser, &sheet_menu, "Sort by; now ");
	add_keys(table, &menu->title);
	sheet_add(menu, (struct link){ follow_ask, table }, "Type any keys...");
	for (size_t i = 0; i < ARRAY_LEN(usual_sorts); i++)
		sheet_add(menu, (struct link){ follow_sort, table, i }, "%-18s" LOOK_FAINT "%s",
			  usual_sorts[i].keys, usual_sorts[i].meaning);

	AUTO_TEXT struct text names = {};
	text_puts(&names, "\nThe keys:");
	for (const struct sort_key *const *keys = sort_key_tables; *keys; keys++)
		for (const struct sort_key *key = *keys; key->name; key++)
			text_printf(&names, " %s", key->name);
	text_putc(&names, '\n');
	sheet_add_wrapped(menu, &names);
}
