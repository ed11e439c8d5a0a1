#include "cmd/absent.h"
#include "cmd/command.h"
#include "util/analysis/operation_columns.h"
#include "util/base/parse.h"
#include "util/view/armnn/summary.h"
#include "util/view/browser/browse.h"
#include "util/view/hist/json.h"
#include "util/view/hist/report_options.h"
#include "util/view/hist/text.h"
#include "util/view/raw/dump.h"
#include "util/view/raw/header.h"
#include "util/view/stats.h"

#define HEADER_OPTIONS "input force stdio header show-info"

struct settings {
	string_vec inputs;
	struct profile_options profile;
	struct report_options report;
	struct operation_options operations;
	struct display_options display;
	bool json, stats, header, header_only, extended, dump, armnn;
};

static void settings_release(struct settings *settings)
{
	vec_release(&settings->inputs);
	report_options_release(&settings->report);
}

static struct error *set_time_quantum(void *settings, const char *value)
{
	uint64_t *quantum = &((struct settings *)settings)->profile.time_quantum;
	if (!parse_duration(value, quantum) || !*quantum)
		return error_usage(
			"'%s' is not a time such as 10ms; the units are s, ms, us and ns", value);
	return nullptr;
}

#define FIELD(field) OPTION(struct settings, field)

static const struct option_spec options[] = {
	{ "input", 'i', FIELD(inputs), "FILE",
	  "the recording (default perf.data; - for a pipe); several add up" },
	{ OPTION_GROUP(struct settings, report, report_only_options) },
	{ OPTION_GROUP(struct settings, report, report_options) },
	{ "time-quantum", 0, OPTION_CALL(set_time_quantum), "TIME",
	  "the step of --sort time (default 100ms)" },
	{ "full-source-path", 0, FIELD(profile.full_paths), nullptr,
	  "show whole paths in srcline and srcfile" },
	{ OPTION_GROUP(struct settings, profile, profile_options_without_input) },
	{ OPTION_GROUP(struct settings, operations, operation_options) },
	{ OPTION_GROUP(struct settings, display, display_options) },
	{ "json", 0, FIELD(json), nullptr, "print JSON" },
	{ "armnn", 0, FIELD(armnn), nullptr, "show Arm NN's inferences, layers and counters" },
	{ "stats", 0, FIELD(stats), nullptr, "count the records of each type" },
	{ "header", 0, FIELD(header), nullptr, "print the file's header first" },
	{ "header-only", 0, FIELD(header_only), nullptr, "print only the file's header" },
	{ "show-info", 'I', FIELD(extended), nullptr, "print the header with the topology" },
	{ "dump-raw-trace", 'D', FIELD(dump), nullptr, "print every record" },
	{ .kind = OPTION_KIND_GROUP, .group = absent_table_options },
	{},
};

static const struct profile_options *input(struct settings *settings, size_t index)
{
	settings->profile.input = settings->inputs.len ? settings->inputs.at[index] : nullptr;
	return &settings->profile;
}

static struct error *print_header(const struct settings *settings, struct profile *profile)
{
	AUTO_TEXT struct text text = {};
	header_print(&text, profile->recording, settings->extended);
	text_flush(&text, stdout);
	AUTO(armnn_runtimes_release) struct armnn_runtimes runtimes = {};
	if (recording_has_armnn(profile->recording))
		TRY(armnn_runtimes_load(profile, &runtimes));
	armnn_print_metadata(&runtimes, stdout);
	return nullptr;
}

static struct error *show_armnn(const struct settings *settings, struct profile *profile)
{
	AUTO(armnn_runtimes_release) struct armnn_runtimes runtimes = {};
	TRY(armnn_runtimes_load(profile, &runtimes));
	if (!runtimes.len)
		return error_format(
			"no Arm NN runtime connected during the recording: " ARMNN_OPT_IN);
	if (settings->json)
		armnn_print_json(&runtimes, stdout);
	else
		armnn_print_summary(&runtimes, stdout);
	return nullptr;
}

static void close_further_inputs(struct browser_source *source)
{
	AUTO_VEC typeof(source->profiles) profiles = source->profiles;
	source->profiles.at = nullptr;
	browser_source_release(source);
	for (size_t i = 1; i < profiles.len; i++)
		profile_drop(&profiles.at[i]);
}

