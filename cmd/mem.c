/* `mem report`, and `mem -- COMMAND`, which records first. */
#include "cmd/absent.h"
#include "cmd/record_first.h"
#include "util/base/parse.h"
#include "util/view/browser/browse.h"
#include "util/view/hist/json.h"
#include "util/view/hist/report_options.h"
#include "util/view/hist/text.h"
#include "util/view/mem_summary.h"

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
	{ "json", 0, OPTION(struct view, json), nullptr, "print JSON" },
	{},
};

static struct error *show_summary(const struct view *view, struct profile *profile)
{
	bool browsing;
	TRY(display_choose(&view->display, view->json ? "--json" : nullptr, profile, &browsing));
	if (!browsing)
		TRY(report_options_fit_text(&view->report, profile));
	AUTO(mem_summary_release) struct mem_summary summary;
	TRY(mem_summary_find(&summary, profile));
	if (browsing)
		return browse_memory(profile, &summary);
	if (view->json) {
		mem_summary_print_json(&summary, stdout);
		return nullptr;
	}
	AUTO_TEXT struct text text = {};
	mem_summary_add_text(&summary, &text);
	text_flush(&text, stdout);
	return nullptr;
}

static struct error *show_table(struct view *view, struct profile *profile)
{
	struct report_options *report = &view->report;
	report->hist.weigh = mem_weight;
	report->style.weighted = true;
	report->style.show_samples |= !report->fields.len;
	TRY(report_options_resolve(report, PERF_SORT, profile->recording));
	if (view->json)
		TRY(report_options_fit_json(report));
	bool browsing;
	TRY(display_choose(&view->display, view->json ? "--json" : style_needs_text(&report->style),
			   profile, &browsing));
	if (browsing) {
		AUTO(browser_source_release) struct browser_source source = {};
		vec_push(&source.profiles, profile);
		return browse_table(&source, &report->hist, &report->style);
	}
	TRY(report_options_fit_text(report, profile));
	AUTO(hist_drop) struct hist *hist = hist_create(&report->hist);
	TRY(hist_add_profile(hist, profile));
	hist_finish(hist);
	if (view->json)
		hist_print_json(hist, &report->style, stdout);
	else
		hist_print(hist, &report->style, stdout);
	return nullptr;
}

static struct error *report(struct view *view, const struct profile_options *input)
{
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(input, &profile));
	return report_options_given(&view->report) ? show_table(view, profile)
						   : show_summary(view, profile);
}

/* As in perf, the costs of callees are not added up unless that is asked for. */
static struct view default_view(void)
{
	struct view view = { .report = REPORT_DEFAULTS };
	view.report.self_by_default = true;
	return view;
}

struct report_settings {
	struct profile_options profile;
	struct view view;
};

#define BY_KIND "use --filter op=LOAD or --filter op=STORE"
#define IN_REPORT OPTION_ABSENT("'perch report' has it, and takes the same sort keys")

static const struct option_spec mem_report_options[] = {
	{ "dump-raw-samples", 'D', OPTION_ABSENT("use 'perch script -F +addr,+data_src,+weight'") },
	{ "phys-data", 'p', OPTION_ABSENT("use --sort phys_daddr") },
	{ "data-page-size", 0, OPTION_ABSENT("use --sort data_page_size") },
	{ "type", 0, OPTION_ABSENT(BY_KIND) },
	{ "type-profile", 'T', OPTION_ABSENT("use --sort mem,snoop,tlb,type") },
	{ nullptr, 'x', OPTION(struct report_settings, view.report.style.separator), "TEXT",
	  "the same as -t" },
	{ OPTION_GROUP(struct report_settings, view.report, report_options) },
	{ OPTION_GROUP(struct report_settings, view.report, report_only_options) },
	{ OPTION_GROUP(struct report_settings, view, form_options) },
	{ OPTION_GROUP(struct report_settings, profile, profile_options) },
	{ "dump-raw-trace", 0, IN_REPORT },
	{ "full-source-path", 0, IN_REPORT },
	{ "header", 0, IN_REPORT },
	{ "header-only", 0, IN_REPORT },
	{ "show-info", 'I', IN_REPORT },
	{ "stats", 0, IN_REPORT },
	{ "time-quantum", 0, IN_REPORT },
	{ .kind = OPTION_KIND_GROUP, .group = absent_table_options },
	{},
};

static void report_settings_release(struct report_settings *settings)
{
	report_options_release(&settings->view.report);
}

static struct error *run_report(struct invocation *call)
{
	AUTO(report_settings_release) struct report_settings settings = { .view = default_view() };
	TRY(command_parse(call, &settings));
	const char *separator = settings.view.report.style.separator ?: "";
	if (starts_with(separator, "load") || starts_with(separator, "store"))
		return error_usage(
			"-t is the field separator here, and not perf's --type; " BY_KIND);
	return report(&settings.view, &settings.profile);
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

/* Most letters mean one thing to the recorder and another to a table, so a table has few. */
static const struct option_spec options[] = {
	{ "sort", 's', OPTION(struct settings, view.report.sort), "KEYS",
	  "show a table by these keys, and not the summary" },
	{ OPTION_GROUP(struct settings, recording, mem_record_option_table) },
	{ OPTION_GROUP(struct settings, view, form_options) },
	{},
};

static void settings_release(struct settings *settings)
{
	mem_record_options_release(&settings->recording);
	report_options_release(&settings->view.report);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release) struct settings settings = { .view = default_view() };
	settings.view.display.prefers_text = true;
	TRY(command_parse(call, &settings));
	struct profile_options input = {};
	TRY(record_first(call, &settings.recording, settings.view.json, &input.input));
	return input.input ? report(&settings.view, &input) : nullptr;
}

const struct command command_mem = {
	.name = "mem",
	.summary = "run a command, and show what its memory accesses touched",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = options,
	.run = run,
};
