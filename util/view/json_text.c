#include "util/view/json_text.h"

#include <jansson.h>

static int append(const char *bytes, size_t size, void *text)
{
	text_add(text, bytes, size);
	return 0;
}

void text_add_json(struct text *text, const char *printable)
{
	json_t *string = json_string_nocheck(printable);
	if (!string || json_dump_callback(string, append, text, JSON_ENCODE_ANY))
		out_of_memory();
	json_decref(string);
}
