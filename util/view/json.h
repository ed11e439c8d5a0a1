/* What every JSON view needs on top of jansson. */
#pragma once

#include <jansson.h>

#include "util/base/text.h"

/* A name from a profiled program, made printable; null for null. */
json_t *json_name(const char *name);
/* An array with a string for each line. */
json_t *json_lines(const struct text *lines);
/* A string in hexadecimal, since a kernel address does not fit the integers of most readers. */
json_t *json_address(uint64_t address);
/* The text as a string. Empties it. */
json_t *json_take_text(struct text *text);

/* Sets a member, and takes over the value. null is null. */
static inline void json_put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value ?: json_null());
}

static inline void json_put_count(json_t *object, const char *key, uint64_t count)
{
	json_put(object, key, json_integer((json_int_t)count));
}

/* Both take over the value. */
void text_add_json(struct text *text, json_t *value);
void json_print(json_t *document, FILE *out);
