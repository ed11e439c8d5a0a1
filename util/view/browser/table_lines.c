/* Which lines a table has, and their text. */
#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/view/browser/table.h"
#include "util/view/calltree_text.h"
#include "util/view/hist_text.h"

enum {
	GAP = 2,
	MARK_WIDTH = 2,
	NARROWEST_NAME = 10,
	SAMPLED_ROWS = 64,
	CALL_INDENT = 3,
	QUICK_PATHS = 50000,
};

static const struct hist_table *shown_table(const struct table *table)
{
	return &table->hist->tables.at[table->shown];
}

const struct hist_column *table_column(const struct table *table, const char *key)
{
	for (uint32_t i = 0; i < table->hist->keys; i++) {
		const struct hist_column *column = &table->hist->columns.at[i];
		if (!strcmp(hist_column_argument(column) ?: column->key->name, key))
			return column;
	}
	return NULL;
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

static bool is_ragged(const struct table *table, size_t index)
{
	return index + 1 == table->fields.len &&
	       hist_field_aligned(table->hist, table->fields.at[index], 1) < 0;
}

static void choose_fields(struct table *table)
{
	AUTO_VEC hist_field_vec all = { 0 };
	hist_style_fields(&table->style, table->hist, &all);
	table->fields.len = table->widths.len = 0;
	vec_for_each(field, &all)
		if (!is_zoomed(table, *field))
			vec_push(&table->fields, *field);
	/* The last field is never cut, so it is enough to know roughly what it needs. */
	const u32_vec first_rows = { table->rows.at, MIN(table->rows.len, SAMPLED_ROWS) };
	for (size_t i = 0; i < table->fields.len; i++)
		vec_push(&table->widths,
			 hist_field_width(table->hist, shown_table(table),
					  is_ragged(table, i) ? &first_rows : &table->rows,
					  table->fields.at[i]));
}

void table_select(struct table *table)
{
	const struct hist *hist = table->hist;
	double limit = table->style.percent_limit;
	table->rows.len = 0;
	vec_for_each(row, &shown_table(table)->rows)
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
	return id == KEYMAP_ABSENT ? NULL : (void *)(uintptr_t)*keymap_value(&table->trees, id);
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
	uint32_t notable = call_node_shown_children(parent, shown_table(table)->events.at,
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
	return opening_of(table, table->openings.len ? path_of_row(table, row) : 0, deep);
}

void table_unfold(struct table *table)
{
	bool graphs = table->hist->has_stacks && table->style.graph.form != GRAPH_NONE;
	AUTO_FREE uint8_t *openings = xcalloc(table->rows.len, sizeof(*openings));
	AUTO_VEC u32_vec treeless = { 0 };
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

static void print_event(const struct table *table, struct text *text)
{
	size_t place = 0, count = 0;
	for (uint32_t i = 0; i < table->hist->tables.len; i++) {
		count += hist_table_total(&table->hist->tables.at[i]).samples > 0;
		place = i == table->shown ? count : place;
	}
	if (count > 1)
		text_printf(text, "[%zu/%zu] ", place, count);
	struct hist_event total = hist_table_total(shown_table(table));
	text_printf(text, "%" PRIu64 " sample%s of %s", total.samples,
		    total.samples == 1 ? "" : "s", total.name);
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
	if (table->hist->lost)
		text_printf(text, " | %" PRIu64 " lost", table->hist->lost);
	if (table->hist->gaps.len || page->browser->notices.len)
		text_puts(text, " | ! notes");
}

static int total_width(const struct table *table, int widest)
{
	int total = MARK_WIDTH - GAP;
	for (size_t i = 0; i < table->fields.len; i++) {
		int width = table->widths.at[i];
		if (table->fields.at[i].kind == FIELD_KEY)
			width = MIN(width, is_ragged(table, i) ? 2 * widest : widest);
		total += GAP + width;
	}
	return total;
}

/* Names give way to fit the screen, the widest first; the last counts half. Scrolling frees them.
 */
static int widest_name(const struct table *table)
{
	if (table->page.shift)
		return INT_MAX;
	int room = terminal_columns(table->page.browser->terminal);
	int fitting =
		(int)PARTITION_POINT(room, widest, total_width(table, (int)widest + 1) <= room);
	return MAX(fitting, NARROWEST_NAME);
}

static void add_fitted(const struct table *table, size_t index, int widest, const char *cell,
		       struct text *text)
{
	struct hist_field field = table->fields.at[index];
	int width = table->widths.at[index];
	if (field.kind == FIELD_KEY)
		width = MIN(width, widest);
	text_repeat(text, ' ', index ? GAP : 0);
	if (is_ragged(table, index)) {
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
	int widest = widest_name(table);
	text_repeat(text, ' ', MARK_WIDTH);
	for (size_t i = 0; i < table->fields.len; i++)
		add_fitted(table, i, widest, hist_field_header(table->hist, table->fields.at[i]),
			   text);
}

static void print_row(const struct table *table, const struct hist_row *row, struct text *text)
{
	int widest = widest_name(table);
	AUTO_TEXT struct text cell = { 0 };
	for (size_t i = 0; i < table->fields.len; i++) {
		struct hist_field field = table->fields.at[i];
		cell.len = 0;
		hist_field_print_padded(table->hist, row, field,
					field.kind == FIELD_KEY ? 0 : table->widths.at[i], &cell);
		uint64_t period =
			field.kind == FIELD_CHILDREN ? row->counts->children : row->counts->period;
		bool is_share = field.kind == FIELD_CHILDREN || field.kind == FIELD_OVERHEAD;
		text_puts(text,
			  look_of_share(is_share ? hist_share(shown_table(table)->events.at, period)
						 : 0));
		add_fitted(table, i, widest, text_string(&cell), text);
	}
}

static void print_call(const struct table *table, const struct table_line *line, struct text *text)
{
	const struct graph_style *graph = &table->style.graph;
	struct hist_event whole = *shown_table(table)->events.at;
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
