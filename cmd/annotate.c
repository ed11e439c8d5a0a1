#include "cmd/command.h"
#include "util/base/parse.h"
#include "util/base/suggest.h"
#include "util/view/data_types/heat_view.h"

struct settings {
	struct profile_options profile;
	const char *data_type; /* "" for every type */
	const char *dsos, *symbol;
	struct heat_style style;
	bool stdio, json;
};

#define FIELD(field) OPTION(struct settings, field)

static const struct option_spec options[] = {
	{ OPTION_GROUP(struct settings, profile, profile_options) },
	{ "data-type", 0, FIELD(data_type), "TYPE",
	  "draw each sampled type, or only TYPE, with the cost of its fields", .implied = "" },
	{ "type-stat", 0, FIELD(style.show_gaps), NULL, "say why samples have no type" },
	{ "dsos", 'd', FIELD(dsos), "NAME,...", "count only samples in these binaries" },
	{ "symbol", 's', FIELD(symbol), "NAME", "count only samples in this function" },
	{ "percent-limit", 0, FIELD(style.percent_limit), "PERCENT",
	  "leave out types below this share" },
	{ "skip-empty", 0, FIELD(style.skip_empty), NULL, "leave out fields that have no samples" },
	{ "verbose", 'v', FIELD(style.show_sites), NULL,
	  "list the instructions that touch each field, or that have no type" },
	{ "quiet", 'q', FIELD(style.quiet), NULL, "print no headings" },
	{ "stdio", 0, FIELD(stdio), NULL, "print text, also on a terminal" },
	{ "json", 0, FIELD(json), NULL, "print JSON" },
	{ "insn-stat", 0, OPTION_ABSENT("use --type-stat") },
	{ "gtk", 0, OPTION_ABSENT("use --stdio, or 'perch export --format html'") },
	{ "objdump", 0, OPTION_ABSENT("perch decodes instructions itself") },
	{ 0 },
};

static struct error *check_type_is_sampled(const struct heat_map *map, const char *name)
{
	struct suggestion suggestion = { name + type_keyword_length(name) };
	vec_for_each(event, &map->events) {
		vec_for_each(type, &event->types) {
			if (type_answers_to(type->type, name))
				return NULL;
			suggestion_offer(&suggestion,
					 type->type->name + type_keyword_length(type->type->name));
		}
	}
	if (suggestion.best)
		return error_format("no sample touches type '%s'; did you mean '%s'?", name,
				    suggestion.best);
	return error_format(
		"no sample touches type '%s'; 'perch report --sort type' lists those that "
		"were sampled",
		name);
}

static bool has_samples(const struct heat_map *map)
{
	vec_for_each(event, &map->events) {
		for (enum type_gap gap = GAP_NONE; gap < GAP_COUNT; gap++) {
			if (event->gaps[gap].samples)
				return true;
		}
	}
	return false;
}

static bool has_types(const struct heat_map *map)
{
	vec_for_each(event, &map->events) {
		if (event->types.len)
			return true;
	}
	return false;
}

static struct error *annotate_types(const struct settings *settings, struct profile *profile)
{
	AUTO(arena_release) struct arena arena = { 0 };
	AUTO_VEC string_vec dsos = { 0 }, symbols = { 0 };
	parse_list(settings->dsos ?: "", &arena, &dsos);
	if (settings->symbol)
		vec_push(&symbols, settings->symbol);
	AUTO(heat_map_drop) struct heat_map *map = NULL;
	TRY(heat_map_create(profile, &(struct heat_options){ dsos, symbols }, &map));

	if (settings->symbol && !has_samples(map))
		return error_format(
			"no samples in function '%s'; for a type, write --data-type=NAME",
			settings->symbol);

	struct heat_style style = settings->style;
	style.show_types = settings->data_type;
	if (settings->data_type && *settings->data_type) {
		style.type = settings->data_type;
		TRY(check_type_is_sampled(map, style.type));
	}
	if (!style.show_gaps && !has_types(map))
		notice("no sample has a data type; --type-stat says why");
	(settings->json ? heat_print_json : heat_print_text)(map, &style, stdout);
	return NULL;
}

static struct error *run(struct invocation *call)
{
	struct settings settings = { 0 };
	TRY(command_parse(call, &settings));
	if (call->line.argc > !settings.symbol)
		return error_usage("only one function can be annotated at a time");
	if (call->line.argc)
		settings.symbol = call->line.argv[0];
	if (!settings.data_type && !settings.style.show_gaps)
		return error_usage("say what to annotate: --data-type[=TYPE] or --type-stat");
	AUTO(profile_drop) struct profile *profile = NULL;
	TRY(profile_open(&settings.profile, &profile));
	return annotate_types(&settings, profile);
}

const struct command command_annotate = {
	.name = "annotate",
	.summary = "draw the sampled data types with the cost of each field",
	.operands = "[SYMBOL]",
	.options = options,
	.run = run,
};
