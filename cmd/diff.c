#include "util/view/diff.h"

#include "cmd/absent.h"
#include "cmd/command.h"
#include "util/view/hist/report_options.h"

struct settings {
	struct profile_options profile;
	struct report_options report;
	bool json;
};

static void settings_release(struct settings *settings)
{
	report_options_release(&settings->report);
}

#define ONE_TABLE OPTION_ABSENT("shares, costs and their changes are always shown")

static const struct option_spec options[] = {
	/* perf diff gives these two letters other meanings than perf report does. */
	{ "comms", 'C', OPTION(struct settings, report.comms), "LIST", "only these commands" },
	{ "compute", 'c', ONE_TABLE },
	{ OPTION_GROUP(struct settings, report, row_options) },
	{ "json", 0, OPTION(struct settings, json), nullptr, "print JSON" },
	{ OPTION_GROUP(struct settings, profile, profile_options_without_input) },
	{ "period", 'p', ONE_TABLE },
	{ "formula", 'F', ONE_TABLE },
	{ "order", 'o', OPTION_ABSENT("rows come by their change in share") },
	{ "baseline-only", 'b', OPTION_ABSENT("rows of the new recording alone say 'new'") },
	{ "stream", 0, OPTION_ABSENT("use 'perf diff'") },
	{ "cycles-hist", 0, OPTION_ABSENT("use 'perf diff'") },
	{ "dump-raw-trace", 'D', OPTION_ABSENT("use 'perch report -D'") },
	{ "verbose", 'v', OPTION_ABSENT("the footer says what is missing") },
	{ .kind = OPTION_KIND_GROUP, .group = absent_name_options },
	{},
};

static struct error *create_hist(struct report_options *report, const struct profile *first,
				 struct hist **ret)
{
	TRY(report_options_resolve(report, "dso,symbol", first->recording));
	if (report->hist.order.len || report->style.show_samples || report->style.show_period)
		return error_usage("a diff's numbers and their order are fixed; give --sort only "
				   "keys, such as dso,sym");
	TRY(report_options_fit_text(report, first));
	*ret = hist_create(&report->hist);
	return nullptr;
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release)
	struct settings settings = { .report = {
					     .grouping = CHOICE_NO,
					     .hist = { .by_name = true, .inputs_apart = true } } };
	TRY(command_parse(call, &settings));
	if (settings.json)
		TRY(report_options_fit_json(&settings.report));
	int given = call->line.argc;
	if (given > DIFF_SIDES)
		return error_usage("give at most two recordings: 'perch diff OLD NEW'");
	const char *paths[] = { given == DIFF_SIDES ? call->line.argv[0] : "perf.data.old",
				given ? call->line.argv[given - 1] : "perf.data" };

	AUTO(hist_drop) struct hist *hist = nullptr;
	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		AUTO(profile_drop) struct profile *profile = nullptr;
		settings.profile.input = paths[side];
		TRY(profile_open(&settings.profile, &profile));
		if (!hist)
			TRY(create_hist(&settings.report, profile, &hist));
		TRY(diff_add_side(hist, profile, side));
	}
	hist_finish(hist);
	AUTO(diff_release) struct diff diff;
	TRY(diff_find(&diff, hist));
	(settings.json ? diff_print_json : diff_print)(&diff, &settings.report.style, stdout);
	return nullptr;
}

const struct command command_diff = {
	.name = "diff",
	.summary = "compare two recordings, also of rebuilt programs",
	.operands = "[[OLD] NEW]",
	.options = options,
	.run = run,
};
