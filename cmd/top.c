#include "cmd/absent.h"
#include "cmd/command.h"
#include "util/capture/live.h"
#include "util/view/browser/browse.h"
#include "util/view/browser/live_view.h"
#include "util/view/hist/report_options.h"

constexpr double SHORTEST_DELAY = 0.1;
#define LONGEST_DELAY 86400

enum {
	USUAL_ENTRIES = 15, /* with the headings, a screen of 24 rows */
};

struct settings {
	struct record_options record;
	struct report_options report;
	struct profile_options profile;
	struct display_options display;
	struct live_view_options view;
};

static void settings_release(struct settings *settings)
{
	record_options_release(&settings->record);
	report_options_release(&settings->report);
}

#define FIELD(field) OPTION(struct settings, field)
#define IN_REPORT OPTION_ABSENT("make a recording, and use 'perch report'")
#define IN_PERF OPTION_ABSENT("use 'perf top'")

static const struct option_spec options[] = {
	{ "delay", 'd', FIELD(view.delay), "SECONDS", "the time between updates (default 2)" },
	{ "zero", 'z', FIELD(view.zero), nullptr, "show only the samples since the last update" },
	{ "entries", 'E', FIELD(view.entries), "N",
	  "print text, with this many rows (default 15)" },
	{ "iterations", 0, FIELD(view.iterations), "N", "quit after this many updates" },
	{ "vmlinux", 'k', FIELD(profile.binaries.vmlinux), "FILE", "the kernel's image" },
	{ "kallsyms", 0, FIELD(profile.binaries.kallsyms), "FILE", "the kernel's symbol list" },
	{ "no-demangle", 0, FIELD(profile.binaries.no_demangle), nullptr,
	  "show names as the files have them" },
	{ OPTION_GROUP(struct settings, display, display_options) },
	{ "hide_kernel_symbols", 'K', OPTION_ABSENT("use --all-user") },
	{ "hide_user_symbols", 'U', OPTION_ABSENT("use --all-kernel") },
	{ "count-filter", 'f', OPTION_ABSENT("use --percent-limit") },
	{ "dump-symtab", 'D', OPTION_ABSENT("use nm") },
	{ "sym-annotate", 0, OPTION_ABSENT("press a in the browser") },
	{ "realtime", 'r', OPTION_ABSENT("use a larger -m against lost samples") },
	{ "overwrite", 0, OPTION_ABSENT("use a larger -m against lost samples") },
	{ "verbose", 'v', OPTION_ABSENT("press ! in the browser") },
	{ "clockid", 0, OPTION_ABSENT("top always uses the monotonic clock") },
	{ "switch-events", 0, OPTION_ABSENT("use 'perch record' and 'perch script'") },
	{ "force", 0, OPTION_ABSENT("top reads no recording, so leave it out") },
	{ "no-bpf-event", 0, OPTION_ABSENT("perch records no BPF events, so leave it out") },
	{ "hierarchy", 'H', IN_REPORT },
	{ "column-widths", 'w', IN_REPORT },
	{ "hide-unresolved", 0, IN_REPORT },
	{ "symbol-filter", 0, OPTION_ABSENT("press / in the browser") },
	{ "all-cgroups", 0, IN_PERF },
	{ "branch-history", 0, IN_PERF },
	{ "ignore-callees", 0, IN_PERF },
	{ "namespaces", 0, IN_PERF },
	{ "num-thread-synthesize", 0, IN_PERF },
	{ "proc-map-timeout", 0, IN_PERF },
	{ OPTION_GROUP(struct settings, record, sampling_option_table) },
	{ OPTION_GROUP(struct settings, report, report_options) },
	{ .kind = OPTION_KIND_GROUP, .group = absent_table_options },
	{},
};

static struct error *watch(struct settings *settings, int fd)
{
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open_fd(&settings->profile, fd, &profile));
	struct report_options *report = &settings->report;
	const char *for_stacks = report_options_for_stacks(report);
	if (for_stacks && !recording_has_stacks(profile->recording))
		return error_usage("%s needs stacks; add -g", for_stacks);
	TRY(report_options_resolve(report, settings->record.branch_type ? nullptr : "dso,symbol",
				   profile->recording));
	return live_view_run(profile, fd, &report->hist, &report->style, &settings->view);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release)
	struct settings settings = {
		.record = { .use_clock = true,
			    .clock = CLOCK_MONOTONIC,
			    .sample_cpu = true,
			    .no_cache = true },
		.report = REPORT_DEFAULTS,
		.view.delay = 2,
	};
	TRY(command_parse(call, &settings));
	struct live_view_options *view = &settings.view;
	if (!(view->delay >= SHORTEST_DELAY && view->delay <= LONGEST_DELAY))
		return error_usage("--delay: give seconds from %g to %d", SHORTEST_DELAY,
				   LONGEST_DELAY);
	TRY(display_choose(&settings.display,
			   view->entries ? "--entries" : style_needs_text(&settings.report.style),
			   nullptr, &view->browse));
	view->entries = view->entries ?: USUAL_ENTRIES;

	struct live_recording recording;
	int fd;
	TRY(live_recording_start(&recording, &settings.record, &fd));
	AUTO(error_drop) struct error *error = watch(&settings, fd);
	/* The recorder's failure is the cause of the view's. */
	TRY(live_recording_stop(&recording));
	return STEAL(error);
}

const struct command command_top = {
	.name = "top",
	.summary = "show what costs the time right now",
	.options = options,
	.run = run,
};
