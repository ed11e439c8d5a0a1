/* What every JSON view needs on top of jansson. */
#pragma once

#include <jansson.h>

#include "util/base/text.h"

/* A name from a profiled program, made printable; null for NULL. */
json_t *json_name(const char *name);
/* An array with a string for each line. */
json_t *json_lines(const struct text *lines);

/* Both take over the value. */
void text_add_json(struct text *text, json_t *value);
void json_print(json_t *document, FILE *out);
