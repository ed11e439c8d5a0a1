/* `mem report`, and `mem -- COMMAND`, which records first. */
#include "cmd/record_first.h"
#include "util/view/browser/browse.h"
#include "util/view/hist_json.h"
#include "util/view/hist_text.h"
#include "util/view/mem_summary.h"
#include "util/view/report_options.h"

#define PERF_SORT                                                                                  \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,"  \
	"local_retire_lat"

struct view {
	struct report_options report;
	struct display_options display;
	bool json;
};

static const struct option_spec form_options[] = {
	{ OPTION_GROUP(struct view, display, display_options) },
	{ "json", 0, OPTION(struct view, json), NULL, "print JSON" },
	{ 0 },
};

static const struct option_spec view_options[] = {
	{ OPTION_GROUP(struct view, report, report_options) },
	{ .kind = OPTION_KIND_GROUP, .group = form_options },
	{ "dump-raw-samples", 'D', OPTION_ABSENT("use 'perch script -F +addr,+data_src,+weight'") },
	{ "phys-data", 'p', OPTION_ABSENT("use --sort phys_daddr") },
	{ "type-profile", 'T', OPTION_ABSENT("use --sort mem,snoop,tlb,type") },
	{ 0 },
};

static struct error *show_summary(const struct view *view, struct profile *profile)
{
	bool browsing;
	TRY(display_choose(&view->display, view->json ? "--json" : NULL, profile, &browsing));
	AUTO(mem_summary_release) struct mem_summary summary;
	TRY(mem_summary_find(&summary, profile));
	if (browsing)
		return browse_memory(profile, &summary);
	if (view->json) {
		mem_summary_print_json(&summary, stdout);
		return NULL;
	}
	AUTO_TEXT struct text text = { 0 };
	mem_summary_add_text(&summary, &text);
	text_flush(&text, stdout);
	return NULL;
}

static struct error *show_table(struct view *view, struct profile *profile)
{
	struct report_options *report = &view->report;
	report->hist.weigh = mem_weight;
	report->style.weighted = true;
	report->style.show_samples |= !report->fields.len;
	TRY(report_options_resolve(report, PERF_SORT, profile->recording));
	bool browsing;
	TRY(display_choose(&view->display, view->json ? "--json" : style_needs_text(&report->style),
			   profile, &browsing));
	if (browsing) {
		AUTO(browser_source_release) struct browser_source source = { 0 };
		vec_push(&source.profiles, profile);
		return browse_table(&source, &report->hist, &report->style);
	}
	AUTO(hist_drop) struct hist *hist = hist_create(&report->hist);
	TRY(hist_add_profile(hist, profile));
	hist_finish(hist);
	if (view->json)
		hist_print_json(hist, &report->style, stdout);
	else
		hist_print(hist, &report->style, stdout);
	return NULL;
}

static struct error *report(struct view *view, const struct profile_options *input)
{
	AUTO(profile_drop) struct profile *profile = NULL;
	TRY(profile_open(input, &profile));
	return report_options_given(&view->report) ? show_table(view, profile)
						   : show_summary(view, profile);
}

/* As in perf, the costs of callees are not added up unless that is asked for. */
static struct view default_view(void)
{
	struct view view = { .report = REPORT_DEFAULTS };
	view.report.children = false;
	return view;
}

struct report_settings {
	struct profile_options profile;
	struct view view;
};

static const struct option_spec mem_report_options[] = {
	{ OPTION_GROUP(struct report_settings, view, view_options) },
	{ OPTION_GROUP(struct report_settings, profile, profile_options) },
	{ 0 },
};

static struct error *run_report(struct invocation *call)
{
	struct report_settings settings = { .view = default_view() };
	struct error *error = command_parse(call, &settings);
	if (!error && settings.view.json)
		error = options_forbid(&call->line, "--json", "quiet field-separator");
	error = error ?: report(&settings.view, &settings.profile);
	report_options_release(&settings.view.report);
	return error;
}

const struct command command_mem_report = {
	.name = "mem report",
	.summary = "show where memory accesses were served, and what they touched",
	.options = mem_report_options,
	.run = run_report,
};

struct settings {
	struct mem_record_options recording;
	struct view view;
};

/* Most letters mean one thing to the recorder and another to a table, so few of its options are
 * here. */
static const struct option_spec options[] = {
	{ "sort", 's', OPTION(struct settings, view.report.sort), "KEYS",
	  "show a table by these keys, and not the summary" },
	{ OPTION_GROUP(struct settings, recording, mem_record_option_table) },
	{ OPTION_GROUP(struct settings, view, form_options) },
	{ 0 },
};

static struct error *run(struct invocation *call)
{
	struct settings settings = { .view = default_view() };
	settings.view.display.prefers_text = true;
	struct profile_options input = { 0 };
	struct error *error = command_parse(call, &settings)
				      ?: record_first(call, &settings.recording, settings.view.json,
						      &input.input);
	if (!error && input.input)
		error = report(&settings.view, &input);
	mem_record_options_release(&settings.recording);
	report_options_release(&settings.view.report);
	return error;
}

const struct command command_mem = {
	.name = "mem",
	.summary = "run a command, and show what its memory accesses touched",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = options,
	.run = run,
};
