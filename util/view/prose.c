#include "util/view/prose.h"

#include <limits.h>

void text_add_wrapped(struct text *text, const char *words, struct wrapping wrapping)
{
	int column = wrapping.indent;
	text_repeat(text, ' ', column);
	for (bool first = true; *words; first = false) {
		int gap = strspn(words, " ");
		AUTO_FREE char *word = xstrndup(words + gap, strcspn(words + gap, " "));
		words += gap + strlen(word);
		if (!first && column + gap + text_columns(word) > wrapping.width) {
			text_putc(text, '\n');
			column = 0;
			gap = wrapping.hang;
		}
		int width = MIN(text_columns(word),
				wrapping.cuts ? wrapping.width - column - gap : INT_MAX);
		text_repeat(text, ' ', gap);
		text_add_fitted(text, word, -width);
		column += gap + width;
	}
	text_putc(text, '\n');
}

void text_add_wrapped_lines(struct text *text, const struct text *lines, struct wrapping wrapping)
{
	for (size_t start = 0, end = 0; end < lines->len; end++) {
		if (lines->at[end] != '\n')
			continue;
		AUTO_FREE char *line = xstrndup(lines->at + start, end - start);
		text_add_wrapped(text, line, wrapping);
		start = end + 1;
	}
}
