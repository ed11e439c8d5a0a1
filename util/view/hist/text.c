#include "util/view/hist/text.h"

#include <inttypes.h>

#include "util/view/hist/calltree_text.h"
#include "util/view/hist/levels.h"

constexpr double HOT_PERCENT = 5.0;
constexpr double WARM_PERCENT = 0.5;

enum {
	SHARE_WIDTH = 8,
	COUNT_WIDTH = 12,
	LEVEL_INDENT = 3,
	FLUSH_BYTES = 1 << 16,
	/* A longer name overflows, instead of pushing every row's later columns off the screen. */
	WIDEST_COLUMN = 200,
};

struct layout {
	const struct hist *hist;
	const struct hist_style *style;
	hist_field_vec fields;
	VEC(int) widths;
};

static void layout_release(struct layout *layout)
{
	vec_release(&layout->fields);
	vec_release(&layout->widths);
}

static int key_width(const struct hist *hist, const u32_vec *rows, uint32_t key)
{
	const struct hist_column *column = &hist->columns.at[key];
	AUTO_FREE bool *seen = xcalloc(column->cells.len, sizeof(*seen));
	vec_for_each(id, rows)
		seen[hist->rows.at[*id].cells[key]] = true;
	int width = column->key->min_width;
	for (size_t i = 0; i < column->cells.len && width < WIDEST_COLUMN; i++) {
		int columns = seen[i] ? text_columns(column->cells.at[i].text) : 0;
		width = MAX(width, columns);
	}
	return MIN(width, WIDEST_COLUMN);
}

static bool is_set(const struct hist *hist, struct hist_field field)
{
	return field.kind == FIELD_MEASURE &&
	       hist->options.measures.at[field.index]->form == MEASURE_SET;
}

static int set_width(const struct hist *hist, const u32_vec *rows, struct hist_field field)
{
	AUTO_TEXT struct text text = {};
	size_t width = 0;
	vec_for_each(id, rows) {
		text.len = 0;
		hist_field_print(hist, &hist->rows.at[*id], field, 0, &text);
		width = MAX(width, text.len);
	}
	return (int)width;
}

int hist_field_width(const struct hist *hist, const struct hist_table *table, const u32_vec *rows,
		     struct hist_field field)
{
	int width = field.kind == FIELD_SAMPLES || field.kind == FIELD_PERIOD ? COUNT_WIDTH
									      : SHARE_WIDTH;
	if (field.kind == FIELD_KEY)
		width = key_width(hist, rows, field.index);
	if (is_set(hist, field))
		width = set_width(hist, rows, field);
	if (hist_field_is_per_event(field))
		width *= (int)table->events.len;
	int header = text_columns(hist_field_header(hist, field));
	return MAX(width, header);
}

int hist_field_aligned(const struct hist *hist, struct hist_field field, int width)
{
	bool left = field.kind == FIELD_KEY && !hist->columns.at[field.index].key->right_aligned;
	return left || is_set(hist, field) ? -width : width;
}

static uint32_t parts_of(const struct hist *hist, const struct hist_row *row,
			 struct hist_field field)
{
	return hist_field_is_per_event(field) ? hist->tables.at[row->table].events.len : 1;
}

void hist_field_print_padded(const struct hist *hist, const struct hist_row *row,
			     struct hist_field field, int width, struct text *text)
{
	uint32_t parts = parts_of(hist, row, field);
	for (uint32_t event = 0; event < parts; event++) {
		size_t start = text->len;
		hist_field_print(hist, row, field, event, text);
		if (width)
			text_pad(text, start, hist_field_aligned(hist, field, width / (int)parts));
	}
}

void text_hide_separator(struct text *text, size_t start, const char *separator)
{
	for (size_t at = start; *separator != ' ' && at < text->len; at++)
		if (text->at[at] == *separator)
			text->at[at] = '.';
}

static void print_separated(const struct layout *layout, const struct hist_row *row,
			    struct hist_field field, int width, struct text *text)
{
	size_t start = text->len;
	if (field.kind != FIELD_KEY) {
		for (uint32_t event = 0; event < parts_of(layout->hist, row, field); event++) {
			text_putc(text, ' ');
			hist_field_print(layout->hist, row, field, event, text);
		}
		text_pad(text, start, -width);
		return;
	}
	hist_field_print_padded(layout->hist, row, field, width, text);
	text_hide_separator(text, start, layout->style->separator);
}

/* The row's function, if the row starts with it. */
static const char *leading_function(const struct hist *hist, const struct hist_row *row)
{
	const struct sort_key *key = hist->columns.at->key;
	return key->group == key_call.group ? hist_row_cell(hist, row, 0)->text + key->name_at
					    : nullptr;
}

