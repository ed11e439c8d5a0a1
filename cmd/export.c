/* perch export: a recording as a page, or in another tool's format. */
#include "util/view/export/export.h"

#include "cmd/command.h"
#include "util/view/hist/report_options.h"

struct settings {
	const char *format, *output;
	struct profile_options profile;
	struct report_options report;
	struct export_options export;
};

static void settings_release(struct settings *settings)
{
	report_options_release(&settings->report);
}

#define FIELD(field) OPTION(struct settings, field)

static const struct option_spec options[] = {
	{ "format", 0, FIELD(format), EXPORT_FORMAT_NAMES,
	  "what to write (default: by FILE's suffix)" },
	{ "output", 'o', FIELD(output), "FILE", "write FILE (default: standard output)" },
	{ "event", 'e', FIELD(export.event), "EVENT", "only this event" },
	{ "comms", 'c', FIELD(report.comms), "LIST", "only these commands" },
	{ "dsos", 'd', FIELD(report.dsos), "LIST", "only samples in these binaries" },
	{ "symbols", 'S', FIELD(report.symbols), "LIST", "only samples in these functions" },
	{ "samples", 'n', FIELD(export.count_samples), nullptr,
	  "folded: count samples, and not their periods" },
	{ "max-stack", 0, FIELD(report.max_stack), "FRAMES",
	  "use this many frames of a stack (default 1024)" },
	{ "inline", 0, FIELD(report.inlines), nullptr,
	  "show inlined calls in stacks (default); or --no-inline" },
	{ OPTION_GROUP(struct settings, profile, profile_options) },
	{},
};

static struct error *check_fit(const struct settings *settings, const struct export_format *format)
{
	if (settings->export.count_samples && !format->has_one_weight)
		return error_usage("--samples does not apply to %s; leave it out", format->name);
	const struct report_options *report = &settings->report;
	if (!format->has_stacks && (report->inlines || report_options_for_stacks(report)))
		return error_usage(
			"%s has no stacks; leave out --max-stack, --inline and --no-inline",
			format->name);
	if (settings->profile.cacheline_size && !format->has_cache_lines)
		return error_usage("%s has no cache lines; leave out --cacheline-size",
				   format->name);
	return nullptr;
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release) struct settings settings = { .report = REPORT_DEFAULTS };
	TRY(command_parse(call, &settings));
	const struct export_format *format;
	TRY(export_format_find(settings.format, settings.output, &format));
	TRY(check_fit(&settings, format));

	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(&settings.profile, &profile));
	settings.report.grouping = CHOICE_NO;
	TRY(report_options_resolve(&settings.report, "comm,dso,symbol", profile->recording));
	settings.export.rows = settings.report.hist;
	if (settings.output || format->form == EXPORT_LINES || !isatty(STDOUT_FILENO))
		return export_write(format, profile, &settings.export, settings.output ?: "-");

	AUTO_FREE char *path = xasprintf("perch%s", format->suffix);
	TRY(export_write(format, profile, &settings.export, path));
	notice("wrote '%s'", path);
	return nullptr;
}

const struct command command_export = {
	.name = "export",
	.summary = "write an HTML report, folded stacks, pprof, a timeline or CSV",
	.options = options,
	.run = run,
};
