#include "cmd/command.h"
#include "util/view/hist_json.h"
#include "util/view/hist_text.h"
#include "util/view/report_options.h"
#include "util/view/stats.h"

struct settings {
	string_vec inputs;
	struct profile_options profile;
	struct report_options report;
	bool stdio, json, stats;
};

static void settings_release(struct settings *settings)
{
	vec_release(&settings->inputs);
	report_options_release(&settings->report);
}

#define FIELD(field) OPTION(struct settings, field)

static const struct option_spec options[] = {
	{ "input", 'i', FIELD(inputs), "FILE",
	  "the recording (default perf.data; - for a pipe); several add up" },
	{ OPTION_GROUP(struct settings, report, report_options) },
	{ OPTION_GROUP(struct settings, profile, profile_options_without_input) },
	{ "stdio", 0, FIELD(stdio), NULL, "print text, also on a terminal" },
	{ "json", 0, FIELD(json), NULL, "print JSON" },
	{ "stats", 0, FIELD(stats), NULL, "count the records of each type" },
	{ "gtk", 0, OPTION_ABSENT("use --tui, or 'perch export --format html'") },
	{ "mem-mode", 0, OPTION_ABSENT("use 'perch mem report'") },
	{ 0 },
};

static struct error *open_input(struct settings *settings, size_t index, struct profile **ret)
{
	settings->profile.input = settings->inputs.len ? settings->inputs.at[index] : NULL;
	return profile_open(&settings->profile, ret);
}

static struct error *show_histogram(struct settings *settings, struct profile *first)
{
	struct report_options *report = &settings->report;
	report->hist.by_name = settings->inputs.len > 1;
	TRY(report_options_resolve(report, NULL, first->recording));
	AUTO(hist_drop) struct hist *hist = hist_create(&report->hist);
	TRY(hist_add_profile(hist, first));
	for (size_t i = 1; i < settings->inputs.len; i++) {
		AUTO(profile_drop) struct profile *profile = NULL;
		TRY(open_input(settings, i, &profile));
		TRY(hist_add_profile(hist, profile));
	}
	hist_finish(hist);
	if (settings->json)
		hist_print_json(hist, &report->style, stdout);
	else
		hist_print(hist, &report->style, stdout);
	return NULL;
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release) struct settings settings = { .report = REPORT_DEFAULTS };
	TRY(command_parse(call, &settings));
	AUTO(profile_drop) struct profile *profile = NULL;
	TRY(open_input(&settings, 0, &profile));
	if (settings.stats)
		return stats_print(profile, stdout);
	return show_histogram(&settings, profile);
}

const struct command command_report = {
	.name = "report",
	.summary = "show which functions, types and cache lines cost the time",
	.options = options,
	.run = run,
};
