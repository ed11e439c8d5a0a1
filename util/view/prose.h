/* Sentences for people: plurals, and lines that fit. */
#pragma once

#include "util/base/text.h"

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

struct wrapping {
	int width;
	int indent, hang; /* where the first line starts, and the rest */
	bool cuts;	  /* a word that is wider than a line; else it sticks out */
};

/* Appends printable words, broken at spaces, and a newline. */
void text_add_wrapped(struct text *text, const char *words, struct wrapping wrapping);
/* The same for each of some lines. */
void text_add_wrapped_lines(struct text *text, const struct text *lines, struct wrapping wrapping);