/* The escape code for a share, with perf's thresholds; or null. */
static const char *color_of(const struct layout *layout, const struct hist_row *row,
			    struct hist_field field)
{
	if (!layout->style->color || (field.kind != FIELD_CHILDREN && field.kind != FIELD_OVERHEAD))
		return nullptr;
	double share = hist_share(layout->hist->tables.at[row->table].events.at,
				  field.kind == FIELD_CHILDREN ? row->counts->children
							       : row->counts->period);
	return share >= HOT_PERCENT ? "\033[31m" : share > WARM_PERCENT ? "\033[32m" : nullptr;
}

static int given_width(const struct hist_style *style, size_t index)
{
	return index < style->widths.len ? (int)style->widths.at[index] : 0;
}

static void print_field(const struct layout *layout, const struct hist_row *row, size_t index,
			struct text *text)
{
	const struct hist *hist = layout->hist;
	struct hist_field field = layout->fields.at[index];
	bool ragged = index + 1 == layout->fields.len && hist_field_aligned(hist, field, 1) < 0;
	int width = ragged ? 0 : layout->widths.at[index];
	const char *color = color_of(layout, row, field);
	if (color)
		text_puts(text, color);
	size_t start = text->len;
	if (layout->style->separator)
		print_separated(layout, row, field, width, text);
	else
		hist_field_print_padded(hist, row, field, width, text);
	if (color)
		text_puts(text, "\033[m");

	int most = field.kind == FIELD_KEY ? given_width(layout->style, index) : 0;
	if (most && text_columns(text_string(text) + start) > most) {
		AUTO_FREE char *whole = xstrdup(text->at + start);
		text->len = start;
		text_add_fitted(text, whole, -most);
	}
}

static void print_calls(const struct layout *layout, const struct hist_row *row,
			struct calltree *tree, struct text *text)
{
	const struct hist *hist = layout->hist;
	if (tree)
		calltree_print(tree, hist->tables.at[row->table].events.at, &layout->style->graph,
			       leading_function(hist, row), text);
}

static void print_row(const void *context, const struct hist_row *row, struct calltree *tree,
		      struct text *text)
{
	const struct layout *layout = context;
	const char *separator = layout->style->separator;
	for (size_t i = 0; i < layout->fields.len; i++) {
		text_puts(text, !separator ? "  " : i ? separator : "");
		print_field(layout, row, i, text);
	}
	text_putc(text, '\n');
	print_calls(layout, row, tree, text);
}

static void print_headers(const struct layout *layout, struct text *text)
{
	const char *separator = layout->style->separator;
	text_puts(text, "# ");
	for (size_t i = 0; i < layout->fields.len; i++) {
		struct hist_field field = layout->fields.at[i];
		text_puts(text, i ? separator ?: "  " : "");
		text_add_fitted(text, hist_field_header(layout->hist, field),
				hist_field_aligned(layout->hist, field, layout->widths.at[i]));
	}
	while (*vec_last(text) == ' ')
		text->len--;
	text_putc(text, '\n');
	if (separator)
		return;
	for (size_t i = 0; i < layout->fields.len; i++) {
		text_puts(text, i ? "  " : "# ");
		text_repeat(text, '.', layout->widths.at[i]);
	}
	text_puts(text, "\n#\n");
}

/* The numbers come first, indented by the level, and the keys share one column after them. */
struct hierarchy {
	const struct layout *layout;
	u32_vec keys;
	struct calltree **tree_of_row;
	struct text text;
	FILE *out;
};

static void hierarchy_release(struct hierarchy *hierarchy)
{
	vec_release(&hierarchy->keys);
	free(hierarchy->tree_of_row);
	text_release(&hierarchy->text);
}

static long full_indent(const struct hierarchy *hierarchy)
{
	return LEVEL_INDENT * ((long)hierarchy->keys.len - 1);
}

static void print_level_headers(struct hierarchy *hierarchy)
{
	const struct layout *layout = hierarchy->layout;
	struct text *text = &hierarchy->text;
	AUTO_TEXT struct text numbers = {}, keys = {};
	text_repeat(&numbers, ' ', full_indent(hierarchy));
	for (size_t i = 0; i < layout->fields.len; i++) {
		const char *header = hist_field_header(layout->hist, layout->fields.at[i]);
		if (layout->fields.at[i].kind == FIELD_KEY)
			text_printf(&keys, "%s%s", keys.len ? " / " : "",
				    header + strspn(header, " "));
		else
			text_printf(&numbers, "%*s  ", layout->widths.at[i], header);
	}
	text_printf(text, "# %s%s\n# ", text_string(&numbers), text_string(&keys));
	text_repeat(text, '.', (long)numbers.len - 2);
	text_puts(text, "  ");
	text_repeat(text, '.', (long)keys.len);
	text_puts(text, "\n#\n");
}

