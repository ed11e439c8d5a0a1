#include "util/view/json.h"

#include <inttypes.h>

/* Enough for a count, and free of the noise in a double's last digits. */
#define PRECISION JSON_REAL_PRECISION(12)

json_t *json_name(const char *name)
{
	if (!name)
		return json_null();
	AUTO_TEXT struct text printable = {};
	text_add_name(&printable, name);
	return json_string(text_string(&printable));
}

json_t *json_lines(const struct text *lines)
{
	json_t *array = json_array();
	for (size_t start = 0, end = 0; end < lines->len; end++) {
		if (lines->at[end] != '\n')
			continue;
		json_array_append_new(array, json_stringn(lines->at + start, end - start));
		start = end + 1;
	}
	return array;
}

json_t *json_address(uint64_t address)
{
	return json_sprintf("0x%" PRIx64, address);
}

json_t *json_take_text(struct text *text)
{
	json_t *string = json_string(text_string(text));
	text->len = 0;
	return string;
}

static int append(const char *bytes, size_t size, void *text)
{
	text_add(text, bytes, size);
	return 0;
}

void text_add_json(struct text *text, json_t *value)
{
	json_dump_callback(value, append, text, JSON_ENCODE_ANY | PRECISION);
	json_decref(value);
}

void json_print(json_t *document, FILE *out)
{
	json_dumpf(document, out, JSON_INDENT(1) | PRECISION);
	fputc('\n', out);
	json_decref(document);
}
