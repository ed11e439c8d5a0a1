#include "util/view/csv_cell.h"

#include <string.h>

#include "util/base/alloc.h"

/* A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first. */
static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

void csv_quote_cell(struct text *out, size_t start, const char *separator)
{
	const char *plain = text_string(out) + start;
	if (!starts_formula(plain) && !strpbrk(plain, "\";") && !strstr(plain, separator))
		return;
	AUTO_FREE char *text = xstrdup(plain);
	out->len = start;
	text_putc(out, '"');
	for (const char *at = text; *at; at++) {
		/* In many locales, a spreadsheet splits lines at semicolons. */
		if ((at == text || at[-1] == ';') && starts_formula(at))
			text_putc(out, '\'');
		text_repeat(out, *at, 1 + (*at == '"'));
	}
	text_putc(out, '"');
}
