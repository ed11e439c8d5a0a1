#include "cmd/absent.h"
#include "cmd/command.h"
#include "util/base/parse.h"
#include "util/view/annotation/listing.h"
#include "util/view/browser/browse.h"
#include "util/view/data_types/presence.h"

struct settings {
	struct profile_options profile;
	const char *data_type; /* "" for every type */
	const char *dsos, *symbol;
	struct heat_style style;
	struct listing listing;
	enum choice source, types, step_back;
	struct display_options display;
	bool json, browsing;
};

static struct error *set_syntax(void *settings, const char *name)
{
	bool intel = !strcasecmp(name, "intel");
	if (!intel && strcasecmp(name, "att") != 0)
		return error_usage("unknown disassembler style '%s'; use att or intel", name);
	((struct settings *)settings)->listing.options.intel_syntax = intel;
	return nullptr;
}

static struct error *set_percent_type(void *settings, const char *name)
{
	return percent_type_parse(name, &((struct settings *)settings)->listing.style.percent_type);
}

#define FIELD(field) OPTION(struct settings, field)

static const struct option_spec options[] = {
	{ OPTION_GROUP(struct settings, profile, profile_options) },
	{ "data-type", 0, FIELD(data_type), "TYPE",
	  "draw each sampled type, or only TYPE, with the cost of its fields", .implied = "" },
	{ "type-stat", 0, FIELD(style.show_gaps), nullptr, "say why samples have no type" },
	{ "dsos", 'd', FIELD(dsos), "NAME,...", "count only samples in these binaries" },
	{ "symbol", 's', FIELD(symbol), "NAME", "count only samples in this function" },
	{ "percent-limit", 0, FIELD(style.percent_limit), "PERCENT",
	  "leave out functions or types below this share" },
	{ "source", 0, FIELD(source), nullptr, "show source among the instructions (the default)" },
	{ "code-with-type", 0, FIELD(types), nullptr,
	  "show the type and field of each access (the default)" },
	{ "step-back", 0, FIELD(step_back), nullptr,
	  "show a timer sample on the instruction that caused it (the default)" },
	{ "print-line", 'l', FIELD(listing.style.show_lines), nullptr,
	  "sum the cost by source line" },
	{ "full-paths", 'P', FIELD(listing.style.full_paths), nullptr, "do not shorten paths" },
	{ "show-nr-samples", 'n', FIELD(listing.style.show_samples), nullptr,
	  "show samples in place of percentages" },
	{ "show-total-period", 0, FIELD(listing.style.show_period), nullptr,
	  "show periods in place of percentages" },
	{ "percent-type", 0, OPTION_CALL(set_percent_type), "TYPE",
	  "local-period (the default), local-hits, global-period or global-hits" },
	{ "asm-raw", 0, FIELD(listing.style.show_bytes), nullptr, "show each instruction's bytes" },
	{ "disassembler-style", 'M', OPTION_CALL(set_syntax), "STYLE",
	  "att (the default) or intel" },
	{ "prefix", 0, FIELD(listing.options.prefix), "DIR", "look for source files under DIR" },
	{ "prefix-strip", 0, FIELD(listing.options.prefix_strip), "N",
	  "first take N folders off their paths" },
	{ "skip-empty", 0, FIELD(style.skip_empty), nullptr,
	  "leave out fields that have no samples" },
	{ "verbose", 'v', FIELD(style.show_sites), nullptr,
	  "list the instructions that touch each field, or that have no type" },
	{ "quiet", 'q', FIELD(style.quiet), nullptr, "print no headings" },
	{ OPTION_GROUP(struct settings, display, display_options) },
	{ "stdio2", 0, FIELD(display.stdio), nullptr, "the same as --stdio" },
	{ "json", 0, FIELD(json), nullptr, "print JSON" },
	{ "insn-stat", 0, OPTION_ABSENT("use --type-stat") },
	{ "group", 0, OPTION_ABSENT("every event has a column already") },
	{ "skip-missing", 0, OPTION_ABSENT("code that cannot be read is always skipped") },
	{ "stdio-color", 0, OPTION_ABSENT("text has no colour; use the browser") },
	{ "dump-raw-trace", 'D', OPTION_ABSENT("use 'perch report -D'") },
	{ "modules", 'm', OPTION_ABSENT("a module's code cannot be annotated") },
	{ "ignore-vmlinux", 0, OPTION_ABSENT("the kernel's code comes only from a vmlinux") },
	{ "gtk", 0, OPTION_ABSENT("use --stdio, or 'perch export --format html'") },
	{ .kind = OPTION_KIND_GROUP, .group = absent_name_options },
	{},
};

