/* A histogram as perf's --stdio table. */
#pragma once

#include "util/view/hist/style.h"

void hist_print(const struct hist *hist, const struct hist_style *style, FILE *out);

/* As in perf, a separator in the name since `start` becomes a dot, so that it is never data. */
void text_hide_separator(struct text *text, size_t start, const char *separator);

/* Appends each of the lines after "# ". */
void text_add_comments(struct text *text, const struct text *lines);

/* The terminal columns that a field takes in these rows of a table, its header included. */
int hist_field_width(const struct hist *hist, const struct hist_table *table, const u32_vec *rows,
		     struct hist_field field);
/* Appends a field of a row, for each of the table's events, padded to that width. */
void hist_field_print_padded(const struct hist *hist, const struct hist_row *row,
			     struct hist_field field, int width, struct text *text);
/* The width with the sign that text_add_fitted() takes for the field's alignment. */
int hist_field_aligned(const struct hist *hist, struct hist_field field, int width);
