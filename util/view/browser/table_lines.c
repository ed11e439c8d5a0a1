/* Which rows, calls and fields a table shows. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/view/browser/table.h"
#include "util/view/hist/calltree_text.h"
#include "util/view/hist/text.h"

enum {
	SAMPLED_ROWS = 64,
	QUICK_PATHS = 50000,
};

const struct hist_column *table_column(const struct table *table, const char *key)
{
	for (uint32_t i = 0; i < table->hist->keys; i++) {
		const struct hist_column *column = &table->hist->columns.at[i];
		if (!strcmp(hist_column_argument(column) ?: column->key->name, key))
			return column;
	}
	return nullptr;
}

const char *table_cell_name(const struct table *table, uint32_t row,
			    const struct hist_column *column)
{
	const struct hist *hist = table->hist;
	return hist_cell_name(
		column, hist_row_cell(hist, &hist->rows.at[row], column - hist->columns.at)->text);
}

static void keep_zoomed(struct table *table, const struct zoom *zoom)
{
	const struct hist_column *column = table_column(table, zoom->key);
	if (!column || zoom->in_hist)
		return;
	size_t kept = 0;
	vec_for_each(row, &table->rows)
		if (!strcmp(table_cell_name(table, *row, column), zoom->name))
			table->rows.at[kept++] = *row;
	table->rows.len = kept;
}

/* Cells are searched in their own order, which is that of their memory. */
static void keep_matching(struct table *table, const char *words)
{
	const struct hist *hist = table->hist;
	AUTO_FREE bool *wanted = xcalloc(hist->rows.len, sizeof(*wanted));
	for (uint32_t key = 0; key < hist->keys; key++) {
		const struct hist_column *column = &hist->columns.at[key];
		AUTO_FREE bool *matches = xcalloc(column->cells.len, sizeof(*matches));
		for (size_t i = 0; i < column->cells.len; i++)
			matches[i] = strcasestr(column->cells.at[i].text, words);
		for (size_t row = 0; row < hist->rows.len; row++)
			wanted[row] |= matches[hist->rows.at[row].cells[key]];
	}
	size_t kept = 0;
	vec_for_each(row, &table->rows)
		if (wanted[*row])
			table->rows.at[kept++] = *row;
	table->rows.len = kept;
}

static bool is_zoomed(const struct table *table, struct hist_field field)
{
	vec_for_each(zoom, &table->zooms)
		if (field.kind == FIELD_KEY &&
		    table_column(table, zoom->key) == &table->hist->columns.at[field.index])
			return true;
	return false;
}

/* The shown rows in the order of their memory, which is several times quicker to go through. */
static void list_by_address(const struct table *table, u32_vec *ret)
{
	AUTO_FREE bool *shown = xcalloc(table->hist->rows.len, sizeof(*shown));
	vec_for_each(row, &table->rows)
		shown[*row] = true;
	vec_reserve(ret, table->rows.len);
	for (uint32_t row = 0; row < table->hist->rows.len; row++)
		if (shown[row])
			ret->at[ret->len++] = row;
}

static void choose_fields(struct table *table)
{
	AUTO_VEC hist_field_vec all = {};
	hist_style_fields(&table->style, table->hist, &all);
	table->fields.len = table->widths.len = 0;
	vec_for_each(field, &all)
		if (!is_zoomed(table, *field))
			vec_push(&table->fields, *field);
	/* The last field is never cut, so it is enough to know roughly what it needs. */
	const u32_vec first_rows = { table->rows.at, MIN(table->rows.len, SAMPLED_ROWS) };
	AUTO_VEC u32_vec all_rows = {};
	list_by_address(table, &all_rows);
	for (size_t i = 0; i < table->fields.len; i++)
		vec_push(&table->widths,
			 hist_field_width(table->hist, table_shown(table),
					  table_field_is_ragged(table, i) ? &first_rows : &all_rows,
					  table->fields.at[i]));
}

void table_select(struct table *table)
{
	const struct hist *hist = table->hist;
	double limit = table->style.percent_limit;
	table->rows.len = 0;
	vec_for_each(row, &table_shown(table)->rows)
		if (!limit || hist_row_share(hist, &hist->rows.at[*row]) >= limit)
			vec_push(&table->rows, *row);
	vec_for_each(zoom, &table->zooms)
		keep_zoomed(table, zoom);
	if (table->words.len)
		keep_matching(table, text_string(&table->words));
	choose_fields(table);
	table_unfold(table);
}

static uint64_t path_with(uint64_t path, const char *name)
{
	return XXH3_64bits_withSeed(name, strlen(name), path);
}

static uint64_t path_of_row(const struct table *table, uint32_t row)
{
	uint64_t path = 0;
	for (uint32_t key = 0; key < table->hist->keys; key++)
		path = path_with(path,
				 hist_row_cell(table->hist, &table->hist->rows.at[row], key)->text);
	return path;
}

void table_set_opening(struct table *table, const struct table_line *line, enum opening opening)
{
	uint64_t path = line->node ? line->path : path_of_row(table, line->row);
	*keymap_at(&table->openings, KEY(path)) = opening;
	keymap_add(&table->opened_rows, KEY(line->row));
}

