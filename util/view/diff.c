#include "util/view/diff.h"

#include <inttypes.h>
#include <math.h>

#include "util/view/hist/json.h"
#include "util/view/hist/text.h"
#include "util/view/json.h"

enum column {
	COLUMN_OLD_SHARE,
	COLUMN_NEW_SHARE,
	COLUMN_DELTA,
	COLUMN_OLD_COST,
	COLUMN_NEW_COST,
	COLUMN_GROWTH,
	COLUMNS,
};

static const int widths[COLUMNS] = { 8, 8, 9, 12, 12, 10 };

static bool is_shown(const struct diff_row *row, const struct hist_style *style)
{
	return MAX(row->change.share[DIFF_OLD], row->change.share[DIFF_NEW]) >=
	       style->percent_limit;
}

static void add_cost(struct text *text, const struct diff_table *table, uint64_t period)
{
	uint64_t hundredths = (period + 5000) / 10000;
	text_add_decimal(text, table->events[DIFF_OLD]->is_time ? hundredths / 100 : period, 0);
	if (table->events[DIFF_OLD]->is_time) {
		text_putc(text, '.');
		text_add_digits(text, hundredths % 100, 2);
	}
}

static void add_signed(struct text *text, double percent, bool is_noise)
{
	if (isinf(percent)) {
		text_puts(text, "new");
	} else {
		text_putc(text, percent < 0 ? '-' : '+');
		text_add_percent(text, fabs(percent), 0);
	}
	text_repeat(text, '~', is_noise);
}

static void add_number(struct text *text, const struct diff_table *table,
		       const struct diff_change *change, enum column column)
{
	if (column == COLUMN_DELTA)
		add_signed(text, change->share[DIFF_NEW] - change->share[DIFF_OLD],
			   change->share_is_noise);
	else if (column == COLUMN_GROWTH)
		add_signed(text, diff_growth(change), change->cost_is_noise);
	else if (column < COLUMN_DELTA)
		text_add_percent(text, change->share[column], 0);
	else
		add_cost(text, table, change->counts[column - COLUMN_OLD_COST].period);
}

static void add_totals(struct text *text, const struct diff_table *table)
{
	text_printf(text, "# Event '%s'", table->events[DIFF_OLD]->name);
	if (strcmp(table->events[DIFF_OLD]->name, table->events[DIFF_NEW]->name) != 0)
		text_printf(text, " against '%s'", table->events[DIFF_NEW]->name);
	text_printf(text, ": %" PRIu64 " and %" PRIu64 " samples\n",
		    table->events[DIFF_OLD]->samples, table->events[DIFF_NEW]->samples);
	for (enum column column = COLUMN_OLD_COST; table->same_unit && column < COLUMNS; column++) {
		const char *unit = table->events[DIFF_OLD]->is_time ? " ms" : "";
		text_puts(text,
			  (const char *[]){ "# Total: ", " -> ", ", " }[column - COLUMN_OLD_COST]);
		add_number(text, table, &table->total, column);
		text_puts(text, column == COLUMN_GROWTH ? "\n" : unit);
	}
	text_puts(text, "# ~ marks a change that is within sampling noise.\n#\n");
}

/* Numbers first, then the keys. `row` is null for the headers. */
static void add_line(struct text *text, const struct diff *diff, const struct diff_table *table,
		     const struct diff_row *row, const struct hist_style *style,
		     const int *key_widths)
{
	bool is_time = table->events[DIFF_OLD]->is_time;
	const char *headers[] = { "Baseline",
				  "New",
				  "Delta",
				  is_time ? "Old ms" : "Old period",
				  is_time ? "New ms" : "New period",
				  "Change" };
	const char *separator = style->separator;
	text_puts(text, !row ? "# " : separator ? "" : "  ");
	for (enum column column = 0; column < (table->same_unit ? COLUMNS : COLUMN_OLD_COST);
	     column++) {
		size_t start = text->len;
		if (row)
			add_number(text, table, &row->change, column);
		else
			text_puts(text, headers[column]);
		/* The digits line up, with or without a mark after them. */
		bool is_change = column == COLUMN_DELTA || column == COLUMN_GROWTH;
		text_repeat(text, ' ', !separator && is_change && *vec_last(text) != '~');
		text_pad(text, start, separator ? 0 : widths[column]);
		text_puts(text, separator ?: "  ");
	}
	for (uint32_t key = 0; key < diff->hist->keys; key++) {
		size_t start = text->len;
		const char *cell = row ? hist_row_cell(diff->hist, row->row, key)->text
				       : diff->hist->columns.at[key].header;
		text_puts(text, cell + (separator ? strspn(cell, " ") : 0));
		bool last = key + 1 == diff->hist->keys;
		if (separator)
			text_hide_separator(text, start, separator);
		else if (!last)
			text_pad(text, start, -key_widths[key]);
		text_puts(text, last ? "\n" : separator ?: "  ");
	}
}

static void add_table(struct text *text, const struct diff *diff, const struct diff_table *table,
		      const struct hist_style *style)
{
	const struct hist *hist = diff->hist;
	AUTO_VEC u32_vec shown = {};
	vec_for_each(row, &table->rows)
		if (is_shown(row, style))
			vec_push(&shown, row->row - hist->rows.at);
	int key_widths[HIST_MOST_COLUMNS];
	for (uint32_t key = 0; key < hist->keys; key++)
		key_widths[key] = hist_field_width(hist, nullptr, &shown,
						   (struct hist_field){ FIELD_KEY, key });
	if (!style->quiet) {
		add_totals(text, table);
		add_line(text, diff, table, nullptr, style, key_widths);
	}
	vec_for_each(row, &table->rows)
		if (is_shown(row, style))
			add_line(text, diff, table, row, style, key_widths);
	text_putc(text, '\n');
}

void diff_print(const struct diff *diff, const struct hist_style *style, FILE *out)
{
	AUTO_TEXT struct text text = {};
	vec_for_each(table, &diff->tables)
		add_table(&text, diff, table, style);
	if (!style->quiet)
		text_add_comments(&text, &diff->hist->gaps);
	text_flush(&text, out);
}

static json_t *change_json(const struct diff_table *table, const struct diff_change *change)
{
	json_t *object =
		json_pack("{sbso}", "share_is_noise", change->share_is_noise, "cost_is_noise",
			  table->same_unit ? json_boolean(change->cost_is_noise) : json_null());
	for (enum diff_side side = 0; side < DIFF_SIDES; side++)
		json_object_set_new(object, side ? "new" : "old",
				    json_pack("{sfsIsI}", "overhead", change->share[side],
					      "samples", (json_int_t)change->counts[side].samples,
					      "period", (json_int_t)change->counts[side].period));
	return object;
}

void diff_print_json(const struct diff *diff, const struct hist_style *style, FILE *out)
{
	json_t *tables = json_array();
	vec_for_each(table, &diff->tables) {
		json_t *rows = json_array();
		vec_for_each(row, &table->rows) {
			if (!is_shown(row, style))
				continue;
			json_t *object = change_json(table, &row->change);
			json_object_set_new(object, "keys",
					    hist_row_keys_json(diff->hist, row->row));
			json_array_append_new(rows, object);
		}
		json_array_append_new(
			tables, json_pack("{sssssoso}", "old_event", table->events[DIFF_OLD]->name,
					  "new_event", table->events[DIFF_NEW]->name, "total",
					  change_json(table, &table->total), "rows", rows));
	}
	json_print(json_pack("{soso}", "notes", json_lines(&diff->hist->gaps), "tables", tables),
		   out);
}