static struct error *annotate_types(const struct settings *settings, struct profile *profile)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec dsos = {}, symbols = {};
	parse_list(settings->dsos ?: "", &arena, &dsos);
	if (settings->symbol)
		vec_push(&symbols, settings->symbol);
	AUTO(heat_map_drop) struct heat_map *map = nullptr;
	TRY(heat_map_create(profile, &(struct heat_options){ dsos, symbols }, &map));

	if (settings->symbol && !heat_has_samples(map))
		return error_format(
			"no samples in function '%s'; for a type, write --data-type=NAME",
			settings->symbol);

	struct heat_style style = settings->style;
	style.show_types = settings->data_type;
	if (settings->data_type && *settings->data_type) {
		style.type = settings->data_type;
		TRY(heat_check_type(map, style.type));
	}
	if (settings->browsing && heat_has_types(map)) {
		AUTO(browser_source_release) struct browser_source source = { .heat = STEAL(map) };
		vec_push(&source.profiles, profile);
		return browse_types(&source, &style);
	}
	if (!style.show_gaps && !heat_has_types(map))
		notice("no sample has a data type; --type-stat says why");
	(settings->json ? heat_print_json : heat_print_text)(map, &style, stdout);
	return nullptr;
}

static struct error *annotate_code(const struct settings *settings, struct profile *profile)
{
	AUTO(hot_code_drop) struct hot_code *hot = nullptr;
	TRY(hot_code_scan(profile, &hot));
	AUTO_VEC hot_function_vec functions = {};
	struct hot_filter filter = { settings->dsos, settings->symbol,
				     settings->style.percent_limit };
	TRY(hot_code_select(hot, &filter, &functions));
	if (!functions.len && hot->functions.len)
		notice("no function has %g%% of the profile; lower --percent-limit",
		       filter.percent_limit);

	struct listing listing = settings->listing;
	listing.hot = hot;
	listing.functions = functions;
	listing.options.no_source = settings->source == CHOICE_NO;
	listing.options.no_types = settings->types == CHOICE_NO;
	listing.options.as_sampled = settings->step_back == CHOICE_NO;
	listing.options.sum_by_source = listing.style.show_lines;
	listing.json = settings->json;
	listing.quiet = settings->style.quiet;
	if (!settings->browsing || !functions.len)
		return listing_print(&listing, stdout);
	AUTO(browser_source_release)
	struct browser_source source = { .hot = STEAL(hot),
					 .code_options = listing.options,
					 .code_style = listing.style };
	vec_push(&source.profiles, profile);
	return browse_functions(&source, &functions);
}

static bool wants_types(const struct settings *settings)
{
	return settings->data_type || settings->style.show_gaps;
}

#define TEXT_OPTIONS "print-line show-nr-samples full-paths asm-raw percent-type show-total-period"
#define CODE_OPTIONS                                                                               \
	TEXT_OPTIONS " source code-with-type step-back disassembler-style prefix prefix-strip"

static struct error *check_type_options(const struct settings *settings,
					const struct command_line *line)
{
	TRY(options_forbid(line, settings->data_type ? "--data-type" : "--type-stat",
			   CODE_OPTIONS));
	if (settings->data_type)
		return nullptr;
	if (settings->style.skip_empty)
		return error_usage("--skip-empty needs --data-type");
	if (settings->style.percent_limit && (!settings->style.show_sites || settings->json))
		return error_usage("--type-stat has no rows for --percent-limit to hide; add "
				   "--data-type, or --verbose for text");
	return nullptr;
}

static struct error *check_code_options(const struct settings *settings)
{
	const struct annotation_style *style = &settings->listing.style;
	const struct annotation_options *code = &settings->listing.options;
	if (settings->style.skip_empty || settings->style.show_sites)
		return error_usage("--skip-empty and --verbose need --data-type or --type-stat");
	if (style->show_samples && style->show_period)
		return error_usage("give --show-nr-samples or --show-total-period, not both");
	if (code->prefix_strip && !code->prefix)
		return error_usage("--prefix-strip needs --prefix");
	if (code->prefix && settings->source == CHOICE_NO)
		return error_usage("--prefix finds the source that --no-source hides; leave one of "
				   "them out");
	return nullptr;
}

static struct error *check_options(const struct settings *settings, const struct command_line *line)
{
	if (settings->json)
		TRY(options_forbid(line, "--json", TEXT_OPTIONS " quiet"));
	return wants_types(settings) ? check_type_options(settings, line)
				     : check_code_options(settings);
}

static const char *needs_text(const struct settings *settings)
{
	const struct heat_style *style = &settings->style;
	if (style->show_gaps || style->show_sites || style->skip_empty)
		return "--type-stat, --verbose or --skip-empty";
	if (settings->listing.style.show_lines)
		return "--print-line";
	return settings->json ? "--json" : style->quiet ? "--quiet" : nullptr;
}

static struct error *run(struct invocation *call)
{
	struct settings settings = {};
	TRY(command_parse(call, &settings));
	if (call->line.argc > !settings.symbol)
		return error_usage("only one function can be annotated at a time");
	if (call->line.argc)
		settings.symbol = call->line.argv[0];
	TRY(check_options(&settings, &call->line));
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(&settings.profile, &profile));
	TRY(display_choose(&settings.display, needs_text(&settings), profile, &settings.browsing));
	if (settings.profile.cacheline_size && !settings.data_type && !settings.browsing)
		return error_usage("--cacheline-size needs --data-type");
	return (wants_types(&settings) ? annotate_types : annotate_code)(&settings, profile);
}

const struct command command_annotate = {
	.name = "annotate",
	.summary = "show the cost of each instruction, source line or struct field",
	.operands = "[SYMBOL]",
	.options = options,
	.run = run,
};