static struct error *browse(struct settings *settings, struct profile *first)
{
	AUTO(close_further_inputs) struct browser_source source = {};
	vec_push(&source.profiles, first);
	for (size_t i = 1; i < settings->inputs.len; i++) {
		TRY(profile_open(input(settings, i), vec_push(&source.profiles, nullptr)));
		profile_keep(source.profiles.at[i]);
	}
	return browse_table(&source, &settings->report.hist, &settings->report.style);
}

static bool wants_header(const struct settings *settings)
{
	return settings->header || settings->header_only || settings->extended;
}

static const char *needs_text(const struct settings *settings)
{
	if (settings->json)
		return "--json";
	return wants_header(settings) ? "--header" : style_needs_text(&settings->report.style);
}

static struct error *show_histogram(struct settings *settings, struct profile *first)
{
	struct report_options *report = &settings->report;
	report->hist.by_name = settings->inputs.len > 1;
	TRY(report_options_resolve(report, settings->operations.vector ? "symbol" : nullptr,
				   first->recording));
	enum graph_form form = report->style.graph.form;
	if (settings->json && (form == GRAPH_FLAT || form == GRAPH_FOLDED))
		return error_usage("--json gives call graphs as trees; for whole stacks use 'perch "
				   "export --format folded'");
	if (settings->json)
		TRY(report_options_fit_json(report));
	bool usual = !report->sort.len && !report->fields.len && !report->style.separator;
	TRY(operation_options_resolve(&settings->operations, first, usual, &report->hist));
	bool browsing;
	TRY(display_choose(&settings->display, needs_text(settings), first, &browsing));
	if (browsing)
		return browse(settings, first);
	TRY(report_options_fit_text(report, first));
	AUTO(hist_drop) struct hist *hist = hist_create(&report->hist);
	TRY(hist_add_profile(hist, first));
	for (size_t i = 1; i < settings->inputs.len; i++) {
		AUTO(profile_drop) struct profile *profile = nullptr;
		TRY(profile_open(input(settings, i), &profile));
		TRY(hist_add_profile(hist, profile));
	}
	hist_finish(hist);
	if (settings->json)
		hist_print_json(hist, &report->style, stdout);
	else
		hist_print(hist, &report->style, stdout);
	return nullptr;
}

/* No option is accepted and then ignored. */
static struct error *check_modes(const struct settings *settings, const struct command_line *line)
{
	if (settings->dump)
		TRY(options_allow_only(line, "--dump-raw-trace", DUMP_OPTIONS " stdio"));
	if (settings->header_only)
		TRY(options_allow_only(line, "--header-only", HEADER_OPTIONS));
	if (settings->stats)
		TRY(options_allow_only(line, "--stats",
				       HEADER_OPTIONS " time cpu pid tid itrace where"));
	if (settings->armnn)
		TRY(error_wrap(
			options_allow_only(line, "--armnn", HEADER_OPTIONS " json"),
			"the summary is of all of one file, and --sort layer,sym gives a table"));
	if (settings->json)
		TRY(options_forbid(line, "--json", "header show-info"));
	if (settings->inputs.len > 1 &&
	    (wants_header(settings) || settings->stats || settings->dump || settings->armnn))
		return error_usage(
			"--header, --stats, --armnn and -D are about one file; give one -i");
	return nullptr;
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release) struct settings settings = { .report = REPORT_DEFAULTS };
	TRY(command_parse(call, &settings));
	TRY(check_modes(&settings, &call->line));
	if (settings.dump)
		return dump_recording(input(&settings, 0), stdout);

	settings.profile.counts_only =
		settings.header_only || (settings.stats && !settings.profile.pids);
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(input(&settings, 0), &profile));
	if (wants_header(&settings))
		TRY(print_header(&settings, profile));
	if (settings.header_only)
		return nullptr;
	if (settings.armnn)
		return show_armnn(&settings, profile);
	return settings.stats ? stats_print(profile, stdout) : show_histogram(&settings, profile);
}

const struct command command_report = {
	.name = "report",
	.summary = "show which functions, types and cache lines cost the time",
	.options = options,
	.run = run,
};
