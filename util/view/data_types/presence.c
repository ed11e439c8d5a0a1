#include "util/view/data_types/presence.h"

#include "util/base/strtab.h"
#include "util/base/suggest.h"

enum {
	MOST_HOLDERS = 5, /* that an error names */
};

static bool has_sampled_member(const struct heat_type *type, const char *name)
{
	vec_for_each(field, &type->fields)
		if (field->heat.samples &&
		    type_answers_to(type_innermost(field->member->type), name))
			return true;
	return false;
}

/* A sample belongs to the outermost type, so a type that is only ever a member has none. */
static struct error *check_type_is_no_member(const struct heat_map *map, const char *name)
{
	AUTO(strtab_release) struct strtab seen = {};
	AUTO_TEXT struct text holders = {};
	uint32_t count = 0;
	vec_for_each(event, &map->events) {
		vec_for_each(type, &event->types) {
			if (!has_sampled_member(type, name) ||
			    strtab_add(&seen, type->type->name) < count)
				continue;
			if (count++ >= MOST_HOLDERS)
				continue;
			text_puts(&holders, count > 1 ? ", '" : "'");
			text_add_name(&holders, type->type->name);
			text_putc(&holders, '\'');
		}
	}
	if (!count)
		return nullptr;
	if (count > MOST_HOLDERS)
		text_printf(&holders, " and %u more", count - MOST_HOLDERS);
	return error_format("type '%s' was sampled only as a member of %s; give %s to --data-type",
			    name, text_string(&holders), count > 1 ? "one of those" : "that");
}

struct error *heat_check_type(const struct heat_map *map, const char *name)
{
	struct suggestion suggestion = { name + type_keyword_length(name) };
	vec_for_each(event, &map->events) {
		vec_for_each(type, &event->types) {
			if (type_answers_to(type->type, name))
				return nullptr;
			suggestion_offer(&suggestion,
					 type->type->name + type_keyword_length(type->type->name));
		}
	}
	TRY(check_type_is_no_member(map, name));
	if (suggestion.best)
		return error_format("no sample touches type '%s'; did you mean '%s'?", name,
				    suggestion.best);
	return error_format(
		"no sample touches type '%s'; 'perch report --sort type' lists those that "
		"were sampled",
		name);
}

bool heat_has_samples(const struct heat_map *map)
{
	vec_for_each(event, &map->events) {
		for (enum type_gap gap = GAP_NONE; gap < GAP_COUNT; gap++) {
			if (event->gaps[gap].samples)
				return true;
		}
	}
	return false;
}

bool heat_has_types(const struct heat_map *map)
{
	vec_for_each(event, &map->events) {
		if (event->types.len)
			return true;
	}
	return false;
}
