/* `c2c report`, and `c2c -- COMMAND`, which records first. */
#include <strings.h>

#include "cmd/record_first.h"
#include "util/base/parse.h"
#include "util/view/browser/browse.h"
#include "util/view/sharing/json.h"
#include "util/view/sharing/text.h"

constexpr double NO_LIMIT = -1.0;

struct view {
	struct sharing_options sharing;
	struct sharing_style style;
	double fail_above;
	struct display_options display;
	bool json, stats;
};

static struct error *choose_transfers(void *settings, const char *value)
{
	static const struct {
		const char *name;
		unsigned int transfers;
	} choices[] = {
		{ "tot", 1 << TRANSFER_LOCAL_HITM | 1 << TRANSFER_REMOTE_HITM },
		{ "lcl", 1 << TRANSFER_LOCAL_HITM },
		{ "rmt", 1 << TRANSFER_REMOTE_HITM },
		{ "peer", 1 << TRANSFER_LOCAL_PEER | 1 << TRANSFER_REMOTE_PEER },
	};
	for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
		if (!strcasecmp(value, choices[i].name)) {
			((struct view *)settings)->sharing.transfers = choices[i].transfers;
			return nullptr;
		}
	}
	return error_usage("unknown kind of hit '%s'; give tot, lcl, rmt or peer", value);
}

static struct error *set_fail_above(void *settings, const char *value)
{
	return parse_percent(value, &((struct view *)settings)->fail_above);
}

static struct error *set_percent_limit(void *settings, const char *value)
{
	struct sharing_options *options = &((struct view *)settings)->sharing;
	TRY(parse_percent(value, &options->percent_limit));
	options->show_all |= !options->percent_limit;
	return nullptr;
}

#define FIELD(field) OPTION(struct view, field)

static const struct option_spec view_options[] = {
	{ OPTION_GROUP(struct view, display, display_options) },
	{ "json", 0, FIELD(json), nullptr, "print JSON" },
	{ "fail-above", 0, OPTION_CALL(set_fail_above), "PERCENT",
	  "give status 3 if false sharing costs more" },
	{ "percent-limit", 0, OPTION_CALL(set_percent_limit), "PERCENT",
	  "hide cheaper findings (default 2, or 0.1 for HITM and peer hits)" },
	{ "show-all", 0, FIELD(sharing.show_all), nullptr, "show every finding, and every access" },
	{ "display", 'd', OPTION_CALL(choose_transfers), "KIND",
	  "count only these hits: tot, lcl or rmt HITMs, or peer" },
	{ "double-cl", 0, FIELD(sharing.double_lines), nullptr,
	  "take pairs of lines as one, as adjacent-line prefetch does" },
	{ "stats", 0, FIELD(stats), nullptr, "print only the totals" },
	{ "full-symbols", 0, FIELD(style.full_symbols), nullptr,
	  "do not cut names to fit 80 columns" },
	{ "no-source", 0, FIELD(style.no_source), nullptr, "leave out source lines" },
	{},
};

static void print_text(const struct view *view, const struct profile *profile,
		       const struct sharing *sharing)
{
	AUTO_TEXT struct text text = {};
	if (!view->stats)
		sharing_add_report(sharing, &view->style, &text);
	else if (sharing->source == SHARING_TIMER)
		sharing_add_basis(sharing, &text);
	else
		sharing_add_stats(sharing, &text);
	sharing_add_losses(profile, &text);
	text_flush(&text, stdout);
}

static struct error *check_view(struct view *view, const struct command_line *line)
{
	if (view->stats && view->json)
		return error_usage("--stats prints text; the JSON has the totals under 'evidence'");
	if (view->json || view->stats)
		TRY(options_forbid(line, view->json ? "--json" : "--stats",
				   "full-symbols no-source"));
	if (view->stats && view->fail_above == NO_LIMIT)
		TRY(options_forbid(line, "--stats", "show-all percent-limit"));
	view->display.prefers_text |= view->fail_above != NO_LIMIT;
	view->style.all_accesses = view->sharing.show_all;
	view->sharing.counts_only = view->stats && view->fail_above == NO_LIMIT;
	return nullptr;
}

static struct error *report(const struct view *view, const struct profile_options *input,
			    int *status)
{
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(input, &profile));
	bool browsing;
	TRY(display_choose(&view->display,
			   view->json	 ? "--json"
			   : view->stats ? "--stats"
					 : nullptr,
			   profile, &browsing));
	AUTO(sharing_drop) struct sharing *sharing = nullptr;
	TRY(sharing_find(profile, &view->sharing, &sharing));
	if (browsing)
		TRY(browse_sharing(profile, sharing, &view->style));
	else if (view->json)
		json_print(sharing_json(sharing), stdout);
	else
		print_text(view, profile, sharing);
	if (view->fail_above != NO_LIMIT && sharing->false_cost > view->fail_above) {
		fflush(stdout);
		notice("false sharing costs %.1f%%, which is above the limit of %g%%",
		       sharing->false_cost, view->fail_above);
		*status = *status ?: STATUS_THRESHOLD;
	}
	return nullptr;
}

struct report_settings {
	struct profile_options profile;
	struct view view;
};

static const struct option_spec report_options[] = {
	{ OPTION_GROUP(struct report_settings, view, view_options) },
	{ OPTION_GROUP(struct report_settings, profile, profile_options) },
	{ "coalesce", 'c', OPTION_ABSENT("each row is one thread, offset and source line") },
	{ "node-info", 'N', OPTION_ABSENT("each finding shows its CPUs and their nodes") },
	{ "call-graph", 'g', OPTION_ABSENT("use 'perch report -g --symbols FUNCTION'") },
	{ "stitch-lbr", 0, OPTION_ABSENT("use 'perch report -g --symbols FUNCTION'") },
	{ "verbose", 'v', OPTION_ABSENT("use --show-all or --json") },
	{ "objdump", 0, OPTION_ABSENT("perch decodes instructions itself") },
	{ "disassembler-style", 'M', OPTION_ABSENT("use 'perch annotate'") },
	{},
};

static struct error *run_report(struct invocation *call)
{
	struct report_settings settings = { .view.fail_above = NO_LIMIT };
	TRY(command_parse(call, &settings));
	TRY(check_view(&settings.view, &call->line));
	return report(&settings.view, &settings.profile, &call->status);
}

const struct command command_c2c_report = {
	.name = "c2c report",
	.summary = "show false and true sharing, by field, with the fix",
	.options = report_options,
	.run = run_report,
};

struct settings {
	struct mem_record_options recording;
	struct view view;
};

static const struct option_spec options[] = {
	{ OPTION_GROUP(struct settings, recording, c2c_record_option_table) },
	{ OPTION_GROUP(struct settings, view, view_options) },
	{},
};

static void settings_release(struct settings *settings)
{
	mem_record_options_release(&settings->recording);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release)
	struct settings settings = { .recording.for_sharing = true, .view.fail_above = NO_LIMIT };
	settings.view.display.prefers_text = true;
	TRY(command_parse(call, &settings));
	TRY(check_view(&settings.view, &call->line));
	struct profile_options input = {};
	TRY(record_first(call, &settings.recording, settings.view.json, &input.input));
	return input.input ? report(&settings.view, &input, &call->status) : nullptr;
}

const struct command command_c2c = {
	.name = "c2c",
	.summary = "run a command, and show its false and true sharing",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = options,
	.run = run,
};
