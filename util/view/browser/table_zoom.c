/* The changes to a table that can need a new histogram: its keys and its zooms. */
#include "util/base/parse.h"
#include "util/view/browser/table.h"

void table_show(struct table *table, struct hist *hist)
{
	table_forget_trees(table);
	hist_drop(&table->hist);
	table->hist = hist;
	table_find_opened_rows(table);
	for (uint32_t i = 0; i < hist->tables.len; i++)
		if (!hist_table_total(&hist->tables.at[table->shown]).samples &&
		    hist_table_total(&hist->tables.at[i]).samples)
			table->shown = i;
	table_select(table);
}

struct error *table_refresh(struct table *table)
{
	struct hist *hist;
	TRY(browser_source_hist(table->page.browser->source, &table->options, &hist));
	table_show(table, hist);
	return nullptr;
}

const struct zoom *table_find_zoom(const struct table *table, const char *key)
{
	vec_for_each(zoom, &table->zooms)
		if (!strcmp(zoom->key, key))
			return zoom;
	return nullptr;
}

/* A zoom takes the place of the user's filter on its key, since it is to one of those names. */
static bool is_overridden(const struct table *table, const struct hist_filter *filter)
{
	const struct sort_key *key;
	AUTO(error_drop)
	struct error *unknown =
		sort_key_find(*table->page.browser->source->profiles.at, filter->key, &key);
	return !unknown && table_find_zoom(table, key->claims ? filter->key : key->name);
}

static struct error *rebuild(struct table *table, string_vec keys)
{
	struct hist_options before = table->options, *options = &table->options;
	size_t most = table->given.filters.len + table->zooms.len;
	options->keys = keys;
	options->filters.at = arena_alloc(&table->arena, most * sizeof(struct hist_filter));
	options->filters.len = 0;
	vec_for_each(filter, &table->given.filters)
		if (!is_overridden(table, filter))
			options->filters.at[options->filters.len++] = *filter;
	vec_for_each(zoom, &table->zooms) {
		string_vec names = { arena_copy(&table->arena, &zoom->name, sizeof(zoom->name)),
				     1 };
		options->filters.at[options->filters.len++] =
			(struct hist_filter){ zoom->key, names };
	}

	browser_busy(table->page.browser, "Reading the samples");
	struct hist *hist;
	struct error *error = browser_source_hist(table->page.browser->source, options, &hist);
	if (error) {
		*options = before;
		return error;
	}
	vec_for_each(zoom, &table->zooms)
		zoom->in_hist = true;
	table_show(table, hist);
	table->page.cursor = 0;
	return nullptr;
}

struct error *table_sort(struct table *table, const char *keys)
{
	if (!keys)
		return rebuild(table, table->options.keys);
	AUTO_VEC string_vec names = {};
	parse_list(keys, &table->arena, &names);
	if (!names.len)
		return error_format("no sort key was given; try comm,dso,sym");
	const char **lasting = arena_copy(&table->arena, names.at, names.len * sizeof(*names.at));
	return rebuild(table, (string_vec){ lasting, names.len });
}

struct error *table_zoom_out(struct table *table, size_t index)
{
	struct zoom *zoom = &table->zooms.at[index];
	bool in_hist = zoom->in_hist;
	memmove(zoom, zoom + 1, (--table->zooms.len - index) * sizeof(*zoom));
	if (in_hist)
		return table_sort(table, nullptr);
	table_select(table);
	table->page.cursor = 0;
	return nullptr;
}

static bool shows_other_keys(const struct table *table, const char *key)
{
	vec_for_each(field, &table->fields)
		if (field->kind == FIELD_KEY &&
		    &table->hist->columns.at[field->index] != table_column(table, key))
			return true;
	return false;
}

struct error *table_toggle_zoom(struct table *table, const char *key, const char *name)
{
	const struct zoom *old = table_find_zoom(table, key);
	if (old)
		return table_zoom_out(table, old - table->zooms.at);
	bool leaves_one_row = !shows_other_keys(table, key);
	vec_push(&table->zooms, (struct zoom){ key, arena_strdup(&table->arena, name) });
	if (leaves_one_row) {
		const char *finer = table_find_zoom(table, "symbol") ? "srcline" : "symbol";
		return table_push_sorted(table->page.browser, &table->given, &table->style, finer,
					 table->zooms.at, table->zooms.len--);
	}
	if (table_column(table, key) && !table->options.relative) {
		table_select(table);
		table->page.cursor = 0;
		return nullptr;
	}
	struct error *error = table_sort(table, nullptr);
	table->zooms.len -= error != nullptr;
	return error;
}
