/* Prints the data-type model as text or as JSON. */
#pragma once

#include "util/analysis/data_types/heat.h"
#include "util/view/json.h"

struct heat_style {
	const char *type; /* only the types that answer to this name; null for all */
	double percent_limit;
	bool show_types, show_gaps;
	bool show_sites; /* in text; JSON always has them */
	bool skip_empty; /* leave out fields that have no samples */
	bool quiet;
};

static inline bool heat_style_shows(const struct heat_style *style, const struct heat_event *event,
				    const struct heat_type *type)
{
	return (!style->type || type_answers_to(type->type, style->type)) &&
	       heat_share(&type->heat, &event->total) >= style->percent_limit;
}

void heat_print_text(const struct heat_map *map, const struct heat_style *style, FILE *out);
void heat_print_json(const struct heat_map *map, const struct heat_style *style, FILE *out);
/* What that prints, as a new reference. */
json_t *heat_json(const struct heat_map *map, const struct heat_style *style);

/* Appends "function+0x1c", or the offset alone where there is no symbol. */
void heat_site_add_place(struct text *text, const struct heat_map *map,
			 const struct heat_site *site);
/* Appends "file.c:12", or the binary's name where there is no line. */
void heat_site_add_source(struct text *text, const struct heat_map *map,
			  const struct heat_site *site);
