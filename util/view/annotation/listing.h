/* Annotated functions as text in perf's layout, or as JSON. */
#pragma once

#include "util/view/annotation/line.h"

struct listing {
	const struct hot_code *hot;
	hot_function_vec functions;
	struct annotation_options options;
	struct annotation_style style;
	bool json, quiet;
};

/* A function that cannot be annotated gets a notice; it is an error only if none can be. */
struct error *listing_print(const struct listing *listing, FILE *out);

/* For listing_print(). Each appends one function. */
void listing_add_text(struct text *text, const struct listing *listing,
		      const struct annotation *annotation);
void listing_add_json(struct text *text, const struct listing *listing,
		      const struct annotation *annotation);
/* What stands before the first function, and after the last. */
void listing_add_json_start(struct text *text, const struct listing *listing);
#define LISTING_JSON_END "\n]}\n"