static void print_level(void *context, const struct hist_row *row, uint32_t depth)
{
	struct hierarchy *hierarchy = context;
	const struct layout *layout = hierarchy->layout;
	struct text *text = &hierarchy->text;
	text_repeat(text, ' ', LEVEL_INDENT * (long)depth);
	for (size_t i = 0; i < layout->fields.len; i++) {
		if (layout->fields.at[i].kind == FIELD_KEY)
			continue;
		text_puts(text, "  ");
		print_field(layout, row, i, text);
	}
	text_repeat(text, ' ', 2 + full_indent(hierarchy));
	hist_field_print(layout->hist, row,
			 (struct hist_field){ FIELD_KEY, hierarchy->keys.at[depth] }, 0, text);
	text_putc(text, '\n');
	if (depth + 1 == hierarchy->keys.len)
		print_calls(layout, row, hierarchy->tree_of_row[row - layout->hist->rows.at], text);
	if (text->len >= FLUSH_BYTES)
		text_flush(text, hierarchy->out);
}

static void print_hierarchy(const struct layout *layout, const struct hist_table *table,
			    const struct shown_rows *shown, FILE *out)
{
	AUTO(hierarchy_release) struct hierarchy hierarchy = { layout, .out = out };
	vec_for_each(field, &layout->fields)
		if (field->kind == FIELD_KEY)
			vec_push(&hierarchy.keys, field->index);
	hierarchy.tree_of_row = xcalloc(layout->hist->rows.len, sizeof(*hierarchy.tree_of_row));
	for (size_t i = 0; i < shown->trees.len; i++)
		hierarchy.tree_of_row[shown->rows.at[i]] = &shown->trees.at[i];
	if (!layout->style->quiet)
		print_level_headers(&hierarchy);
	hist_levels_visit(layout->hist, table, &hierarchy.keys, layout->style->percent_limit,
			  print_level, &hierarchy);
	text_flush(&hierarchy.text, out);
}

static void print_totals(const struct hist_table *table, bool weighted, struct text *text)
{
	struct hist_event total = hist_table_total(table);
	const char *unit = " KMG";
	for (; total.samples > 1000 && unit[1]; unit++)
		total.samples /= 1000;
	text_printf(text, "# Samples: %" PRIu64 "%c of event%s '%s'\n# %s: %" PRIu64 "\n#\n",
		    total.samples, *unit, table->events.len > 1 ? "s" : "", table->title,
		    weighted ? "Total weight " : "Event count (approx.)", total.period);
}

static void print_table(const struct hist *hist, const struct hist_table *table,
			const struct hist_style *style, FILE *out)
{
	AUTO(shown_rows_release) struct shown_rows shown;
	shown_rows_find(&shown, hist, table, style);
	AUTO(layout_release) struct layout layout = { hist, style };
	hist_style_fields(style, hist, &layout.fields);
	vec_for_each(field, &layout.fields) {
		int given = given_width(style, field - layout.fields.at);
		int fitting = hist_field_width(hist, table, &shown.rows, *field);
		/* Names can be cut; numbers cannot. */
		vec_push(&layout.widths,
			 given && field->kind == FIELD_KEY ? given : MAX(given, fitting));
	}

	AUTO_TEXT struct text text = {};
	if (!style->quiet)
		print_totals(table, style->weighted, &text);
	if (!style->quiet && !style->hierarchy)
		print_headers(&layout, &text);
	text_flush(&text, out);
	if (style->hierarchy)
		print_hierarchy(&layout, table, &shown, out);
	else
		shown_rows_write(&shown, hist, print_row, &layout, out);
	fputs("\n\n", out);
}

void text_add_comments(struct text *text, const struct text *lines)
{
	for (size_t i = 0; i < lines->len; i++) {
		if (!i || lines->at[i - 1] == '\n')
			text_puts(text, "# ");
		text_putc(text, lines->at[i]);
	}
}

void hist_print(const struct hist *hist, const struct hist_style *style, FILE *out)
{
	AUTO_TEXT struct text text = {};
	vec_for_each(column, &hist->columns) {
		if (!hist_column_is_fixed(column))
			continue;
		text_printf(&text, "# %s: ", column->key->name);
		text_add_name(&text, column->filter->names.at[0]);
		text_putc(&text, '\n');
	}
	text_printf(&text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n", hist->lost);
	if (!style->quiet)
		text_flush(&text, out);

	vec_for_each(table, &hist->tables)
		if (hist_table_total(table).samples)
			print_table(hist, table, style, out);
	if (!style->quiet) {
		text_add_comments(&text, &hist->gaps);
		text_flush(&text, out);
	}
}
