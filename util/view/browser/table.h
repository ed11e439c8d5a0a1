/* The page that shows a histogram, with call graphs that open under its rows. */
#pragma once

#include "util/view/browser/browser.h"
#include "util/view/hist/text.h"

/* Only the rows whose cell for a key has this name. */
struct zoom {
	const char *key, *name;
	bool in_hist; /* the histogram is filtered by it; else only the page is */
};

/* A row, or a call in its graph. */
struct table_line {
	struct call_node *node;	  /* null for the row itself */
	struct call_node *parent; /* of the run of calls that it is in */
	uint64_t path;		  /* equal for the same line in another histogram */
	uint32_t row;
	uint16_t depth;
	bool follows; /* all that reaches the call above it goes on into it */
	bool is_open, can_open;
};

enum opening {
	OPENING_USUAL, /* as the line above it has it */
	OPENING_CLOSED,
	OPENING_ONE_LEVEL,
	OPENING_DEEP, /* down to the threshold */
};

struct table {
	struct page page;
	struct hist_options given;   /* with the user's filters only */
	struct hist_options options; /* with the zooms too */
	struct hist_style style;
	struct arena arena;

	struct hist *hist;
	uint32_t shown; /* which of its tables */
	VEC(struct zoom) zooms;
	size_t first_zooms; /* that it was opened with */
	struct text words;  /* of the filter */

	u32_vec rows;
	hist_field_vec fields;
	VEC(int) widths;
	VEC(struct table_line) lines;
	struct keymap openings; /* by path */
	/* The rows of `hist` that may have an opening, so that a key need not hash every name. */
	struct keymap opened_rows;
	bool all_open;
	struct keymap trees; /* from a row to its call tree */
};

static inline const struct hist_table *table_shown(const struct table *table)
{
	return &table->hist->tables.at[table->shown];
}

static inline bool table_field_is_ragged(const struct table *table, size_t index)
{
	return index + 1 == table->fields.len &&
	       hist_field_aligned(table->hist, table->fields.at[index], 1) < 0;
}

/* Takes over the histogram, whose options must outlive the page. */
struct table *table_push(struct browser *browser, struct hist *hist,
			 const struct hist_style *style);
/* The same for a new histogram with other keys. */
struct error *table_push_sorted(struct browser *browser, const struct hist_options *options,
				const struct hist_style *style, const char *keys,
				const struct zoom *zooms, size_t zoom_count);
/* Makes the histogram again. After an error, the old one stays. */
struct error *table_refresh(struct table *table);
/* null if the page is of another kind. */
struct table *table_of(struct page *page);

/* table_lines.c */

/* Chooses the rows, the fields and their widths, then does what table_unfold() does. */
void table_select(struct table *table);
/* Lists the rows, and the calls that are open under them. */
void table_unfold(struct table *table);
void table_forget_trees(struct table *table);
void table_set_opening(struct table *table, const struct table_line *line, enum opening opening);
/* Carries the openings over to a new histogram. */
void table_find_opened_rows(struct table *table);
/* The sort key's column with this name, or null. */
const struct hist_column *table_column(const struct table *table, const char *key);
const char *table_cell_name(const struct table *table, uint32_t row,
			    const struct hist_column *column);

/* table_text.c */

void table_print_title(const struct page *page, struct text *text);
void table_print_heading(const struct page *page, struct text *text);
void table_print_line(const struct page *page, size_t index, struct text *text);

/* table_zoom.c */

/* Makes a new histogram with these keys; with null, with the present ones. */
struct error *table_sort(struct table *table, const char *keys);
/* Zooms out if it is zoomed by that key. */
struct error *table_toggle_zoom(struct table *table, const char *key, const char *name);
struct error *table_zoom_out(struct table *table, size_t index);
/* null if there is none. */
const struct zoom *table_find_zoom(const struct table *table, const char *key);
/* Takes over the histogram. */
void table_show(struct table *table, struct hist *hist);

/* table_menus.c; each acts on the line at the cursor. */

struct error *table_annotate(struct table *table);
struct error *table_zoom_to_binary(struct table *table);
struct error *table_zoom_to_thread(struct table *table);
/* Does what the line suggests: shows its type, or else a menu. */
struct error *table_open_line(struct table *table);
void table_offer_actions(struct table *table);
void table_offer_sorts(struct table *table);