void table_find_opened_rows(struct table *table)
{
	keymap_clear(&table->opened_rows);
	for (uint32_t row = 0; table->openings.len && row < table->hist->rows.len; row++)
		if (keymap_find(&table->openings, KEY(path_of_row(table, row))) != KEYMAP_ABSENT)
			keymap_add(&table->opened_rows, KEY(row));
}

static enum opening opening_of(const struct table *table, uint64_t path, bool under_deep)
{
	uint32_t id = keymap_find(&table->openings, KEY(path));
	if (id != KEYMAP_ABSENT)
		return *keymap_value(&table->openings, id);
	return under_deep ? OPENING_DEEP : OPENING_CLOSED;
}

static struct calltree *tree_of(const struct table *table, uint32_t row)
{
	uint32_t id = keymap_find(&table->trees, KEY(row));
	return id == KEYMAP_ABSENT ? nullptr : (void *)(uintptr_t)*keymap_value(&table->trees, id);
}

void table_forget_trees(struct table *table)
{
	for (uint32_t id = 0; id < table->trees.len; id++) {
		struct calltree *tree = tree_of(table, *keymap_key(&table->trees, id));
		calltree_release(tree);
		free(tree);
	}
	keymap_clear(&table->trees);
}

/* One pass over the paths serves any number of rows. */
static void plant_trees(struct table *table, const u32_vec *rows)
{
	if (!rows->len)
		return;
	if (table->hist->paths.len > QUICK_PATHS)
		browser_busy(table->page.browser, "Following the calls");
	AUTO_FREE struct calltree *trees = xcalloc(rows->len, sizeof(*trees));
	calltrees_init(trees, table->hist, rows->at, rows->len, table->style.graph.order);
	for (size_t i = 0; i < rows->len; i++)
		*keymap_at(&table->trees, KEY(rows->at[i])) =
			(uintptr_t)xmemdup(&trees[i], sizeof(*trees));
}

static void add_calls(struct table *table, struct calltree *tree, struct table_line above,
		      struct call_node *parent, enum opening opening);

/* A call, and if it is open, those that all of its samples go on to and their branches. */
static void add_branch(struct table *table, struct calltree *tree, struct table_line line,
		       bool under_deep)
{
	enum opening opening = opening_of(table, line.path, under_deep);
	calltree_split(tree, line.node);
	line.can_open = line.node->child_count;
	line.is_open = line.can_open && opening != OPENING_CLOSED;
	vec_push(&table->lines, line);
	if (!line.is_open)
		return;
	line.follows = true;
	while (call_node_continues(line.node)) {
		line.node = line.node->children;
		calltree_split(tree, line.node);
		vec_push(&table->lines, line);
	}
	add_calls(table, tree, line, line.node, opening);
}

static void add_calls(struct table *table, struct calltree *tree, struct table_line above,
		      struct call_node *parent, enum opening opening)
{
	uint32_t count = parent->child_count;
	uint32_t notable = call_node_shown_children(parent, table_shown(table)->events.at,
						    &table->style.graph);
	if (opening == OPENING_DEEP && (notable || above.node))
		count = notable;
	for (uint32_t i = 0; i < count; i++) {
		struct call_node *node = &parent->children[i];
		struct table_line line = { node, parent, path_with(above.path, node->call->text),
					   above.row, above.depth + 1 };
		/* The way that most of a row takes is not worth a key. */
		if (node->period > parent->period / 2 && !above.node &&
		    keymap_find(&table->openings, KEY(line.path)) == KEYMAP_ABSENT &&
		    opening != OPENING_DEEP)
			table_set_opening(table, &line, OPENING_ONE_LEVEL);
		add_branch(table, tree, line, opening == OPENING_DEEP && i < notable);
	}
}

static enum opening opening_of_row(const struct table *table, uint32_t row)
{
	bool deep = table->all_open && hist_row_share(table->hist, &table->hist->rows.at[row]) >=
					       table->style.graph.threshold;
	if (keymap_find(&table->opened_rows, KEY(row)) == KEYMAP_ABSENT)
		return deep ? OPENING_DEEP : OPENING_CLOSED;
	return opening_of(table, path_of_row(table, row), deep);
}

void table_unfold(struct table *table)
{
	bool graphs = table->hist->has_stacks && table->style.graph.form != GRAPH_NONE;
	AUTO_FREE uint8_t *openings = xcalloc(table->rows.len, sizeof(*openings));
	AUTO_VEC u32_vec treeless = {};
	for (size_t i = 0; i < table->rows.len; i++) {
		openings[i] = graphs ? opening_of_row(table, table->rows.at[i]) : OPENING_CLOSED;
		if (openings[i] != OPENING_CLOSED && !tree_of(table, table->rows.at[i]))
			vec_push(&treeless, table->rows.at[i]);
	}
	plant_trees(table, &treeless);

	table->lines.len = 0;
	for (size_t i = 0; i < table->rows.len; i++) {
		struct table_line line = { .row = table->rows.at[i],
					   .is_open = openings[i] != OPENING_CLOSED,
					   .can_open = graphs };
		vec_push(&table->lines, line);
		if (!line.is_open)
			continue;
		struct calltree *tree = tree_of(table, line.row);
		calltree_split(tree, &tree->root);
		line.path = path_of_row(table, line.row);
		add_calls(table, tree, line, &tree->root, openings[i]);
	}
	table->page.count = table->lines.len;
}
