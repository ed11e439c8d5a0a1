#include "util/profile/archive.h"
#include "cmd/command.h"

struct settings {
	struct profile_options profile;
	const char *output;
	bool quiet;
};

#define FIELD(name) OPTION(struct settings, name)

static const struct option_spec options[] = {
	{ "input", 'i', FIELD(profile.input), "FILE", "the recording (default perf.data)" },
	{ "output", 'o', FIELD(output), "FILE",
	  "the bundle (default: the input's name and .bundle)" },
	{ "force", 'f', FIELD(profile.force), nullptr, "read a file that another user owns" },
	{ "quiet", 'q', FIELD(quiet), nullptr, "print no closing line" },
	{ "vmlinux", 'k', FIELD(profile.binaries.vmlinux), "FILE", "pack this kernel image" },
	{ "kallsyms", 0, FIELD(profile.binaries.kallsyms), "FILE", "pack this symbol list" },
	{ "symfs", 0, FIELD(profile.binaries.symfs), "DIR", "take binaries from under DIR" },
	{ "buildid-dir", 0, FIELD(profile.binaries.buildid_dir), "DIR",
	  "take binaries from this cache" },
	{ "all", OPTION_ABSENT("a bundle always holds the recording") },
	{ "unpack", OPTION_ABSENT("there is no need: give the bundle to -i") },
	{ "exclude-buildids", OPTION_ABSENT("a bundle holds every binary that has samples") },
	{},
};

static struct error *run(struct invocation *call)
{
	struct settings settings = {};
	TRY(command_parse(call, &settings));
	if (call->line.argc + !!settings.profile.input > 1)
		return error_usage("give one recording");
	const char *input = call->line.argv[0] ?: settings.profile.input ?: "perf.data";
	settings.profile.input = input;
	AUTO_FREE char *usual_output = xasprintf("%s.bundle", input);
	const char *output = settings.output ?: usual_output;

	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(&settings.profile, &profile));
	struct archive_totals totals;
	TRY(archive_write(profile, output, &totals));
	if (!settings.quiet)
		notice("packed the recording and %zu file%s into '%s' (%.1f MB); give it to -i on "
		       "any machine",
		       totals.files, totals.files == 1 ? "" : "s", output,
		       (double)totals.bytes / 1e6);
	return nullptr;
}

const struct command command_archive = {
	.name = "archive",
	.summary = "pack a recording with what another machine needs to report on it",
	.operands = "[FILE]",
	.options = options,
	.run = run,
};
